"""What the reports on Theorems 2 and 3 share: scoring answers, and plotting their accuracy."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from lowdim.config.repeated_views import Design
from lowdim.reporting.report import Report
from lowdim.reporting.style import LINES, legend_below, panels, series


def correct(data: xr.Dataset, name: str) -> xr.DataArray:
    """Trials that gave the true dimension. An abstention is neither correct nor `wrong`."""
    return data[name] == data["dimension"]


def wrong(data: xr.Dataset, name: str) -> xr.DataArray:
    return data[name].notnull() & ~correct(data, name)


def wilson_interval(successes: ArrayLike, trials: int) -> NDArray[np.float64]:
    """Wilson's 95% interval for a frequency; the first axis holds its two ends."""
    square, hits = ndtri(0.975) ** 2, np.asarray(successes)
    spread = np.sqrt(square * (hits * (trials - hits) / trials + square / 4))
    return (hits + square / 2 + np.stack([-spread, spread])) / (trials + square)


def accuracy_panels(
    data: xr.Dataset, labels: Mapping[str, str], ylabel: str, rows: int = 1
) -> tuple[Figure, Any]:
    """A panel for each shape, in the first row: how often each method is right, against N."""
    figure, axes = panels(
        rows, data.sizes["law"], height=0.5 + 1.5 * rows, sharex=True, sharey="row"
    )
    trials = data.sizes["trial"]
    for panel, law in zip(axes[0], data["law"].values, strict=True):
        for index, (name, label) in enumerate(labels.items()):
            hits = correct(data, name).sel(law=law).sum("trial").values
            bars = np.abs(wilson_interval(hits, trials) - hits / trials)
            look = {"linestyle": LINES[index], "label": label, **series(index)}
            panel.errorbar(data["points"], hits / trials, bars, **look)
        panel.set_xscale("log", base=2)
        panel.set_title(f"{law}, $d={int(data['dimension'].sel(law=law))}$")
    for panel in axes[-1]:
        panel.set_xlabel("points $N$")
    axes[0, 0].set(ylabel=ylabel, ylim=(-0.04, 1.04))
    legend_below(figure)
    return figure, axes


def describe_design(report: Report, design: Design, data: xr.Dataset) -> None:
    """Macros for the settings that the text quotes."""
    for name, value in design.model_dump().items():
        report.macro(name, value)
    report.macro("trials", data.sizes["trial"])
    report.macro("largest", data["points"][-1].item())


def pooled(report: Report, name: str, events: xr.DataArray, chances: int | None = None) -> None:
    """Judge a count over a whole study, which only compares with a study of the same size."""
    chances = events.size if chances is None else chances
    report.macro(name, report.count(f"{name}.of{chances}", events.sum(), chances))
