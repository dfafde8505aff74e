"""Tests of the premises that data can refute.

The certificates assume independent points, seen through independent Gaussian noise of one
size in every direction. Passing these tests does not prove that. Each has a false-alarm rate
of about `FALSE_ALARM` or less, and ignores the features' units and origin.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray
from scipy import special
from scipy.spatial import KDTree

from lowdim.analysis.errors import listing
from lowdim.analysis.sample import Sample

FALSE_ALARM = 1e-4
_LAGS = (1, 2, 3)
_MOST_ROUNDED_FEATURES = 6  # with more, rows coincide only if rounding is coarser than the noise
_ISOTROPY_WORK = 4e9  # multiplications; more contrasts than this affords are thinned


class Premise(StrEnum):
    DISTINCT_ROWS = "distinct rows"
    INDEPENDENT_ROWS = "independent rows"
    INDEPENDENT_NOISE = "independent noise"
    ISOTROPY = "isotropic noise"
    EQUAL_NOISE = "equal noise"
    GAUSSIAN_TAILS = "Gaussian tails"


@dataclass(frozen=True)
class Refutation:
    """A premise that the data contradict, and a sentence with the evidence and a remedy."""

    premise: Premise
    detail: str


def check_premises(sample: Sample) -> tuple[Refutation, ...]:
    """All refuted premises. Those on the noise are tested only if there are replicates."""
    sample = sample.load()
    found = [check_duplicates(sample), check_serial_dependence(sample.means())]
    return (*filter(None, found), *check_noise(sample))


def check_noise(sample: Sample) -> tuple[Refutation, ...]:
    """The refuted premises on the noise, from the contrasts between replicates."""
    contrasts = sample.residuals()
    if not contrasts.any():
        return ()
    contrasts /= np.abs(contrasts).max()
    sizes = sample.counts[sample.counts > 1] - 1
    # Each test's null law needs the premises before it, so only the first failure is reported.
    found = (
        _check_noise_dependence(contrasts[np.cumsum(sizes) - sizes])
        or _check_isotropy(contrasts)
        or _check_tails(contrasts, sizes)
        or _check_equal_noise(contrasts, sizes)
    )
    return (found,) if found else ()


def repeated_rows(rows: NDArray[np.float64]) -> NDArray[np.bool_]:
    """(rows,) True where a row equals an earlier one."""
    bits = np.ascontiguousarray(rows + 0.0)  # adding zero turns -0.0 into 0.0
    keys = bits.view(np.dtype((np.void, bits.itemsize * bits.shape[1]))).ravel()
    repeated = np.ones(len(rows), dtype=bool)
    repeated[np.unique(keys, return_index=True)[1]] = False
    return repeated


def rounding_steps(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """(features,) the step to which values are rounded; nearly 0 if they are not."""
    gaps = np.diff(np.sort(rows[:10_000], axis=0), axis=0)
    return np.where(gaps > 0, gaps, np.inf).min(axis=0, initial=np.inf)


def check_duplicates(sample: Sample) -> Refutation | None:
    """Noise never gives one row twice, except by the chance that rounding leaves."""
    rows = sample.load().rows
    repeated = repeated_rows(rows)
    if not repeated.any() or _rounding_explains(int(repeated.sum()), rows[~repeated]):
        return None
    where = list(dict.fromkeys(np.repeat(sample.labels, sample.counts)[repeated]))
    return Refutation(
        Premise.DISTINCT_ROWS,
        f"{repeated.sum():,} of {len(repeated):,} rows are duplicates of earlier ones (at "
        f"{listing(where)}), which independent noise cannot give; drop the copies, or record "
        "more digits if rounding made them.",
    )


def _rounding_explains(copies: int, distinct: NDArray[np.float64]) -> bool:
    """Under fine rounding, two rows share a cell as often as they lie in two given near cells."""
    q = distinct.shape[1]
    if q > _MOST_ROUNDED_FEATURES:
        return False
    reach = 2 if q > 2 else 4
    tree = KDTree((distinct - distinct[0]) / rounding_steps(distinct))
    near_pairs = (tree.count_neighbors(tree, reach + 0.5, p=np.inf) - len(distinct)) / 2
    expected = near_pairs / ((2 * reach + 1) ** q - 1)
    return bool(special.pdtrc(copies - 1, expected) >= FALSE_ALARM)


def check_serial_dependence(points: NDArray[np.float64]) -> Refutation | None:
    """Do rows resemble the next few rows, as the samples of a trajectory do?"""
    directions = _directions(points - np.median(points, axis=0))
    found = _serial_correlation(directions - directions.mean(axis=0), centred=True)
    if found is None:
        return None
    return Refutation(
        Premise.INDEPENDENT_ROWS,
        f"Rows depend on their order ({found}), as in a time series; thin the series until "
        "they do not, or shuffle the rows if they are independent and were merely sorted.",
    )


def _check_noise_dependence(first_contrasts: NDArray[np.float64]) -> Refutation | None:
    # Not centred, so that an offset common to all second replicates shows too.
    found = _serial_correlation(_directions(first_contrasts), centred=False)
    if found is None:
        return None
    return Refutation(
        Premise.INDEPENDENT_NOISE,
        f"The noise of consecutive points is dependent ({found}); remove drift, and any offset "
        "between the replicates.",
    )


def _serial_correlation(rows: NDArray[np.float64], *, centred: bool) -> str | None:
    """Self-normalised sums of lagged inner products, which are near normal under independence."""
    limit = -special.ndtri(FALSE_ALARM / (2 * len(_LAGS)))
    for lag in _LAGS:
        products = np.einsum("ij,ij->i", rows[lag:], rows[:-lag])
        energy = np.einsum("ij,ij->", rows, rows)
        # Centring alone gives the sum a mean of about -energy / n.
        total = products.sum() + centred * energy / len(rows)
        if len(products) > 10 and abs(total) > limit * np.linalg.norm(products) > 0:
            return f"correlation {products.sum() / energy:.2f} at lag {lag}"
    return None


def _directions(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rows scaled to length one, which takes away the weight of outliers."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)


def _upper_tail(score: float, skewness: float) -> float:
    """P(Z > score) for a standardised gamma variable Z of the given skewness."""
    shape = 4 / skewness**2
    return float(special.gammaincc(shape, max(shape + score * np.sqrt(shape), 0)))


def _check_isotropy(contrasts: NDArray[np.float64]) -> Refutation | None:
    """Bingham's test that the contrasts' directions are uniform, and a test for one spike.

    Both hold with fewer contrasts than features, and whatever the size of each point's noise.
    """
    q = contrasts.shape[1]
    affordable = int(max(_ISOTROPY_WORK / q**2, np.sqrt(_ISOTROPY_WORK / q)))
    contrasts = contrasts[contrasts.any(axis=1)]
    contrasts = contrasts[:: -(-len(contrasts) // affordable)]
    m = len(contrasts)
    if q < 2 or m < 3:
        return None
    shares = _variance_shares(_directions(contrasts))
    freedom, pairs = (q - 1) * (q + 2) / 2, m * (m - 1) / 2
    statistic = m * q * (q + 2) / 2 * (np.sum(shares**2) - 1 / q)
    score = (statistic - freedom) / np.sqrt(2 * freedom * (m - 1) / m)
    uneven = _upper_tail(score, np.sqrt(8 / freedom) + np.sqrt(8 / pairs)) < FALSE_ALARM
    # The Davidson-Szarek bound on a Gaussian matrix's largest singular value.
    edge = (np.sqrt(m) + np.sqrt(q) + np.sqrt(-2 * np.log(FALSE_ALARM))) ** 2 / (m * q)
    if not uneven and shares[-1] <= edge:
        return None
    return Refutation(
        Premise.ISOTROPY,
        f"The noise is not isotropic: {100 * _variance_shares(contrasts)[-1]:.3g}% of it lies "
        f"along one direction, against {100 / q:.2g}% for an even spread; whiten the data with "
        "a noise covariance measured apart.",
    )


def _variance_shares(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    moments = rows.T @ rows if len(rows) > rows.shape[1] else rows @ rows.T
    return np.linalg.eigvalsh(moments) / np.trace(moments)


def _check_tails(contrasts: NDArray[np.float64], sizes: NDArray[np.intp]) -> Refutation | None:
    """Kurtosis within each point, against its exact mean and variance on the sphere."""
    starts, squares = np.cumsum(sizes) - sizes, contrasts**2
    second = np.add.reduceat(squares.sum(axis=1), starts)
    fourth = np.add.reduceat(np.einsum("ij,ij->i", squares, squares), starts)
    p = sizes * float(contrasts.shape[1])
    used = (second**2 > 0) & (p > 1)
    if not used.any():
        return None
    p = p[used]
    weights = p * (p + 2)  # makes each term a kurtosis, weighted by its number of values
    excess = np.sum(weights * (fourth[used] / second[used] ** 2 - 3 / (p + 2)))
    variances = (9 * p + 96) / ((p + 2) * (p + 4) * (p + 6)) - 9 / (p + 2) ** 2
    score = excess / np.sqrt(np.sum(weights**2 * variances))
    # A sample kurtosis has skewness sqrt(216 / n), and a longer tail than the gamma law: twice
    # the skewness covers that.
    heavy = _upper_tail(score, 2 * np.sqrt(216 / p.sum())) < FALSE_ALARM / 2
    if not heavy and special.ndtr(score) >= FALSE_ALARM / 2:
        return None
    return Refutation(
        Premise.GAUSSIAN_TAILS,
        f"The noise is not Gaussian: its tails are too {'heavy' if heavy else 'light'} (the "
        f"contrasts between replicates have kurtosis {3 + excess / p.sum():.2f}, not 3); look "
        "for outliers, clipping or rounding, or average several readings into each replicate.",
    )


def _check_equal_noise(
    contrasts: NDArray[np.float64], sizes: NDArray[np.intp]
) -> Refutation | None:
    """Bartlett's test with exact moments, and a Bonferroni test for one noisy point."""
    if len(sizes) < 2:
        return None
    sums = np.add.reduceat(np.einsum("ij,ij->i", contrasts, contrasts), np.cumsum(sizes) - sizes)
    half = sizes * contrasts.shape[1] / 2
    total = half.sum()
    # Under the premise the shares have a Dirichlet law with parameters `half`.
    shares = np.maximum(sums / sums.sum(), np.finfo(float).tiny)
    mean = np.sum(half * (special.digamma(half) - special.digamma(total)))
    second, third = (
        np.sum(half**order * special.polygamma(order - 1, half))
        - total**order * special.polygamma(order - 1, total)
        for order in (2, 3)
    )
    score = (mean - np.sum(half * np.log(shares))) / np.sqrt(second)
    spread = _upper_tail(score, -third / second**1.5)
    lone = len(sizes) * special.betaincc(half, total - half, shares).min()
    if min(spread, lone) >= FALSE_ALARM / 2:
        return None
    low, high, top = np.sqrt(np.quantile(shares * total / half, [0.1, 0.9, 1]))
    return Refutation(
        Premise.EQUAL_NOISE,
        f"The noise is not equal across points: from {low:.2g} to {high:.2g} times the pooled "
        f"level (10th to 90th percentile) and {top:.2g} at most, which is more than chance; drop "
        "outlying replicates, or transform the data to even out the variance.",
    )
