"""Our dimension certificate beside the paper's, on the same observations, class and budget."""

import numpy as np
import xarray as xr

from lowdim.config.mass import MassRisks
from lowdim.config.repeated_views import DeclaredClass, Design
from lowdim.config.sharp_mass import StressCell
from lowdim.geometry.local_class import LocalClass
from lowdim.geometry.schedules import Epoch
from lowdim.geometry.sharp_mass import Calibration, certify_dimension
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.studies.mass import paper_certificate
from lowdim.studies.repeated_views import (
    Observations,
    Record,
    answer,
    describe_answer,
    observe,
    run_trials,
    stack,
)
from lowdim.systems.graphs import GraphLaw
from lowdim.systems.shapes import SHAPES
from lowdim.systems.views import averaged_views, calibration_scatter

MEANINGS = {
    **describe_answer("paper", "dimension emitted by the two-mass rule"),
    **describe_answer("sharp", "dimension emitted by the sharp certificate"),
    "truth_refuted": "whether the sharp certificate drops the true dimension",
    "selected": "points that the sharp certificate uses",
}


def _both(
    seen: Observations,
    radius: float,
    declared: LocalClass,
    risks: MassRisks,
    rng: np.random.Generator,
    *,
    truth: int,
    known_noise: float | None = None,
) -> Record:
    """Run both rules with the class declared throughout `radius`, and then look at `truth`."""
    paper = paper_certificate(seen, radius / 2, declared, risks)
    calibration = Calibration(*seen.calibration, seen.replicates)
    sharp = certify_dimension(
        seen.views,
        seen.anchor,
        radius=radius,
        declared=declared,
        noise=calibration if known_noise is None else known_noise,
        rng=rng,
        risk=risks.total,
    )
    return {
        **answer("paper", paper.abstention or paper.retained[0]),
        **answer("sharp", sharp.abstention or sharp.retained[0]),
        "truth_refuted": truth not in sharp.retained,
        "selected": sharp.points,
    }


def comparison(
    streams: Streams,
    design: Design,
    declared: DeclaredClass,
    risks: MassRisks,
    sizes: list[int],
    trials: int,
) -> xr.Dataset:
    """The design of the paper's Table 7. With the `mass` study's streams, its very observations."""
    bounds = LocalClass(**declared.model_dump())

    def trial(law: str, epoch: Epoch, index: int) -> Record:
        shape, rng = SHAPES[law], streams.generator(law, epoch.points, index)
        _, seen = observe(shape, epoch, design.noise_sd, rng)
        return _both(seen, 2 * epoch.radius, bounds, risks, rng, truth=shape.dimension)

    return run_trials(trial, MEANINGS, design, sizes, trials)


def stress(streams: Streams, cells: list[StressCell], risks: MassRisks, trials: int) -> xr.Dataset:
    """Both rules on laws that attain the declared bounds."""
    records = [
        _stress_trial(cell, risks, streams.generator(cell.name, index))
        for index in range(trials)
        for cell in cells
    ]
    return xr.Dataset(
        {
            **stack(records, MEANINGS, trial=trials, cell=len(cells)),
            "dimension": variable("cell", [cell.dimension for cell in cells], "true dimension"),
        },
        coords={"cell": [cell.name for cell in cells]},
    )


def _stress_trial(cell: StressCell, risks: MassRisks, rng: np.random.Generator) -> Record:
    bounds = cell.curvature, cell.holder_constant, cell.holder_exponent
    law = GraphLaw(
        cell.dimension, cell.ambient, cell.bend, bounds[0], cell.density, *bounds[1:], cell.decoys
    )
    latent = np.vstack([np.zeros(cell.ambient), law.sample(cell.points, rng)])
    errors = averaged_views(np.zeros_like(latent), cell.noise_sd, rng)
    if cell.anisotropic:
        errors *= np.linspace(0, 1, cell.ambient)
    views = latent + errors
    calibration = calibration_scatter(cell.points, cell.ambient, cell.noise_sd, rng)
    return _both(
        Observations(views[1:], views[0], 1, calibration),
        1.0,
        LocalClass(0.0) if cell.understated else LocalClass(*bounds),
        risks,
        rng,
        truth=cell.dimension,
        known_noise=cell.noise_sd**2 if cell.anisotropic else None,
    )
