"""Learned planes, and the exponents 2 and 4, on a paraboloid."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.learned import LearnedConfig
from lowdim.geometry.abstention import Reason
from lowdim.reporting.latex import MISSING, number
from lowdim.reporting.report import Report
from lowdim.reporting.scores import misses
from lowdim.reporting.settings import quote_settings
from lowdim.reporting.style import GREY, legend_below, panels, series

EXPONENTS = {"tangent": 2, "transverse": 4}
METHODS = {"paper": "Theorem 1", "sharp": "Ours"}
# The one worked value that comes from a numerical search, and that search's tolerance.
SEARCHED = {"amplitude_least_at": 1e-5}


def _stacked(runs: list[xr.Dataset]) -> xr.Dataset:
    return xr.concat([run.load() for run in runs], "points")


def exponents(runs: list[xr.Dataset], tolerances: Sequence[float]) -> Figure:
    """Enclosures of the tangent and transverse exponents, in every trial and direction."""
    data = _stacked(runs).stack(run=("trial", "direction"))
    place, spread = np.arange(data.sizes["points"]), np.linspace(0, 0.32, data.sizes["run"])
    figure, axes = panels(1, 2, height=2.3, sharey=True)
    for panel, (part, target), tolerance in zip(
        axes[0], EXPONENTS.items(), tolerances, strict=True
    ):
        panel.axhspan(target - tolerance, target + tolerance, color="0.9", label="equivalence band")
        panel.axhline(target, color=GREY, linewidth=0.6)
        for index, (method, label) in enumerate(METHODS.items()):
            ends = (
                data[f"{part}_{end}"].sel(intervals=method).to_numpy().ravel()
                for end in ("lower", "upper")
            )
            position = np.add.outer(place + 0.4 * index - 0.36, spread).ravel()
            panel.vlines(position, *ends, series(1 - index)["color"], linewidth=0.9, label=label)
        panel.set_xticks(place, [f"{size:,}" for size in data["points"].to_numpy()])
        panel.set(xlabel="points", title=f"{part} exponent")
    axes[0, 0].set_ylabel("enclosure")
    legend_below(figure)
    return figure


def _errors(report: Report, name: str, errors: xr.DataArray, risk: float) -> str:
    """Judge a rate of errors, if the ledger has a row for this budget."""
    cell = report.error_rate(f"{name}.risk{risk:g}", errors.sum(), errors.size)
    report.macro(name, cell)
    return cell


def _share(events: xr.DataArray) -> str:
    return f"{int(events.sum())}/{events.size}"


def _median_enclosure(run: xr.Dataset, part: str) -> str:
    lower, upper = (run[f"{part}_{end}"].median() for end in ("lower", "upper"))
    return f"[{number(lower, '.2f')}, {number(upper, '.2f')}]" if lower.notnull() else MISSING


def _procedure_table(report: Report, data: xr.Dataset) -> None:
    rows = []
    for size, (method, label) in product(data["points"].values, METHODS.items()):
        run = data.sel(points=size, intervals=method)
        rows.append(
            [
                size,
                label,
                _share(run["dimension"] == 2),
                run["inflation"].median(),
                _share(run["jones_accepted"]),
                *(_median_enclosure(run, part) for part in EXPONENTS),
                _share(run["equivalent"]),
            ]
        )
    header = ["Points", "Intervals", r"$\hat d=2$", "Inflation", "Jones test"]
    header += ["Tangent", "Transverse", "Equivalence"]
    report.table("procedure", header, rows, align="rlrrrccr")


def _procedure(report: Report, data: xr.Dataset, config: LearnedConfig) -> None:
    _procedure_table(report, data)
    for method in METHODS:
        runs = data.sel(intervals=method)
        failed = (runs["failed"] == 1).any("direction")
        _errors(report, f"failures.{method}", failed, config.surface.risk)
        report.macro(f"equivalent.{method}", int(runs["equivalent"].isel(points=-1).sum()))
    last = data.isel(points=-1).sel(intervals="sharp")
    for (part, target), width in zip(EXPONENTS.items(), config.procedure.tolerances, strict=True):
        lower, upper = last[f"{part}_lower"], last[f"{part}_upper"]
        report.macro(
            f"in_band.{part}", ((lower >= target - width) & (upper <= target + width)).sum()
        )
    missed = sum(int(misses(data, part, target).sum()) for part, target in EXPONENTS.items())
    report.macro("enclosure_misses", missed)
    report.macro("enclosures", sum(int(data[f"{part}_lower"].count()) for part in EXPONENTS))
    report.macro("largest", data["points"][-1])
    report.macro("directions", 2 * config.procedure.trials)
    report.macro("plane_error", data["plane_error"].max(), ".2g")
    report.flag("any_plane", data["plane_error"].count())
    report.flag("planes_within", data["plane_error"].max() <= config.procedure.tilt)


def _profile(report: Report, data: xr.Dataset, risk: float) -> None:
    rows = []
    for part, target in EXPONENTS.items():
        fits = data.sel(part=part)
        rows.append(
            [
                part.capitalize(),
                _share(fits["exponent"].notnull()),
                report.band(f"exponent.{part}", fits["exponent"].mean(), spec=".3f"),
                number(fits["exponent"].std(ddof=1), ".3f"),
                number(fits["standard_error"].median(), ".3f"),
                _errors(report, f"wald_misses.{part}", misses(fits, "wald", target), risk),
                number(fits["log_log_slope"].mean(), ".3f"),
            ]
        )
    header = ["Variance", "Fits", "Exponent", "Spread", "Sandwich", "Wald misses", "Log--log slope"]
    report.table("profile", header, rows)
    lower, upper = data["curvature_radius"].median("trial").to_numpy()
    report.macro("curvature_lower", lower)
    report.macro("curvature_upper", upper)


def _covariance(report: Report, data: xr.Dataset, risk: float) -> None:
    error, radius = data["covariance_error"], data["covariance_radius"]
    _errors(report, "covariance_misses", error > radius, risk)
    report.macro("covariance_error", error.median(), ".2g")
    report.macro("covariance_radius", radius.median(), ".2g")
    report.macro("argmax_outputs", int((data["argmax_reason"] == Reason.NONE).sum()))
    report.macro("plane_outputs", int((data["plane_bound"] < 1).sum()))
    report.macro("covariance_plane_error", data["plane_error"].median(), ".1g")
    report.macro("pairs_needed", data["pairs_needed"], ".0e")
    report.macro("anchors_needed", float(data["anchors_needed"]), ".0e")


def report(
    report: Report, runs: list[xr.Dataset], diagnostics: xr.Dataset, config: LearnedConfig
) -> Report:
    diagnostics = diagnostics.load()
    _procedure(report, _stacked(runs), config)
    _profile(report, diagnostics, config.surface.risk)
    _covariance(report, diagnostics, config.surface.risk)
    for name in diagnostics["example"].to_numpy():
        value = diagnostics["worked"].sel(example=name)
        report.exact(name, value, slack=SEARCHED.get(name, 0.0))

    report.macro("curvature_radius", 1 / (2 * config.surface.bend))
    quote_settings(report, config)
    return report
