"""Keep neighbours in time from passing for neighbours in space."""

import numpy as np
from numpy.typing import NDArray

from lowdim.geometry.ladder import ANCHORS, nearest

_NEIGHBOURS = 10
_TOLERATED_SHARE = 0.3
_FEWEST_POINTS = 200


def theiler_stride(series: NDArray[np.float64]) -> int:
    """Keep one row in this many, and most near neighbours come from other passes.

    `series` is (times, features), centred. Neighbours within 1% of its length count as the
    same pass. A path that never comes back near itself is a curve, and gets a stride of 1.
    """
    stride = 1
    while len(kept := series[::stride]) >= _FEWEST_POINTS:
        times = np.linspace(0, len(kept) - 1, ANCHORS).astype(int)
        lags = nearest(kept[times], [kept], _NEIGHBOURS + 1).positions[:, 1:] - times[:, None]
        if np.mean(np.abs(lags) <= max(_NEIGHBOURS / 2, len(kept) / 100)) < _TOLERATED_SHARE:
            return stride
        stride = int(np.ceil(1.5 * stride))
    return 1
