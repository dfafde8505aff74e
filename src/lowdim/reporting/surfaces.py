"""The paper's Figures 1 and 2, and the counts behind them."""

import xarray as xr
from matplotlib.figure import Figure

from lowdim.reporting import held_out
from lowdim.reporting.held_out import NAMES, cases_of, emitted
from lowdim.reporting.report import Report
from lowdim.reporting.style import CYCLIC, SEQUENTIAL


def swiss_roll(fits: xr.Dataset) -> Figure:
    """Held-out points of the Swiss roll, and their local projections."""
    return held_out.clouds(
        fits, "swiss_roll", colours=SEQUENTIAL, colour_label="roll angle", camera=(12, -75)
    )


def torus(fits: xr.Dataset) -> Figure:
    """Held-out points of the torus, and their local projections."""
    return held_out.clouds(
        fits, "torus", colours=CYCLIC, colour_label="major angle", camera=(45, -60)
    )


def report(report: Report, fits: xr.Dataset, roll_scale: float) -> Report:
    rows = []
    for shape in ("swiss_roll", "torus"):
        cases = [case.isel(pilot_size=0) for case in cases_of(fits, shape)]
        rows += [[NAMES[shape], case["noise_sd"], *held_out.fit_cells(case)] for case in cases]
        fewest = min(int(emitted(case).sum()) for case in cases)
        report.count(f"{shape}.outputs", fewest, fits.sizes["query"])
        wrong = sum(int((emitted(case) & (case["rank"] != 2)).sum()) for case in cases)
        report.macro(f"{shape}.wrong", wrong / (len(cases) * fits.sizes["query"]), ".1%")
        report.macro(f"{shape}.radius", cases[0]["radius"])
    report.table("fits", ["Surface", r"$\sigma$", *held_out.FIT_HEADER], rows)
    report.macro("pilot", fits["pilot_size"][0])
    report.macro("queries", fits.sizes["query"])
    report.macro("views", fits["views"])
    report.macro("roll_scale", roll_scale)
    held_out.summarise(report, fits)
    return report
