"""A short way for a stage to build its dataset."""

from collections.abc import Sequence
from typing import Any

import xarray as xr


def variable(dims: str | Sequence[str], values: Any, long_name: str) -> xr.Variable:
    """A variable with its description. `dims` may be one string: ``"trial radius"``."""
    names = dims.split() if isinstance(dims, str) else dims
    return xr.Variable(names, values, {"long_name": long_name})
