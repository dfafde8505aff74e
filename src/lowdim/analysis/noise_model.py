"""What is known of the noise: from `noise_sd`, from replicates, or nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lowdim.analysis.errors import InputError
from lowdim.analysis.premises import Premise, check_noise
from lowdim.analysis.sample import Sample
from lowdim.geometry.whitening import Whitening, fit_whitening

Map = Callable[[NDArray[np.float64]], NDArray[np.float64]]
NoiseSource = Literal["given", "replicates", "data"]


def _unchanged(points: NDArray[np.float64]) -> NDArray[np.float64]:
    return points


@dataclass(frozen=True)
class NoiseModel:
    """A linear map that makes the noise about isotropic, and the noise's size.

    Attributes:
        source: "data" means that nothing is known yet, and the next two are None.
        view_sd: root mean square, per feature, of one view's noise in the input.
        variance: per feature, of the noise in a point's mean after `whiten`.
        reliable: False if `variance` may be far off in some directions.
    """

    source: NoiseSource
    view_sd: float | None = None
    variance: float | None = None
    reliable: bool = True
    whiten: Map = _unchanged
    unwhiten: Map = _unchanged
    notes: tuple[str, ...] = ()


def check_noise_sd(noise_sd: ArrayLike | None, n_features: int) -> NDArray[np.float64] | None:
    """A user's `noise_sd` as an array of no axis, or of one value for each feature."""
    if noise_sd is None:
        return None
    advice = f"one number of at least 0, or {n_features} positive numbers, one for each feature"
    try:
        sd = np.asarray(noise_sd, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"noise_sd must be {advice}.") from error
    usable = sd >= 0 if sd.ndim == 0 else sd > 0
    if sd.shape not in ((), (n_features,)) or not np.all(usable & (sd < 1e100)):
        raise InputError(f"noise_sd must be {advice}.")
    return sd


def model_noise(
    sample: Sample,
    noise_sd: NDArray[np.float64] | None,
    harmless: Callable[[Whitening], float] | None = None,
) -> NoiseModel:
    """The noise of a sample in memory.

    `harmless` is shown the full whitening, and gives the variance in a point's mean below which
    noise is not worth whitening.
    """
    averaging = float(np.mean(1 / sample.counts))
    contrasts = sample.residuals()
    measured = float(np.sqrt(np.mean(contrasts**2))) if sample.has_replicates else 0.0
    if noise_sd is not None:
        return _given_noise(noise_sd, measured, averaging)
    if measured == 0:
        copies = "The replicates are exact copies, so they say nothing about the noise."
        return NoiseModel("data", notes=(copies,) * sample.has_replicates)

    refuted = check_noise(sample)
    # A refutation's remedy is for certificates: here only the evidence is of use.
    notes = tuple(found.detail.partition(";")[0] + "." for found in refuted)
    # Dependent noise is not tested for isotropy, so it may need whitening too.
    if not {found.premise for found in refuted} & {Premise.ISOTROPY, Premise.INDEPENDENT_NOISE}:
        return NoiseModel("replicates", measured, measured**2 * averaging, notes=notes)
    contrasts *= np.sqrt(averaging)
    whitening = fit_whitening(contrasts)
    if harmless is not None:
        whitening = fit_whitening(contrasts, harmless(whitening))
    if count := len(whitening.factors):
        notes += (f"The noise was whitened by shrinking {count} direction{'s' * (count > 1)}.",)
    return NoiseModel(
        "replicates",
        measured,
        whitening.variance,
        whitening.complete,
        whitening.apply,
        whitening.undo,
        notes,
    )


def _given_noise(sd: NDArray[np.float64], measured: float, averaging: float) -> NoiseModel:
    size = float(np.sqrt(np.mean(sd**2)))
    notes: tuple[str, ...] = ()
    if measured > 0 and not size / 1.5 < measured < 1.5 * size:
        notes = (f"noise_sd = {size:.3g} was used, but the replicates show {measured:.3g}.",)
    factors = size / sd if sd.ndim else 1.0
    return NoiseModel(
        "given",
        size,
        size**2 * averaging,
        whiten=lambda points: points * factors,
        unwhiten=lambda points: points / factors,
        notes=notes,
    )
