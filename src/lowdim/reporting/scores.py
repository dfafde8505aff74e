"""How the reports score trial records."""

import numpy as np
import xarray as xr

from lowdim.geometry.abstention import Reason
from lowdim.reporting.latex import MISSING, number
from lowdim.reporting.report import Report


def emitted(fits: xr.Dataset) -> xr.DataArray:
    """Where a method answered."""
    return fits["reason"] == Reason.NONE


def misses(fits: xr.Dataset, name: str, truth: xr.DataArray | float) -> xr.DataArray:
    """Where the truth is outside `name`_lower to `name`_upper. An abstention is no miss."""
    return (fits[f"{name}_lower"] > truth) | (fits[f"{name}_upper"] < truth)


def finite(values: xr.DataArray) -> np.ndarray:
    """The finite values, as a vector."""
    return values.values[np.isfinite(values.values)]


def frequency(report: Report, name: str, events: xr.DataArray) -> str:
    """Judge how many of all these events hold."""
    return report.count(name, events.sum(), events.size)


def pooled(report: Report, name: str, events: xr.DataArray, chances: int | None = None) -> str:
    """Judge a count over a whole study, which only compares with a study of the same size.

    It defines `name` as the count, and `name`.cell as the table cell that it returns.
    """
    chances = events.size if chances is None else chances
    cell = report.count(f"{name}.of{chances}", events.sum(), chances)
    report.macro(name, int(events.sum()))
    report.macro(f"{name}.cell", cell)
    return cell


def span(report: Report, name: str, values: xr.DataArray, spec: str = ".3g") -> None:
    """Define `name` as the range of the finite values, in words, and `name`.any as a flag."""
    known = finite(values)
    ends = [number(end(known), spec) for end in (np.min, np.max) if known.size]
    report.macro(name, " to ".join(dict.fromkeys(ends)) or MISSING)
    report.flag(f"{name}.any", known.size)
