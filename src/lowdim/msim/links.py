"""The link phi, centred and normalised, with its Hermite coefficients and its table."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev, polynomial
from numpy.typing import ArrayLike

Elementwise = Callable[[np.ndarray], np.ndarray]

HERMITE_TERMS = 128
TABLE_REACH = 16
CELLS_PER_UNIT = 64

# The midpoint rule against the Gaussian density: exact to rounding for an analytic link and,
# unlike Gauss-Hermite, still good to 1e-6 across a kink.
NODES = (np.arange(-12 * 256, 12 * 256) + 0.5) / 256
WEIGHTS = np.exp(-(NODES**2) / 2) / (256 * math.sqrt(2 * math.pi))


@dataclass(frozen=True)
class Table:
    """A link as one cubic a cell on [-16, 16], continued along its end tangents.

    ``cubics[i]`` holds increasing powers of the position in cell i, which runs from 0 to 1. The
    errors are the largest of phi and phi' at 16 points a cell, over the tabulated range.
    """

    cubics: np.ndarray
    value_error: float
    slope_error: float


@dataclass(frozen=True)
class Link:
    """phi = (function - mean) / scale, so that E phi(G) = 0 and E phi(G)^2 = 1.

    Build one with `make_link` or `tanh_link`. G is standard normal throughout.
    """

    function: Elementwise
    derivative: Elementwise
    mean: float
    scale: float

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return (self.function(x) - self.mean) / self.scale

    def slope(self, x: np.ndarray) -> np.ndarray:
        """phi'(x)."""
        return self.derivative(x) / self.scale

    @cached_property
    def hermite(self) -> np.ndarray:
        """a_r = E[phi(G) h_r(G)] for r < 128, h_r being the orthonormal Hermite polynomials."""
        weighted = WEIGHTS * self(NODES)
        coefficients = np.zeros(HERMITE_TERMS)
        previous, current = np.ones_like(NODES), NODES
        for r in range(1, HERMITE_TERMS):
            coefficients[r] = weighted @ current
            previous, current = current, (NODES * current - r**0.5 * previous) / (r + 1) ** 0.5
        return coefficients

    @property
    def kappa(self) -> float:
        """E phi'(G). The spike of a network of depth K has strength lambda = kappa^K."""
        return float(self.hermite[1])

    def mean_derivative(self, order: int) -> float:
        """E phi^(n)(G) = sqrt(n!) a_n, by Gaussian integration by parts."""
        return math.sqrt(math.factorial(order)) * float(self.hermite[order])

    def moment(self, value_power: int, slope_power: int) -> float:
        """E[phi(G)^p phi'(G)^q]."""
        return float(WEIGHTS @ (self(NODES) ** value_power * self.slope(NODES) ** slope_power))

    def kernel(self, correlation: ArrayLike) -> np.ndarray:
        """Psi(q) = sum a_r^2 q^r = E[phi(G) phi(G')] at correlation q (equation 161)."""
        return np.power.outer(correlation, np.arange(HERMITE_TERMS)) @ self.hermite**2

    def kernel_slope(self, correlation: ArrayLike) -> np.ndarray:
        """Psi'(q)."""
        powers = np.arange(1, HERMITE_TERMS)
        return np.power.outer(correlation, powers - 1) @ (powers * self.hermite[1:] ** 2)

    @cached_property
    def table(self) -> Table:
        """The form in which compiled SGD evaluates the link."""
        cells = np.arange(-TABLE_REACH * CELLS_PER_UNIT, TABLE_REACH * CELLS_PER_UNIT)
        # Interior nodes only, so that a kink on a cell's edge (ReLU's, say) is exact.
        nodes = (chebyshev.chebpts1(4) + 1) / 2
        values = self(np.add.outer(nodes, cells) / CELLS_PER_UNIT)
        cubics = np.linalg.solve(polynomial.polyvander(nodes, 3), values)
        slopes = polynomial.polyder(cubics)

        probes = (np.arange(16) + 0.5) / 16
        x = np.add.outer(cells, probes) / CELLS_PER_UNIT
        value_error = np.abs(polynomial.polyval(probes, cubics) - self(x)).max()
        slope_error = np.abs(CELLS_PER_UNIT * polynomial.polyval(probes, slopes) - self.slope(x))

        below = [cubics[0, 0] - slopes[0, 0], slopes[0, 0], 0, 0]
        above = [cubics[:, -1].sum(), slopes[:, -1].sum(), 0, 0]
        rows = np.ascontiguousarray(np.vstack([below, cubics.T, above]))
        return Table(rows, float(value_error), float(slope_error.max()))


def make_link(function: Elementwise, derivative: Elementwise | None = None) -> Link:
    """Centre and normalise an elementwise NumPy function.

    The theory asks for a smooth Lipschitz function with E phi'(G) != 0. Without ``derivative``,
    central differences stand in for it, to about 1e-10 for a smooth function.
    """

    def difference(x: np.ndarray) -> np.ndarray:
        return (function(x + 1e-5) - function(x - 1e-5)) / 2e-5

    reach = np.linspace(-TABLE_REACH, TABLE_REACH, 257)
    for name, given in (("link", function), ("derivative", derivative or difference)):
        probe = np.asarray(given(reach))
        if probe.shape != reach.shape or np.iscomplexobj(probe) or not np.isfinite(probe).all():
            raise ValueError(
                f"The {name} must map an array to finite real values of the same shape on "
                f"[-{TABLE_REACH}, {TABLE_REACH}]. Write it with NumPy's elementwise functions."
            )
    values = function(NODES)
    mean = float(WEIGHTS @ values)
    scale = math.sqrt(WEIGHTS @ (values - mean) ** 2)
    if not abs(WEIGHTS @ (NODES * (values - mean))) > 1e-8 * (scale + 1e-6 * abs(mean)):
        raise ValueError(
            "The link has E phi'(G) = 0, as every even or constant function has, so the model "
            "has no spike. Shift its argument or add a linear term."
        )
    if derivative is not None:
        mismatch = WEIGHTS @ np.abs(derivative(NODES) - difference(NODES))
        if not mismatch < 1e-3 * scale:
            raise ValueError(
                f"The derivative differs from the link's slope by {mismatch:.2g} on average. "
                "Correct it, or leave it out."
            )
    return Link(function, derivative or difference, mean, scale)


def tanh_link(shift: float = 0.0) -> Link:
    """tanh(x + shift), centred and normalised. It is odd only if the shift is zero."""
    return make_link(lambda x: np.tanh(x + shift), lambda x: 1 - np.tanh(x + shift) ** 2)


IDENTITY = Link(np.positive, np.ones_like, 0.0, 1.0)
"""With this link the network is the multilinear form <X, w_1 x ... x w_K>."""
