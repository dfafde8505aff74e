"""The sharper residual interval: on the observations of Table 10, and under stress."""

from functools import partial

import numpy as np
import xarray as xr

from lowdim.config.residual import ResidualConfig
from lowdim.config.sharp_residual import Setting, Stress
from lowdim.geometry.abstention import Abstention
from lowdim.geometry.frozen_planes import Projector
from lowdim.geometry.moments import principal_axes
from lowdim.geometry.noise import chi_square_interval
from lowdim.geometry.residual import ResidualLadder
from lowdim.geometry.sharp_residual import SHARES, sharp_residual_intervals
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.studies.residual import Observations, scored_trials
from lowdim.systems.atomic_laws import stress_law
from lowdim.systems.views import averaged_views, calibration_scatter

# Of the mass block, one point in this many places the centres when both blocks are pooled.
DESIGN_EVERY = 8
LEARNED_PLANES = ("sphere", "cube")


def compare(streams: Streams, config: ResidualConfig, calibration_share: float) -> xr.Dataset:
    """Refit the trials of `residual`, whose `streams` these must be, at the same total budget.

    The interval needs one view a point, so it can test the mass block as well (`blocks` = 2).
    With `blocks` = 1 it tests just the points from which Theorem 1 takes its residual, and the
    whole mass block places the centres.
    """
    risk = config.risk

    def fit(seen: Observations, projector: Projector, blocks: int) -> ResidualLadder | Abstention:
        cut = len(seen.mass) // DESIGN_EVERY if blocks == 2 else len(seen.mass)
        return sharp_residual_intervals(
            np.concatenate([seen.localisation, seen.mass[cut:]]),
            anchor_view=seen.anchor,
            radii=config.radii,
            projectors=projector,
            design_views=seen.mass[:cut],
            noise=chi_square_interval(*seen.calibration, calibration_share * risk),
            risk=(1 - calibration_share) * risk,
        )

    fits = [scored_trials(streams, config, partial(fit, blocks=blocks)) for blocks in (1, 2)]
    per_trial = [str(name) for name, values in fits[0].items() if "trial" in values.dims]
    both = xr.concat(fits, "blocks", data_vars=per_trial).transpose("trial", ...)
    both["share"] = variable("event", list(SHARES.values()), "share of the interval's own budget")
    return both.assign_coords(blocks=[1, 2], event=list(SHARES), design_every=DESIGN_EVERY)


def stress(
    streams: Streams, setting: Setting, config: Stress, calibration_share: float
) -> xr.Dataset:
    """One query at radius 1, so that no budget is spent on radii that the law does not strain.

    The plane is the first axis, or else the leading axis of the design points nearest to the
    anchor's view, which ties the projector to the anchor's noise.
    """
    ambient, noise_sd = setting.ambient, setting.noise_sd
    shape = (config.trials, len(config.laws))
    lower, upper, truth = np.full((3, *shape), np.nan)
    reason, failed = np.zeros(shape, np.int8), np.zeros(shape, bool)
    for column, name in enumerate(config.laws):
        law = stress_law(name, ambient, config.rare_mass, streams.generator("law", name, ambient))
        mass, covariance = law.ball(1.0)
        projector = Projector(np.eye(ambient, 1), complement=True)
        for trial in range(config.trials):
            rng = streams.generator("stress", name, ambient, noise_sd, trial)
            latent = law.sample(config.design_points + config.points, rng)
            design, views = np.split(averaged_views(latent, noise_sd, rng), [config.design_points])
            anchor = averaged_views(np.zeros(ambient), noise_sd, rng)
            calibration = calibration_scatter(config.calibration_pairs, ambient, noise_sd, rng)
            if name in LEARNED_PLANES:
                nearest = np.argsort(np.linalg.norm(design - anchor, axis=1))[: len(design) // 4]
                projector = Projector(principal_axes(design[nearest]).axes[:, :1], complement=True)
            ladder = sharp_residual_intervals(
                views,
                anchor_view=anchor,
                radii=1.0,
                projectors=projector,
                design_views=design,
                noise=chi_square_interval(*calibration, calibration_share * config.risk),
                risk=(1 - calibration_share) * config.risk,
            )
            truth[trial, column] = projector.trace(covariance)
            if isinstance(ladder, Abstention):
                reason[trial, column] = ladder.reason
            else:
                lower[trial, column], upper[trial, column] = ladder.lower[0], ladder.upper[0]
                failed[trial, column] = not ladder.covers(truth[trial, column], mass)
    return xr.Dataset(
        {
            "lower": variable("trial law", lower, "lower bound on the residual"),
            "upper": variable("trial law", upper, "upper bound on the residual"),
            "residual": variable("trial law", truth, "exact residual of the tested plane"),
            "reason": variable("trial law", reason, "reason for abstaining"),
            "failed": variable("trial law", failed, "a returned interval is false"),
        },
        coords={"law": list(config.laws), "ambient": ambient, "noise_sd": noise_sd},
    )
