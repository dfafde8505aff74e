"""The all-pairs energy interval on the Cantor control's own views, and under stress."""

import numpy as np
import xarray as xr

from lowdim.config.energy_fit import EnergyFit
from lowdim.config.sharp_energy import StressCase
from lowdim.geometry.abstention import Abstention
from lowdim.geometry.energy import Array
from lowdim.geometry.noise import NoiseInterval, chi_square_interval
from lowdim.geometry.sharp_energy import sharp_energy_intervals
from lowdim.geometry.single_view_noise import sharp_noise_interval
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.studies.cantor import radius_pairs
from lowdim.studies.energy_trials import Record, collect, paper_fit, record, truth
from lowdim.systems.cantor import Cantor
from lowdim.systems.energy_laws import Cube, EnergyLaw, Mixture, Ring
from lowdim.systems.views import averaged_views, calibration_scatter


def compare(
    streams: Streams,
    sample: xr.Dataset,
    trials: list[int],
    radii: list[float],
    constants: EnergyFit,
    partners: int,
) -> xr.Dataset:
    """Fit the views that the paper's method was given, under its premise and its budgets."""
    pairs, records = radius_pairs(radii), []
    levels = sample["noise_sd"].values
    for trial in trials:
        for level, views in zip(levels, sample["views"][trial].values, strict=True):
            rng = streams.generator("partners", level, trial)
            noise = sharp_noise_interval(views, constants.risk.noise)
            records.append(_sharp_fit(views, pairs, noise, constants.risk.energy, rng, partners))
    fits = collect(records, {"trial": trials, "noise_sd": levels}, pairs)
    return fits.assign_coords(size=int(sample["size"]), partners=partners)


def stress(
    streams: Streams, cases: list[StressCase], trials: int, ratio: float, constants: EnergyFit
) -> xr.Dataset:
    """Both methods on the same views in every trial of each case, with the exact values."""
    cells = [_stress_case(streams, case, trials, ratio, constants) for case in cases]
    return xr.concat(cells, "case", coords="all").transpose("trial", ...)


def _stress_case(
    streams: Streams, case: StressCase, trials: int, ratio: float, constants: EnergyFit
) -> xr.Dataset:
    law, radii = _law(case), np.array([[case.radius, ratio * case.radius]])
    risk, records = constants.risk, []
    for trial in range(trials):
        rng = streams.generator("stress", case.name, trial)
        views = averaged_views(law.sample(case.points, rng), case.noise_sd, rng)
        replicated = None
        if case.codimension == 0:
            scatter = calibration_scatter(case.points, case.ambient, case.noise_sd, rng)
            replicated = chi_square_interval(*scatter, risk.noise)
        noise = replicated or sharp_noise_interval(views, risk.noise, codimension=case.codimension)
        records += [
            _sharp_fit(views, radii, noise, risk.energy, rng, case.partners or case.points),
            paper_fit(views, radii, constants, rng, noise=replicated),
        ]
    return (
        collect(records, {"trial": np.arange(trials), "estimator": ["ours", "paper"]}, radii)
        .assign(truth(law, radii).data_vars)
        .assign(true_variance=variable("", case.noise_sd**2, "variance of the noise"))
        .squeeze("radius")
        .assign_coords(
            case=case.name, ambient=case.ambient, points=case.points, partners=case.partners or 0
        )
    )


def _sharp_fit(
    views: Array,
    radii: Array,
    noise: NoiseInterval | Abstention,
    risk: float,
    rng: np.random.Generator,
    partners: int,
) -> Record:
    if isinstance(noise, Abstention):
        return record(noise, noise, radii)
    energies = sharp_energy_intervals(
        views, radii.ravel(), noise, risk, rng, max_pairs=partners * len(views)
    )
    return record(noise, energies, radii)


def _law(case: StressCase) -> EnergyLaw:
    q, rare = case.ambient, 1 / case.points
    laws: dict[str, EnergyLaw] = {
        "cantor": Cantor(1.0, q),
        "segment": Cube(1, q),
        "square": Cube(2, q),
        "cube": Cube(3, q),
        "ring": Ring(q),
        # Unequal atoms make the kernel's row means vary about as much as they can.
        "two_atoms": Mixture((0.8, 0.2), (0, 1), (0, 0), 1, q),
        # A sample misses this atom with probability 1/e.
        "far_atom": Mixture((1 - rare, rare), (0, 1000), (0.2, 0), 1, q),
        # A few points carry most of the energy.
        "spike": Mixture((0.85, 0.15), (0, 0), (2, 0), 2, q),
    }
    return laws[case.law]
