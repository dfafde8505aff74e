"""`certify`: the dimension at chosen points, with a proved error rate, or an abstention.

The certificate is `geometry.sharp_mass.certify_dimension`. This module secures its premises:

- an anchor's own row is never among the views that it is compared with;
- the noise is calibrated on the contrasts between replicates, which under Gaussian noise are
  independent of the averaged views; anisotropic noise is calibrated on its noisiest direction;
- a radius that is not given is chosen on other rows than the anchors, views and calibration;
- all points are averaged over the same number of views, so their errors have one law;
- the risk is divided among the anchors;
- a premise that the data refute turns the answer into an abstention, which adds no risk.
"""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lowdim.analysis.certificate_premises import examine
from lowdim.analysis.certificate_result import AnchorVerdict, Certificate
from lowdim.analysis.cure import Cure, find_cure
from lowdim.analysis.errors import InputError
from lowdim.analysis.estimation import estimate
from lowdim.analysis.inputs import as_sample, load_for_distances
from lowdim.analysis.options import require_number, require_risk, require_whole
from lowdim.analysis.sample import Progress, Sample
from lowdim.analysis.threads import one_blas_thread
from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.local_class import LocalClass
from lowdim.geometry.localisation import distances_from
from lowdim.geometry.noise import replicate_scatter
from lowdim.geometry.sharp_mass import Calibration, SharpCertificate, certify_dimension

_PILOT_SHARE, _MAX_PILOT, _MIN_PILOT, _PILOT_ANCHORS = 0.25, 5_000, 10, 8
_ENOUGH_NEIGHBOURS = 256  # a radius that holds so many pilot rows is not grown further
_ESTIMABLE = 50
_CURABLE = (Reason.UNRESOLVED, Reason.TOO_FEW_POINTS, Reason.SEVERAL_CANDIDATES)


