"""What the energy studies share: the paper's fit of one trial, and the record that a fit leaves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from lowdim.config.energy_fit import EnergyFit
from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.energy import Array, EnergyIntervals, log_slope, slope_interval
from lowdim.geometry.noise import NoiseInterval
from lowdim.geometry.paired_energy import cutoff_tail, fourier_cutoff, paired_energy_intervals
from lowdim.geometry.single_view_noise import affine_noise_interval
from lowdim.pipeline.datasets import variable
from lowdim.systems.energy_laws import EnergyLaw

# One trial's values by name. `radii` always has shape (slopes, 2): a fine and a coarse radius.
Record = dict[str, Any]

_VARIABLES = {
    "noise_lower": ("", "lower bound on the noise variance"),
    "noise_upper": ("", "upper bound on the noise variance"),
    "compact_lower": ("", "lower bound on the noise variance from the coordinate bound"),
    "compact_upper": ("", "upper bound on the noise variance from the coordinate bound"),
    "energy": ("radius end", "estimate of the energy"),
    "energy_lower": ("radius end", "lower bound on the energy"),
    "energy_upper": ("radius end", "upper bound on the energy"),
    "cutoff_tail": ("radius end", "bound on the energy beyond the Fourier cutoff"),
    "resolved": ("radius", "whether the bounded kernel served at the fine radius"),
    "slope": ("radius", "estimate of the finite-scale slope"),
    "slope_lower": ("radius", "lower bound on the slope"),
    "slope_upper": ("radius", "upper bound on the slope"),
    "uncapped_upper": ("radius", "upper bound on the slope before the cap at q"),
    "uncorrected_slope": ("radius", "slope of the plain Gaussian kernel on the noisy pairs"),
    "reason": ("radius", "why there is no slope interval; 0 if there is one"),
}


def paper_fit(
    views: Array,
    radii: Array,
    fit: EnergyFit,
    rng: np.random.Generator,
    *,
    noise: NoiseInterval | None = None,
    force_fourier: bool = False,
) -> Record:
    """Theorem 4 on 3N views: N calibrate the noise, unless it is given, and 2N form the pairs."""
    calibration, first, second = np.split(views, 3)
    bounds = noise or affine_noise_interval(calibration, fit.risk.noise)
    if isinstance(bounds, Abstention):
        return record(bounds, bounds, radii) | {"cutoff_tail": np.full(radii.shape, np.nan)}
    cutoff = fourier_cutoff(
        len(first), bounds.upper, growth=fit.cutoff_growth, length=fit.cutoff_length
    )
    energies = paired_energy_intervals(
        first, second, radii.ravel(), bounds, fit.risk.energy, rng,
        cutoff=cutoff, force_fourier=force_fourier,
    )  # fmt: skip
    tail = cutoff_tail(radii, cutoff, views.shape[1])
    return record(bounds, energies, radii) | {"cutoff_tail": tail}


def record(
    noise: NoiseInterval | Abstention, energies: EnergyIntervals | Abstention, radii: Array
) -> Record:
    """The noise, energy and slope intervals of one trial, with NaN where it abstained."""
    missing = np.full((3, *radii.shape), np.nan)
    if isinstance(energies, Abstention):
        values, resolved = missing, np.zeros(len(radii), dtype=bool)
    else:
        values = np.reshape([energies.estimate, energies.lower, energies.upper], missing.shape)
        resolved = energies.resolved[::2]
    slopes, reasons = np.full((4, len(radii)), np.nan), np.full(len(radii), Reason.NONE, "int8")
    for index in range(len(radii)):
        slope = (
            energies
            if isinstance(energies, Abstention)
            else slope_interval(energies, 2 * index, 2 * index + 1)
        )
        if isinstance(slope, Abstention):
            reasons[index] = slope.reason
        else:
            slopes[:, index] = slope.estimate, slope.lower, slope.upper, slope.uncapped_upper
    bounds = NoiseInterval(np.nan, np.nan) if isinstance(noise, Abstention) else noise
    return {
        "noise_lower": bounds.lower,
        "noise_upper": bounds.upper,
        **dict(zip(["energy", "energy_lower", "energy_upper"], values, strict=True)),
        **dict(zip(["slope", "slope_lower", "slope_upper", "uncapped_upper"], slopes, strict=True)),
        "resolved": resolved,
        "reason": reasons,
    }


def collect(records: Sequence[Record], axes: Mapping[str, Any], radii: Array) -> xr.Dataset:
    """Stack records that were made in the order of `itertools.product` over `axes`."""
    shape = [len(labels) for labels in axes.values()]
    variables = {}
    for name, first in records[0].items():
        dims, long_name = _VARIABLES[name]
        values = np.reshape([one[name] for one in records], [*shape, *np.shape(first)])
        variables[name] = variable([*axes, *dims.split()], values, long_name)
    return xr.Dataset(variables, coords={**axes, **_radius_coords(radii)})


def truth(law: EnergyLaw, radii: Array) -> xr.Dataset:
    """The exact energies and slopes that the fits are scored against."""
    energy = law.energy(radii).reshape(radii.shape)
    variables = {
        "true_energy": variable("radius end", energy, "exact energy"),
        "true_slope": variable("radius", slopes_of(energy, radii), "exact finite-scale slope"),
    }
    return xr.Dataset(variables, coords=_radius_coords(radii))


def slopes_of(energy: Array, radii: Array) -> Array:
    """The slope of each pair of energies, given in the shape of `radii`."""
    return log_slope(energy[:, 0], energy[:, 1], radii[:, 1] / radii[:, 0])


def _radius_coords(radii: Array) -> dict[str, Any]:
    return {"radius": radii[:, 0], "end": ["fine", "coarse"]}
