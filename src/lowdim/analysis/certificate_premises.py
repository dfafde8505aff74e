"""Whether the data allow a certificate at all, or refute one of its premises."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import special

from lowdim.analysis.premises import FALSE_ALARM, Premise, Refutation, check_noise, check_premises
from lowdim.analysis.sample import Sample
from lowdim.geometry.abstention import Abstention, Reason

_CONTRASTS_PER_FEATURE = 4  # with fewer, the noise's covariance is too rough to whiten by


def examine(sample: Sample, noise_sd: float | None) -> tuple[Abstention | None, bool]:
    """The abstention that the data call for, if any, and whether the noise may be isotropic.

    Anisotropy alone is no cause to abstain, as a bound on the noisiest direction covers it.
    `noise_sd` is such a bound, if one is declared.
    """
    refuted = check_premises(sample)
    details = [found.detail for found in refuted if found.premise != Premise.ISOTROPY]
    uneven = [found.detail for found in refuted if found.premise == Premise.ISOTROPY]
    contrasts = sample.residuals()
    if uneven and len(contrasts) >= _CONTRASTS_PER_FEATURE * sample.n_features:
        details += [found.detail for found in _check_whitened(sample, contrasts)]
    elif uneven and noise_sd is None:
        details += [
            *uneven,
            f"Or declare noise_sd, a known bound on the noise in every direction, or record "
            f"{_CONTRASTS_PER_FEATURE * sample.n_features - len(contrasts):,} more replicates in "
            "all, enough to test the other premises.",
        ]
    if noise_sd is not None and _exceeds(contrasts, noise_sd):
        details.append(
            f"The replicates differ by more than Gaussian noise with noise_sd {noise_sd:g} "
            "allows; declare a larger bound, or leave it out to calibrate on them."
        )
    refusal = None
    if details:
        refusal = Abstention(Reason.PREMISE_REFUTED, " ".join(details))
    elif noise_sd is None and not sample.has_replicates:
        refusal = Abstention(
            Reason.UNRESOLVED,
            "One view of each point cannot tell noise from structure; record 2 replicates or "
            "more, or declare noise_sd (0 for exact data).",
        )
    return refusal, not uneven


def _check_whitened(sample: Sample, contrasts: NDArray[np.float64]) -> tuple[Refutation, ...]:
    """The tests that presume isotropy, on the noise once it is made isotropic."""
    variances, axes = np.linalg.eigh(contrasts.T @ contrasts)
    noisy = variances > 1e-10 * variances[-1]
    whitening = axes[:, noisy] / np.sqrt(variances[noisy])
    if noisy.all():  # the symmetric root keeps each feature's tails in that feature
        whitening = whitening @ axes.T
    return check_noise(replace(sample, rows=sample.rows @ whitening))


def _exceeds(contrasts: NDArray[np.float64], noise_sd: float) -> bool:
    """Whether the contrasts refute the bound: in all, along a direction, in a row or a value."""
    if not contrasts.size:
        return False
    level, (count, features) = FALSE_ALARM / 4, contrasts.shape
    # The Davidson-Szarek bound on a Gaussian matrix's largest singular value.
    edge = np.sqrt(count) + np.sqrt(features) + np.sqrt(-2 * np.log(level))
    sizes = [
        np.linalg.norm(contrasts) / np.sqrt(special.chdtri(contrasts.size, level)),
        np.linalg.norm(contrasts, 2) / edge,
        np.linalg.norm(contrasts, axis=1).max() / np.sqrt(special.chdtri(features, level / count)),
        np.abs(contrasts).max() / -special.ndtri(level / (2 * contrasts.size)),
    ]
    return bool(max(sizes) > noise_sd)
