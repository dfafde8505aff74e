"""Observe a pilot and held-out points, project the latter, and score them.

The circle, the surfaces and the flows share these stages, and one layout with a `case` axis.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from lowdim.config.held_out import Sensing
from lowdim.geometry.localisation import view_margin
from lowdim.geometry.noise import chi_square_interval
from lowdim.geometry.projection import Projections, local_project
from lowdim.geometry.spectra import averaged_view_error, spectral_gate
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.systems.views import averaged_views, calibration_scatter

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Case:
    """Clean points of one shape. `setting` tells apart the cases of a shape."""

    shape: str
    setting: float
    noise_sd: float
    pilot: Array
    queries: Array
    shade: Array  # one value for each query, for colour alone


@dataclass(frozen=True)
class Observations:
    """All that a fit may see of one case."""

    pilot: Array
    queries: Array
    views: int
    calibration_scatter: float
    calibration_degrees: int

    @classmethod
    def draw(cls, streams: Streams, case: Case, sensing: Sensing, *names: int) -> "Observations":
        pilot_rng, query_rng, calibration_rng = (
            streams.generator(case.shape, case.setting, *names, role)
            for role in ("pilot noise", "query noise", "calibration")
        )
        ambient = case.pilot.shape[1]
        return cls(
            averaged_views(case.pilot, case.noise_sd, pilot_rng, sensing.views),
            averaged_views(case.queries, case.noise_sd, query_rng, sensing.views),
            sensing.views,
            *calibration_scatter(
                sensing.calibration_pairs, ambient, case.noise_sd, calibration_rng
            ),
        )

    @classmethod
    def read(cls, case: xr.Dataset, pilot_size: int | None = None) -> "Observations":
        return cls(
            case["pilot"].values[:pilot_size],
            case["queries"].values,
            int(case["views"]),
            float(case["calibration_scatter"]),
            int(case["calibration_degrees"]),
        )

    def fit(self, radius: float, risk: float, radii: int = 1) -> tuple[Projections, NDArray]:
        """The paper's projections, and whether the spectral gate certifies each rank.

        Calibration, localisation and the population bound get a third of `risk` each. The first
        two are one event for all fits; the last is shared by the queries and the `radii` tried.
        """
        (size, ambient), count = self.pilot.shape, len(self.queries)
        noise = chi_square_interval(
            self.calibration_scatter, self.calibration_degrees, risk / 3, two_sided=False
        )
        margin = view_margin(noise.averaged(self.views).upper, ambient, size + count - 1, risk / 3)
        fit = local_project(self.pilot, self.queries, radius, margin)
        error = averaged_view_error(
            fit.core_size,
            fit.possible_size,
            radius=radius,
            margin=margin,
            ambient=ambient,
            population_risk=risk / (3 * count * radii),
        )
        return fit, spectral_gate(fit.eigenvalues, error, "averaged")


def observe(streams: Streams, cases: Iterable[Case], sensing: Sensing) -> xr.Dataset:
    """Noisy averages of each case, beside the clean queries that score them."""
    cases = list(cases)
    seen = [Observations.draw(streams, case, sensing) for case in cases]
    cloud = "case query axis"
    return xr.Dataset(
        {
            "pilot": variable("case point axis", [s.pilot for s in seen], "averaged pilot views"),
            "queries": variable(cloud, [s.queries for s in seen], "averaged query views"),
            "views": variable("", sensing.views, "views in each average"),
            "calibration_scatter": variable(
                "case", [s.calibration_scatter for s in seen], "sum of squares of the pairs"
            ),
            "calibration_degrees": variable("", seen[0].calibration_degrees, "its degrees"),
            "clean": variable(cloud, [case.queries for case in cases], "clean queries"),
            "shade": variable("case query", [case.shade for case in cases], "display colour"),
        },
        coords={
            name: ("case", [getattr(case, name) for case in cases])
            for name in ("shape", "setting", "noise_sd")
        },
    )


def project(
    observed: xr.Dataset, radii: dict[str, float], pilots: list[int], risk: float
) -> xr.Dataset:
    """Project the queries of each case at its shape's radius, on nested pilots; then score them."""
    observed = observed.load()
    cases = [observed.isel(case=index) for index in range(observed.sizes["case"])]
    case_radii = [radii[shape] for shape in observed["shape"].values]
    fits = [
        [Observations.read(case, size).fit(radius, risk) for size in pilots]
        for case, radius in zip(cases, case_radii, strict=True)
    ]

    def gather(field: str) -> NDArray:
        return np.array([[getattr(fit, field) for fit, _ in row] for row in fits])

    each, clean = "case pilot_size query", observed["clean"].values
    errors = np.linalg.norm(gather("points") - clean[:, None], axis=-1)
    input_errors = np.linalg.norm(observed["queries"].values - clean, axis=-1)
    return (
        observed[["clean", "shade", "views"]]
        .assign(
            points=variable(f"{each} axis", gather("points"), "projected queries"),
            rank=variable(each, gather("rank"), "mean-crossing rank; 0 on abstention"),
            reason=variable(each, gather("reason"), "reason code of an abstention"),
            certified=variable(each, [[gate for _, gate in row] for row in fits], "spectral gate"),
            error=variable(each, errors, "distance from the projection to the clean query"),
            input_error=variable("case query", input_errors, "the same, before projection"),
            radius=variable("case", case_radii, "ball radius"),
        )
        .assign_coords(pilot_size=pilots)
    )
