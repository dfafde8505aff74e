"""Power laws in the width: slopes of medians with bootstrap intervals, and their panels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from lowdim.reporting import latex
from lowdim.reporting.claims import RESAMPLES
from lowdim.reporting.report import Report
from lowdim.reporting.style import GREY, series

# A slope is told apart from an exponent if its interval clears it by the first, and has
# attained it if the interval lies within the second. manuscript/studies/msim_model.tex says so.
CLEARANCE, CLOSENESS = 0.1, 0.25
SLOPE_HEADER = ("$d$", "Exponent", "Slope (band)", r"95\% interval", "Reading")


@dataclass(frozen=True)
class Scaling:
    """Independent positive values at each width. A censored value is infinite."""

    widths: np.ndarray
    samples: list[np.ndarray]

    @classmethod
    def of(cls, values: xr.DataArray) -> "Scaling":
        """From a column of a table whose rows have a ``width``."""
        numbers, labels = values.to_numpy(), values["width"].to_numpy()
        widths = np.unique(labels)
        return cls(widths, [numbers[labels == width] for width in widths])

    @cached_property
    def medians(self) -> np.ndarray:
        return np.array([np.median(values) for values in self.samples])

    @property
    def slope(self) -> float:
        """The least-squares slope of log median on log d; NaN if a median is censored."""
        return float(self._fit(self.medians))

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The slope's 95% percentile interval, resampling within each width.

        A resample whose slope is undefined counts against both ends.
        """
        slopes = self._fit(self._resampled)
        undefined = np.isnan(slopes)
        return (
            float(np.quantile(np.where(undefined, -np.inf, slopes), 0.025, method="lower")),
            float(np.quantile(np.where(undefined, np.inf, slopes), 0.975, method="higher")),
        )

    def reading(self, exponent: float) -> str:
        """What the interval says of an exponent. Below an upper bound's, the bound has slack."""
        low, high = (end - exponent for end in self.interval)
        if high < -CLEARANCE:
            return "below"
        if low > CLEARANCE:
            return "above"
        return "attained" if max(-low, high) <= CLOSENESS else "unresolved"

    def cells(self, report: Report, name: str, exponent: float) -> list[str]:
        """Judge the slope against its band or its one-sided limit, as a row of `SLOPE_HEADER`."""
        slope = judge(report, name, self.slope)
        interval = ", ".join(latex.number(end, ".2f") for end in self.interval)
        span = f"{self.widths[0]}--{self.widths[-1]}"
        return [span, latex.number(exponent, "g"), slope, f"[{interval}]", self.reading(exponent)]

    def draw(self, axes: Axes, index: int, label: str, **options: Any) -> None:
        """The medians on logarithmic axes, with bars over the middle half of the values."""
        style = series(index) | options
        quartiles = np.array([np.quantile(v, [0.25, 0.75], method="nearest") for v in self.samples])
        # A censored upper quartile has no end to draw to, so it gets an arrowhead.
        open_ended = np.isinf(quartiles[:, 1])
        axes.vlines(
            self.widths,
            quartiles[:, 0],
            np.where(open_ended, 1.6 * self.medians, quartiles[:, 1]),
            color=style["color"],
            linewidth=0.7,
        )
        axes.plot(
            self.widths[open_ended], 1.6 * self.medians[open_ended], "2", color=style["color"]
        )
        axes.plot(self.widths, self.medians, label=label, **style)
        axes.set(xscale="log", yscale="log", xlabel="width $d$")
        plain_ticks(axes, self.widths)

    def guide(self, axes: Axes, exponent: float, label: str = "predicted slope") -> None:
        """A dotted power law through the last median."""
        line = self.medians[-1] * (self.widths / self.widths[-1]) ** exponent
        axes.plot(self.widths, line, ":", color=GREY, label=label, zorder=3)

    @cached_property
    def _resampled(self) -> np.ndarray:
        generator = np.random.default_rng(0)  # a fixed quadrature rule, not a source of results
        draws = [generator.choice(values, (RESAMPLES, len(values))) for values in self.samples]
        return np.column_stack([np.median(draw, axis=1) for draw in draws])

    def _fit(self, medians: np.ndarray) -> np.ndarray:
        centred = np.log(self.widths) - np.log(self.widths).mean()
        usable = np.isfinite(medians) & (medians > 0)
        return np.log(np.where(usable, medians, np.nan)) @ centred / (centred @ centred)


def plain_ticks(axes: Axes, ticks: Iterable[float]) -> None:
    """Label a logarithmic x axis at these values alone, without powers of ten."""
    values = list(ticks)
    axes.set_xticks(values, labels=[f"{value:.4g}" for value in values])
    axes.set_xticks([], minor=True)


def judge(
    report: Report, name: str, observed: float, *, centre: float | None = None, spec: str = ".2f"
) -> str:
    """Judge a value by its band or its one-sided limit, and show that in full beside it."""
    expected = report.expected(name) or ""
    if "+-" in expected:
        cell = report.band(name, observed, centre=centre, spec=spec).partition(r"\beside")[0]
    else:
        cell = report.target(name, observed, spec=spec)
    for plain, symbol in (("+-", r"\pm"), ("<=", r"\le"), ("-", "-"), ("%", r"\%")):
        expected = expected.replace(plain, f"{{{symbol}}}")
    return cell + rf"\beside{{${expected}$}}" if expected else cell


def groups(table: xr.Dataset, *keys: str) -> Iterator[tuple[Any, ...]]:
    """For each combination of the keys, in order of appearance: their values, then its rows."""
    labels = list(zip(*(table[key].to_numpy().tolist() for key in keys), strict=True))
    for label in dict.fromkeys(labels):
        yield *label, table.isel(trial=[other == label for other in labels])


def link_name(shift: float) -> str:
    """The link's part of a claim's name."""
    return f"tanh{shift:g}"


def link_label(shift: float) -> str:
    return rf"$\tanh(x{shift:+g})$" if shift else r"$\tanh(x)$"


def tally(rows: list[Any]) -> str:
    """A phrase that counts the readings in the rows of a table."""
    cells = [cell for row in rows for cell in row or []]
    readings = ("attained", "below", "above", "unresolved")
    return ", ".join(f"{cells.count(word)} {word}" for word in readings if word in cells)
