"""The independent Kuramoto-Sivashinsky rollouts: the paper's Tables 3, 4 and Figures 10-13."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from numpy.typing import NDArray

from lowdim.config.ks import Case
from lowdim.reporting.ks_fields import as_field, case_name, field_panels
from lowdim.reporting.latex import number
from lowdim.reporting.report import Report
from lowdim.reporting.style import legend_below, panels, series

# An error counts as flat in N if its largest median is within this factor of its smallest.
FLAT_FACTOR = 1.2


def _first_test_state(fits: list[xr.Dataset], clean: list[xr.Dataset], *, sliced: bool) -> Figure:
    cases = [Case(**shard.attrs) for shard in clean]
    fields = np.stack(
        [
            as_field([shard["test"][0], *fitted["projected"][:, 0]], case)
            for case, fitted, shard in zip(cases, fits, clean, strict=True)
        ]
    )
    if sliced:
        fields = fields[..., fields.shape[-1] // 2]
    columns = ["reference", *(f"N = {size:,}" for size in fits[0]["pilot_size"].values)]
    rows = [f"$L={case.length:g}$" for case in cases]
    return field_panels(fields, rows, columns, row_height=min(1.3, 7 / len(rows)))


def planes(fits: list[xr.Dataset], clean: list[xr.Dataset]) -> Figure:
    """A two-dimensional test field, and its local projections as the pilot grows."""
    return _first_test_state(fits, clean, sliced=False)


def slices(fits: list[xr.Dataset], clean: list[xr.Dataset]) -> Figure:
    """The central plane of a three-dimensional test field, and of its local projections."""
    return _first_test_state(fits, clean, sliced=True)


def volumes(fits: list[xr.Dataset], clean: list[xr.Dataset]) -> Figure:
    """All sensors of a three-dimensional test field, and of its local projections."""
    return _first_test_state(fits, clean, sliced=False)


def curves(scores: xr.Dataset, cases: list[Case]) -> Figure:
    """Median error and mean-crossing rank against the size of the pilot."""
    figure, axes = panels(1, 3, height=2.5, sharex=True)
    projection, denoiser, rank = axes[0]
    sizes = scores["pilot_size"].values
    for index, case in enumerate(cases):
        median = scores.sel(case=case.label).median("query")
        look = {"label": case_name(case), "fillstyle": "full" if case.dimension == 2 else "none"}
        look |= series(index)
        projection.plot(sizes, median["projection_error"], **look)
        projection.axhline(median["input_error"], color=look["color"], linestyle=":")
        denoiser.plot(sizes, median["denoising_error"] / median["input_error"], **look)
        rank.plot(sizes, median["rank"], **look)
    denoiser.axhline(1, color="black", linestyle=":")
    projection.set(yscale="log", title="The paper's projection", ylabel="median sensor RMSE")
    denoiser.set(title="Our denoiser", ylabel="over the input's RMSE", ylim=(0, None))
    rank.set(title="Mean-crossing rank", ylabel="median rank", ylim=(0, None))
    for panel in axes[0]:
        panel.set(xlabel="pilot size $N$", xticks=sizes)
    legend_below(figure)
    return figure


def report(
    report: Report, scores: xr.Dataset, cases: list[Case], settings: dict[str, Any]
) -> Report:
    scores = scores.load()
    for name, value in settings.items():
        report.macro(name, value)
    each = settings["pilot"] + settings["test"] + settings["design"]
    report.exact("rollouts", len(cases) * each)
    _design(report, scores, cases)
    _errors(report, scores, cases)
    _denoising(report, scores, cases)

    passed = scores["gate_passed"]
    report.count("gate_passes", passed.sum(), passed.size)
    report.flag("gate_closed", not passed.any())
    report.macro("gate_shortfall", (scores["gate_threshold"] / scores["crossing_margin"]).min())
    report.macro("abstentions", scores["projection_error"].isnull().sum())
    report.macro("fits", passed.size)
    return report


def _design(report: Report, scores: xr.Dataset, cases: list[Case]) -> None:
    whole = scores.isel(pilot_size=-1)
    median = whole.median("query")
    share = median["core_size"] / whole["pilot_size"]
    rows = []
    for case in cases:
        row = median.sel(case=case.label)
        rows.append(
            [
                case_name(case),
                f"${case.points}^{case.dimension}$",
                f"${case.sensors}^{case.dimension}$",
                case.sensors**case.dimension,
                row["radius"],
                row["margin"],
                number(share.sel(case=case.label), ".1%"),
                row["rank"],
            ]
        )
    header = ["Case", "Grid", "Sensors", "$q$", "Radius $r$", "Margin $h$", "Core", "Rank"]
    report.table("cases", header, rows)
    report.macro("least_core_share", share.min(), ".0%")
    report.flag("cores_are_wide", share.min() > 0.5)


def _errors(report: Report, scores: xr.Dataset, cases: list[Case]) -> None:
    sizes = scores["pilot_size"].values
    rows, gaps = [], []
    for case in cases:
        scored = scores.sel(case=case.label)
        row = [case_name(case), report.statistic(f"input.{case.label}", scored["input_error"])]
        for size, errors in zip(sizes, scored["projection_error"].values, strict=True):
            name, emitted = f"error.{case.label}.N{size}", errors[~np.isnan(errors)]
            row.append(report.statistic(name, emitted, spec="#.3g"))
            if (published := report.expected(name)) and len(emitted):
                gaps.append(abs(np.median(emitted) / float(published) - 1))
        rows.append(row)
    report.table("errors", ["Case", "Input", *(f"$N={number(size)}$" for size in sizes)], rows)
    report.flag("compared", gaps)
    report.macro("compared_count", len(gaps))
    report.macro("largest_gap", max(gaps, default=None), ".1%")
    medians = scores["projection_error"].median("query")
    spread = (medians.max("pilot_size") / medians.min("pilot_size")).max()
    report.macro("spread", spread - 1, ".1%")
    report.flag("several_sizes", len(sizes) > 1)
    report.flag("flat", spread < FLAT_FACTOR)


def _over_input(scores: xr.Dataset, name: str) -> NDArray[np.float64]:
    """RMS error over the input's on the same states, of shape (case, pilot size)."""
    given = scores["input_error"].where(scores[name].notnull())
    squares = (scores[name] ** 2).sum("query") / (given**2).sum("query")
    return np.sqrt(squares.transpose("case", "pilot_size").values)


def _denoising(report: Report, scores: xr.Dataset, cases: list[Case]) -> None:
    sizes = scores["pilot_size"].values
    paper, ours = (_over_input(scores, name) for name in ("projection_error", "denoising_error"))
    rows = []
    for case, theirs, ratios in zip(cases, paper, ours, strict=True):
        cells = [
            report.target(f"denoising.{case.label}.N{size}", ratio, spec=".3f")
            for size, ratio in zip(sizes, ratios, strict=True)
        ]
        rows.append([case_name(case), *theirs, *cells])
    columns = [f"${number(size)}$" for size in sizes]
    header = [rf"Paper, $N={number(sizes[0])}$", *columns[1:]]
    header += [rf"Ours, $N={number(sizes[0])}$", *columns[1:]]
    report.table("denoising", ["Case", *header], rows)
    for name, ratios in (("paper", paper[:, -1]), ("ours", ours[:, -1])):
        report.macro(f"{name}_best", np.fmin.reduce(ratios))
        report.macro(f"{name}_worst", np.fmax.reduce(ratios))
