"""The plot of a result that has nothing to show."""

import textwrap
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_message(figure: "Figure", message: str) -> None:
    """Write the reason in the middle of the figure. A label's dollar signs are no formula."""
    figure.text(0.5, 0.5, textwrap.fill(message, 90), ha="center", va="center", parse_math=False)
