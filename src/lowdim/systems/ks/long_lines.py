"""Fourier transforms of a line too long for code without loops.

The n real values are read as n/2 complex ones, z_j = x_{2j} + i x_{2j+1}. Their transform is a
Cooley-Tukey recursion with loops, whose leaves are short transforms. A complex array is a real
one with a last axis of length two.
"""

import numpy as np
from numpy.typing import NDArray

from lowdim.systems.ks import short_lines
from lowdim.systems.ks.tracing import Array, Complex, Index, Program

LARGEST_RADIX = 16


def synthesise(coefficients: Array, values: Array, *, derivative: bool) -> None:
    """Write x_j = Re Σ_k c_k exp(2πi jk/n), or the same with ik·c_k in place of c_k."""
    program, half = values.program, len(values) // 2
    padded = program.scratch(half + 1, 2)
    padded[0][0] = coefficients[0] * 2.0
    for index in program.loop(len(coefficients) - 1):
        padded.reshape(-1)[2:][index] = coefficients[1:][index]

    factor = 1j * np.arange(half + 1) if derivative else np.ones(half + 1)
    direct, mirror = _packing_weights(half)
    weights = _table(program, direct * factor), _table(program, mirror * factor[::-1].conj())
    packed = program.scratch(half, 2)
    _mix_with_mirror(padded, padded[::-1], weights, packed)
    # Exchanging the real and imaginary parts reverses the direction of a transform.
    _transform(packed[:, ::-1], values.reshape(half, 2)[:, ::-1])


def analyse(values: Array, coefficients: Array) -> None:
    """Write the sums Σ_j x_j exp(-2πi jk/n) for the kept k."""
    program, half = values.program, len(values) // 2
    packed = program.scratch(half, 2)
    _transform(values.reshape(half, 2), packed)
    coefficients[0] = packed[0][0] + packed[0][1]
    if len(coefficients) > 1:
        direct, mirror = _packing_weights(half)
        weights = _table(program, direct[1:].conj()), _table(program, mirror[1:].conj())
        _mix_with_mirror(packed[1:], packed[::-1], weights, coefficients[1:].reshape(-1, 2))


def _packing_weights(half: int) -> tuple[NDArray[np.complex128], NDArray[np.complex128]]:
    """Mode k of z is a_k c_k + b_k conj(c_{n/2-k}). These are a and b."""
    turn = 1j * np.exp(1j * np.pi * np.arange(half + 1) / half)
    return (1 + turn) / 2, (1 - turn) / 2


def _mix_with_mirror(
    direct: Array, mirror: Array, weights: tuple[Array, Array], out: Array
) -> None:
    for mode in out.program.loop(len(out)):
        own = _load(direct, mode) * _load(weights[0], mode)
        _store(out, mode, own + _load(mirror, mode).conjugate() * _load(weights[1], mode))


def _transform(source: Array, target: Array) -> None:
    """The complex transform target_k = Σ_j source_j exp(-2πi jk/n)."""
    program, size = source.program, len(source)
    radices = [radix for radix in range(2, LARGEST_RADIX + 1) if size % radix == 0]
    radix = max(radices, default=short_lines.prime_factors(size)[0])
    rest = size // radix
    if rest == 1:
        _leaf(source, target, None)
        return
    twiddles = _table(program, np.exp(-2j * np.pi / size * np.outer(range(rest), range(radix))))
    # The spare column keeps the rows from competing for the same sets of the cache.
    middle = program.scratch(radix, rest + 1, 2)[:, :rest]
    for column in program.loop(rest):
        strided = source.reshape(radix, rest, 2).columns()[column]
        _leaf(strided, middle.columns()[column], twiddles[column])
    for row in program.loop(radix):
        _transform(middle[row], target.reshape(rest, radix, 2).columns()[row])


def _leaf(source: Array, target: Array, twiddles: Array | None) -> None:
    """A transform that is not split further, times its twiddle factors."""
    program, size = source.program, len(source)

    def finish(mode: Index, value: Complex) -> None:
        _store(target, mode, value if twiddles is None else value * _load(twiddles, mode))

    if size <= LARGEST_RADIX:
        real, imag = (
            short_lines.analyse([source[j][part] for j in range(size)], size) for part in (0, 1)
        )
        for k in range(size):
            finish(k, real[k] + imag[k] * 1j)
        return
    # A large prime: the plain sum.
    roots = _table(program, np.exp(-2j * np.pi * np.arange(size) / size))
    total = program.scratch(1, 2)
    for mode in program.loop(size):
        _store(total, 0, _load(source, 0) * 0.0)
        for point in program.loop(size):
            power = program.emit(f"urem i64 {program.emit(f'mul i64 {mode}, {point}')}, {size}")
            _store(total, 0, _load(total, 0) + _load(source, point) * _load(roots, power))
        finish(mode, _load(total, 0))


def _table(program: Program, values: NDArray[np.complex128]) -> Array:
    return program.table(np.stack([values.real, values.imag], axis=-1))


def _load(array: Array, index: Index) -> Complex:
    return Complex(array[index][0], array[index][1])


def _store(array: Array, index: Index, value: Complex) -> None:
    array[index][0], array[index][1] = value.real, value.imag
