"""Errors of the paper's plane and of our denoiser, against those of their input."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.reporting import latex
from lowdim.reporting.held_out import NAMES, cases_of, emitted, setting_label
from lowdim.reporting.report import Report
from lowdim.reporting.style import GREY, legend_below, panels, series

METHODS = {"plane_error": "paper's plane", "denoised_error": "ours"}
DIMENSIONS = {"circle": 1, "swiss_roll": 2, "torus": 2}  # in R³, for the limit √(d/q)


def _ratio(case: xr.Dataset, method: str) -> float:
    """RMS error after over before, on the queries for which the method has an output."""
    before = case["input_error"].where(case[method].notnull())
    return float(np.sqrt((case[method] ** 2).sum() / (before**2).sum()))


def _worse(case: xr.Dataset, method: str) -> float:
    return float((case[method] > case["input_error"]).mean())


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
        column[1].set(
            xlabel=setting_label(cases[0]).split("=")[0] + "$", xlim=(-0.4, len(cases) - 0.6)
        )
    for axis in axes[:, 0]:
        axis.set_ylabel("RMS error / input's")
    legend_below(figure)
    return figure


def report(report: Report, comparisons: list[xr.Dataset]) -> Report:
    cases = [case for data in comparisons for case in cases_of(data)]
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

    families = {
        "circle": ["circle"],
        "surfaces": ["swiss_roll", "torus"],
        "flows": ["lorenz", "rossler"],
    }
    spans = {"plane": [_ratio(case, "plane_error") for case in cases]}
    for family, shapes in families.items():
        spans[family] = [_ratio(c, "denoised_error") for c in cases if c["shape"].item() in shapes]
    for name, values in spans.items():
        report.macro(f"{name}.least", np.nanmin(values), ".2g")
        report.macro(f"{name}.most", np.nanmax(values), ".2g")
    ours = np.array([_ratio(case, "denoised_error") for case in cases])
    report.flag("always_helps", ours.max() < 1)
    report.macro("worse.most", max(_worse(case, "denoised_error") for case in cases), ".0%")
    report.macro("estimate_gap", np.abs(ours - [c["estimated_ratio"] for c in cases]).max(), ".2f")
    return report
