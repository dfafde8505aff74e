"""`lowdim.denoise`: the points with less noise, in the form they came in."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from lowdim.analysis.cloud import require_points
from lowdim.analysis.errors import InputError
from lowdim.analysis.estimate_result import NOISE_SOURCES
from lowdim.analysis.estimation import estimate
from lowdim.analysis.inputs import as_sample
from lowdim.analysis.noise_model import NoiseModel, NoiseSource, check_noise_sd, model_noise
from lowdim.analysis.results import BULK, Result, label_coordinate
from lowdim.analysis.sample import Progress, Sample
from lowdim.analysis.threads import one_blas_thread
from lowdim.geometry.denoise import denoise as denoise_points
from lowdim.geometry.held_out import principal_directions

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.figure import Figure

_SEED = 0
_DRAWN_POINTS, _PATCHES, _PATCH_POINTS = 3000, 25, 20


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Denoised(Result):
    """Cleaned points, one for each point of the input and in its order.

    Attributes:
        points: of the input's kind (array, DataFrame or DataArray), with its labels.
        values: the same as a (points, features) array.
        means: the points before cleaning, with their replicates averaged.
        noise_sd: per feature, of one view.
        moved: root mean square distance from `means` to `values`.
        error_ratio: Stein's estimate of the error after over the error of `means`. It is only
            as good as the noise level, and None if the replicates show uneven or odd noise.
    """

    points: Any = field(metadata=BULK)
    values: NDArray[np.float64] = field(metadata=BULK)
    means: NDArray[np.float64] = field(metadata=BULK)
    labels: NDArray[Any] = field(metadata=BULK)
    feature_names: tuple[str, ...] = field(metadata=BULK)
    n_points: int
    n_features: int
    noise_sd: float
    noise_source: NoiseSource
    moved: float
    error_ratio: float | None

    def headline(self) -> str:
        return f"Denoised {self.n_points:,} points with {self.n_features:,} features"

    def details(self) -> dict[str, str]:
        lines = {
            "noise": f"sd {self.noise_sd:.3g} per feature, {NOISE_SOURCES[self.noise_source]}",
            "moved": f"{self.moved:.3g} (root mean square distance)",
        }
        if self.error_ratio is not None:
            ratio = f"about {self.error_ratio:.0%}" if self.error_ratio > 0.2 else "under 20%"
            lines["error left"] = f"{ratio} of what it was, if that noise level is right"
        return lines

    def to_xarray(self) -> "xr.Dataset":
        import xarray as xr

        return xr.Dataset(
            {"denoised": (("point", "feature"), self.values, {"long_name": "denoised points"})},
            coords={"point": label_coordinate(self.labels), "feature": list(self.feature_names)},
            attrs=self.attributes(),
        )

    def draw(self, figure: "Figure") -> None:
        from matplotlib.ticker import MaxNLocator

        shown = slice(None, None, -(-self.n_points // _DRAWN_POINTS))
        centre = self.means.mean(axis=0)
        before, after = self.means[shown] - centre, self.values[shown] - centre
        plane = principal_directions(before, 2)
        plane = np.pad(plane, ((0, 0), (0, 2 - plane.shape[1])))
        # The same patches both times, as the cleaned points define them.
        anchors = np.linspace(0, self.n_points - 1, _PATCHES, dtype=int)
        nearest = np.argsort(cdist(self.values[anchors], self.values), axis=1)[:, :_PATCH_POINTS]
        left, right = figure.subplots(1, 2)
        for name, colour, drawn, points in [
            ("before", "0.7", before, self.means),
            ("after", "C0", after, self.values),
        ]:
            left.scatter(*(drawn @ plane).T, s=4, color=colour, linewidths=0)
            spreads = _local_spreads(points[nearest])
            right.plot(np.arange(len(spreads)) + 1, spreads, "o-", color=colour, label=name)
        left.set(xlabel="first principal component", ylabel="second principal component")
        left.set_aspect("equal", adjustable="datalim")
        right.set(xlabel="principal direction", ylabel=f"spread of {_PATCH_POINTS} neighbours")
        if spreads[0] > 0:
            right.semilogy()
            right.set_ylim(bottom=max(spreads[-1] / 2, 1e-4 * spreads[0]))
        right.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        right.legend(frameon=False)
        figure.suptitle(self.headline())


def _local_spreads(patches: NDArray[np.float64]) -> NDArray[np.float64]:
    """Median standard deviation of (patches, points, features) along their principal axes."""
    singular = np.linalg.svdvals(patches - patches.mean(axis=1, keepdims=True))
    return np.median(singular[:, : _PATCH_POINTS // 2], axis=0) / np.sqrt(_PATCH_POINTS - 1)


@one_blas_thread
def denoise(
    data: Any,
    *,
    noise_sd: ArrayLike | None = None,
    id_column: Hashable | None = None,
    features: Sequence[Hashable] | None = None,
    progress: Progress | None = None,
) -> Denoised:
    """Move each point towards the set that the points lie near.

    Replicates are averaged and anisotropic noise is whitened; then `lowdim.geometry.denoise`
    does the work. The arguments are those of `lowdim.estimate`. The data must fit in memory.

    Raises:
        InputError: if the data or an option cannot be used, or if the noise level is neither
            given nor visible in the data.
    """
    whole = as_sample(data, id_column=id_column, features=features)
    given = check_noise_sd(noise_sd, whole.n_features)
    require_points(whole.n_points, "points")
    report = progress or (lambda done, total: None)
    report(0, 2)
    whole = whole.load()
    sample, varies = whole.without_constant_features()
    noise = model_noise(sample, given[varies] if given is not None and given.ndim else given)
    as_assumed = not noise.notes  # they tell how the replicates contradict the plain model
    if noise.source == "data":
        noise = _noise_from_data(sample, noise)
    assert noise.variance is not None and noise.view_sd is not None
    report(1, 2)

    notes = [*sample.notes, *noise.notes]
    if np.ptp(sample.counts) > 0:
        notes.append(
            "The points have unequal numbers of replicates; one mean noise level was used."
        )
    means = whole.means()
    values, noisy, ratio = means.copy(), means[:, varies], 1.0
    if noise.variance > 0 and np.ptp(noisy, axis=0).any():
        # In units of the noise, so that no tolerance depends on the data's units.
        unit = np.sqrt(noise.variance)
        white = noise.whiten(noisy - noisy.mean(axis=0)) / unit
        cleaned = denoise_points(white, 1.0, np.random.default_rng(_SEED))
        values[:, varies] += noise.unwhiten(cleaned.points - white) * unit
        ratio = cleaned.estimated_error_ratio
    report(2, 2)
    return Denoised(
        points=whole.rebuild(values),
        values=values,
        means=means,
        labels=whole.labels,
        feature_names=whole.feature_names,
        n_points=whole.n_points,
        n_features=whole.n_features,
        noise_sd=noise.view_sd,
        noise_source=noise.source,
        moved=float(np.linalg.norm(values - means) / np.sqrt(whole.n_points)),
        error_ratio=ratio if as_assumed else None,
        notes=tuple(notes),
    )


def _noise_from_data(sample: Sample, unknown: NoiseModel) -> NoiseModel:
    found = estimate(sample)
    if found.dimension is None or found.noise_sd is None:
        raise InputError(
            "No scale sets the noise apart from the signal, so its size is unknown; "
            "give noise_sd or replicates."
        )
    note = f"What lies off a set of dimension {found.dimension} was taken for noise."
    return replace(
        unknown, view_sd=found.noise_sd, variance=found.noise_sd**2, notes=(*unknown.notes, note)
    )
