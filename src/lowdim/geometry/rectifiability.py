"""From Jones bounds at many anchors to rectifiability (Corollary 14 and Lemma 15).

Ahlfors regularity, μ(B(x, t)) ≥ c₋ t^d on the support, is declared here and never estimated.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lowdim.geometry.abstention import Abstention
from lowdim.geometry.noise import check_risk
from lowdim.geometry.residual import ResidualLadder


@dataclass(frozen=True)
class Epoch:
    """The test (87) on one sample. `worst_ratio` is the smallest C that would have passed."""

    accepted: bool
    worst_ratio: float


def _covering_terms(spacing: float, dimension: int, density_lower: float) -> tuple[float, float]:
    """The logarithm of the size of a net, and the least mass of each of its cells."""
    if not (spacing > 0 and dimension > 0 and density_lower > 0):
        raise ValueError("The spacing, the dimension and the density bound must be positive.")
    log_cells = dimension * math.log(4 / spacing) - math.log(density_lower)
    return log_cells, density_lower * (spacing / 2) ** dimension


def covering_risk(anchors: int, spacing: float, dimension: int, density_lower: float) -> float:
    """Bound (88) on the chance that iid anchors are not an ε-net of the support, ε = `spacing`."""
    log_cells, cell_mass = _covering_terms(spacing, dimension, density_lower)
    return math.exp(min(log_cells - anchors * cell_mass, 0))


def covering_anchors(risk: float, spacing: float, dimension: int, density_lower: float) -> int:
    """The fewest anchors for which `covering_risk` is at most `risk`."""
    check_risk(risk)
    log_cells, cell_mass = _covering_terms(spacing, dimension, density_lower)
    return max(math.ceil((log_cells - math.log(risk)) / cell_mass), 1)


def accept_epoch(
    ladders: Sequence[ResidualLadder | Abstention],
    *,
    dimension: int,
    constant: float,
    exponent: float,
    scales: int | None = None,
) -> Epoch | Abstention:
    """Test β₂(a, 2r)² ≤ C r^(2α) at every anchor a and scale, with C and α fixed in advance.

    Each ladder belongs to one anchor and has the doubled radii 2r_j. Only its first `scales`
    radii are tested, which leaves out a terminal query. An epoch with a withheld ladder is not
    eligible. One accepted epoch speaks of its own scales only: rectifiability follows from
    infinitely many, with shrinking radii, covering anchors and summable risks.
    """
    if not (constant > 0 and exponent > 0 and ladders) or (scales is not None and scales < 1):
        raise ValueError("Give at least one ladder and one scale, and a positive C and α.")
    worst = 0.0
    for anchor, ladder in enumerate(ladders):
        if isinstance(ladder, Abstention):
            return Abstention(ladder.reason, f"Anchor {anchor}: {ladder.detail}")
        ratios = ladder.jones_upper(dimension) / (ladder.radii / 2) ** (2 * exponent)
        worst = max(worst, float(np.max(ratios[:scales])))
    return Epoch(worst <= constant, worst)


def square_function_bound(
    *, dimension: int, constant: float, exponent: float, top_radius: float, ratio: float
) -> float:
    """Bound (95) on ∫ β₂(x, r)² dr/r below r₀, if (87) holds at all the radii r₀ ρ^j."""
    if not (0 < ratio < 1 and exponent > 0):
        raise ValueError("The ladder's ratio ρ must lie in (0, 1), and α must be positive.")
    first = (2 / ratio) ** (dimension + 2) * constant * top_radius ** (2 * exponent)
    return -first * math.log(ratio) / (1 - ratio ** (2 * exponent))
