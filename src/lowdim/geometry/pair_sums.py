"""Sums of Gaussian kernels over pairs of points, enclosed from both sides, in linear memory.

Each squared distance is shared between the two nearest nodes of a geometric grid, in proportion
to its nearness. A kernel sum is then a sum over nodes, so more radii cost no more pairs, and
the grid has one dimension whatever q is. Convexity bounds the error on one side and Hoeffding's
lemma on the other.
"""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from lowdim.geometry.energy import Array

# An octave holds 2^6 nodes, so the leading bits of a float64 are the index of its node.
_OCTAVE_BITS = 6
_FRACTION_BITS = 52 - _OCTAVE_BITS
_BITS_OF_ONE = 1023 << 52
# The grid ends where the widest kernel has fallen to exp(-48). The enclosure holds beyond it too.
_LAST_EXPONENT = 48
_PAIRS_PER_CALL = 2**18


@dataclass(frozen=True)
class DistanceGrid:
    """Nodes for squared distances: 1 + node/unit runs through each octave in 64 equal steps."""

    unit: float
    nodes: Array

    @classmethod
    def covering(cls, squared_bandwidths: Array) -> "DistanceGrid":
        """A grid that resolves exp(-d²/2b) for all the given b."""
        unit, widest = 2 * squared_bandwidths.min(), 2 * squared_bandwidths.max()
        octaves = int(np.ceil(np.log2(1 + _LAST_EXPONENT * widest / unit)))
        octave, step = np.divmod(np.arange((octaves << _OCTAVE_BITS) + 1), 2**_OCTAVE_BITS)
        return cls(float(unit), unit * (np.ldexp(1 + step / 2**_OCTAVE_BITS, octave) - 1))

    def above(self, squared_bandwidths: Array) -> Array:
        """Node values (bandwidths, nodes) whose interpolant is nowhere below exp(-d²/2b)."""
        return np.exp(np.outer(-0.5 / squared_bandwidths, self.nodes))

    def below(self, squared_bandwidths: Array) -> Array:
        """Node values (bandwidths, nodes) whose interpolant is nowhere above exp(-d²/2b)."""
        rates = 0.5 / squared_bandwidths[:, None]
        # Cells widen outward, so the cell after a node is the wider of its two. The last cell is
        # unbounded, which makes the last value zero.
        widths = np.diff(self.nodes, append=np.inf)
        return np.exp(-rates * self.nodes - (rates * widths) ** 2 / 8)


@dataclass(frozen=True)
class PairSums:
    """What one pass over the pairs leaves."""

    weights: Array
    """The number of ordered pairs at each node."""
    row_sums: Array
    """For each row of the table, the sum over points of its mean over that point's partners."""
    row_squares: Array
    """Likewise the sum of the squares of those means."""
    partners: int
    """The partners of each point: all n - 1 others, or fewer, drawn with replacement."""
    sampled: bool


def sum_pairs(
    points: Array,
    grid: DistanceGrid,
    table: Array,
    max_pairs: int,
    rng: np.random.Generator,
    window: int = 0,
) -> PairSums:
    """Bin the distances from each of (n, q) points to its partners, and average `table` on them.

    `table` holds functions of the squared distance as node values, with shape (functions, nodes).
    If the n(n - 1) ordered pairs exceed `max_pairs`, each point gets max_pairs // n partners,
    independent and uniform among the others. Pairs at most `window` rows apart are left out.
    """
    count = len(points)
    if max_pairs < count:
        raise ValueError(f"max_pairs must be at least the number of points, {count}.")
    partners = min(count - 1, max_pairs // count)
    sampled = partners < count - 1
    weights = np.zeros(len(grid.nodes))
    moments = np.zeros((2, len(table)))
    block = max(1, _PAIRS_PER_CALL // partners)
    for start in range(0, count, block):
        stop = min(start + block, count)
        if sampled:
            steps = rng.integers(1, count, (stop - start, partners), dtype=np.int32)
        else:
            steps = np.arange(1, count, dtype=np.int32)[None]
        _add_rows(points, start, stop, steps, window, 1 / grid.unit, table, weights, moments)
    return PairSums(weights, moments[0], moments[1], partners, sampled)


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _add_rows(
    points: Array,
    start: int,
    stop: int,
    steps: NDArray[np.int32],
    window: int,
    inverse_unit: float,
    table: Array,
    weights: Array,
    moments: Array,
) -> None:
    """Add rows start to stop. A row's partners lie `steps` further on, cyclically."""
    count, ambient = points.shape
    nodes, partners = len(weights), steps.shape[1]
    last = 2.0 ** ((nodes - 1) >> _OCTAVE_BITS)
    positions = np.empty(partners)
    bits = positions.view(np.int64)
    row_weights = np.empty(nodes + 1)  # the last node passes a share of zero to one beyond it
    for row in range(start, stop):
        row_steps = steps[(row - start) % len(steps)]
        # Distances come first, in a loop of their own, so that the scattered reads overlap.
        # Unsigned indices spare numba its test for negative ones.
        kept = 0
        for index in range(partners):
            other = row + row_steps[index]
            other -= count * (other >= count)
            squared = 0.0
            for axis in range(ambient):
                squared += (points[row, axis] - points[np.uint64(other), axis]) ** 2
            positions[np.uint64(kept)] = min(1 + squared * inverse_unit, last)
            kept += abs(other - row) > window
        row_weights[:] = 0.0
        for index in range(kept):
            node = (bits[index] - _BITS_OF_ONE) >> _FRACTION_BITS
            share = (bits[index] & (2**_FRACTION_BITS - 1)) * 0.5**_FRACTION_BITS
            row_weights[np.uint64(node)] += 1 - share
            row_weights[np.uint64(node + 1)] += share
        for node in range(nodes):
            weights[node] += row_weights[node]
        for function in range(len(table)):
            total = 0.0
            for node in range(nodes):
                total += table[function, node] * row_weights[node]
            moments[0, function] += total / partners
            moments[1, function] += (total / partners) ** 2
