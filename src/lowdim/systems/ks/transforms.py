"""Fourier transforms of a short line, as code without loops.

A line of n values x_j = Re Σ_k c_k exp(2πi jk/n) is split into the p lines x_r, x_{r+p}, ...
for the least prime p that divides n (Cooley-Tukey). Only the kept modes enter, and the symbols
drop every product with zero or one, so the dealiased modes cost nothing.
"""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from lowdim.systems.ks.symbols import Complex, Real


def fast_size(points: int) -> int:
    """The least even size from `points` on with no prime factor above 5."""
    return next(size for size in itertools.count(points, 2) if prime_factors(size)[-1] <= 5)


def prime_factors(number: int) -> list[int]:
    """In rising order, with repeats."""
    for prime in range(2, math.isqrt(number) + 1):
        if number % prime == 0:
            return [prime, *prime_factors(number // prime)]
    return [number]


def _cosine(turns: Fraction) -> float:
    """cos(2π·turns), with its zeros and symmetries exact."""
    return math.sin(2 * math.pi * (abs(turns % 1 - Fraction(1, 2)) - Fraction(1, 4)))


@cache
def _root(power: int, order: int) -> complex:
    turns = Fraction(power, order)
    return complex(_cosine(turns), _cosine(turns - Fraction(1, 4)))


def _alias(mode: int, size: int) -> tuple[int, int, bool]:
    """Write ±mode as wraps·size + alias with 0 <= alias <= size/2; say if the sign is minus."""
    mirrored = mode % size > size // 2
    wraps, alias = divmod(-mode if mirrored else mode, size)
    return wraps, alias, mirrored


def synthesise(modes: Sequence[Complex], size: int) -> list[Real]:
    """The values x_j = Re Σ_k c_k exp(2πi jk/size) of the modes c_0, c_1, ..."""
    if size == 1:
        return [modes[0].real]
    radix = prime_factors(size)[0]
    parts = []
    for shift in range(radix):
        folded: dict[int, Complex] = {}
        for mode, value in enumerate(modes):
            wraps, alias, mirrored = _alias(mode, size // radix)
            term = (value.conjugate() if mirrored else value) * _root(shift * wraps, radix)
            folded[alias] = folded[alias] + term if alias in folded else term
        shifted = [value * _root(shift * alias, size) for alias, value in folded.items()]
        parts.append(synthesise(shifted, size // radix))
    return [value for group in zip(*parts, strict=True) for value in group]


def analyse(values: Sequence[Real], count: int) -> list[Complex]:
    """The sums Σ_j x_j exp(-2πi jk/n) for k < count: the transpose of `synthesise`."""
    size = len(values)
    if size == 1:
        return [Complex(values[0], values[0] * 0.0)]
    radix = prime_factors(size)[0]
    parts = []
    for shift in range(radix):
        part = analyse(values[shift::radix], size // radix // 2 + 1)
        parts.append([value * _root(-shift * alias, size) for alias, value in enumerate(part)])
    modes = []
    for mode in range(count):
        wraps, alias, mirrored = _alias(mode, size // radix)
        terms = [part[alias] * _root(-shift * wraps, radix) for shift, part in enumerate(parts)]
        total = sum(terms[1:], terms[0])
        modes.append(total.conjugate() if mirrored else total)
    return modes


def butterfly(line: Sequence[Real]) -> list[Real]:
    """The sums Σ_j z_j exp(2πi jk/n), with real and imaginary parts in turn on both sides."""
    real, imag = (analyse(line[part::2], len(line) // 2) for part in (0, 1))
    sums = [a.conjugate() + b.conjugate() * 1j for a, b in zip(real, imag, strict=True)]
    return [part for value in sums for part in (value.real, value.imag)]
