"""Theorem 4 on a segment and a Cantor measure, on both noise routes and branches (Section 4.8)."""

from itertools import product

import numpy as np
import xarray as xr

from lowdim.config.energy_fit import EnergyFit
from lowdim.config.single_view import SlopeTrials
from lowdim.geometry.energy import Array, log_slope
from lowdim.geometry.single_view_noise import bounded_noise_interval
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.studies.energy_trials import collect, paper_fit, truth
from lowdim.systems.cantor import DIMENSION, Cantor
from lowdim.systems.energy_laws import Cube, EnergyLaw
from lowdim.systems.views import averaged_views

LAWS: dict[str, EnergyLaw] = {"line": Cube(dimension=1), "cantor": Cantor()}
COORDINATE_BOUND = 0.5  # both laws live on [-1/2, 1/2]
ENCLOSURE_DEPTH = 12  # the digits behind the paper's enclosure of the Cantor slope


def trials(
    streams: Streams, design: SlopeTrials, noise_sd: float, constants: EnergyFit, fourier: bool
) -> xr.Dataset:
    """One record for each trial, law and size, with the exact values beside it."""
    radii = np.array([design.radii])
    axes = {"trial": np.arange(design.trials), "law": list(LAWS), "size": design.sizes}
    records = []
    for trial, law, size in product(range(design.trials), LAWS, design.sizes):
        rng = streams.generator("fourier" if fourier else "main", law, size, trial)
        views = averaged_views(LAWS[law].sample(3 * size, rng), noise_sd, rng)
        compact = bounded_noise_interval(views[:size], COORDINATE_BOUND, constants.risk.noise)
        records.append(
            paper_fit(views, radii, constants, rng, force_fourier=fourier)
            | {"compact_lower": compact.lower, "compact_upper": compact.upper}
        )
    exact = xr.concat([truth(law, radii) for law in LAWS.values()], "law")
    return (
        collect(records, axes, radii)
        .assign(exact.data_vars)
        .assign(
            true_variance=variable("", noise_sd**2, "variance of the noise"),
            dimension=variable("law", [1, DIMENSION], "limiting dimension"),
            enclosure=variable("side", _enclosure(radii[0]), "bounds on the Cantor slope by (143)"),
        )
        .assign_coords(coarse_radius=design.radii[1])
        .squeeze("radius")
    )


def _enclosure(radii: Array) -> Array:
    """The least and greatest Cantor slope that the paper's truncation bound allows."""
    law = Cantor()
    fine, coarse = law.truncated_energy(radii, ENCLOSURE_DEPTH)
    fine_error, coarse_error = law.truncation_error(radii, ENCLOSURE_DEPTH)
    sides = np.array([-1, 1])
    return log_slope(fine - sides * fine_error, coarse + sides * coarse_error, radii[1] / radii[0])
