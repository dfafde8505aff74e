"""`lowdim.estimate`: the dimension of noisy data, with nothing to tune."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lowdim.analysis.cloud import Cloud, embedded_blocks, pick_blocks, prepare_cloud
from lowdim.analysis.estimate_result import Estimate, Scales
from lowdim.analysis.inputs import as_sample
from lowdim.analysis.noise_model import check_noise_sd
from lowdim.analysis.sample import Progress, Sample
from lowdim.analysis.threads import one_blas_thread
from lowdim.geometry.ladder import ANCHORS, Ladder, measure_ladder, refine_ladder, within_clusters
from lowdim.geometry.noise_floor import left_over_variance, noise_floor
from lowdim.geometry.steps import (
    CLEAR_STEP,
    Reading,
    corrected_distance_dimension,
    fine_scales_fill,
    read_dimension,
    step_ratios,
)
from lowdim.geometry.thickness import count_sides

_SEED = 0  # anchors and splits are random, but the same data always give the same answer
_NO_STEP = 1.3
_POINTWISE_BATCH = 10_000


@one_blas_thread
def estimate(
    data: Any,
    *,
    noise_sd: ArrayLike | None = None,
    pointwise: bool = False,
    id_column: Hashable | None = None,
    features: Sequence[Hashable] | None = None,
    progress: Progress | None = None,
) -> Estimate:
    """Estimate the dimension of the set that noisy points lie near.

    Local variance spectra are measured from 8 neighbours up to the whole cloud, and the answer
    is the clearest step between the scale of the noise and that of the curvature. It is an
    estimate with no guarantee: `certify` gives one, at a price in assumptions.

    Args:
        data: (points, features) or (points, replicates, features), as an array, a DataFrame or
            a DataArray, with at least 20 points. Dask arrays are streamed.
        noise_sd: the standard deviation of one view's noise, per feature: one number, or one
            for each feature. Zero declares the data free of noise. By default it comes from the
            replicates, or else from the data.
        pointwise: also give each point a dimension of its own.
        id_column: in a DataFrame, the column whose equal values mark replicates.
        features: in a DataFrame, the columns to use. By default, all but ids and labels.
        progress: called with the work done and the work in all.

    Raises:
        InputError: if the data or an option cannot be used.
    """
    sample = as_sample(data, id_column=id_column, features=features)
    given = check_noise_sd(noise_sd, sample.n_features)
    rng = np.random.default_rng(_SEED)
    total, done = (3 + pointwise) * sample.n_points, 0

    def advance(points: int) -> None:
        nonlocal done
        done += points
        if progress is not None:
            progress(done, total)

    cloud = prepare_cloud(sample, given, advance, rng)
    whole = _climb(sample, cloud, advance, rng)
    ladder = within_clusters(whole)
    noise = cloud.noise
    known = None
    if noise.variance is not None and noise.reliable:
        known = (np.sqrt(noise.variance) / cloud.unit) ** 2
    reading = read_dimension(ladder, known)
    clustered = len(ladder.rungs) < len(whole.rungs)
    if not clustered:
        sides = count_sides(cloud.pilot, ladder, reading.dimension, known, rng)
        if sides > reading.dimension:
            reading = read_dimension(ladder, known, sides)
    reason = _why_no_answer(ladder, known)
    run = _agreeing_rungs(reading)
    step = float(step_ratios(ladder, reading.dimension)[reading.rung])
    clear = _has_clear_step(ladder, reading)
    left_over = left_over_variance(ladder, reading.dimension, run) if clear else None
    per_point = None
    if pointwise and reason is None:
        variance = noise_floor(ladder) if known is None else known
        per_point = _pointwise(sample, cloud, ladder, reading, variance, advance, rng)
    if done < total:
        advance(total - done)

    view_sd = noise.view_sd
    if view_sd is None and left_over is not None:
        view_sd = float(np.sqrt(left_over)) * cloud.unit
    scales = _scales(ladder, reading, cloud.unit)
    cautions = [] if reason else _cautions(ladder, reading, known, left_over, cloud.unit)
    if clustered:
        cautions.append(
            f"The points fall into separate clusters beyond radius {scales.radius[-1]:.3g}; "
            "the answer is the dimension within a cluster."
        )
    return Estimate(
        dimension=None if reason else reading.dimension,
        reason=reason,
        radius=float(scales.radius[reading.rung]),
        neighbours=int(scales.neighbours[reading.rung]),
        radius_range=(float(scales.radius[run[0]]), float(scales.radius[run[-1]])),
        step=None if np.isnan(step) else step,
        noise_sd=None if view_sd is None else view_sd / cloud.noise_gain,
        noise_source=noise.source,
        n_points=sample.n_points,
        n_features=sample.n_features,
        scales=scales,
        pointwise=per_point,
        labels=sample.labels,
        notes=(*sample.notes, *cloud.notes, *cautions),
    )


def _climb(
    sample: Sample, cloud: Cloud, advance: Callable[[int], None], rng: np.random.Generator
) -> Ladder:
    """The pilot's ladder, taken to finer scales by two more passes if there are more points."""
    ladder = measure_ladder(cloud.pilot, rng)
    if not cloud.refinable:
        advance(2 * sample.n_points)
        return ladder

    def fetch(positions: NDArray[np.intp]) -> NDArray[np.float64]:
        parts = []
        for size, part in pick_blocks(sample, positions * cloud.stride):
            advance(size)
            if part is not None:
                parts.append(cloud.embed(part))
        return np.concatenate(parts)

    anchors = cloud.pilot[rng.permutation(len(cloud.pilot))[:ANCHORS]]
    blocks = embedded_blocks(sample, cloud, cloud.stride, advance)
    return refine_ladder(ladder, anchors, blocks, fetch, -(-sample.n_points // cloud.stride), rng)


def _agreeing_rungs(reading: Reading) -> range:
    """The unbroken run of rungs, around the best, that read the same dimension."""
    others = np.flatnonzero(reading.by_rung != reading.dimension)
    first = others[others < reading.rung].max(initial=-1) + 1
    return range(first, others[others > reading.rung].min(initial=len(reading.by_rung)))


def _has_clear_step(ladder: Ladder, reading: Reading) -> bool:
    return bool(step_ratios(ladder, reading.dimension)[reading.rung] >= CLEAR_STEP)


def _why_no_answer(ladder: Ladder, noise_variance: float | None) -> str | None:
    widest = ladder.rungs[-1].variances
    if noise_variance is not None and widest.max() < _NO_STEP * noise_variance:
        return "noise hides any structure: at no scale do the points vary clearly more than it."
    if len(widest) < ladder.n_features and widest[:3].mean() < _NO_STEP * widest[-3:].mean():
        return (
            f"the points spread evenly over all {len(widest)} directions that can be resolved, "
            "so either the dimension is higher or noise hides the structure."
        )
    return None


def _cautions(
    ladder: Ladder, reading: Reading, known: float | None, left_over: float | None, unit: float
) -> list[str]:
    """What limits this answer."""
    d, notes = reading.dimension, []
    finest = ladder.rungs[_agreeing_rungs(reading)[0]]
    if d == ladder.n_features:
        if known is None:
            notes.append(
                "The points fill all their features. Noise strong enough to hide a thinner "
                "structure would look the same; replicates or noise_sd would tell."
            )
    elif not _has_clear_step(ladder, reading):
        notes.append(
            "No scale shows a clear step, so take the answer as rough: noise or curvature may "
            "hide the structure, or the data may have no single dimension. Distances to "
            f"near neighbours, which noise inflates, suggest "
            f"{corrected_distance_dimension(ladder):.0f}."
        )
    if known is None and fine_scales_fill(ladder, d):
        cause = (
            f"noise of sd {np.sqrt(left_over) * unit:.2g}" if left_over else "noise or curvature"
        )
        notes.append(
            f"At the finest scales the points fill more than {d} direction{'s' * (d > 1)}. The "
            f"others were taken for {cause}; if the data are exact, noise_sd=0 counts those "
            "that are not curvature."
        )
    if known and ladder.rungs[0].variances[0] < 5 * known:
        # A direction shows once its variance is about that of the noise.
        notes.append(
            "Noise hides the finest scales: a direction along which the points spread "
            f"less than about {np.sqrt(known) * unit:.2g} (sd) is not counted."
        )
    if known and ladder.rungs[-1].variances.min() < known / 2:
        notes.append("The points vary less than this noise would make them; it is overstated.")
    if finest.neighbours > ladder.n_points / 2 or 2 ** min(d, 60) > ladder.n_points:
        notes.append(
            f"With {ladder.n_points:,} points, no neighbourhood that shows {d} direction"
            f"{'s' * (d > 1)} is small against the whole cloud. A curved set of lower dimension, "
            "or a thin one of higher dimension, could look the same."
        )
    return notes


def _scales(ladder: Ladder, reading: Reading, unit: float) -> Scales:
    rungs = ladder.rungs
    variances = np.full((len(rungs), max(len(rung.variances) for rung in rungs)), np.nan)
    for row, rung in zip(variances, rungs, strict=True):
        row[: len(rung.variances)] = rung.variances * unit**2
    radii = np.array([rung.radius for rung in rungs]) * unit
    return Scales(np.array([rung.neighbours for rung in rungs]), radii, reading.by_rung, variances)


def _pointwise(
    sample: Sample,
    cloud: Cloud,
    ladder: Ladder,
    reading: Reading,
    noise_variance: float,
    advance: Callable[[int], None],
    rng: np.random.Generator,
) -> NDArray[np.intp]:
    # Imported here because scikit-learn takes longer to load than most estimates take to run.
    from lowdim.geometry.pointwise import LocalRank

    # The finest scale with a good step keeps parts of different dimension apart.
    ratios = step_ratios(ladder, reading.dimension)
    enough = min(ratios[reading.rung], 10)
    finest = next((r for r in _agreeing_rungs(reading) if not ratios[r] < enough), reading.rung)
    share = ladder.rungs[finest].neighbours / ladder.n_points
    rank = LocalRank(cloud.pilot, reading.dimension, share, noise_variance, rng)
    parts = []
    for block in embedded_blocks(sample, cloud, 1, lambda _: None):
        for first in range(0, len(block), _POINTWISE_BATCH):
            parts.append(rank.dimensions(block[first : first + _POINTWISE_BATCH]))
            advance(len(parts[-1]))
    return np.concatenate(parts)
