"""Single Kuramoto-Sivashinsky trajectories (the paper's Figures 7-9), and the refinement check."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from lowdim.config.ks import Case, Trajectory
from lowdim.reporting.ks_fields import (
    as_field,
    case_name,
    field_panels,
    label_panels,
    mark_abstention,
)
from lowdim.reporting.latex import number
from lowdim.reporting.report import Report
from lowdim.reporting.style import GREY, SEQUENTIAL, panels

# A value that differs by more than this factor between two starts is decided by the start.
START_FACTOR = 3
# Independent fields of equal size differ by √2 of it; this much counts as no resemblance.
DECORRELATED = 1.0
# Half the side of the smallest plot, so that a steady state shows as a point.
LEAST_REACH = 0.1


def states(paths: xr.Dataset, cases: list[Case]) -> Figure:
    """Anchor states of one trajectory and their local projections, on three principal axes."""
    first = paths.isel(start=0)
    figure, axes = panels(2, len(cases), height=3.6, three_d=True)
    times = first["time"].values
    colours: dict[str, Any] = {"cmap": SEQUENTIAL, "norm": Normalize(times[0], times[-1])}
    for column, coordinates in zip(axes.T, first["display"].values, strict=True):
        low, high = np.nanmin(coordinates, axis=(0, 1)), np.nanmax(coordinates, axis=(0, 1))
        # One scale for all three axes, so that a short one is not magnified.
        reach = max((high - low).max() / 2, LEAST_REACH)
        x, y, z = np.add.outer((low + high) / 2, [-reach, reach])
        for panel, points in zip(column, coordinates, strict=True):
            if np.isnan(points).all():
                panel.set_axis_off()
                mark_abstention(panel)
                continue
            panel.plot(*points.T, color=GREY, linewidth=0.5)
            panel.scatter(*points.T, c=times, s=9, depthshade=False, **colours)
            panel.set(xlim=x, ylim=y, zlim=z)
            panel.set_box_aspect((1, 1, 1), zoom=0.88)
            panel.locator_params(nbins=3, prune="upper")
            panel.tick_params(pad=-3, labelsize=6)
    label_panels(axes, list(first["source"].values), [f"$L={case.length:g}$" for case in cases])
    figure.colorbar(ScalarMappable(**colours), ax=axes, shrink=0.6, aspect=30, label="time $t$")
    return figure


def volumes(paths: xr.Dataset, cases: list[Case]) -> Figure:
    """All sensors of a three-dimensional field at the last anchor, and of its local projection."""
    fields = as_field(paths["final_state"].isel(start=0), cases[0]).swapaxes(0, 1)
    columns = [f"$L={case.length:g}$" for case in cases]
    return field_panels(fields, list(paths["source"].values), columns, row_height=1.5)


def report(
    report: Report,
    paths: list[xr.Dataset],
    settings: Trajectory,
    resolutions: xr.Dataset,
    refined_cases: list[Case],
) -> Report:
    for name, value in settings.model_dump(exclude={"plane", "volume"}).items():
        if name.endswith("window"):
            report.macro(f"{name}.first", value[0])
            report.macro(f"{name}.last", value[1])
        else:
            report.macro(name, value)
    for name, grid in (("plane", settings.plane), ("volume", settings.volume)):
        report.macro(f"{name}.points", grid.points)
        report.macro(f"{name}.sensors", grid.sensors)
    report.macro("pilot", paths[0].attrs["pilot_size"])
    report.macro("start_factor", START_FACTOR)
    _errors(report, xr.concat([part.drop_dims("sensor") for part in paths], "case"), settings.cases)
    _refinement(report, resolutions, refined_cases)
    return report


def _errors(report: Report, paths: xr.Dataset, cases: list[Case]) -> None:
    error = paths["projection_error"]
    measures = {
        "outputs": error.count("time"),
        "input": paths["input_error"].where(error.notnull()).median("time"),
        "error": error.median("time"),
        "relative": 100 * (error / paths["state_norm"]).median("time"),
        "final": error.isel(time=-1),
    }
    rows = [
        [
            case_name(case),
            *(
                _over_starts(report, f"{name}.{case.label}", values.sel(case=case.label).values)
                for name, values in measures.items()
            ),
        ]
        for case in cases
    ]
    header = ["Case", "Outputs", "Input RMSE", "Projected RMSE", r"Relative, \%", "Last anchor"]
    report.table("errors", header, rows)
    report.macro("worse", (measures["error"] > measures["input"]).sum())
    report.macro("answered", measures["error"].count())
    report.macro("silent", measures["error"].isnull().sum())
    report.flag("any_silent", measures["error"].isnull().any())


def _over_starts(report: Report, name: str, values: np.ndarray) -> str:
    """The mean over our starts against the paper's one start, or the range if it is too wide."""
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return report.not_comparable(name, values.sum() or np.nan, "under two starts gave output")
    low, high = values.min(), values.max()
    if high > START_FACTOR * low:
        why = f"the paper gives no initial field, and our starts range from {low:.3g} to {high:.3g}"
        report.not_comparable(name, np.median(values), why)
        beside = rf"\beside{{{printed}}}" if (printed := report.expected(name)) else ""
        return f"{number(low, '.2g')}--{number(high, '.2g')}{beside}"
    error = values.std(ddof=1) / np.sqrt(len(values))
    return report.monte_carlo(name, values.mean(), error, size=len(values), published_size=1)


def _largest_median(changes: np.ndarray, axis: int) -> np.ndarray:
    return np.median(changes, axis=axis).max(axis=-1)


def _refinement(report: Report, resolutions: xr.Dataset, cases: list[Case]) -> None:
    medians = resolutions["change"].median("start")
    rows = [
        [
            case_name(case),
            f"${case.points}^{case.dimension}\\to{points}^{case.dimension}$",
            *medians.sel(case=case.label).values.ravel(),
        ]
        for case, points in zip(cases, resolutions["fine_points"].values, strict=True)
    ]
    header = ["Case", "Grids", "Half step", "Finer grid", "Smooth: half step", "Smooth: finer grid"]
    report.table("refinement", header, rows)
    why = "it depends on the initial fields and the finer grid, which the paper does not give"
    for check in resolutions["check"].values:
        white = resolutions["change"].sel(law="white", check=check).transpose("start", "case")
        report.statistic(f"{check}.largest", white, _largest_median)
        report.not_comparable(f"{check}.least", white.median("start").min(), why)
        report.macro(f"{check}.least_smooth", medians.sel(law="smooth", check=check).min())
    lost = (medians.sel(law="white") > DECORRELATED).any("check")
    report.macro("decorrelated", lost.sum())
    report.flag("any_decorrelated", lost.any())
    report.macro("refined_cases", len(cases))
    report.macro("refined_starts", resolutions.sizes["start"])
    report.macro("smooth_modes", resolutions.attrs["smooth_modes"])
