"""How the energy studies score their trial records against the exact values."""

from typing import Any

import numpy as np
import xarray as xr

from lowdim.config.energy_fit import EnergyFit
from lowdim.reporting.report import Report
from lowdim.reporting.scores import misses


def scored(fits: xr.Dataset) -> xr.Dataset:
    """Add widths, errors and misses to records that hold the truth. An abstention is no miss."""
    fits = fits.load()
    return fits.assign(
        width=fits["slope_upper"] - fits["slope_lower"],
        noise_width=fits["noise_upper"] - fits["noise_lower"],
        error=fits["slope"] - fits["true_slope"],
        energy_miss=misses(fits, "energy", fits["true_energy"]).any("end"),
        slope_miss=misses(fits, "slope", fits["true_slope"]),
    )


def rms(errors: Any, axis: int = 0) -> Any:
    """The root mean square; NaN if there are no errors."""
    return np.sqrt(np.mean(np.square(errors), axis=axis)) if len(errors) else np.nan


def declare_fit(report: Report, constants: EnergyFit) -> None:
    """Define the macros that quote the constants of the fit."""
    report.macro("noise_risk", constants.risk.noise)
    report.macro("energy_risk", constants.risk.energy)
    report.macro("cutoff_growth", constants.cutoff_growth)
    report.macro("cutoff_length", constants.cutoff_length)
