"""The paper's Figures 3 and 4, and the counts behind them."""

from typing import Any

import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.flows import FlowsConfig
from lowdim.reporting import held_out, latex
from lowdim.reporting.held_out import NAMES, cases_of, setting_label
from lowdim.reporting.report import Report
from lowdim.reporting.scores import emitted
from lowdim.reporting.settings import quote_settings


def endpoints(fits: xr.Dataset, flow: str, scale: float) -> Figure:
    """Held-out endpoints of a flow, and their local projections on growing pilots."""
    return held_out.clouds(fits, flow, colour_label="clean $z$", camera=(20, -55), scale=scale)


def report(report: Report, fits: xr.Dataset, config: FlowsConfig) -> Report:
    rows: list[list[Any] | None] = []
    for case in cases_of(fits):
        name = f"{NAMES[case['shape'].item()]}, {setting_label(case)}"
        for row, size in enumerate(config.pilots):
            rows.append(
                [name if row == 0 else "", size, *held_out.fit_cells(case.isel(pilot_size=row))]
            )
        rows.append(None)
    report.table("fits", ["Flow", "$N$", *held_out.FIT_HEADER], rows[:-1])
    for shape, flow in (("lorenz", config.lorenz), ("rossler", config.rossler)):
        sides = zip(flow.initial_low, flow.initial_high, strict=True)
        box = r"\times".join(f"[{latex.number(low)},{latex.number(high)}]" for low, high in sides)
        report.macro(f"{shape}.box", f"${box}$")
    missing = (~emitted(fits)).mean(["case", "query"])
    for name, index in (("smallest", 0), ("largest", -1)):
        report.macro(f"{name}.pilot", config.pilots[index])
        report.macro(f"{name}.missing", missing[index], ".2%")
    report.flag("several_pilots", len(config.pilots) > 1)
    report.macro("rank_one", (fits["rank"] == 1).mean(), ".0%")
    held_out.summarise(report, fits)
    quote_settings(report, config)
    return report
