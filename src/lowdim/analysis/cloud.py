"""Get a sample ready for `estimate`: one pass, a pilot of bounded size, and plain units."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lowdim.analysis.errors import TooFewPointsError, listing
from lowdim.analysis.noise_model import Map, NoiseModel, model_noise
from lowdim.analysis.premises import check_serial_dependence, repeated_rows
from lowdim.analysis.sample import Sample
from lowdim.geometry.held_out import NEGLIGIBLE
from lowdim.geometry.ladder import ANCHORS, nearest
from lowdim.geometry.recurrence import theiler_stride
from lowdim.geometry.whitening import Whitening, level_features

MIN_POINTS = 20
PILOT_POINTS, _PILOT_VALUES = 100_000, 10_000_000
SKETCH_FEATURES = 1024
_SERIES_POINTS = 50_000
_OUTLIER_FACTOR = 20  # times the distance from the centre that holds 95% of the points


@dataclass(frozen=True)
class Cloud:
    """A sample's means: whitened, centred and scaled by 1 / `unit`.

    Attributes:
        pilot: (n, features) distinct points without outliers, a random part if there are many.
        embed: gives the same coordinates for any part of the sample.
        stride: only one point in this many is used, if the rows are a time series.
        noise_gain: by which a projection of very many features scaled the noise per feature.
        refinable: True if the points outside the pilot would resolve finer scales.
    """

    pilot: NDArray[np.float64]
    embed: Callable[[Sample], NDArray[np.float64]]
    unit: float
    noise: NoiseModel
    stride: int
    noise_gain: float
    refinable: bool
    notes: tuple[str, ...]


def prepare_cloud(
    sample: Sample,
    noise_sd: NDArray[np.float64] | None,
    advance: Callable[[int], None],
    rng: np.random.Generator,
) -> Cloud:
    """Read every value once. `advance` is told of the points read."""
    require_points(sample.n_points, "points")
    notes: list[str] = []
    sketch, noise_sd = _sketch(sample.n_features, noise_sd, notes, rng)
    width = min(sample.n_features, SKETCH_FEATURES) * sample.rows.shape[0] / sample.n_points
    capacity = int(np.clip(_PILOT_VALUES / width, 1000, PILOT_POINTS))
    head = np.arange(min(sample.n_points, capacity, _SERIES_POINTS))
    series = _gather(sample, head, sketch, lambda _: None, whole=False).means()
    stride = _choose_stride(series, notes)

    eligible = np.arange(0, sample.n_points, stride)
    chosen = np.sort(rng.choice(eligible, min(capacity, len(eligible)), replace=False))
    pilot = _gather(sample, chosen, sketch, advance, whole=True)
    means = pilot.means()
    repeated = repeated_rows(means)
    if repeated.any():
        among = "" if len(chosen) == sample.n_points else f" among the {len(chosen):,} looked at"
        notes.append(
            f"Duplicates of earlier points were left out: {repeated.sum():,}{among} "
            f"(at {listing(list(pilot.labels[repeated]))})."
        )
    means, labels = means[~repeated], pilot.labels[~repeated]
    require_points(len(means), "distinct points")

    centre = np.median(means, axis=0)
    distances = np.abs(means - centre).max(axis=1)
    unit = float(np.quantile(distances, 0.95, method="lower"))
    far = distances > _OUTLIER_FACTOR * unit
    if far.any():
        notes.append(f"Points far from all others were left out (at {listing(list(labels[far]))}).")
    means = means[~far] - centre

    noise = model_noise(pilot, noise_sd, lambda full: _harmless_variance(means, full, rng))
    if noise.source == "data" and (factors := level_features(means)) is not None:
        notes.append("The noise seems unequal across features, which were rescaled to level it.")
        noise = replace(noise, whiten=lambda rows: rows * factors, unwhiten=lambda r: r / factors)
    points = noise.whiten(means) / unit
    reduce = _drop_empty_directions(points, notes)

    def embed(part: Sample) -> NDArray[np.float64]:
        return reduce(noise.whiten(sketch(part.means()) - centre) / unit)

    # Copies are rarer in a pilot than in the whole, where they would crowd the fine scales.
    growth = len(eligible) / len(chosen)
    refinable = growth > 1 and repeated.mean() * growth < 0.1
    gain = float(np.sqrt(max(sample.n_features / SKETCH_FEATURES, 1)))
    notes += noise.notes
    return Cloud(reduce(points), embed, unit, noise, stride, gain, refinable, tuple(notes))


def embedded_blocks(
    sample: Sample, cloud: Cloud, stride: int, advance: Callable[[int], None]
) -> Iterator[NDArray[np.float64]]:
    """One point in `stride`, in the cloud's coordinates, a block at a time."""
    first = 0
    for block in sample.blocks():
        yield cloud.embed(block)[-first % stride :: stride]
        first += block.n_points
        advance(block.n_points)


