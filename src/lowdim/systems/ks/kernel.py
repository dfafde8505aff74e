"""The code that integrates the equation on one grid.

The state holds the real coefficients of the kept modes alone. Along each axis they are
a_0, a_1, b_1, ..., a_K, b_K, for the line Re Σ_k (a_k + i b_k) exp(ikx), so the linear operator
is diagonal and no dealiased mode is ever computed.
"""

from collections.abc import Iterable
from typing import Any

from lowdim.systems.ks import etdrk4, long_lines, short_lines
from lowdim.systems.ks.tracing import Array, Complex, Index, Program, Real

# Code without loops has about n·(sum of n's prime factors)/2 instructions a transform.
LONGEST_UNROLLED = 4096


def highest_mode(points: int) -> int:
    """The largest k below n/3: products of such modes never alias onto one of them."""
    return (points - 1) // 3


def record(points: int, dimension: int, lanes: int) -> Program:
    """The functions `advance`, `analyse` and `synthesise` for a grid of `points` a side.

    `advance(state, weights)` takes `count` steps. The other two transform `count` contiguous
    lines from their first argument into their second.
    """
    program = Program(lanes)
    axis = _Axis(program, points)
    modes = axis.width**dimension

    def nonlinear() -> None:
        field = program.argument("%first", *[axis.width] * dimension)
        _square_gradient(axis, [field])

    def advance() -> None:
        state = program.argument("%first", modes)
        table = program.argument("%second", etdrk4.WEIGHT_COUNT, modes, shared=True)
        etdrk4.advance(state, table, "%count", lambda stage: program.call("nonlinear", stage))

    def lines(pointer: str, width: int) -> Array:
        # Two rows fix the stride; the loops run over as many as there are.
        return program.argument(pointer, 2, width)

    def analyse() -> None:
        for row in program.loop("%count"):
            axis.analyse(lines("%first", points)[row], lines("%second", axis.width)[row])

    def synthesise() -> None:
        for row in program.loop("%count"):
            axis.synthesise(lines("%first", axis.width)[row], lines("%second", points)[row])

    for body in (nonlinear, advance, analyse, synthesise):
        program.function(body.__name__, body)
    return program


class _Axis:
    """The transforms between the `width` coefficients and the `points` values of one line."""

    def __init__(self, program: Program, points: int) -> None:
        self.program = program
        self.points = points
        self.width = 2 * highest_mode(points) + 1
        self.unrolled = points * sum(short_lines.prime_factors(points)) <= LONGEST_UNROLLED

    def line(self) -> Any:
        """Room for the values of one line: registers if it is short, else memory."""
        return [None] * self.points if self.unrolled else self.program.scratch(self.points)

    def positions(self) -> Iterable[Index]:
        return range(self.points) if self.unrolled else self.program.loop(self.points)

    def synthesise(self, coefficients: Array, values: Array, *, derivative: bool = False) -> None:
        if not self.unrolled:
            long_lines.synthesise(coefficients, values, derivative=derivative)
            return
        modes = [Complex(coefficients[0], Real(self.program))]
        modes += [Complex(coefficients[i], coefficients[i + 1]) for i in range(1, self.width, 2)]
        if derivative:
            modes = [value * (1j * mode) for mode, value in enumerate(modes)]
        for position, value in enumerate(short_lines.synthesise(modes, self.points)):
            values[position] = value

    def analyse(self, values: Array, coefficients: Array) -> None:
        if not self.unrolled:
            long_lines.analyse(values, coefficients)
            return
        loaded = [values[position] for position in range(self.points)]
        mean, *waves = short_lines.analyse(loaded, self.width // 2 + 1)
        coefficients[0] = mean.real
        for index, wave in enumerate(waves):
            coefficients[2 * index + 1], coefficients[2 * index + 2] = wave.real, wave.imag


def _square_gradient(axis: _Axis, fields: list[Array]) -> None:
    """Overwrite fields[0] = u with the unscaled transform of |∇u|² + Σ_{i>0} fields[i]².

    The first axis goes to the grid and adds its derivative to the fields. Each slab across it
    then poses the same problem in one dimension fewer, and is finished while it is in cache.
    """
    program, potential = axis.program, fields[0]
    inputs = [(potential, False), *((field, False) for field in fields[1:]), (potential, True)]
    if potential.offsets.ndim == 1:
        total = axis.line()
        for count, (field, derivative) in enumerate(inputs[1:]):
            slope = axis.line()
            axis.synthesise(field, slope, derivative=derivative)
            for position in axis.positions():
                square = slope[position] * slope[position]
                total[position] = total[position] + square if count else square
        axis.analyse(total, potential)
        return

    def columns(array: Array) -> Array:
        return array.reshape(len(array), -1).columns()

    slabs = [program.scratch(axis.points, *potential.offsets.shape[1:]) for _ in inputs]
    for column in program.loop(len(columns(potential))):
        for (field, derivative), slab in zip(inputs, slabs, strict=True):
            axis.synthesise(columns(field)[column], columns(slab)[column], derivative=derivative)
    for position in program.loop(axis.points):
        _square_gradient(axis, [slab[position] for slab in slabs])
    for column in program.loop(len(columns(potential))):
        axis.analyse(columns(slabs[0])[column], columns(potential)[column])