@one_blas_thread
def certify(
    data: Any,
    *,
    anchor: int | Sequence[int],
    curvature: float,
    radius: float | None = None,
    risk: float = 0.05,
    noise_sd: float | None = None,
    density_slope: float = 0.0,
    seed: int = 0,
    id_column: Hashable | None = None,
    features: Sequence[Hashable] | None = None,
    progress: Progress | None = None,
) -> Certificate:
    """Certify the dimension at one or many points, or abstain and say why.

    If the points are independent, the noise is Gaussian and the declared bounds hold, the
    chance that any anchor is given a wrong dimension is at most `risk`.

    Args:
        data: (points, replicates, features), a table whose replicates share an id, or single
            views together with `noise_sd`.
        anchor: the position of a point, counted from 0, or several. Choose them, and the bounds
            below, without looking at the values.
        curvature: K. Within `radius` of an anchor the clean points lie on one sheet, whose slope
            over the tangent plane is at most K times the distance along it.
        radius: how far the bounds hold (the paper's 2r). By default it is chosen on a quarter of
            the points, which are then set aside; it is at most 1 / 2K.
        risk: the error probability, shared among the anchors.
        noise_sd: a known bound on one view's noise, as a standard deviation in any direction.
            By default it is calibrated on the replicates.
        density_slope: ℓ. The density differs from that at the anchor by a share of at most ℓ
            times the distance. 0 declares it constant.
        seed: fixes which rows are set aside, and the order in which the others are scored.
        id_column, features: see `lowdim.analysis.inputs.as_sample`.
    """
    require_number("curvature", curvature)
    require_number("density_slope", density_slope)
    require_risk(risk)
    require_whole("seed", seed, 0)
    if radius is not None:
        require_number("radius", radius, positive=True)
    if noise_sd is not None:
        require_number("noise_sd", noise_sd)
    sample = as_sample(data, id_column=id_column, features=features)
    anchors = _anchors(anchor, sample.n_points)
    sample = load_for_distances(sample)
    declared, share = LocalClass(curvature, density_slope), risk / len(anchors)
    rng = np.random.default_rng(seed)

    kept, notes = _comparable_points(sample, noise_sd)
    others = np.setdiff1d(kept, anchors)
    n_pilot = 0 if radius else min(int(_PILOT_SHARE * len(others)), _MAX_PILOT)
    result = partial(
        Certificate,
        risk=risk,
        curvature=curvature,
        density_slope=density_slope,
        n_points=len(kept),
        n_features=sample.n_features,
        replicates=int(sample.counts[kept].min()),
        notes=sample.notes + notes,
    )
    refusal, isotropic = examine(sample, noise_sd)
    if not refusal and radius is None and n_pilot < _MIN_PILOT:
        refusal = Abstention(
            Reason.TOO_FEW_POINTS,
            f"Choosing a radius needs {int(_MIN_PILOT / _PILOT_SHARE)} points besides the "
            "anchors; add points, or give the radius.",
        )
    if refusal:
        verdicts = [AnchorVerdict.refused(row, sample.labels[row], refusal) for row in anchors]
        return result(anchors=tuple(verdicts), radius=radius)
    if lone := np.setdiff1d(anchors, kept).tolist():
        raise InputError(f"Point {lone[0]} has no replicates; choose an anchor that has.")

    views = (sample if len(kept) == sample.n_points else sample.take(kept)).views()
    aside = np.isin(kept, rng.permutation(others)[:n_pilot])
    if radius is None:
        pilot = views[aside]
        pilot_noise = _noise(pilot, noise_sd, isotropic)
        radius = _choose_radius(pilot.mean(axis=1), declared, pilot_noise, share, rng)
    views, positions = views[~aside], np.searchsorted(kept[~aside], anchors)
    means, noise = views.mean(axis=1), _noise(views, noise_sd, isotropic)

    verdicts = []
    for row, position in zip(anchors, positions, strict=True):
        found = _certify_row(means, position, radius, declared, noise, share, rng)
        verdicts.append(AnchorVerdict.of(row, sample.labels[row], found))
        if progress:
            progress(len(verdicts), len(anchors))

    cure = None
    if curable := [i for i, verdict in enumerate(verdicts) if verdict.cause in _CURABLE]:
        verdict, position = verdicts[curable[0]], positions[curable[0]]
        today = Cure(verdict.row, _likely_dimension(views, verdict), len(kept), views.shape[1])
        distances = np.delete(distances_from(means[position], means), position)
        cure = find_cure(
            today, distances, sample.n_features, radius, declared, found.noise_upper, share, rng
        )
    return result(
        anchors=tuple(verdicts),
        radius=radius,
        set_aside=n_pilot,
        noise_sd_bound=float(np.sqrt(found.noise_upper * views.shape[1])),
        isotropic=isotropic,
        cure=cure,
        neighbourhood=_neighbourhood(means, positions[0], radius),
    )


def _anchors(anchor: Any, n_points: int) -> list[int]:
    rows = np.array(anchor, ndmin=1)
    if rows.ndim != 1 or not rows.size or rows.dtype.kind not in "iu":
        raise InputError(f"anchor must be a point's position or a list of them; got {anchor!r}.")
    if rows.min() < 0 or rows.max() >= n_points:
        wrong = rows.min() if rows.min() < 0 else rows.max()
        raise InputError(f"There is no point {wrong}; anchors run from 0 to {n_points - 1}.")
    return list(dict.fromkeys(rows.tolist()))


def _comparable_points(
    sample: Sample, noise_sd: float | None
) -> tuple[NDArray[np.intp], tuple[str, ...]]:
    """The points to use, with notes. All are then averaged over the same number of views."""
    needed = 2 if sample.has_replicates and noise_sd is None else 1
    kept = np.flatnonzero(sample.counts >= needed)
    notes = []
    if len(kept) < sample.n_points:
        notes.append(f"{sample.n_points - len(kept):,} points without replicates were left out.")
    if (common := sample.counts[kept].min()) < sample.counts.max():
        notes.append(f"Only the first {common} views of each point are used, as all have those.")
    return kept, tuple(notes)


