"""Clouds and tables of held-out projections, for the surfaces and the flows."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lowdim.reporting import latex
from lowdim.reporting.report import Report
from lowdim.reporting.scores import emitted, span
from lowdim.reporting.style import SEQUENTIAL, panels

NAMES = {
    "circle": "Circle",
    "swiss_roll": "Swiss roll",
    "torus": "Torus",
    "lorenz": "Lorenz",
    "rossler": "Rössler",
}
# The symbol of the setting that tells a shape's cases apart.
SYMBOLS = dict.fromkeys(NAMES, r"\sigma") | {"lorenz": r"\rho", "rossler": "c"}
FIT_HEADER = ["Outputs", "Rank 1", "Rank 2", "Certified", "Error before", "Error after"]


def cases_of(data: xr.Dataset, shape: str | None = None) -> list[xr.Dataset]:
    """The cases of one shape, or of all."""
    data = data.load()
    return [data.isel(case=i) for i, own in enumerate(data["shape"].values) if shape in (own, None)]


def setting_label(case: xr.Dataset) -> str:
    return f"${SYMBOLS[case['shape'].item()]}={case['setting'].item():g}$"


def median_error(fit: xr.Dataset) -> float:
    """Over the queries that have an output; NaN if none has."""
    errors = fit["error"].values[emitted(fit).values]
    return float(np.median(errors)) if len(errors) else np.nan


def fit_cells(fit: xr.Dataset) -> list[Any]:
    """The cells under `FIT_HEADER`, for one case and pilot size."""
    counts = emitted(fit), fit["rank"] == 1, fit["rank"] == 2, fit["certified"]
    errors = fit["input_error"].median(), median_error(fit)
    return [*(int(mask.sum()) for mask in counts), *(latex.number(e, ".5f") for e in errors)]


def summarise(report: Report, data: xr.Dataset) -> None:
    """Macros for the certificates, and for the range of median error after over before."""
    growth = data["error"].median("query") / data["input_error"].median("query")
    span(report, "growth", growth, ".2g")
    report.flag("always_worse", (growth > 1).all())
    report.macro("certified", data["certified"].sum())
    report.flag("any_certified", data["certified"].any())


def _outcome(fit: xr.Dataset) -> str:
    """The title of a panel of projections."""
    outputs, flat = int(emitted(fit).sum()), int((fit["rank"] == 2).sum())
    title = f"$N$ = {fit['pilot_size'].item():,}: {outputs:,} outputs"
    return f"{title}\n{flat:,} of rank 2, error {median_error(fit):.2g}" if outputs else title


def clouds(
    data: xr.Dataset,
    shape: str,
    *,
    colour_label: str,
    camera: tuple[float, float],
    scale: float = 1.0,
) -> Figure:
    """A column for each case: its clean queries above, and their projections on each pilot below.

    A column shares its limits. `camera` is elevation and azimuth; `scale` restores physical units.
    """
    cases, rows = cases_of(data, shape), 1 + data.sizes["pilot_size"]
    figure, axes = panels(rows, len(cases), height=min(1.9 * rows, 7.6), three_d=True)
    shades = [case["shade"] for case in cases]
    shading = ScalarMappable(Normalize(np.min(shades), np.max(shades)), SEQUENTIAL)
    for column, case in zip(axes.T, cases, strict=True):
        clean = scale * case["clean"].values
        pictures = [(clean, f"{setting_label(case)}, clean")]
        for size in data["pilot_size"].values:
            fit = case.sel(pilot_size=size)
            pictures.append((scale * fit["points"].values, _outcome(fit)))
        low, high = clean.min(axis=0) - 0.02 * scale, clean.max(axis=0) + 0.02 * scale
        width = np.max(high[:2] - low[:2])
        for axis, (points, title) in zip(column, pictures, strict=True):
            colour = shading.to_rgba(case["shade"].values)
            axis.scatter(*points.T, c=colour, s=1.5, lw=0, depthshade=False, rasterized=True)
            axis.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), zlim=(low[2], high[2]))
            axis.set_box_aspect(np.clip(high - low, 0.35 * width, [width, width, 0.8 * width]))
            axis.view_init(*camera)
            axis.grid(False)
            axis.set_title(title, fontsize=min(7, 24 / len(cases)), pad=1, y=1)
            axis.tick_params(pad=-3, labelsize=6)
            for side in (axis.xaxis, axis.yaxis, axis.zaxis):
                side.set_major_locator(MaxNLocator(3))
    figure.colorbar(shading, ax=axes, label=colour_label, shrink=1.2 / rows, aspect=30, pad=0.04)
    return figure
