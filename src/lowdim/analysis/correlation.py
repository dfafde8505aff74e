"""`correlation`: the slope of the noise-corrected Gaussian correlation sum.

The bounds come from `geometry.sharp_energy` and hold at all radii of a grid at once. The grid is
fixed on rows that are then set aside, so the two radii of the slope may be picked from it after
looking at the data, at no further risk.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from lowdim.analysis.correlation_result import Correlation, Slope
from lowdim.analysis.errors import InputError
from lowdim.analysis.inputs import MAX_DISTANCE_FEATURES, as_sample, load_for_distances
from lowdim.analysis.noise_bend import fit_noise
from lowdim.analysis.options import require_number, require_risk, require_whole
from lowdim.analysis.premises import (
    FALSE_ALARM,
    check_noise,
    check_serial_dependence,
    repeated_rows,
    rounding_steps,
)
from lowdim.analysis.sample import Progress, Sample
from lowdim.analysis.scaling_range import (
    SLOPE_ERROR,
    choose_slopes,
    is_precise,
    radius_grid,
    slope_between,
)
from lowdim.analysis.series import decorrelation_lag, delay_embedding
from lowdim.analysis.threads import one_blas_thread
from lowdim.geometry.abstention import Abstention
from lowdim.geometry.energy import EnergyIntervals
from lowdim.geometry.noise import NoiseInterval, chi_square_interval
from lowdim.geometry.sharp_energy import MAX_PAIRS, energy_estimates, sharp_energy_intervals
from lowdim.geometry.single_view_noise import sharp_noise_interval

Array = NDArray[np.float64]

MIN_POINTS = 50
_PILOT = 64
_NOISE_SHARE = 0.2  # of the risk
_LOCAL, _GLOBAL = 0.15, 0.35  # E(r) at which the cloud's size bends the slope, and sets it
_UNCORRECTED_REACH = 4  # so many standard deviations, beyond which the kind of noise matters little


@dataclass(frozen=True)
class _Cloud:
    """The points whose pairs are summed. `doubts` say why they get no interval.

    In a time series, pairs at most `window` steps apart are left out, and a close return lasts
    about `lag` steps.
    """

    points: Array
    doubts: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    delay: int | None = None
    window: int | None = None
    lag: int = 1

    @property
    def max_pairs(self) -> int:
        """Wide data cost more for each pair, so fewer are sampled."""
        return max(MAX_PAIRS * 16 // max(16, self.points.shape[1]), 8 * len(self.points))

    @property
    def pairs(self) -> int:
        """About how many independent pairs the sum has."""
        return min(len(self.points) ** 2 // (2 * self.lag**2), self.max_pairs)


@dataclass(frozen=True)
class _Noise:
    """The variance to correct for, and where it is from.

    It has proved `bounds`, or `doubts` that say why not. Below the radius `finest`, the
    correction cannot be trusted.
    """

    variance: float
    source: str
    bounds: NoiseInterval | None = None
    doubts: tuple[str, ...] = ()
    finest: float = 0.0


@dataclass(frozen=True)
class _Answer:
    """A slope or the reason for none, and the radii of the grid that are measured well enough."""

    usable: NDArray[np.bool_]
    slope: Slope | None = None
    coarser: Slope | None = None
    reason: str | None = None
    notes: tuple[str, ...] = ()


@one_blas_thread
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
    sample = load_for_distances(as_sample(data, id_column=id_column, features=features))
    cloud = _arrange(sample, embedding, delay, theiler_window)
    points, ambient, rng = cloud.points, cloud.points.shape[1], np.random.default_rng(seed)
    result = partial(
        Correlation,
        n_points=len(points),
        n_features=ambient,
        risk=risk,
        embedding=embedding,
        delay=cloud.delay,
        theiler_window=cloud.window,
    )
    pilot = rng.choice(len(points), min(_PILOT, len(points) // 5), replace=False)
    distances = pdist(points[pilot])
    if len(points) < MIN_POINTS or not distances.any():
        reason = f"It takes {MIN_POINTS} distinct points or more, and there are fewer."
        return result(reason=reason, notes=sample.notes + cloud.notes)
    wide_grid = radius_grid(distances[distances > 0])
    grid = wide_grid if radii is None else np.array(radii, dtype=float)
    step = rounding_steps(points[:, :64]).min()  # below it, every set has dimension 0
    sum_up = partial(
        energy_estimates,
        points,
        rng=rng,
        theiler_window=cloud.window or 0,
        max_pairs=cloud.max_pairs,
    )
    report = progress or (lambda done, total: None)

    report(0, 3)
    known = noise_sd is not None or sample.has_replicates
    share = risk if known else risk / 2  # else the data choose between two intervals
    if known:
        noise = _known_noise(sample, noise_sd, _NOISE_SHARE * share)
    else:
        observed = sum_up(wide_grid, 0.0) * (wide_grid >= step)
        variance = fit_noise(wide_grid, observed, cloud.pairs, ambient)
        noise = _fitted_noise(points, variance, _NOISE_SHARE * share)
    report(1, 3)
    bounds, doubts = None, cloud.doubts + noise.doubts
    if noise.bounds and not doubts:
        rest = np.delete(points, pilot, axis=0) if radii is None else points
        found = sharp_energy_intervals(
            rest, grid, noise.bounds, (1 - _NOISE_SHARE) * share, rng, max_pairs=cloud.max_pairs
        )
        if isinstance(found, Abstention):
            doubts = (found.detail,)
        else:
            bounds = found
    report(2, 3)
    # The bounds come with an estimate at the middle of the noise's interval.
    centred = bounds is not None and noise.source != "the data"
    energies = bounds.estimate if bounds and centred else sum_up(grid, noise.variance)
    report(3, 3)

    if radii is None:
        answer = _read_freely(grid, energies, bounds, cloud, noise, max(step, noise.finest))
    else:
        answer = _read_at_radii(grid, energies, bounds, noise)
    return result(
        slope=answer.slope,
        coarser=answer.coarser,
        reason=answer.reason,
        no_interval=" ".join(doubts) or None,
        noise_sd=float(np.sqrt(noise.variance * sample.counts.min())),
        noise_source=noise.source,
        grid=grid,
        energies=np.where(answer.usable, energies, np.nan),
        energy_bounds=None if bounds is None else np.stack([bounds.lower, bounds.upper]),
        notes=sample.notes + cloud.notes + answer.notes,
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


def _arrange(
    sample: Sample, embedding: int | None, delay: int | None, window: int | None
) -> _Cloud:
    """Independent points without their duplicates, or else a time series with its window."""
    # Replicates beyond the common number are left out, so that all points are equally noisy.
    points, notes = sample.views().mean(axis=1), []
    if embedding is None and window is None:
        if dependence := check_serial_dependence(points):
            notes.append(dependence.detail)
        elif (copies := repeated_rows(points)).any():
            doubt = f"{copies.sum():,} rows are duplicates of earlier ones, and were left out."
            return _Cloud(points[~copies], (doubt,))
        else:
            return _Cloud(points)
    if sample.n_features * (embedding or 1) > MAX_DISTANCE_FEATURES:
        raise InputError(
            f"The embedding would have over {MAX_DISTANCE_FEATURES:,} features; shorten it."
        )
    lag = decorrelation_lag(points)
    delay = (delay or lag) if embedding else None
    points = delay_embedding(points, embedding or 1, delay or 1)
    if window is None:
        window = sample.n_points - len(points) + 2 * lag
    if len(points) >= MIN_POINTS and 2 * window > len(points):
        raise InputError(
            f"theiler_window {window} covers over half of the {len(points):,} points; shorten "
            "it, or the embedding."
        )
    doubt = "The rows are a time series, so the points are not independent."
    return _Cloud(points, (doubt,), tuple(notes), delay, window, lag if window else 1)


def _known_noise(sample: Sample, noise_sd: float | None, risk: float) -> _Noise:
    """The declared or calibrated noise. If the replicates refute it, only coarse radii count."""
    views, contrasts = int(sample.counts.min()), sample.residuals()
    scatter = float(np.vdot(contrasts, contrasts))
    doubts = [found.detail for found in check_noise(sample)]
    if noise_sd is None:
        source = "the replicates"
        bounds = chi_square_interval(scatter, contrasts.size, risk).averaged(views)
    else:
        source, bounds = "noise_sd", NoiseInterval(noise_sd**2, noise_sd**2).averaged(views)
        shown = chi_square_interval(scatter, contrasts.size, FALSE_ALARM) if scatter else None
        if shown and not shown.lower <= noise_sd**2 <= shown.upper:
            doubts.append(
                f"noise_sd is {noise_sd:g}, but the replicates show {shown.midpoint**0.5:.3g}; "
                "leave it out to calibrate on them."
            )
    if not doubts:
        return _Noise(bounds.midpoint, source, bounds)
    largest = np.linalg.norm(contrasts, 2) / np.sqrt(len(contrasts))
    finest = _UNCORRECTED_REACH * max(largest, noise_sd or 0) / np.sqrt(views)
    return _Noise(bounds.midpoint, source, None, tuple(doubts), float(finest))


def _fitted_noise(points: Array, variance: float, risk: float) -> _Noise:
    """A fitted variance has no proved error, but the quietest directions bound it from above.

    That bound needs no premise on the clean points, and is close if they miss some direction.
    """
    if not variance:
        return _Noise(0.0, "none found", NoiseInterval(0.0, 0.0))
    ceiling = sharp_noise_interval(points, risk)
    if isinstance(ceiling, Abstention) or ceiling.upper > 4 * variance:
        doubt = "The noise cannot be bounded from these views; declare noise_sd."
        return _Noise(variance, "the data", doubts=(doubt,))
    return _Noise(min(variance, ceiling.upper), "the data", replace(ceiling, lower=0.0))


def _read_at_radii(
    radii: Array, energies: Array, bounds: EnergyIntervals | None, noise: _Noise
) -> _Answer:
    usable = energies > 0
    if not usable.all():
        reason = (
            "The fine radius is below the noise, or no pair is that close; choose larger radii."
        )
        return _Answer(usable, reason=reason)
    note = f"The noise is not as assumed, so its correction may fail below {noise.finest:.3g}."
    slope = slope_between(radii, energies, bounds, 0, 1)
    return _Answer(usable, slope, notes=(note,) if radii[0] < noise.finest else ())


def _read_freely(
    grid: Array,
    energies: Array,
    bounds: EnergyIntervals | None,
    cloud: _Cloud,
    noise: _Noise,
    finest: float,
) -> _Answer:
    """The slope in the finest steady range above the radius `finest`, with its cautions."""
    (count, ambient), notes = cloud.points.shape, []
    # With few points, a rough slope at fine radii is nearer the truth than a precise one at coarse.
    usable, error = np.zeros(len(grid), dtype=bool), SLOPE_ERROR
    for allowed in SLOPE_ERROR * np.array([1] if cloud.window else [1, 2, 4]):
        reached = is_precise(grid, energies, cloud.pairs, noise.variance, ambient, allowed)
        reached &= (energies > 0) & (grid >= finest)
        if reached.sum() > usable.sum() and not (energies[usable] <= _LOCAL).any():
            usable, error = reached, allowed
    if usable.sum() < 2 or energies[usable][0] > _GLOBAL:
        return _Answer(usable, reason=_no_range(cloud, noise))
    slope, coarser, steady = choose_slopes(grid, energies, bounds, np.flatnonzero(usable).tolist())
    if slope.value < -0.1:
        reason = "The corrected sum falls as the radius grows, so the noise is overstated."
        return _Answer(usable, reason=reason)
    if error > SLOPE_ERROR:
        notes.append(f"Few pairs are near, so chance may move this slope by {error:.0%} or more.")
    if slope.value > 2 * np.log10(count):
        notes.append(
            f"{count:,} points can show dimensions up to about {2 * np.log10(count):.0f} only; "
            "the true one may be far above this slope."
        )
    elif not steady:
        notes.append(
            "The slope is steady over no wider range, so it may differ at finer radii, which "
            "more points or less noise would reach."
        )
    return _Answer(usable, slope, coarser, notes=tuple(notes))


def _no_range(cloud: _Cloud, noise: _Noise) -> str:
    if cloud.window:
        return (
            "The series seldom comes back near an earlier state; record a longer one, or shuffle "
            "the rows if they are independent and were merely sorted."
        )
    reason = (
        "No radii well below the size of the data are both above the noise and within reach of "
        "enough pairs; add points or replicates, or give the radii."
    )
    return " ".join([reason, *noise.doubts])
