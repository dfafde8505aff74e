"""The kernel for lines too long to unroll, as a template that `generator` completes.

One rollout goes at a time, and the loops run along the line. The even and odd values of a line
are the real and imaginary parts of HALF complex numbers, whose transform is a few passes of short
butterflies (Pease's ordering). The values come out shuffled, which squaring does not mind.
"""

import numpy as np

from lowdim.systems.ks.kernel import UNWRITTEN, Floats, inline, internal

# Placeholders. `scatter` transforms row 0 into row VALUES, and `gather` is its transpose.
POINTS = WIDTH = DIMENSION = 2
RADICES: tuple[int, ...] = ()
scatter = gather = UNWRITTEN
# The generated code goes here.

# The work array: the stage, three fields, and rows of complex numbers with their parts SPAN apart.
# A line of values is a copy of a row, whose padding keeps strides off the powers of two.
HALF, SPAN = POINTS // 2, POINTS // 16 * 8 + 8
FIELDS, FIELD = WIDTH**DIMENSION // 8 * 8 + 8, (2 * SPAN) ** DIMENSION
ROWS, VALUES, MODES, MIXERS, TWIDDLES = FIELDS + 3 * FIELD, len(RADICES) % 2, 2, 3, 4
# The number of lines along each axis, when the axes before it are on the grid.
LINES = tuple((2 * SPAN) ** axis * WIDTH ** (DIMENSION - 1 - axis) for axis in range(DIMENSION))


def blank_work() -> Floats:
    """The work array, with its roots of unity."""
    rows = np.zeros((TWIDDLES + len(RADICES), SPAN), complex)
    rows[MIXERS] = (1 + 1j * np.exp(2j * np.pi * np.arange(SPAN) / POINTS)) / 2
    for row, radix, done in zip(rows[TWIDDLES:], RADICES, np.cumprod((1, *RADICES)), strict=False):
        powers = np.outer(np.arange(radix), np.arange(HALF // radix) // done * done)
        row[:HALF] = np.exp(2j * np.pi * powers.ravel() / HALF)
    return np.append(np.zeros(ROWS), np.stack([rows.real, rows.imag], axis=1))


@inline
def get(work: Floats, row: int, k: int) -> complex:
    return complex(work[ROWS + 2 * row * SPAN + k], work[ROWS + (2 * row + 1) * SPAN + k])


@inline
def put(work: Floats, row: int, k: int, value: complex) -> None:
    work[ROWS + 2 * row * SPAN + k], work[ROWS + (2 * row + 1) * SPAN + k] = value.real, value.imag


@inline
def _mix(work: Floats, row: int, k: int) -> complex:
    """Mode k of the complex line from the modes of the real one, and the reverse."""
    mirror = get(work, row, HALF - k).conjugate()
    return mirror + get(work, MIXERS, k) * (get(work, row, k) - mirror)


@internal
def _lift(
    work: Floats, alias: Floats, modes: Floats, values: Floats, axis: int, slope: bool
) -> None:
    """Take the first axis to the grid, or its derivative if `slope`, and put that axis last.

    `alias` is `work` again. numba does not vectorise a loop that mirrors an array into itself.
    """
    lines = LINES[axis]
    for line in range(lines):
        put(work, MODES, 0, 0.0 if slope else 2 * modes[line])
        for k in range(1, WIDTH // 2 + 1):
            mode = complex(modes[(2 * k - 1) * lines + line], modes[2 * k * lines + line])
            put(work, MODES, k, complex(-k * mode.imag, k * mode.real) if slope else mode)
        for k in range(HALF):
            put(alias, 0, k, _mix(work, MODES, k))
        scatter(work)
        for j in range(2 * SPAN):
            values[line * 2 * SPAN + j] = work[ROWS + VALUES * 2 * SPAN + j]


@internal
def _lower(work: Floats, values: Floats, modes: Floats, axis: int) -> None:
    """Take the last axis to its Fourier sums, and put it first."""
    lines = LINES[axis]
    for line in range(lines):
        for k in range(HALF):
            at = line * 2 * SPAN + k
            put(work, VALUES, k, complex(values[at], -values[at + SPAN]))
        gather(work)
        modes[line] = get(work, 0, 0).real - get(work, 0, 0).imag
        for k in range(1, WIDTH // 2 + 1):
            mode = _mix(work, 0, k)
            modes[(2 * k - 1) * lines + line], modes[2 * k * lines + line] = mode.real, -mode.imag


@internal
def squared_gradient(work: Floats) -> None:
    """Overwrite the stage u with the Fourier sums of |∇u|²."""
    total = work[FIELDS + 2 * FIELD :]
    for slope in range(DIMENSION):
        field = work
        for axis in range(DIMENSION):
            source, field = field, work[FIELDS + axis % 2 * FIELD :]
            _lift(work, work, source, field, axis, axis == slope)
        for j in range(FIELD):
            total[j] = field[j] * field[j] + (total[j] if slope else 0.0)
    for axis in range(DIMENSION - 1, -1, -1):
        source, total = total, work[FIELDS + axis % 2 * FIELD if axis else 0 :]
        _lower(work, source, total, axis)
