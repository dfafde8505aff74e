"""What the reports on Theorems 2 and 3 share: scoring answers, and plotting their accuracy."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.repeated_views import Design
from lowdim.reporting.binomial import wilson_interval
from lowdim.reporting.latex import number
from lowdim.reporting.report import Report
from lowdim.reporting.settings import mark_sweep
from lowdim.reporting.style import LINES, legend_below, panels, series


def correct(data: xr.Dataset, name: str) -> xr.DataArray:
    """Trials that gave the true dimension. An abstention is neither correct nor `wrong`."""
    return data[name] == data["dimension"]


def wrong(data: xr.Dataset, name: str) -> xr.DataArray:
    return data[name].notnull() & ~correct(data, name)


def accuracy_panels(
    data: xr.Dataset, labels: Mapping[str, str], ylabel: str, rows: int = 1
) -> tuple[Figure, Any]:
    """A panel for each shape, in the first row: how often each method is right, against N."""
    figure, axes = panels(
        rows, data.sizes["law"], height=0.6 + 1.3 * rows, sharex=True, sharey="row"
    )
    trials = data.sizes["trial"]
    for panel, law in zip(axes[0], data["law"].values, strict=True):
        for index, (name, label) in enumerate(labels.items()):
            hits = correct(data, name).sel(law=law).sum("trial").values
            bars = np.abs(wilson_interval(hits, trials) - hits / trials)
            look = {"linestyle": LINES[index], "label": label, **series(index)}
            panel.errorbar(data["points"], hits / trials, bars, **look)
        mark_sweep(panel, data["points"])
        panel.set_title(f"{law}, $d={int(data['dimension'].sel(law=law))}$")
    for panel in axes[-1]:
        panel.set_xlabel("points $N$")
    axes[0, 0].set(ylabel=ylabel, ylim=(-0.04, 1.04))
    legend_below(figure)
    return figure, axes


def judge_schedule(report: Report, design: Design, data: xr.Dataset) -> dict[int, str]:
    """Judge the views and raw measurements at each size; return the table cells of the views."""
    views = {}
    for size in data["points"].values.tolist():
        epoch = data.sel(points=size)
        views[size] = report.exact(f"replicates.n{size}", epoch["replicates"])
        report.exact(f"measurements.n{size}", epoch["measurements"])
    report.macro("largest", data["points"][-1])
    report.macro("cost", data["measurements"][-1])
    growth = f"N/{number(design.reference_size)}"
    growth = rf"\max\{{1,{growth}\}}" if min(views) < design.reference_size else f"({growth})"
    scale, decay = number(design.radius, "g"), number(design.decay, "g")
    report.macro("radius_rule", rf"{scale}\,{growth}^{{-{decay}}}")
    return views
