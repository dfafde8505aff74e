"""The stress test of Theorem 1 on a paraboloid with fixed projectors (Section 4.8.2)."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from lowdim.config.residual import ResidualConfig
from lowdim.geometry.abstention import Abstention
from lowdim.geometry.frozen_planes import Projector
from lowdim.geometry.noise import chi_square_interval
from lowdim.geometry.residual import ResidualBudget, ResidualLadder, residual_intervals
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.systems.paraboloid import Paraboloid, tilted_normal
from lowdim.systems.views import averaged_views, calibration_scatter

LADDER_FIELDS = {
    "lower": "lower bound on the residual",
    "upper": "upper bound on the residual",
    "mass_lower": "lower bound on the mass",
    "mass_upper": "upper bound on the mass",
    "core_size": "points certainly in the ball",
    "shell_size": "points of unresolved membership",
}


@dataclass(frozen=True)
class Observations:
    """All that a method may see in one trial."""

    localisation: NDArray[np.float64]
    analysis: NDArray[np.float64]
    mass: NDArray[np.float64]
    anchor: NDArray[np.float64]
    calibration: tuple[float, int]


Fit = Callable[[Observations, Projector], ResidualLadder | Abstention]


def observe(
    config: ResidualConfig, size: int, noise_sd: float, rng: np.random.Generator
) -> Observations:
    tested, counted = np.split(Paraboloid(config.bend).sample(2 * size, rng), 2)
    return Observations(
        localisation=averaged_views(tested, noise_sd, rng),
        analysis=averaged_views(tested, noise_sd, rng),
        mass=averaged_views(counted, noise_sd, rng),
        anchor=averaged_views(np.zeros(3), noise_sd, rng),
        calibration=calibration_scatter(config.calibration_pairs, 3, noise_sd, rng),
    )


def scored_trials(streams: Streams, config: ResidualConfig, fit: Fit) -> xr.Dataset:
    """Run `fit` on every trial of every condition, and score it against the exact values."""
    surface = Paraboloid(config.bend)
    conditions = list(product(config.sizes, config.noise_sds, config.tilts))
    shape = (config.trials, len(conditions))
    fields = {name: np.full((*shape, len(config.radii)), np.nan) for name in LADDER_FIELDS}
    reason, failed = np.zeros(shape, np.int8), np.zeros(shape, bool)
    masses, truths = surface.ball_mass(config.radii), []
    for column, (size, noise_sd, tilt) in enumerate(conditions):
        projector = Projector(tilted_normal(tilt))
        truths.append([projector.trace(surface.ball_covariance(r)) for r in config.radii])
        for trial in range(config.trials):
            rng = streams.generator("observations", size, noise_sd, tilt, trial)
            ladder = fit(observe(config, size, noise_sd, rng), projector)
            if isinstance(ladder, Abstention):
                reason[trial, column] = ladder.reason
                continue
            failed[trial, column] = not ladder.covers(truths[-1], masses)
            for name, values in fields.items():
                values[trial, column] = getattr(ladder, name)
    sizes, noise_sds, tilts = map(list, zip(*conditions, strict=True))
    return xr.Dataset(
        {
            name: variable("trial condition radius", fields[name], long_name)
            for name, long_name in LADDER_FIELDS.items()
        }
        | {
            "reason": variable("trial condition", reason, "reason for abstaining"),
            "failed": variable("trial condition", failed, "a returned interval is false"),
            "residual": variable("condition radius", truths, "exact residual"),
            "mass": variable("radius", masses, "exact mass"),
        },
        coords={
            "radius": config.radii,
            "points": variable("condition", sizes, "points N in each block"),
            "noise_sd": variable("condition", noise_sds, "noise level"),
            "tilt": variable("condition", tilts, "angle of the tested normal"),
        },
    )


def trials(streams: Streams, config: ResidualConfig) -> xr.Dataset:
    """Theorem 1 as printed: a one-sided noise bound and five equal budgets."""
    budget = ResidualBudget(*[config.share] * 4)

    def fit(seen: Observations, projector: Projector) -> ResidualLadder | Abstention:
        return residual_intervals(
            seen.localisation,
            seen.analysis,
            seen.mass,
            anchor_view=seen.anchor,
            radii=config.radii,
            projectors=projector,
            noise=chi_square_interval(*seen.calibration, config.share, two_sided=False),
            budget=budget,
            pairs=config.pairs_per_point * len(seen.mass),
        )

    return scored_trials(streams, config, fit)
