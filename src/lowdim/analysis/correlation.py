"""`correlation`: the slope of the noise-corrected Gaussian correlation sum.

The bounds come from `geometry.sharp_energy` and hold at all radii of a grid at once. The grid is
fixed on rows that are then set aside, so the two radii of the slope may be picked from it after
looking at the data, at no further risk.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from lowdim.analysis.correlation_result import Correlation, Slope
from lowdim.analysis.errors import InputError
from lowdim.analysis.inputs import as_sample
from lowdim.analysis.noise_bend import fit_noise
from lowdim.analysis.options import require_number, require_risk, require_spread, require_whole
from lowdim.analysis.premises import check_noise, check_serial_dependence, repeated_rows
from lowdim.analysis.sample import Progress, Sample
from lowdim.analysis.series import decorrelation_lag, delay_embedding
from lowdim.geometry.abstention import Abstention
from lowdim.geometry.energy import EnergyIntervals, log_slope, slope_interval
from lowdim.geometry.noise import NoiseInterval, chi_square_interval
from lowdim.geometry.sharp_energy import MAX_PAIRS, energy_estimates, sharp_energy_intervals
from lowdim.geometry.single_view_noise import sharp_noise_interval

Array = NDArray[np.float64]

MIN_POINTS = 50
MAX_FEATURES = 5_000
_PILOT = 64
_NOISE_SHARE = 0.2  # of the risk
_OCTAVE = 2  # radii of the grid in a factor of two
_SLOPE_ERROR = 0.03  # the sampling error, relative to the slope, that sets the finest radius
_PLATEAU = 0.04  # how far the slope may drift within the scaling range, relative to its size


@dataclass(frozen=True)
class _Noise:
    """The variance to correct for, proved bounds on it if there are any, and where it is from."""

    variance: float
    bounds: NoiseInterval | None
    source: str


def correlation(
    data: Any,
    *,
    radii: Sequence[float] | None = None,
    noise_sd: float | None = None,
    risk: float = 0.05,
    embedding: int | None = None,
    delay: int | None = None,
    theiler_window: int | None = None,
    seed: int = 0,
    id_column: Hashable | None = None,
    features: Sequence[Hashable] | None = None,
    progress: Progress | None = None,
) -> Correlation:
    """The correlation dimension of the clean points, between two radii.

    It is the slope of log E against log r, where E(r) = E exp(-|Z - Z'|² / 2r²) for two
    independent clean points. For independent points with isotropic Gaussian noise, `.interval`
    holds that slope except with probability `risk`. It is no interval for the limit r → 0.

    Args:
        data: (points, features), (points, replicates, features), a table, or a series (steps,).
        radii: the fine and the coarse radius. By default they are taken from the finest range in
            which the slope is steady.
        noise_sd: the known noise of one view in each feature. By default it comes from the
            replicates, or else from the data.
        embedding: for a time series, the number of delayed copies that make a point.
        delay: steps between the copies; by default where the autocorrelation falls to 1/e.
        theiler_window: pairs at most so many steps apart are left out. By default it is the
            embedding's span plus twice the decorrelation lag. A time series gets no interval.
        seed: fixes the rows set aside, and the pairs that are sampled from large data.
        id_column, features: see `lowdim.analysis.inputs.as_sample`.
    """
    _check_options(radii, noise_sd, risk, embedding, delay, theiler_window, seed)
    numbers = isinstance(data, list | tuple) and all(map(np.isscalar, data))
    if numbers or getattr(data, "ndim", None) == 1:
        data = np.asanyarray(data)[:, None]
    sample = as_sample(data, id_column=id_column, features=features)
    if sample.n_features * (embedding or 1) > MAX_FEATURES:
        raise InputError(f"correlation takes at most {MAX_FEATURES:,} features; project the data.")
    sample, rng = sample.load(), np.random.default_rng(seed)
    require_spread(np.ptp(sample.rows, axis=0).max())
    # Replicates beyond the common number are left out, so that all points are equally noisy.
    points = sample.views().mean(axis=1)
    notes, doubts = list(sample.notes), [found.detail for found in check_noise(sample)]

    ordered = embedding is not None or theiler_window is not None
    if not ordered and (dependence := check_serial_dependence(points)):
        ordered = True
        notes.append(dependence.detail)
    if ordered:
        lag = decorrelation_lag(points)
        delay = (delay or lag) if embedding else None
        points = delay_embedding(points, embedding or 1, delay or 1)
        if theiler_window is None:
            theiler_window = sample.n_points - len(points) + 2 * lag
        if len(points) >= MIN_POINTS and 2 * theiler_window > len(points):
            raise InputError(
                f"theiler_window {theiler_window} covers over half of the {len(points):,} "
                "points; shorten it, or the embedding."
            )
        doubts = ["The rows are a time series, so the points are not independent.", *doubts]
    elif (copies := repeated_rows(points)).any():
        points = points[~copies]
        doubts.append(f"{copies.sum():,} rows are duplicates of earlier ones, and were left out.")

    result = partial(
        Correlation,
        n_points=len(points),
        n_features=points.shape[1],
        risk=risk,
        embedding=embedding,
        delay=delay,
        theiler_window=theiler_window,
    )
    pilot = rng.choice(len(points), min(_PILOT, len(points) // 5), replace=False)
    distances = pdist(points[pilot])
    if len(points) < MIN_POINTS or not distances.any():
        reason = f"It takes {MIN_POINTS} distinct points or more, and there are fewer."
        return result(reason=reason, notes=tuple(notes))
    wide_grid = _grid(distances[distances > 0])
    grid = wide_grid if radii is None else np.array(radii, dtype=float)
    ambient, step = points.shape[1], _rounding_step(points)
    # Wide data cost more for each pair, so fewer are sampled.
    max_pairs = max(MAX_PAIRS * 16 // max(16, ambient), 8 * len(points))
    # In a time series a close return lasts a while, and its pairs count as one.
    pairs = min(len(points) ** 2 // (2 * (lag if theiler_window else 1) ** 2), max_pairs)
    sum_up = partial(
        energy_estimates, points, rng=rng, theiler_window=theiler_window or 0, max_pairs=max_pairs
    )
    report = progress or (lambda done, total: None)

    report(0, 3)
    if noise_sd is not None or sample.has_replicates:
        share = risk
        noise = _known_noise(sample, noise_sd, _NOISE_SHARE * share)
    else:
        share = risk / 2  # the data choose between two intervals
        observed = sum_up(wide_grid, 0.0) * (wide_grid >= step)
        variance = fit_noise(wide_grid, observed, pairs, ambient)
        noise = _fitted_noise(points, variance, _NOISE_SHARE * share)
    report(1, 3)
    bounds = None
    if noise.bounds is None:
        doubts.append("The noise cannot be bounded from these views; declare noise_sd.")
    elif not doubts:
        rest = np.delete(points, pilot, axis=0) if radii is None else points
        found = sharp_energy_intervals(
            rest, grid, noise.bounds, (1 - _NOISE_SHARE) * share, rng, max_pairs=max_pairs
        )
        if isinstance(found, Abstention):
            doubts.append(found.detail)
        else:
            bounds = found
    report(2, 3)
    # The bounds come with an estimate at the middle of the noise's interval.
    centred = bounds is not None and noise.source != "the data"
    energies = bounds.estimate if bounds and centred else sum_up(grid, noise.variance)
    report(3, 3)

    usable = energies > 0
    if radii is None:
        usable &= _is_precise(grid, energies, pairs, noise.variance, ambient) & (grid >= step)
    slope, coarser, remark = _read_slopes(grid, energies, usable, bounds)
    if radii is None and remark:
        notes.append(remark)
    return result(
        slope=slope,
        coarser=coarser,
        reason=None if slope else _no_slope(radii is None),
        no_interval=" ".join(doubts) or None,
        noise_sd=float(np.sqrt(noise.variance * sample.counts.min())),
        noise_source=noise.source,
        grid=grid,
        energies=np.where(usable, energies, np.nan),
        energy_bounds=None if bounds is None else np.stack([bounds.lower, bounds.upper]),
        notes=tuple(notes),
    )


def _check_options(
    radii: Sequence[float] | None,
    noise_sd: float | None,
    risk: float,
    embedding: int | None,
    delay: int | None,
    theiler_window: int | None,
    seed: int,
) -> None:
    require_risk(risk)
    if radii is not None and not (np.shape(radii) == (2,) and 1e-100 < radii[0] < radii[1] < 1e100):
        raise InputError(f"radii must be two positive numbers, the smaller first; got {radii}.")
    if noise_sd is not None:
        require_number("noise_sd", noise_sd)
    counts = {"embedding": (embedding, 1), "delay": (delay, 1), "seed": (seed, 0)}
    for name, (value, least) in {**counts, "theiler_window": (theiler_window, 0)}.items():
        if value is not None:
            require_whole(name, value, least)
    if delay is not None and embedding is None:
        raise InputError("A delay needs an embedding: the number of delayed copies in a point.")


def _grid(distances: Array) -> Array:
    """Radii from well below the pilot's closest pair to its typical distance."""
    top = np.quantile(distances, 0.75)
    steps = int(np.clip(_OCTAVE * np.log2(8 * top / distances.min()), 5 * _OCTAVE, 24 * _OCTAVE))
    return top * 2 ** (-np.arange(steps, -1, -1) / _OCTAVE)


def _known_noise(sample: Sample, noise_sd: float | None, risk: float) -> _Noise:
    views = int(sample.counts.min())
    if noise_sd is not None:
        variance = noise_sd**2 / views
        return _Noise(variance, NoiseInterval(variance, variance), "noise_sd")
    contrasts = sample.residuals()
    scatter = float(np.vdot(contrasts, contrasts))
    bounds = chi_square_interval(scatter, contrasts.size, risk).averaged(views)
    return _Noise(bounds.midpoint, bounds, "the replicates")


def _fitted_noise(points: Array, variance: float, risk: float) -> _Noise:
    """A fitted variance has no proved error, but the quietest directions bound it from above.

    That bound needs no premise on the clean points, and is close if they miss some direction.
    """
    if not variance:
        return _Noise(0.0, NoiseInterval(0.0, 0.0), "none found")
    ceiling = sharp_noise_interval(points, risk)
    if isinstance(ceiling, Abstention) or ceiling.upper > 4 * variance:
        return _Noise(variance, None, "the data")
    return _Noise(min(variance, ceiling.upper), replace(ceiling, lower=0.0), "the data")


def _rounding_step(points: Array) -> float:
    """The step of rounded data, below which every set has dimension 0; else nearly zero."""
    gaps = np.diff(np.sort(points[:10_000, :64], axis=0), axis=0)
    steps = np.where(gaps > 0, gaps, np.inf).min(axis=0)
    return float(steps.min())


def _is_precise(
    grid: Array, energies: Array, pairs: int, variance: float, ambient: int
) -> NDArray[np.bool_]:
    """Whether enough pairs are near for a slope that starts at each radius.

    Where the slope is d, the sum over P pairs has a relative variance of 2^(-d/2) / (P E), which
    the noise correction multiplies by (1 - 4σ⁴/r⁴)^(-q/2).
    """
    slopes = log_slope(energies[:-_OCTAVE], energies[_OCTAVE:], 2)
    slopes = np.clip(np.append(slopes, np.ones(_OCTAVE)), 0.5, ambient)
    needed = np.maximum(2 ** (-slopes / 2) / (_SLOPE_ERROR * np.log(2) * slopes) ** 2, 30)
    deflation = np.maximum(1 - 4 * (variance / grid**2) ** 2, 0) ** (ambient / 2)
    precise = pairs * energies * deflation >= needed
    return np.logical_and.accumulate(precise[::-1])[::-1]


def _read_slopes(
    grid: Array, energies: Array, usable: NDArray[np.bool_], bounds: EnergyIntervals | None
) -> tuple[Slope | None, Slope | None, str | None]:
    """The slope to report, a better bounded one if its interval says little, and a remark."""

    def between(fine: int, coarse: int) -> Slope:
        value = float(log_slope(energies[fine], energies[coarse], grid[coarse] / grid[fine]))
        found = slope_interval(bounds, fine, coarse) if bounds else None
        ends = (
            None if found is None or isinstance(found, Abstention) else (found.lower, found.upper)
        )
        return Slope(value, (float(grid[fine]), float(grid[coarse])), ends)

    indices = np.flatnonzero(usable).tolist()
    if len(indices) < 2:
        return None, None, None
    first, last = indices[0], min(indices[0] + _OCTAVE, indices[-1])
    # A fractal's slope oscillates, so each further octave is compared with all those before it.
    while last < indices[-1]:
        so_far = between(first, last).value
        drift = between(last + 1 - _OCTAVE, last + 1).value - so_far
        if drift < -_PLATEAU * max(so_far, 1) and not _recovers(energies, last, so_far):
            break
        if drift > 5 * _PLATEAU * max(so_far, 1):
            break
        last += 1
    steady = between(first, last)
    remark = None
    if last - first <= _OCTAVE:
        remark = (
            "The slope is steady over no wider range, so it may differ at finer radii, which "
            "more points or less noise would reach."
        )
    spans = [(a, b) for a, b in combinations(indices, 2) if b - a >= _OCTAVE]
    if bounds is None or not spans:
        return steady, None, remark
    slopes = {span: between(*span) for span in spans}
    alike = [
        slope
        for (_, coarse), slope in slopes.items()
        if coarse <= last and abs(slope.value / steady.value - 1) <= _SLOPE_ERROR / 2
    ]
    chosen = min([steady, *alike], key=lambda slope: slope.width)
    # The wider the radii, the better a slope is bounded, but the further it is from its limit.
    telling = [slope for slope in slopes.values() if slope.width <= slope.value / 2]
    coarser = max(telling, key=lambda slope: slope.value, default=None)
    return chosen, coarser if chosen.width > chosen.value else None, remark


def _recovers(energies: Array, last: int, slope: float) -> bool:
    """Whether the slope is back at its level within the next two octaves."""
    ahead = energies[last : last + 2 * _OCTAVE + 1]
    slopes = log_slope(ahead[:-_OCTAVE], ahead[_OCTAVE:], 2)
    return bool(np.any(slopes >= slope * (1 - _SLOPE_ERROR)))


def _no_slope(automatic: bool) -> str:
    if automatic:
        return (
            "No two radii are both above the noise and within reach of enough pairs; add points, "
            "or give the radii."
        )
    return "The fine radius is below the noise, or no pair is that close; choose larger radii."
