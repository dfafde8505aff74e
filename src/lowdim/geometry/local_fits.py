"""Move a query towards a polynomial patch fitted to its neighbours. Measured, not proved.

The neighbours are regressed on monomials of their d leading local principal scores. Let g be the
query's offset to the patch, normal to it, and τ² the noise variance. By Stein's identity, moving
by w g changes the expected squared error by -2 w (q - d) τ² + w² E|g|². The regression's
prediction error estimates E|g|², which gives the best w; each query takes the rank d and the
degree that promise most. Where no patch fits to within the noise, w is near zero.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from lowdim.geometry.moments import Array
from lowdim.geometry.shrinkage import kept_shares, move_limits

# These four bound the cost of a query to a constant times neighbours × features.
CHART_FEATURES = 32  # leading features that give the scores; all features are regressed
RANKS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24)
MAX_DEGREE = 4
MAX_TERMS = 36
# Keeps the normal equations solvable on degenerate neighbourhoods, and is otherwise negligible.
RIDGE = 1e-12


@cache
def _monomials(rank: int, degree: int) -> list[tuple[int, int]]:
    """Each monomial after the constant, in order of degree, as (earlier monomial, variable)."""
    powers = [p for n in range(degree + 1) for p in combinations_with_replacement(range(rank), n)]
    return [(powers.index(power[:-1]), power[-1]) for power in powers[1:]]


def _design(scores: Array, degree: int) -> Array:
    """Monomials (m, terms, k) of `scores` (m, rank, k)."""
    count, rank, size = scores.shape
    design = np.ones((count, comb(rank + degree, degree), size))
    for term, (earlier, variable) in enumerate(_monomials(rank, degree), start=1):
        np.multiply(design[:, earlier], scores[:, variable], out=design[:, term])
    return design


def _patches(offsets: Array, scores: Array) -> Iterator[tuple[Array, Array]]:
    """For each affordable degree: the prediction error (m,), and the patch's value and slopes.

    Scores are zero at the query, so the first 1 + d coefficients, of shape (m, 1 + d, q), are the
    value and slopes there. One Cholesky factor serves every degree, since the models are nested.
    """
    _, rank, size = scores.shape
    budget = min(MAX_TERMS, size // 2)
    degrees = [n for n in range(1, MAX_DEGREE + 1 if rank else 2) if comb(rank + n, n) <= budget]
    if not degrees:
        return
    design = _design(scores, degrees[-1])
    gram = design @ design.swapaxes(1, 2)
    diagonal = np.arange(gram.shape[1])
    gram[:, diagonal, diagonal] += RIDGE * (gram[:, diagonal, diagonal] + 1)
    whitener = np.linalg.inv(np.linalg.cholesky(gram))
    effects = whitener @ (design @ offsets)
    total = np.einsum("mkq,mkq->m", offsets, offsets)
    for degree in degrees:
        terms = comb(rank + degree, degree)
        used, leading = effects[:, :terms], whitener[:, :terms, : rank + 1]
        residual = np.maximum(total - np.einsum("mtq,mtq->m", used, used), RIDGE * total)
        leverage = np.square(leading[:, :, 0]).sum(axis=1)
        yield residual / (size - terms) * (1 + leverage), leading.swapaxes(1, 2) @ used


def _normal_offset(coefficients: Array) -> Array:
    """The patch's value less its part along the patch's slopes."""
    value, slopes = coefficients[:, 0], coefficients[:, 1:]
    tangent = np.linalg.qr(slopes.swapaxes(1, 2)).Q
    return value - np.einsum("mqd,md->mq", tangent, np.einsum("mqd,mq->md", tangent, value))


def patch_moves(offsets: Array, noise_variance: float) -> Array:
    """The move (m, q) of each query, from its k neighbours' `offsets` (m, k, q) from it.

    The neighbours' noise must be independent of the query's, so a query is never its own
    neighbour. Beyond `CHART_FEATURES`, features must come in decreasing order of variance.
    """
    count, size, ambient = offsets.shape
    chart = offsets[:, :, :CHART_FEATURES]
    centred = chart - np.full((1, size), 1 / size) @ chart
    variances, axes = np.linalg.eigh(centred.swapaxes(1, 2) @ centred / size)
    variances, axes = variances[:, ::-1], axes[:, :, ::-1]
    shares = kept_shares(variances, noise_variance, chart.shape[2] / size, in_sample=False)
    above_noise = np.count_nonzero(shares, axis=1)
    scores = axes.swapaxes(1, 2) @ chart.swapaxes(1, 2)

    moves, gain = np.zeros((count, ambient)), np.zeros(count)
    for previous, rank in zip((-1, *RANKS), RANKS, strict=False):
        removable = (ambient - rank) * noise_variance
        # A rank is worth a fit only if it adds a direction with signal, and could still win.
        rows = np.flatnonzero((above_noise > previous) & (gain < removable))
        if len(rows) == 0:
            break
        spread = np.sqrt(np.maximum(variances[rows, :rank, None], noise_variance))
        patches = list(_patches(offsets[rows], scores[rows, :rank] / spread))
        if not patches:
            break
        errors, coefficients = (np.stack(part) for part in zip(*patches, strict=True))
        best = errors.argmin(axis=0), np.arange(len(rows))
        weight = removable / np.maximum(errors[best], removable)
        promised = weight * (2 * removable - weight * errors[best])
        wins = promised > gain[rows]
        rows, weight = rows[wins], weight[wins]
        move = weight[:, None] * _normal_offset(coefficients[best][wins])
        moves[rows] = move * move_limits(move, weight * (ambient - rank), noise_variance)[:, None]
        gain[rows] = promised[wins]
    return moves
