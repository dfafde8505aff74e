"""The paper's Figures 1 and 2, and the counts behind them."""

import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.surfaces import SurfacesConfig
from lowdim.reporting import held_out
from lowdim.reporting.held_out import NAMES, cases_of
from lowdim.reporting.report import Report
from lowdim.reporting.scores import emitted
from lowdim.reporting.settings import quote_settings


def swiss_roll(fits: xr.Dataset) -> Figure:
    """Held-out points of the Swiss roll, and their local projections."""
    return held_out.clouds(fits, "swiss_roll", colour_label="roll angle", camera=(12, -75))


def torus(fits: xr.Dataset) -> Figure:
    """Held-out points of the torus, and their local projections."""
    return held_out.clouds(fits, "torus", colour_label="major angle", camera=(45, -60))


def report(report: Report, fits: xr.Dataset, config: SurfacesConfig) -> Report:
    fits = fits.load().isel(pilot_size=0)
    rows = [
        [NAMES[case["shape"].item()], case["noise_sd"], *held_out.fit_cells(case)]
        for case in cases_of(fits)
    ]
    report.table("fits", ["Surface", r"$\sigma$", *held_out.FIT_HEADER], rows)
    wrong = emitted(fits) & (fits["rank"] != 2)
    for shape in ("swiss_roll", "torus"):
        report.macro(f"{shape}.wrong", wrong[fits["shape"] == shape].mean(), ".1%")
    held_out.summarise(report, fits)
    quote_settings(report, config)
    return report
