"""Plug-in and cross-fitted dimension from one analysis view of each point (Section 4.8.1)."""

import numpy as np
import xarray as xr

from lowdim.config.analysis_view import AnalysisViewConfig
from lowdim.geometry.abstention import Abstention
from lowdim.geometry.crossing import (
    certify_rank,
    core_covariance,
    cross_fitted_dimension,
    plug_in_dimension,
)
from lowdim.geometry.localisation import distances_from, localise
from lowdim.geometry.schedules import Epoch, decay_limit
from lowdim.geometry.spectra import analysis_view_error
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.studies.repeated_views import (
    Record,
    answer,
    describe_answer,
    observe,
    run_trials,
)
from lowdim.systems.shapes import SHAPES
from lowdim.systems.views import averaged_views

BLOCKS = 2
MEANINGS = {
    **describe_answer("plug_in", "mean-crossing rank of the first block"),
    **describe_answer("cross_fitted", "cross-fitted dimension"),
    **describe_answer("certified", "rank emitted by the spectral rule"),
    "core_size": "core size n of the first block",
    "error_bound": "error radius E of the first block",
    "eligible": "blocks whose core has two points or more",
    "bound_failures": "eligible blocks whose covariance is farther than E from the truth",
    "sandwich_failed": "whether some latent ball is not between its core and possible set",
}


def trials(streams: Streams, config: AnalysisViewConfig) -> xr.Dataset:
    def trial(law: str, epoch: Epoch, index: int) -> Record:
        rng = streams.generator(law, epoch.points, index)
        return _trial(law, epoch, config.design.noise_sd, rng)

    data = run_trials(trial, MEANINGS, config.design, config.sizes, config.trials, BLOCKS)
    limit = decay_limit(len(SHAPES["circle"].anchor), "analysis")
    return data.assign(decay_limit=variable([], limit, "largest sufficient decay of the radius"))


def _trial(law: str, epoch: Epoch, noise_sd: float, rng: np.random.Generator) -> Record:
    shape, radius, risk = SHAPES[law], epoch.radius, epoch.risk
    latent, seen = observe(shape, epoch, noise_sd, rng, BLOCKS)
    ambient = latent.shape[1]
    analysis = np.split(averaged_views(latent, noise_sd, rng), BLOCKS)

    margin = seen.margin(risk, risk)
    balls = [localise(block, radius, margin) for block in np.split(seen.distances, BLOCKS)]
    matrices = [
        core_covariance(views, ball, unbiased=True)
        for views, ball in zip(analysis, balls, strict=True)
    ]
    errors = analysis_view_error(
        [ball.core_size for ball in balls],
        [ball.possible_size for ball in balls],
        radius=radius,
        noise_upper=seen.noise_upper(risk),
        ambient=ambient,
        noise_risk=risk,
        population_risk=risk,
        blocks=BLOCKS,
    )
    certified = certify_rank(matrices[0], errors[0], "original")

    # The truth enters from here on, to score the bounds.
    target = shape.ball_covariance(radius) + noise_sd**2 * np.eye(ambient)
    exceeded = [
        np.linalg.norm(matrix - target, 2) > error
        for matrix, error in zip(matrices, errors, strict=True)
        if not isinstance(matrix, Abstention)
    ]
    inside = np.split(distances_from(shape.anchor, latent) <= radius, BLOCKS)
    return {
        **answer("plug_in", plug_in_dimension(matrices[0])),
        **answer("cross_fitted", cross_fitted_dimension(*matrices)),
        **answer("certified", certified if isinstance(certified, Abstention) else certified.rank),
        "core_size": balls[0].core_size,
        "error_bound": errors[0],
        "eligible": len(exceeded),
        "bound_failures": sum(exceeded),
        "sandwich_failed": any(
            np.any((ball.core & ~true) | (true & ~ball.possible))
            for ball, true in zip(balls, inside, strict=True)
        ),
    }
