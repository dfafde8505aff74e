"""The solver's state: real Fourier coefficients of the kept modes alone.

Along each axis they are a_0, a_1, b_1, ..., a_K, b_K, for the line Re Σ_k (a_k + i b_k) exp(ikx).
The linear operator is diagonal there. These functions take one field at a time, so that no
result can depend on a batch.
"""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def highest_mode(points: int) -> int:
    """The largest k below n/3: products of such modes never alias onto one of them."""
    return (points - 1) // 3


def wavenumbers(points: int) -> NDArray[np.int_]:
    """The k of each coefficient along an axis."""
    return np.arange(1, 2 * highest_mode(points) + 2) // 2


def normalisation(points: int, dimension: int) -> Floats:
    """What turns `fourier_sums` into coefficients. Its first entry, a zero, removes the mean."""
    scale = reduce(np.multiply.outer, [np.where(wavenumbers(points), 2, 1) / points] * dimension)
    scale.flat[0] = 0
    return scale


def fourier_sums(field: Floats) -> Floats:
    """The sums Σ_j x_j exp(-2πi jk/n) for the kept k, along every axis."""
    width = 2 * highest_mode(len(field)) + 1
    for _ in range(field.ndim):
        sums = np.fft.rfft(np.ascontiguousarray(field)).view(np.float64)
        sums[..., 1] = sums[..., 0]  # a_0 takes the place of b_0, which is zero
        field = _rotated(sums[..., 1 : width + 1])
    return field


def to_grid(coefficients: Floats, points: int, stride: int = 1) -> Floats:
    """The field at every `stride`-th grid point."""
    for _ in range(coefficients.ndim):
        parts = np.zeros((*coefficients.shape[:-1], coefficients.shape[-1] + 1))
        parts[..., 0], parts[..., 2:] = coefficients[..., 0], coefficients[..., 1:] / 2
        modes = parts.view(np.complex128)
        coefficients = _rotated(np.fft.irfft(modes, points, norm="forward")[..., ::stride])
    return coefficients


def _rotated(array: Floats) -> Floats:
    """The last axis first."""
    return array.transpose(-1, *range(array.ndim - 1))
