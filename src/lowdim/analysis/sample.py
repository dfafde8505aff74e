"""One checked form for a user's data, whatever it came as."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lowdim.analysis.errors import InputError, listing

Progress = Callable[[int, int], None]
"""Called with the work done and the work in all. The last call has the two equal."""

MAX_FEATURES = 100_000
MAX_LOADED_VALUES = 250_000_000  # 2 GB in double precision
MAX_MAGNITUDE = 1e100  # squares, and sums of them, must not overflow
_BLOCK_VALUES = 4_000_000


@dataclass(frozen=True, eq=False)
class Sample:
    """Points, each seen once or several times. `lowdim.analysis.inputs.as_sample` makes one.

    Attributes:
        rows: (observations, features), with the replicates of a point next to each other.
            A dask array stays lazy, and its values are checked as they are read.
        counts: (points,) replicates of each point.
        labels: (points,) ids or index values of the points, in the input's order.
        feature_names: one name for each feature.
        notes: how the input was read, such as the columns that were set aside.
        rebuild: turns (points, features) values into the input's kind of object, with its
            labels. It belongs to the whole input, not to a part that `take` gave.
    """

    rows: Any
    counts: NDArray[np.intp]
    labels: NDArray[Any]
    feature_names: tuple[str, ...]
    notes: tuple[str, ...]
    rebuild: Callable[[NDArray[np.float64]], Any]

    @property
    def n_points(self) -> int:
        return len(self.counts)

    @property
    def n_features(self) -> int:
        return self.rows.shape[1]

    @property
    def has_replicates(self) -> bool:
        return self.rows.shape[0] > self.n_points

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """(points,) first row of each point."""
        return np.cumsum(self.counts) - self.counts

    def load(self) -> "Sample":
        """The whole sample in memory, in double precision."""
        if isinstance(self.rows, np.ndarray) and self.rows.dtype == np.float64:
            return self
        return self._read(slice(None), slice(None))

    def take(self, points: NDArray[np.intp]) -> "Sample":
        """The given points in memory, in double precision. Sorted positions read fastest."""
        counts = self.counts[points]
        shifts = np.repeat(self.starts[points] - (np.cumsum(counts) - counts), counts)
        return self._read(points, shifts + np.arange(counts.sum()))

    def without_constant_features(self) -> tuple["Sample", NDArray[np.bool_]]:
        """The sample in memory, and which features it keeps: those that vary, if any do.

        Constant ones change no distance, but would count as directions that lack noise.
        """
        sample = self.load()
        varies = np.ptp(sample.rows, axis=0) > 0
        if varies.all() or not varies.any():
            return sample, np.ones_like(varies)
        names = np.array(self.feature_names)
        note = f"Constant features were left out: {listing(list(names[~varies]))}."
        rows, kept = sample.rows[:, varies], tuple(names[varies].tolist())
        return replace(sample, rows=rows, feature_names=kept, notes=(*self.notes, note)), varies

    def blocks(self) -> Iterator["Sample"]:
        """Consecutive parts in memory, which together hold every point once."""
        size = max(1, _BLOCK_VALUES // (self.n_features * int(self.counts.max())))
        for first in range(0, self.n_points, size):
            last = min(first + size, self.n_points) - 1
            rows = slice(self.starts[first], self.starts[last] + self.counts[last])
            yield self._read(slice(first, last + 1), rows)

    def means(self) -> NDArray[np.float64]:
        """(points, features) average of each point's replicates."""
        rows = self.load().rows
        if not self.has_replicates:
            return rows
        return np.add.reduceat(rows, self.starts) / self.counts[:, None]

    def views(self) -> NDArray[np.float64]:
        """(points, replicates, features). With unequal counts, the first few that all have."""
        rows, common = self.load().rows, int(self.counts.min())
        if common == self.counts.max():
            return rows.reshape(self.n_points, common, self.n_features)
        return rows[self.starts[:, None] + np.arange(common)]

    def residuals(self) -> NDArray[np.float64]:
        """(observations - points, features) Helmert contrasts, point after point.

        The clean point cancels. Under Gaussian noise the contrasts are independent of each
        other and of the means, and each has the covariance of one view's noise.
        """
        rows = self.load().rows
        first = self.starts - np.arange(self.n_points)
        contrasts = np.empty((len(rows) - self.n_points, self.n_features))
        points = np.arange(self.n_points)
        mean = rows[self.starts]
        for seen in range(1, int(self.counts.max())):
            more = self.counts[points] > seen
            points, mean = points[more], mean[more]
            step = rows[self.starts[points] + seen] - mean
            contrasts[first[points] + seen - 1] = step * np.sqrt(seen / (seen + 1))
            mean += step / (seen + 1)
        return contrasts

    def _read(self, points: Any, rows: Any) -> "Sample":
        counts, labels = self.counts[points], self.labels[points]
        size = int(counts.sum()) * self.n_features
        if size > MAX_LOADED_VALUES:
            raise InputError(
                f"This needs {size:,} values in memory, and the limit is "
                f"{MAX_LOADED_VALUES:,}; pass fewer rows (only estimate streams)."
            )
        values = np.asarray(self.rows[rows], dtype=np.float64)
        require_finite(values, lambda bad: np.repeat(labels, counts)[bad], self.feature_names)
        return replace(self, rows=values, counts=counts, labels=labels)


def require_finite(
    rows: NDArray[Any], name_rows: Callable[[NDArray[np.intp]], Any], names: tuple[str, ...]
) -> None:
    """Refuse missing, infinite and overflowing values, and say where they are."""
    if float(rows.min()) >= -MAX_MAGNITUDE and float(rows.max()) <= MAX_MAGNITUDE:
        return
    kind, bad = "Missing values", np.isnan(rows)
    if not bad.any():
        kind = f"Infinite values (or beyond {MAX_MAGNITUDE:g})"
        bad = np.abs(rows) > np.float64(MAX_MAGNITUDE)
    where = list(dict.fromkeys(name_rows(np.flatnonzero(bad.any(axis=1)))))
    columns = [names[column] for column in np.flatnonzero(bad.any(axis=0))]
    raise InputError(
        f"{kind} in row{'s' * (len(where) > 1)} {listing(where)} "
        f"(column{'s' * (len(columns) > 1)} {listing(columns)}); drop those rows or fill them in."
    )
