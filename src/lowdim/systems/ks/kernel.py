"""The kernel for short lines, as a template that `generator` completes for each grid.

Every number is stored for LANES rollouts side by side, and each innermost loop runs across them.
All addresses are constant offsets into one work array, so numba turns those loops into vector
code. There is no fastmath, not even contraction: each operation rounds as written, whatever the
number of lanes.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# Python never calls these functions, and numba takes long to make wrappers for long tuples.
NO_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
inline, internal = njit(forceinline=True, **NO_WRAPPERS), njit(**NO_WRAPPERS)

# Placeholders. A line is a tuple of WIDTH coefficients or of POINTS values.
POINTS = WIDTH = DIMENSION = LANES = 1
UNWRITTEN: Any = None
read_modes = read_values = write_modes = write_values = UNWRITTEN
synthesise = analyse = differentiate = square = add_square = UNWRITTEN
# The generated code goes here.

# The work array. It starts with the stage, whose size is one of these three.
LINE, PLANE, VOLUME = LANES * WIDTH, LANES * WIDTH**2, LANES * WIDTH**3
# In a volume: u and ∂₁u with the first axis on the grid, and a copy of one plane of each.
PLANES, SLOPE_PLANES = VOLUME, VOLUME + POINTS * PLANE
THIS_PLANE = VOLUME + 2 * POINTS * PLANE if DIMENSION == 3 else 0
# In a plane: u and its derivatives so far, with all but the last axis on the grid.
LINES, LINES_SIZE = THIS_PLANE + (DIMENSION - 1) * PLANE, POINTS * LINE
WORK_SIZE = LINES + DIMENSION * LINES_SIZE if DIMENSION > 1 else LINE


@inline
def _finish_line(line: Floats, lanes: int) -> None:
    """Overwrite a line of u with the Fourier sums of |∇u|² along it.

    `lanes` is LANES. As a constant, it would get the loop unrolled instead of vectorised.
    """
    for i in range(lanes):
        total = square(synthesise(differentiate(read_modes(line, i, LANES))))
        if DIMENSION > 1:
            total = add_square(total, synthesise(read_modes(line, i + LINES_SIZE, LANES)))
        if DIMENSION > 2:
            total = add_square(total, synthesise(read_modes(line, i + 2 * LINES_SIZE, LANES)))
        write_modes(line, i, LANES, analyse(total))


@inline
def _lift(work: Floats, source: int, values: int, slopes: int, stride: int) -> None:
    """Take one line to the grid, with its derivative."""
    write_values(work, values, stride, synthesise(read_modes(work, source, stride)))
    write_values(work, slopes, stride, synthesise(differentiate(read_modes(work, source, stride))))


@internal
def _finish_plane(work: Floats) -> None:
    for i in range(LINE):
        _lift(work, THIS_PLANE + i, LINES + i, LINES + LINES_SIZE + i, LINE)
    if DIMENSION == 3:
        for i in range(LINE):
            slope = synthesise(read_modes(work, THIS_PLANE + PLANE + i, LINE))
            write_values(work, LINES + 2 * LINES_SIZE + i, LINE, slope)
    for row in range(POINTS):
        _finish_line(work[LINES + row * LINE :], LANES)
    for i in range(LINE):
        write_modes(work, THIS_PLANE + i, LINE, analyse(read_values(work, LINES + i, LINE)))


@internal
def _finish_volume(work: Floats) -> None:
    """After the first axis, one plane at a time goes to the grid and back while it is in cache."""
    for i in range(PLANE):
        _lift(work, i, PLANES + i, SLOPE_PLANES + i, PLANE)
    for plane in range(POINTS):
        for i in range(PLANE):
            work[THIS_PLANE + i] = work[PLANES + plane * PLANE + i]
            work[THIS_PLANE + PLANE + i] = work[SLOPE_PLANES + plane * PLANE + i]
        _finish_plane(work)
        for i in range(PLANE):
            work[PLANES + plane * PLANE + i] = work[THIS_PLANE + i]
    for i in range(PLANE):
        write_modes(work, i, PLANE, analyse(read_values(work, PLANES + i, PLANE)))


@internal
def _finish_lanes(work: Floats) -> None:
    _finish_line(work, LANES)


# Overwrites the stage u with the Fourier sums of |∇u|².
squared_gradient = (_finish_lanes, _finish_plane, _finish_volume)[DIMENSION - 1]


def blank_work() -> Floats:
    return np.zeros(WORK_SIZE)
