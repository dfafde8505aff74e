"""Record ordinary Python arithmetic as LLVM code that works on several rollouts at once.

A `Real` stands for one number of each rollout, side by side in the lanes of a vector register.
Lanes never mix, and each rounding is written out, so the bits of a rollout depend neither on its
neighbours nor on the number of lanes.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A Python integer, or the name of an integer that is known only when the code runs.
Index = int | str


class Program:
    """The text of an LLVM module, written one instruction at a time."""

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.vector = f"<{lanes} x double>"
        self.workspace_size = 0
        self._multiply_add = f"{self.vector} @llvm.fmuladd.v{lanes}f64"
        self._header = [f"declare {self._multiply_add}({', '.join([self.vector] * 3)})"]
        self._lines: list[str] = []
        self._serial = itertools.count()
        self._block = "entry"

    @property
    def source(self) -> str:
        return "\n".join([*self._header, *self._lines])

    def emit(self, instruction: str) -> str:
        """Append an instruction and return the name of its result."""
        name = f"%v{next(self._serial)}"
        self._lines.append(f"{name} = {instruction}")
        return name

    def do(self, *instructions: str) -> None:
        """Append instructions that have no result."""
        self._lines.extend(instructions)

    def function(self, name: str, body: Callable[[], None]) -> None:
        """Define `name(first, second, workspace, count)`: three pointers and an integer."""
        self._block = "entry"
        arguments = "ptr %first, ptr %second, ptr %workspace, i64 %count"
        self.do(f"define void @{name}({arguments}) noinline nounwind {{", "entry:")
        body()
        self.do("ret void", "}")

    def call(self, name: str, first: Array) -> None:
        """Call a function that needs one array and the workspace."""
        self.do(f"call void @{name}(ptr {first.address()}, ptr null, ptr %workspace, i64 0)")

    def loop(self, count: Index) -> Iterator[Index]:
        """Record the body of a `for` statement once, to be run `count` >= 1 times."""
        label = f"loop{next(self._serial)}"
        index, following = f"%{label}.index", f"%{label}.next"
        self.do(f"br label %{label}", f"{label}:")
        self.do(f"{index} = phi i64 [0, %{self._block}], [{following}, %{label}.latch]")
        self._block = label
        yield index
        self.do(f"br label %{label}.latch", f"{label}.latch:", f"{following} = add i64 {index}, 1")
        again = self.emit(f"icmp ult i64 {following}, {count}")
        self._block = f"{label}.end"
        self.do(f"br i1 {again}, label %{label}, label %{self._block}", f"{self._block}:")

    def argument(self, pointer: str, *shape: int, shared: bool = False) -> Array:
        """The contiguous array at a pointer."""
        return Array(self, pointer, np.arange(math.prod(shape)).reshape(shape), shared)

    def scratch(self, *shape: int) -> Array:
        """A part of the workspace that nothing else uses. It starts as zeros."""
        start = self.emit(f"getelementptr {self.vector}, ptr %workspace, i64 {self.workspace_size}")
        self.workspace_size += math.prod(shape)
        return self.argument(start, *shape)

    def table(self, values: NDArray[np.float64]) -> Array:
        """Constants that all lanes share."""
        name = f"@table{next(self._serial)}"
        items = ", ".join(f"double {_literal(value)}" for value in values.flat)
        self._header.append(f"{name} = private constant [{values.size} x double] [{items}]")
        return self.argument(name, *values.shape, shared=True)

    def constant(self, value: float) -> str:
        return f"splat (double {_literal(value)})"

    def binary(self, operation: str, left: str, right: str) -> str:
        return self.emit(f"{operation} {self.vector} {left}, {right}")

    def multiply_add(self, *operands: str) -> str:
        typed = ", ".join(f"{self.vector} {operand}" for operand in operands)
        return self.emit(f"call {self._multiply_add}({typed})")


def _literal(value: float) -> str:
    return f"0x{np.float64(value).view(np.uint64):016X}"


@dataclass(frozen=True)
class Real:
    """`scale` times one register, or times the product of two.

    Multiplications wait until an addition can absorb them: x + b·y is a single instruction, and
    so is a·x + a·y, recorded as a·(x + y). Terms with a zero factor cost nothing.
    """

    program: Program
    factors: tuple[str, ...] = ()
    scale: float = 0.0

    def register(self) -> str:
        """Carry out the waiting multiplications."""
        if self.scale == 0:
            return "zeroinitializer"
        product = self._unscaled()
        if self.scale == 1:
            return product
        return self.program.binary("fmul", product, self.program.constant(self.scale))

    def _unscaled(self) -> str:
        if len(self.factors) == 1:
            return self.factors[0]
        return self.program.binary("fmul", *self.factors)

    def __mul__(self, other: Real | float) -> Real:
        if isinstance(other, Real):
            if self.scale == 0 or other.scale == 0:
                return Real(self.program)
            factors = (self._unscaled(), other._unscaled())
            return Real(self.program, factors, self.scale * other.scale)
        return replace(self, scale=self.scale * other)

    def __add__(self, other: Real) -> Real:
        if self.scale == 0 or other.scale == 0:
            return other if self.scale == 0 else self
        # The term that is cheapest to finish becomes the base, and the sum inherits its scale.
        base, term = sorted(
            (self, other), key=lambda x: (len(x.factors), x.scale != 1, x.scale != -1)
        )
        if abs(base.scale) not in (1, abs(term.scale)):
            base = Real(self.program, (base.register(),), 1.0)
        program, ratio, augend = self.program, term.scale / base.scale, base._unscaled()
        if ratio == 1 and len(term.factors) == 2:
            total = program.multiply_add(*term.factors, augend)
        elif abs(ratio) == 1:
            total = program.binary("fadd" if ratio == 1 else "fsub", augend, term._unscaled())
        else:
            total = program.multiply_add(program.constant(ratio), term._unscaled(), augend)
        return Real(program, (total,), base.scale)

    def __neg__(self) -> Real:
        return self * -1.0

    def __sub__(self, other: Real) -> Real:
        return self + -other


@dataclass(frozen=True)
class Complex:
    real: Real
    imag: Real

    def __add__(self, other: Complex) -> Complex:
        return Complex(self.real + other.real, self.imag + other.imag)

    def __mul__(self, other: Complex | complex) -> Complex:
        return Complex(
            self.real * other.real - self.imag * other.imag,
            self.real * other.imag + self.imag * other.real,
        )

    def conjugate(self) -> Complex:
        return Complex(self.real, -self.imag)


@dataclass(frozen=True)
class Array:
    """A strided view of memory, indexed along its first axis like a NumPy array.

    Indexing a one-dimensional view loads or stores a `Real`.
    """

    program: Program
    pointer: str
    offsets: NDArray[np.int_]
    shared: bool = False
    """Whether an element is one number for all lanes, and not one for each."""

    def __len__(self) -> int:
        return len(self.offsets)

    def reshape(self, *shape: int) -> Array:
        return replace(self, offsets=self.offsets.reshape(shape))

    def columns(self) -> Array:
        """The view with its first two axes exchanged."""
        return replace(self, offsets=self.offsets.swapaxes(0, 1))

    def address(self) -> str:
        """A pointer to the first element."""
        return self._advance(int(self.offsets.flat[0]))

    def _advance(self, elements: Index) -> str:
        element = "double" if self.shared else self.program.vector
        return self.program.emit(f"getelementptr {element}, ptr {self.pointer}, i64 {elements}")

    def _view(self, key: Any) -> Array:
        if not isinstance(key, str):
            return replace(self, offsets=np.asarray(self.offsets[key]))
        first, second = self.offsets[0], self.offsets[min(1, len(self) - 1)]
        distance = self.program.emit(f"mul i64 {key}, {second.flat[0] - first.flat[0]}")
        return replace(self, pointer=self._advance(distance), offsets=np.asarray(first))

    def __getitem__(self, key: Any) -> Any:
        view, program = self._view(key), self.program
        if view.offsets.ndim:
            return view
        if self.shared:
            single = program.emit(f"load <1 x double>, ptr {view.address()}")
            value = program.emit(
                f"shufflevector <1 x double> {single}, <1 x double> poison, "
                f"<{program.lanes} x i32> zeroinitializer"
            )
        else:
            value = program.emit(f"load {program.vector}, ptr {view.address()}")
        return Real(program, (value,), 1.0)

    def __setitem__(self, key: Index, value: Real) -> None:
        address = self._view(key).address()
        self.program.do(f"store {self.program.vector} {value.register()}, ptr {address}")
