"""The one look of every figure: sized for the page, and safe for colour-blind readers."""

from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

TEXT_WIDTH = 6.3  # inches; figures are made at the size at which they are printed
# The palette of Okabe and Ito, less its yellow, which is faint on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
LINES = ("-", "--", "-.", ":")
GREY = "#666666"  # references, predictions and published values
SEQUENTIAL, DIVERGING, CYCLIC = "viridis", "RdBu_r", "twilight"

_RC: dict[Any, Any] = {
    "axes.formatter.use_mathtext": True,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 8,
    "errorbar.capsize": 1.5,
    "font.size": 8,
    "image.cmap": SEQUENTIAL,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "savefig.dpi": 200,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
}


def panels(
    rows: int = 1, columns: int = 1, *, height: float = 2.2, three_d: bool = False, **options: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the text and `height` inches tall, with its 2-D array of axes.

    The options go to `Figure.subplots`.
    """
    mpl.rcdefaults()  # a user's matplotlibrc must not change the manuscript
    mpl.rcParams.update(_RC)
    figure = Figure(figsize=(TEXT_WIDTH, height), layout="constrained")
    if three_d:
        options["subplot_kw"] = {"projection": "3d"}
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def series(index: int) -> dict[str, Any]:
    """Colour and marker of the `index`-th series, so that it reads in greyscale too."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def legend_below(figure: Figure, columns: int = 6) -> None:
    """One legend under all panels, with each label once."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=columns)
