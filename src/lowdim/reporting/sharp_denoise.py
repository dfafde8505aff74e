"""Errors of the paper's plane and of our denoiser, against those of their input."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.reporting import latex
from lowdim.reporting.held_out import NAMES, SYMBOLS, cases_of, setting_label
from lowdim.reporting.report import Report
from lowdim.reporting.scores import emitted, span
from lowdim.reporting.style import GREY, legend_below, panels, series

METHODS = {"plane_error": "paper's plane", "denoised_error": "ours"}
DIMENSIONS = {"circle": 1, "swiss_roll": 2, "torus": 2}  # in R³, for the limit √(d/q)


def _ratio(cases: xr.Dataset, method: str) -> xr.DataArray:
    """RMS error after over before, on the queries for which the method has an output."""
    before = cases["input_error"].where(cases[method].notnull())
    return ((cases[method] ** 2).sum("query") / (before**2).sum("query")) ** 0.5


def _worse(cases: xr.Dataset, method: str) -> xr.DataArray:
    return (cases[method] > cases["input_error"]).mean("query")


def _scores(cases: xr.Dataset) -> xr.Dataset:
    return cases[["estimated_ratio"]].assign(
        plane=_ratio(cases, "plane_error"),
        ours=_ratio(cases, "denoised_error"),
        worse=_worse(cases, "denoised_error"),
    )


def ratios(comparisons: list[xr.Dataset]) -> Figure:
    """RMS error after each method over the input's."""
    groups = {
        shape: cases_of(data, shape) for data in comparisons for shape in data["shape"].values
    }
    figure, axes = panels(2, len(groups), height=3.0, sharey="row", sharex="col")
    for column, (shape, cases) in zip(axes.T, groups.items(), strict=True):
        for row, (method, label) in enumerate(METHODS.items()):
            column[row].plot(
                [_ratio(case, method) for case in cases], label=label, **series(1 - row)
            )
            column[row].axhline(1, color=GREY, lw=0.7, label="input")
        if shape in DIMENSIONS:
            limit = np.sqrt(DIMENSIONS[shape] / 3)
            column[1].axhline(limit, color=GREY, ls=":", label=r"limit $\sqrt{d/q}$")
        column[0].set(title=NAMES[shape], yscale="log")
        column[1].set_xticks(range(len(cases)), [f"{case['setting']:g}" for case in cases], size=6)
        column[1].set(xlabel=f"${SYMBOLS[shape]}$", xlim=(-0.4, len(cases) - 0.6))
    figure.supylabel("RMS error, after over before", size=8)
    legend_below(figure)
    return figure


def report(report: Report, comparisons: list[xr.Dataset]) -> Report:
    """The comparisons are on the circle, the surfaces and the flows, in that order."""
    _tabulate(report, [case for data in comparisons for case in cases_of(data)])
    for family, data in zip(("circle", "surfaces", "flows"), comparisons, strict=True):
        span(report, family, _ratio(data, "denoised_error"), ".2f")
    # The families differ in their number of queries, so they are scored before they are joined.
    scores = xr.concat(
        [_scores(data) for data in comparisons], "case", coords="minimal", compat="override"
    )
    span(report, "plane", scores["plane"], ".2g")
    report.flag("always_helps", (scores["ours"] < 1).all())
    report.macro("worse.most", scores["worse"].max(), ".0%")
    report.macro("estimate_gap", abs(scores["ours"] - scores["estimated_ratio"]).max(), ".2f")
    return report


def _tabulate(report: Report, cases: list[xr.Dataset]) -> None:
    rows: list[list[Any] | None] = []
    previous = None
    for case in cases:
        shape = case["shape"].item()
        rows += [None] if previous not in (None, shape) else []
        name = f"ratio.{shape}.{case['setting']:g}"
        rows.append(
            [
                NAMES[shape] if shape != previous else "",
                setting_label(case),
                int(emitted(case).sum()),
                _ratio(case, "plane_error"),
                latex.number(_worse(case, "plane_error"), ".0%"),
                report.target(name, _ratio(case, "denoised_error"), spec=".3f"),
                latex.number(case["estimated_ratio"], ".3f"),
                latex.number(_worse(case, "denoised_error"), ".1%"),
                rf"\published{{sharp_denoise.{name}}}" if report.expected(name) else latex.MISSING,
            ]
        )
        previous = shape
    header = ["", "", "Outputs", "Ratio", "Worse", "Ratio", "Own estimate", "Worse", "Target"]
    groups = r"&& \multicolumn{3}{c}{Paper's plane} & \multicolumn{4}{c}{Ours} \\"
    header[0] = groups + r"\cmidrule(lr){3-5}\cmidrule(l){6-9}"
    report.table("ratios", header, rows, align="ll" + "r" * 7)