def pick_blocks(sample: Sample, positions: NDArray[np.intp]) -> Iterator[tuple[int, Sample | None]]:
    """For each block in turn, its size and its points among the sorted `positions`, if any."""
    first = 0
    for block in sample.blocks():
        low, high = np.searchsorted(positions, [first, first + block.n_points])
        yield block.n_points, block.take(positions[low:high] - first) if high > low else None
        first += block.n_points


def _gather(
    sample: Sample,
    positions: NDArray[np.intp],
    sketch: Map,
    advance: Callable[[int], None],
    *,
    whole: bool,
) -> Sample:
    """The sketched points at sorted positions. Reads on to the end only if `whole`."""
    rows, missing = [], len(positions)
    for size, part in pick_blocks(sample, positions):
        advance(size)
        if part is not None:
            rows.append(sketch(part.rows))
            missing -= part.n_points
        if not missing and not whole:
            break
    counts, labels = sample.counts[positions], sample.labels[positions]
    return replace(sample, rows=np.concatenate(rows), counts=counts, labels=labels)


def require_points(count: int, what: str) -> None:
    """Refuse a sample too small for even the smallest neighbourhoods."""
    if count < MIN_POINTS:
        raise TooFewPointsError(
            f"This needs at least {MIN_POINTS} {what}, and the data have {count}; "
            "check that rows are points, or collect more."
        )


def _sketch(
    n_features: int,
    noise_sd: NDArray[np.float64] | None,
    notes: list[str],
    rng: np.random.Generator,
) -> tuple[Map, NDArray[np.float64] | None]:
    """Signed sums of features, in groups. Lengths are about kept, and white noise stays white."""
    if n_features <= SKETCH_FEATURES:
        return lambda rows: rows, noise_sd
    notes.append(f"The {n_features:,} features were projected at random to {SKETCH_FEATURES:,}.")
    groups = rng.permutation(n_features) % SKETCH_FEATURES
    gain = n_features / SKETCH_FEATURES / np.bincount(groups)[groups]
    weights = rng.choice([-1.0, 1.0], n_features) * np.sqrt(gain)
    if noise_sd is not None:
        size = np.sqrt(np.mean(noise_sd**2))
        weights *= size / noise_sd if noise_sd.ndim else 1
        noise_sd = np.asarray(size * np.sqrt(n_features / SKETCH_FEATURES))
    matrix = sparse.csr_array((weights, (np.arange(n_features), groups)))
    return lambda rows: rows @ matrix, noise_sd


def _choose_stride(series: NDArray[np.float64], notes: list[str]) -> int:
    if check_serial_dependence(series) is None:
        return 1
    series = series[~repeated_rows(series)]
    stride = theiler_stride(series - np.median(series, axis=0))
    if stride > 1:
        notes.append(
            f"Consecutive rows are close, as in a time series, so one row in {stride} was used "
            "(a Theiler window): neighbours in time would otherwise pass for a curve."
        )
    else:
        notes.append("Consecutive rows are close, as in a time series; all of them were used.")
    return stride


def _harmless_variance(
    means: NDArray[np.float64], full: Whitening, rng: np.random.Generator
) -> float:
    """Noise this small is lost in even the smallest neighbourhood."""
    points = full.apply(means)
    found = nearest(points[rng.permutation(len(points))[:ANCHORS]], [points], 8)
    spread = np.median(found.distances[:, -1]) ** 2 - 2 * points.shape[1] * full.variance
    return 0.003 * max(float(spread), 0)


def _drop_empty_directions(points: NDArray[np.float64], notes: list[str]) -> Map:
    """Drop constant features, and a few exact linear relations such as shares that sum to one.

    They hold no noise, so they would show a step below it. Many exact relations mean instead
    that the data are free of noise, and that step is then real.
    """
    varying = np.ptp(points, axis=0) > 1e-12
    if not varying.all():
        notes.append(f"Constant features were left out ({np.sum(~varying):,} of them).")
    kept = points[:, varying]
    n, q = kept.shape
    if n > 2 * q > 2:
        values, axes = np.linalg.eigh(np.cov(kept, rowvar=False))
        empty = int(np.sum(values < NEGLIGIBLE * values[-1]))
        if 0 < empty <= q / 6:
            notes.append(f"Exact linear relations among the features: {empty}.")
            return lambda rows: rows[:, varying] @ axes[:, empty:]
    return lambda rows: rows if varying.all() else rows[:, varying]
