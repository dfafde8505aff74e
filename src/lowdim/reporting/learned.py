"""Learned planes, and the exponents 2 and 4, on a paraboloid."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.learned import LearnedConfig
from lowdim.reporting.latex import number
from lowdim.reporting.report import Report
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


def _procedure(report: Report, data: xr.Dataset, config: LearnedConfig) -> None:
    rows = []
    for index in range(data.sizes["points"]):
        for method, label in METHODS.items():
            run = data.isel(points=index).sel(intervals=method)
            count = run["reason"].size
            ends = [
                "[{}, {}]".format(
                    *(number(run[f"{part}_{end}"].median(), ".2f") for end in ("lower", "upper"))
                )
                for part in EXPONENTS
            ]
            rows.append(
                [
                    run["points"].item(),
                    label,
                    f"{int((run['dimension'] == 2).sum())}/{count}",
                    run["inflation"].median(),
                    f"{int(run['jones_accepted'].sum())}/{count}",
                    *ends,
                    f"{int(run['equivalent'].sum())}/{count}",
                ]
            )
    header = ["Points", "Intervals", r"$\hat d=2$", "Inflation", "Jones test"]
    header += ["Tangent", "Transverse", "Equivalence"]
    report.table("procedure", header, rows, align="rlrrrccr")
    for method in METHODS:
        runs = data.sel(intervals=method)
        failed = (runs["failed"] == 1).any("direction")
        report.error_rate(f"failures.{method}", failed.sum(), failed.size)
        report.macro(f"equivalent.{method}", int(runs["equivalent"].isel(points=-1).sum()))
    last = data.isel(points=-1).sel(intervals="sharp")
    for (part, target), width in zip(EXPONENTS.items(), config.procedure.tolerances, strict=True):
        inside = (last[f"{part}_lower"] >= target - width) & (
            last[f"{part}_upper"] <= target + width
        )
        report.macro(f"in_band.{part}", int(inside.sum()))
    misses = sum(
        int(((data[f"{part}_lower"] > target) | (data[f"{part}_upper"] < target)).sum())
        for part, target in EXPONENTS.items()
    )
    report.macro("enclosure_misses", misses)
    report.macro("largest", data["points"][-1])
    report.macro("directions", 2 * config.procedure.trials)
    report.macro("plane_error", data["plane_error"].max(), ".2g")
    report.flag("planes_within", data["plane_error"].max() <= config.procedure.tilt)


def _profile(report: Report, data: xr.Dataset) -> None:
    rows, count = [], data.sizes["trial"]
    for part, target in EXPONENTS.items():
        fits = data.sel(part=part)
        misses = ((fits["wald_lower"] > target) | (fits["wald_upper"] < target)).sum()
        rows.append(
            [
                part.capitalize(),
                f"{int(fits['exponent'].count())}/{count}",
                report.band(f"exponent.{part}", fits["exponent"].mean(), spec=".3f"),
                number(fits["exponent"].std(ddof=1), ".3f"),
                number(fits["standard_error"].median(), ".3f"),
                report.error_rate(f"wald_misses.{part}", misses, count),
                number(fits["log_log_slope"].mean(), ".3f"),
            ]
        )
    header = ["Variance", "Fits", "Exponent", "Spread", "Sandwich", "Wald misses", "Log--log slope"]
    report.table("profile", header, rows)
    lower, upper = data["curvature_radius"].median("trial").to_numpy()
    report.macro("curvature_lower", lower)
    report.macro("curvature_upper", upper)


def _covariance(report: Report, data: xr.Dataset) -> None:
    error, radius = data["covariance_error"], data["covariance_radius"]
    report.error_rate("covariance_misses", (error > radius).sum(), error.size)
    report.macro("covariance_error", error.median(), ".2g")
    report.macro("covariance_radius", radius.median(), ".2g")
    report.macro("argmax_outputs", int((data["argmax_reason"] == 0).sum()))
    report.macro("plane_outputs", int((data["plane_bound"] < 1).sum()))
    report.macro("covariance_plane_error", data["plane_error"].median(), ".1g")
    report.macro("pairs_needed", data["pairs_needed"], ".0e")
    report.macro("anchors_needed", float(data["anchors_needed"]), ".0e")


def report(
    report: Report, runs: list[xr.Dataset], diagnostics: xr.Dataset, config: LearnedConfig
) -> Report:
    diagnostics = diagnostics.load()
    _procedure(report, _stacked(runs), config)
    _profile(report, diagnostics)
    _covariance(report, diagnostics)
    for name in diagnostics["example"].to_numpy():
        value = diagnostics["worked"].sel(example=name)
        report.exact(name, value, slack=SEARCHED.get(name, 0.0))

    report.macro("curvature_radius", 1 / (2 * config.surface.bend))
    report.macro("radii", ", ".join(number(radius, "g") for radius in config.procedure.radii))
    report.macro("profile_radii", ", ".join(number(r, "g") for r in config.diagnostics.radii))
    for part, tolerance in zip(EXPONENTS, config.procedure.tolerances, strict=True):
        report.macro(f"tolerance.{part}", tolerance)
    for section, keys in (
        (config.surface, ("bend", "noise_sd", "risk")),
        (config.procedure, ("trials", "tilt", "jones_constant")),
        (config.diagnostics, ("profile_pairs", "covariance_pairs", "covariance_trials")),
    ):
        for key in keys:
            report.macro(key, getattr(section, key))
    return report
