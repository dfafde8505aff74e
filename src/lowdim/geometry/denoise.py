"""Reduce isotropic Gaussian noise of known size. The method is measured, not proved.

Global shrinkage (`shrinkage`) removes the principal components that hold noise alone. Within the
rest, local polynomial patches (`local_fits`) are tried on a ladder of neighbourhood sizes. Stein's
unbiased risk estimate, on pilot points left out of their own fits, then sets the mixture of these
candidates. No clean point, dimension or radius is needed.

Noise along a d-dimensional surface cannot be told from position on it, so at low noise the RMS
error cannot fall below √(d/q) of the input's. The mean error falls, but some points get worse.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.spatial import KDTree

from lowdim.geometry.local_fits import CHART_FEATURES, patch_moves
from lowdim.geometry.moments import Array, as_points, principal_axes
from lowdim.geometry.shrinkage import fit_shrinkage

# Neighbourhoods span 12, 36, 108, ... pilot points. Wider ones than MAX_NEIGHBOURS are drawn from
# a thinned pilot, so that the cost of a query is bounded.
FIRST_SPAN, SPAN_FACTOR, MAX_NEIGHBOURS = 12, 3, 192
# The risk is estimated on about this many coordinates, and on at least this many points.
AUDIT_VALUES, AUDIT_POINTS = 3000, 100
PROBE_STEP = 0.3  # in noise standard deviations: wide enough to feel neighbours change
MIN_GAIN = 0.005  # a candidate that removes less of the noise variance is not worth its time
BATCH_VALUES = 200_000
GLOBAL = "global shrinkage"


@dataclass(frozen=True)
class Denoised:
    """Cleaned points, in the order given, and what was done to them."""

    points: Array
    # Stein's estimate of the RMS error after over before. It is only as good as `noise_sd`, and
    # too noisy to tell small ratios apart.
    estimated_error_ratio: float
    signal_components: int  # global principal components above the noise
    weights: dict[str, float]  # each candidate's share of the move within those components


class _Neighbourhood:
    """Local fits over the `span` nearest points of a pilot whose rows are in random order."""

    def __init__(self, pilot: Array, span: int, noise_variance: float) -> None:
        self.name = f"local fit over {span} neighbours"
        self.size = min(span, MAX_NEIGHBOURS)
        self.pilot = pilot[: len(pilot) * self.size // span]
        self.tree = KDTree(self.pilot[:, :CHART_FEATURES])
        self.noise_variance = noise_variance

    def moves(self, queries: Array, own_rows: NDArray[np.int64]) -> Array:
        """The move of each query. `own_rows` are their rows in the pilot, or -1."""
        moves = np.empty_like(queries)
        step = max(BATCH_VALUES // (self.size * queries.shape[1]), 8)
        for start in range(0, len(queries), step):
            batch = slice(start, start + step)
            _, near = self.tree.query(queries[batch, :CHART_FEATURES], self.size + 1)
            # The spare neighbour takes the place of the query itself.
            near = np.where(near[:, :-1] == own_rows[batch, None], near[:, -1:], near[:, :-1])
            offsets = self.pilot.take(near, axis=0) - queries[batch, None]
            moves[batch] = patch_moves(offsets, self.noise_variance)
        return moves


def _mixture(gram: Array, benefit: Array, members: list[int]) -> tuple[float, Array]:
    """The least risk aᵀ gram a - 2 aᵀ benefit over weights a ≥ 0, of sum one, on `members`."""
    gram, benefit = gram[np.ix_(members, members)], benefit[members]
    best = minimize(
        lambda a: (a @ gram @ a - 2 * a @ benefit, 2 * (gram @ a - benefit)),
        np.full(len(members), 1 / len(members)),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * len(members),
        constraints={"type": "eq", "fun": lambda a: a.sum() - 1},
    )
    return float(best.fun), best.x


def _select(gram: Array, benefit: Array) -> tuple[dict[int, float], float]:
    """Add candidates to the first while each gains enough: their weights, and the whole gain."""
    members, weights = [0], np.ones(1)
    risk = baseline = float(gram[0, 0] - 2 * benefit[0])
    while others := [index for index in range(len(benefit)) if index not in members]:
        trials = {index: _mixture(gram, benefit, [*members, index]) for index in others}
        best = min(others, key=lambda index: trials[index][0])
        if trials[best][0] > risk - MIN_GAIN:
            break
        members.append(best)
        risk, weights = trials[best]
    return dict(zip(members[1:], weights[1:].tolist(), strict=True)), baseline - risk


def _choose(
    pilot: Array, kept: Array, noise_sd: float, rng: np.random.Generator
) -> tuple[list[tuple[float, _Neighbourhood]], float]:
    """The useful neighbourhoods with their weights, and their gain per coordinate over τ².

    The global shrinkage, with factors `kept`, takes the remaining weight and is the baseline.

    A move g changes the risk by E|g|² + 2τ² E div g. The divergence is measured by nudging each
    audited point, so it also counts a neighbourhood's tendency to follow the noise.
    """
    count, features = pilot.shape
    rows = np.arange(min(count, max(AUDIT_VALUES // features, AUDIT_POINTS)))
    audited = pilot[rows]
    signs = rng.choice([-1.0, 1.0], audited.shape)
    nudged = audited + PROBE_STEP * noise_sd * signs
    moves = [(kept - 1) * audited / noise_sd]
    # The global factors are least-squares ones, so their benefit is their own mean square.
    benefits = [np.mean(moves[0] ** 2)]
    ladder, span = [], FIRST_SPAN
    while 2 * span <= count:
        ladder.append(_Neighbourhood(pilot, span, noise_sd**2))
        moves.append(ladder[-1].moves(audited, rows) / noise_sd)
        response = ladder[-1].moves(nudged, rows) / noise_sd - moves[-1]
        benefits.append(-np.mean(signs * response) / PROBE_STEP)
        span *= SPAN_FACTOR
    flat = np.reshape(moves, (len(moves), -1))
    weights, gain = _select(flat @ flat.T / audited.size, np.array(benefits))
    return [(weight, ladder[index - 1]) for index, weight in weights.items()], gain


def denoise(
    points: ArrayLike,
    noise_sd: float,
    rng: np.random.Generator,
    queries: ArrayLike | None = None,
) -> Denoised:
    """Denoise `queries` (m, q) with the pilot `points` (n, q), or else the pilot itself.

    Premise: every coordinate of both carries independent N(0, `noise_sd`²) noise; for means of k
    views pass σ/√k. An overstated `noise_sd` smooths signal away. `rng` thins the pilot and draws
    the probes of the risk estimate.
    """
    points = as_points(points, "points")
    in_sample = queries is None
    queries = points if queries is None else as_points(queries, "queries", points.shape[1])
    shrinkage = fit_shrinkage(principal_axes(points), noise_sd, in_sample=in_sample)
    moves, risk_changes = shrinkage.moves(queries)
    components, weights = len(shrinkage.kept), {GLOBAL: 1.0}
    if noise_sd == 0 or len(queries) == 0:
        return Denoised(queries.copy(), 1.0, components, weights)

    cleaned = queries + moves
    risk_change = risk_changes.mean() / noise_sd**2
    if components:
        order = rng.permutation(len(points))
        pilot = ((points - shrinkage.mean) @ shrinkage.axes)[order]
        mixture, gain = _choose(pilot, shrinkage.kept, noise_sd, rng)
        risk_change -= components * gain
        scores, baseline = (queries - shrinkage.mean) @ shrinkage.axes, moves @ shrinkage.axes
        own_rows = np.argsort(order) if in_sample else np.full(len(queries), -1)
        for weight, near in mixture:
            cleaned += weight * (near.moves(scores, own_rows) - baseline) @ shrinkage.axes.T
            weights[near.name] = weight
        weights[GLOBAL] = max(round(1 - sum(weight for weight, _ in mixture), 9), 0.0)
    ratio = np.sqrt(max(1 + risk_change / points.shape[1], 0))
    return Denoised(cleaned, float(ratio), components, weights)
