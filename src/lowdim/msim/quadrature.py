"""Exact laws of the network's layers, by characteristic functions.

A layer's preactivation is sum_a theta(a) V_a with independent copies V_a of the activation
below. Its characteristic function is therefore prod_a psi(theta(a) t), psi being that of V, and
a Fourier sum turns it back into masses on a grid, to which the link is applied. No sample is
drawn and no Gaussian approximation is made, and the cost is linear in d.

Signed measures (a law times a weight) go through the same steps, which gives the chaoses.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev

from lowdim.msim.links import Link
from lowdim.msim.memory import require_memory


@dataclass(frozen=True)
class Grid:
    """Preactivations in [-reach, reach] and ``modes`` positive frequencies, pi / reach apart.

    The default suits links about as smooth as tanh. A steeper one needs more modes, and one
    that grows needs more reach at small d.
    """

    modes: int = 48
    reach: float = 12.0

    @cached_property
    def frequencies(self) -> np.ndarray:
        """t_k = (k + 1/2) pi / reach. Negative frequencies follow by conjugation."""
        return (np.arange(self.modes) + 0.5) * math.pi / self.reach

    @cached_property
    def points(self) -> np.ndarray:
        """Midpoints, four for each mode."""
        return (np.arange(-2 * self.modes, 2 * self.modes) + 0.5) * self.reach / (2 * self.modes)

    @cached_property
    def inverse(self) -> np.ndarray:
        """The matrix that gives a real measure's masses as Re(its transform @ inverse)."""
        # At small d a law is rough and its Fourier sum rings. Tapering the far ends, where there
        # is no mass, keeps the integrals of smooth functions accurate all the same.
        distance = (np.abs(self.points) / self.reach - 0.75) * 16
        taper = np.array([math.erfc(x) / 2 for x in distance])
        return np.exp(-1j * np.outer(self.frequencies, self.points)) * taper / (2 * self.modes)

    def check(self, link: Link) -> None:
        """Raise ValueError unless the grid gets E phi = 0, E phi^2 = 1 and E G phi right."""
        masses = (np.exp(-(self.frequencies**2) / 2) @ self.inverse).real
        values = link(self.points)
        found = np.array([values, values**2, self.points * values]) @ masses
        error = np.abs(found - [0, 1, link.kappa]).max()
        if not error < 1e-5:
            raise ValueError(
                f"The grid misses the link's Gaussian moments by {error:.2g}. Pass a finer one, "
                f"such as Grid(modes={4 * self.modes}), or smooth the link."
            )


DEFAULT_GRID = Grid()


@dataclass(frozen=True)
class Layer:
    """The linear maps from the preactivation below a layer to the terms of its own.

    The measure of the activation V below is held on a few Chebyshev ``nodes``, enough to
    integrate exp(i theta(a) t V) to rounding. With that preactivation's transform as ``below``,
    the masses there are Re(below @ ``entry``), and the transform of theta(a) V at t_k is
    ``phases[a, k]`` @ masses.
    """

    nodes: np.ndarray
    entry: np.ndarray
    phases: np.ndarray


def make_layer(link: Link, direction: np.ndarray, grid: Grid) -> Layer:
    """The maps of a layer above the first."""
    values = link(grid.points)
    centre, radius = (values.max() + values.min()) / 2, (values.max() - values.min()) / 2
    # The Chebyshev coefficients of exp(i z x) are Bessel functions, negligible past this degree.
    turn = float(np.abs(direction).max() * grid.frequencies[-1] * radius)
    count = math.ceil(turn + 7 * turn ** (1 / 3) + 5)
    require_memory("A layer's quadrature", len(direction) * grid.modes * count, copies=6)
    unit = chebyshev.chebpts1(count)
    at_values = chebyshev.chebvander((values - centre) / radius, count - 1)
    lagrange = at_values @ np.linalg.inv(chebyshev.chebvander(unit, count - 1))
    nodes = centre + radius * unit

    # The frequencies are evenly spaced, so products can replace most of the exponentials.
    lowest = np.exp(1j * grid.frequencies[0] * np.outer(direction, nodes))
    factors = np.repeat((lowest**2)[:, None], grid.modes, axis=1)
    factors[:, 0] = lowest
    return Layer(nodes, grid.inverse @ lagrange, np.cumprod(factors, axis=1, out=factors))


def exits(link: Link, layers: list[Layer], grid: Grid) -> list[np.ndarray]:
    """For each of the K preactivations, the matrix that its transform is multiplied by next.

    That is the entry of the layer above and, at the top, one column that integrates the link.
    """
    grid.check(link)
    return [layer.entry for layer in layers] + [grid.inverse @ link(grid.points)[:, None]]


def term_transforms(layer: Layer, law: np.ndarray) -> np.ndarray:
    """psi(theta(a) t), of shape (d, modes), for an activation with the masses ``law``."""
    # Rounding in the total mass would otherwise be multiplied by d at every layer.
    return layer.phases @ (law / law.sum())


def hermite_transform(order: int, grid: Grid) -> np.ndarray:
    """E[He_n(G) exp(i t G)] = (i t)^n exp(-t^2 / 2) at the grid's frequencies."""
    return (1j * grid.frequencies) ** order * np.exp(-(grid.frequencies**2) / 2)
