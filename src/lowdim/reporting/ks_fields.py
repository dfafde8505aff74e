"""Draw Kuramoto-Sivashinsky sensor states as fields, and name their cases."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from lowdim.config.ks import Case
from lowdim.reporting.style import DIVERGING, GREY, panels


def case_name(case: Case) -> str:
    """For a legend or a table, in LaTeX that matplotlib also reads."""
    return f"{case.dimension}-D, $L={case.length:g}$"


def as_field(states: ArrayLike, case: Case) -> NDArray[np.float64]:
    """The sensor values u of states x = u/√q, of shape (..., sensors, ..., sensors)."""
    states = np.asarray(states)
    shape = (*states.shape[:-1], *[case.sensors] * case.dimension)
    return states.reshape(shape) * np.sqrt(states.shape[-1])


def field_panels(
    fields: NDArray[np.float64], rows: Sequence[str], columns: Sequence[str], *, row_height: float
) -> Figure:
    """Images or cubes of (rows, columns, n, n[, n]) fields, on one colour scale.

    A missing field stands for an abstention.
    """
    solid = fields.ndim == 5
    figure, axes = panels(len(rows), len(columns), height=row_height * len(rows), three_d=solid)
    limit = np.nanmax(np.abs(fields))
    colours: dict[str, Any] = {"cmap": DIVERGING, "norm": Normalize(-limit, limit)}
    for (row, column), panel in np.ndenumerate(axes):
        field = fields[row, column]
        panel.set_axis_off()
        if np.isnan(field).any():
            mark_abstention(panel)
        elif solid:
            # Near sensors hide far ones, so the markers leave gaps to see through.
            size = (14 * row_height * 3 / len(field)) ** 2 / 3
            points = np.indices(field.shape).reshape(3, -1)
            marker = {"s": size, "edgecolors": GREY, "linewidths": 0.15, "depthshade": False}
            panel.scatter(*points, c=field.ravel(), rasterized=True, **marker, **colours)
            panel.set_box_aspect((1, 1, 1), zoom=1.1)
        else:
            panel.imshow(field.T, origin="lower", interpolation="none", **colours)
    label_panels(axes, rows, columns)
    figure.colorbar(ScalarMappable(**colours), ax=axes, shrink=0.6, aspect=30, label="field $u$")
    return figure


def mark_abstention(panel: Any) -> None:
    panel.annotate("abstains", (0.5, 0.5), xycoords="axes fraction", ha="center", color=GREY)


def label_panels(axes: Any, rows: Sequence[str], columns: Sequence[str]) -> None:
    for panel, title in zip(axes[0], columns, strict=True):
        panel.set_title(title)
    for panel, title in zip(axes[:, 0], rows, strict=True):
        panel.annotate(
            title, (-0.04, 0.5), xycoords="axes fraction", rotation=90, ha="right", va="center"
        )
