"""Turn a time series into points, and say how far apart in time two points must be."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from lowdim.analysis.errors import InputError
from lowdim.analysis.sample import MAX_LOADED_VALUES

Array = NDArray[np.float64]
_FEATURES = 32  # the autocorrelation is summed over so many features, those that vary most


def decorrelation_lag(series: Array) -> int:
    """The first lag at which the autocorrelation of a (steps, q) series falls below 1/e.

    It is at most a fiftieth of the series, as that of a trend never falls.
    """
    centred = series[:, np.argsort(series.var(axis=0))[-_FEATURES:]]
    centred = centred - centred.mean(axis=0)
    size, longest = fft.next_fast_len(2 * len(series), real=True), max(1, len(series) // 50)
    power = (np.abs(fft.rfft(centred, size, axis=0)) ** 2).sum(axis=1)
    covariance = fft.irfft(power, size)[: longest + 1]
    fallen = np.flatnonzero(covariance[1:] < covariance[0] / np.e)
    return int(fallen[0]) + 1 if len(fallen) else longest


def delay_embedding(series: Array, embedding: int, delay: int) -> Array:
    """Rows (x_t, x_{t + delay}, ...) of `embedding` terms each, from a (steps, q) series."""
    count = len(series) - (embedding - 1) * delay
    if count < 1:
        raise InputError(
            f"An embedding of {embedding} with delay {delay} is longer than the series of "
            f"{len(series):,} steps; shorten it."
        )
    if count * embedding * series.shape[1] > MAX_LOADED_VALUES:
        raise InputError(
            f"The embedding would hold over {MAX_LOADED_VALUES:,} values; choose a smaller one."
        )
    return np.hstack([series[term * delay : term * delay + count] for term in range(embedding)])
