"""The observations and trial records that the studies of Theorems 2 and 3 share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from lowdim.config.repeated_views import Design
from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.localisation import distances_from, view_margin
from lowdim.geometry.noise import chi_square_interval
from lowdim.geometry.schedules import Epoch, scheduled_epoch
from lowdim.pipeline.datasets import variable
from lowdim.systems.shapes import SHAPES, Shape
from lowdim.systems.views import averaged_views, calibration_scatter

Record = dict[str, Any]


@dataclass(frozen=True)
class Observations:
    """All that an estimator may see, but for the analysis views."""

    views: NDArray[np.float64]  # (points, q), each the mean of `replicates` raw views
    anchor: NDArray[np.float64]
    replicates: int
    calibration: tuple[float, int]  # the pairs' sum of squares and its degrees of freedom

    @property
    def distances(self) -> NDArray[np.float64]:
        return distances_from(self.anchor, self.views)

    def noise_upper(self, risk: float) -> float:
        """σ̄², for a raw view."""
        return chi_square_interval(*self.calibration, risk, two_sided=False).upper

    def margin(self, calibration_risk: float, localisation_risk: float) -> float:
        """The margin h of (100), over all the points."""
        points, ambient = self.views.shape
        variance = self.noise_upper(calibration_risk) / self.replicates
        return view_margin(variance, ambient, points, localisation_risk)


def epoch_of(design: Design, points: int) -> Epoch:
    """The radius shrinks beyond the reference size, and never grows out of the declared class."""
    at = min(points, design.reference_size)
    return scheduled_epoch(points, design.decay, radius=design.radius, at=at)


def observe(
    shape: Shape, epoch: Epoch, noise_sd: float, rng: np.random.Generator, blocks: int = 1
) -> tuple[NDArray[np.float64], Observations]:
    """The latent points of one trial, block after block, and their observations."""
    latent = shape.sample(blocks * epoch.points, rng)
    return latent, Observations(
        views=averaged_views(latent, noise_sd, rng, epoch.views),
        anchor=averaged_views(shape.anchor, noise_sd, rng, epoch.views),
        replicates=epoch.views,
        calibration=calibration_scatter(epoch.points, latent.shape[1], noise_sd, rng),
    )


def answer(name: str, result: int | Abstention) -> Record:
    """A dimension for a record: NaN beside its reason code for an abstention."""
    if isinstance(result, Abstention):
        return {name: np.nan, f"{name}_reason": int(result.reason)}
    return {name: float(result), f"{name}_reason": int(Reason.NONE)}


def describe_answer(name: str, meaning: str) -> dict[str, str]:
    return {name: meaning, f"{name}_reason": f"reason code if there is no {meaning}"}


def stack(
    records: Sequence[Record], meanings: Mapping[str, str], **sizes: int
) -> dict[str, xr.Variable]:
    """The records as variables. They are listed in C order of `sizes`."""
    return {
        name: variable(
            list(sizes), np.reshape([row[name] for row in records], list(sizes.values())), meaning
        )
        for name, meaning in meanings.items()
    }


def run_trials(
    trial: Callable[[str, Epoch, int], Record],
    meanings: Mapping[str, str],
    design: Design,
    sizes: list[int],
    trials: int,
    blocks: int = 1,
) -> xr.Dataset:
    """Call ``trial(law, epoch, index)`` on every shape and size, and keep the design beside it."""
    epochs = [epoch_of(design, points) for points in sizes]
    records = [trial(law, epoch, i) for i in range(trials) for law in SHAPES for epoch in epochs]
    measurements = [epoch.measurements(blocks) for epoch in epochs]
    return xr.Dataset(
        {
            **stack(records, meanings, trial=trials, law=len(SHAPES), points=len(sizes)),
            "dimension": variable("law", [s.dimension for s in SHAPES.values()], "true dimension"),
            "radius": variable("points", [epoch.radius for epoch in epochs], "radius r"),
            "replicates": variable("points", [epoch.views for epoch in epochs], "views k a point"),
            "measurements": variable("points", measurements, "raw vectors behind one trial"),
        },
        coords={"law": list(SHAPES), "points": sizes},
    )
