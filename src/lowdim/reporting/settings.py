"""A study's settings, in its text and on its axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lowdim.config.base import Section
from lowdim.reporting.latex import number
from lowdim.reporting.report import Report

MOST_TICKS = 5  # as many labels as fit under a third of the page


def listed(values: Sequence[Any]) -> str:
    """Numbers as running text: ``1, 2 and 3``."""
    *others, last = (number(value, "g") for value in values)
    return f"{', '.join(others)} and {last}" if others else last


def quote_settings(report: Report, section: Section, prefix: str = "") -> None:
    r"""Define a macro for every key, named as in the config: ``\result{mass.design.radius}``."""
    for key, value in section:
        if isinstance(value, Section):
            quote_settings(report, value, f"{prefix}{key}.")
        else:
            text = listed(value) if isinstance(value, list | tuple) else number(value, "g")
            report.macro(prefix + key, text)


def mark_sweep(panel: Axes, values: ArrayLike) -> None:
    """A logarithmic x axis with its ticks at the swept values, thinned if there are many."""
    swept = np.unique(values).tolist()
    least_ratio = (swept[-1] / swept[0]) ** (1 / (MOST_TICKS - 0.5))
    ticks = swept[:1]
    for value in swept[1:]:
        if value >= least_ratio * ticks[-1]:
            ticks.append(value)
    panel.set_xscale("log")
    panel.set_xticks(ticks, [f"{tick:,.10g}" for tick in ticks])
    panel.set_xticks([], minor=True)
