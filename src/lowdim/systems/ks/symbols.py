"""Numbers that write down the arithmetic done on them, as lines of Python."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Real:
    """`scale` times a variable.

    Products wait, so that factors of 0 and ±1 cost nothing and a·x + a·y becomes a·(x + y).
    """

    variables: dict[str, str]
    """The variable that holds each expression so far. All numbers of a function share it."""
    name: str
    scale: float = 1.0

    def expression(self) -> str:
        return {0.0: "0.0", 1.0: self.name}.get(self.scale, f"{self.scale!r} * {self.name}")

    def _assign(self, expression: str, scale: float) -> Real:
        name = self.variables.setdefault(expression, f"v{len(self.variables)}")
        return Real(self.variables, name, scale)

    def _signed(self) -> Real:
        """The same number with a scale of ±1."""
        if abs(self.scale) == 1:
            return self
        return self._assign(f"{abs(self.scale)!r} * {self.name}", self.scale / abs(self.scale))

    def __mul__(self, factor: float) -> Real:
        return replace(self, scale=self.scale * factor)

    def __add__(self, other: Real) -> Real:
        if self.scale == 0 or other.scale == 0:
            return other if self.scale == 0 else self
        if abs(self.scale) != abs(other.scale):
            return self._signed() + other._signed()
        first, second = (self, other) if self.scale > 0 else (other, self)
        sign = "+" if first.scale == second.scale else "-"
        return self._assign(f"{first.name} {sign} {second.name}", first.scale)


@dataclass(frozen=True)
class Complex:
    real: Real
    imag: Real

    def __add__(self, other: Complex) -> Complex:
        return Complex(self.real + other.real, self.imag + other.imag)

    def __mul__(self, factor: complex) -> Complex:
        return Complex(
            self.real * factor.real + self.imag * -factor.imag,
            self.real * factor.imag + self.imag * factor.real,
        )

    def conjugate(self) -> Complex:
        return Complex(self.real, self.imag * -1.0)


def statements(function: Callable[[list[Real]], Sequence[Real]], size: int) -> list[str]:
    """The body of `function`, for a tuple `line` of `size` numbers, less what is never used."""
    variables = {f"line[{index}]": f"v{index}" for index in range(size)}
    results = function([Real(variables, name) for name in variables.values()])
    body = [f"return ({', '.join(result.expression() for result in results)},)"]
    used = set(re.findall(r"v\d+", body[0]))
    for expression, name in reversed(variables.items()):
        if name in used:
            body.append(f"{name} = {expression}")
            used.update(re.findall(r"v\d+", expression))
    return body[::-1]
