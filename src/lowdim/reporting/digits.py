"""The paper's Figures 5 and 6, and its table of MNIST projections."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.reporting.report import Report
from lowdim.reporting.scores import emitted, finite
from lowdim.reporting.settings import mark_sweep
from lowdim.reporting.style import COLOURS, GREY, panels, series

FORMATS = {"outputs": ".3g", "rank_low": ".3g", "rank_high": ".3g", "mse": ".6f", "psnr": ".2f"}
NOT_OFFICIAL = "not the paper's images"
OTHER_DESIGN = "the pilot or the anchors are not of the paper's size"
PAPER_DESIGN = (8000, 40)  # pilot images and anchors


def _summary(fits: xr.Dataset) -> dict[str, xr.DataArray]:
    """The table's columns, by draw and radius. All but the first are over the outputs alone."""
    rank = fits["rank"].where(emitted(fits))
    return {
        "outputs": emitted(fits).sum("anchor"),
        "rank_low": rank.min("anchor"),
        "rank_high": rank.max("anchor"),
        "mse": fits["mse"].mean("anchor"),
        "psnr": -10 * xr.ufuncs.log10(fits["mse"]).mean("anchor"),
    }


def images(fits: xr.Dataset) -> Figure:
    """Held-out digits, and their local projections at the largest radius."""
    fits = fits.isel(radius=-1)
    columns = len(np.unique(fits["label"]))
    rows, side = fits.sizes["anchor"] // columns, fits.sizes["row"]
    figure, axes = panels(2, 1, height=min(0.5 + 0.85 * rows, 7))
    titles = {"original": "Held-out images", "output": f"Projections, $r={fits['radius']:g}$"}
    for axis, (name, title) in zip(axes[:, 0], titles.items(), strict=True):
        tiles = fits[name].values.reshape(columns, rows, side, side)
        mosaic = tiles.transpose(1, 2, 0, 3).reshape(rows * side, columns * side)
        axis.imshow(mosaic, cmap="gray_r", vmin=0, vmax=1, interpolation="none")
        axis.set(title=title, xticks=[], yticks=[])
        axis.spines[:].set(visible=True, color=GREY)
    for anchor in np.flatnonzero(~emitted(fits)[0]):
        x, y = (np.array(divmod(anchor, rows)) + 0.5) * side
        axes[1, 0].text(x, y, "no\noutput", ha="center", va="center", color=COLOURS[1], size=6)
    return figure


def sensitivity(fits: xr.Dataset) -> Figure:
    """Outputs, ranks and errors of the digits' projections against the radius."""
    figure, axes = panels(1, 4, height=1.7)
    summary, radius = _summary(fits), fits["radius"].values
    middle = {name: values.mean("draw") for name, values in summary.items()}
    middle["rank"] = fits["rank"].where(emitted(fits)).median(("draw", "anchor"))
    titles = {
        "outputs": f"Outputs of {fits.sizes['anchor']}",
        "rank": "Rank: median, range",
        "mse": "Mean pixel MSE",
        "psnr": "Mean PSNR (dB)",
    }
    for axis, (name, title) in zip(axes[0], titles.items(), strict=True):
        axis.plot(radius, middle[name], **series(0))
        axis.set(title=title, xlabel="radius $r$")
        mark_sweep(axis, radius)
    axes[0, 0].set_ylim(0, 1.05 * fits.sizes["anchor"])
    axes[0, 1].fill_between(radius, middle["rank_low"], middle["rank_high"], alpha=0.2, lw=0)
    return figure


def report(report: Report, fits: xr.Dataset) -> Report:
    summary, official = _summary(fits.load()), bool(fits["official"])
    anchors, pilot = fits.sizes["anchor"], int(fits["pilot"])
    rows = []
    for radius in fits["radius"].values:
        cells = []
        for column, spec in FORMATS.items():
            name, draws = f"{column}.r{radius:g}", summary[column].sel(radius=radius)
            if official and (pilot, anchors) == PAPER_DESIGN:
                # The paper drew one pilot; our draws say how much that matters.
                cell = report.statistic(name, finite(draws), np.mean, published_size=1, spec=spec)
            else:
                why = OTHER_DESIGN if official else NOT_OFFICIAL
                cell = report.not_comparable(name, draws.mean(), why, spec=spec)
            cells.append(cell)
        rows.append([radius, *cells])
    header = ["Radius", "Outputs", "Least rank", "Greatest rank", "Mean MSE", "Mean PSNR (dB)"]
    report.table("radii", header, rows)
    report.flag("official", official)
    report.flag("several_draws", fits.sizes["draw"] > 1)
    report.macro("draws", fits.sizes["draw"])
    report.macro("pilot", pilot)
    report.macro("anchors", anchors)
    report.macro("radius", fits["radius"][-1])
    report.flag("any_output", summary["outputs"].isel(radius=-1).any())
    for name in ("outputs", "psnr", "rank_low", "rank_high"):
        report.macro(name, summary[name].isel(radius=-1).mean())
    return report