def _noise(
    views: NDArray[np.float64], noise_sd: float | None, isotropic: bool
) -> float | Calibration:
    """What bounds the variance of the averages of (points, replicates, features) views.

    Along the noisiest direction, of variance λ, the scatter within points is λ χ²(m), where m is
    the number of contrasts. The scatter's top eigenvalue is at least that, so it bounds λ as
    surely as a χ² sum would. Under isotropy this bound is never below the pooled one, so
    switching to it on a test's verdict spends no risk.
    """
    points, replicates, features = views.shape
    if noise_sd is not None:
        return noise_sd**2 / replicates
    if isotropic:
        return Calibration(*replicate_scatter(views), replicates)
    within = (views - views.mean(axis=1, keepdims=True)).reshape(-1, features)
    largest = float(np.linalg.eigvalsh(within.T @ within)[-1])
    return Calibration(largest, points * (replicates - 1), replicates)


def _certify_row(
    views: NDArray[np.float64],
    row: int,
    radius: float,
    declared: LocalClass,
    noise: float | Calibration,
    risk: float,
    rng: np.random.Generator,
) -> SharpCertificate:
    others = np.delete(views, row, axis=0)
    return certify_dimension(
        others, views[row], radius=radius, declared=declared, noise=noise, rng=rng, risk=risk
    )


def _choose_radius(
    views: NDArray[np.float64],
    declared: LocalClass,
    noise: float | Calibration,
    risk: float,
    rng: np.random.Generator,
) -> float:
    """The smallest radius at which most of the rows set aside are certified, or else the best.

    The smallest asks least of the declared bounds, and the other rows are three times as many.
    """
    rows = rng.choice(len(views), _PILOT_ANCHORS, replace=False)
    reaches = np.median([np.sort(distances_from(views[row], views)) for row in rows], axis=0)
    steepest = max(declared.curvature, declared.holder_constant)
    widest = 2 * reaches[min(_ENOUGH_NEIGHBOURS, len(views) - 1)]
    largest = min(widest, 0.5 / steepest) if steepest else widest
    steps = np.arange(int(np.clip(2 * np.log2(largest / reaches[2]), 0, 24)), -1, -1)

    best, most = largest, 0.0
    for radius in largest * 2 ** (-steps / 2):
        found = [_certify_row(views, row, radius, declared, noise, risk, rng) for row in rows]
        if np.mean([one.dimension is not None for one in found]) >= 0.75:
            best = radius
            break
        if (evidence := float(np.mean([_evidence(one) for one in found]))) > most:
            best, most = radius, evidence
    return float(f"{best:.3g}")


def _evidence(found: SharpCertificate) -> float:
    """How near the test came to leaving one candidate, from 0 to 1."""
    if len(found.retained) < 2:
        return float(found.dimension is not None)
    return float(np.log(found.p_values[found.retained[1]]) / np.log(found.budget.test))


def _likely_dimension(views: NDArray[np.float64], verdict: AnchorVerdict) -> int:
    """The dimension that a cure is forecast for: the retained one nearest to the estimate."""
    guess = (len(views) >= _ESTIMABLE and estimate(views).dimension) or 1
    return min(verdict.retained or (guess,), key=lambda candidate: abs(candidate - guess))


def _neighbourhood(views: NDArray[np.float64], row: int, radius: float) -> NDArray[np.float64]:
    """For the plot, near views as (first axis, second axis, distance) from the anchor's view."""
    distances = distances_from(views[row], views)
    near = np.flatnonzero(distances <= max(2 * radius, np.sort(distances)[:30][-1]))
    near = near[:: -(-len(near) // 2000)]
    offsets = views[near] - views[row]
    flat = offsets @ np.linalg.svd(offsets, full_matrices=False).Vh[:2].T
    return np.column_stack([flat, np.zeros((len(near), 2 - flat.shape[1])), distances[near]])
