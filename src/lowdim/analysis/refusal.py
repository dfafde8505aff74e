"""When the data refute a premise of the certificate, so that no anchor may be certified."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import special

from lowdim.analysis.premises import FALSE_ALARM, Premise, Refutation, check_noise, check_premises
from lowdim.analysis.sample import Sample
from lowdim.geometry.abstention import Abstention, Reason

_CONTRASTS_PER_FEATURE = 4  # with fewer, the noise's covariance is too rough to whiten by


def refuse_certificate(sample: Sample, noise_sd: float | None) -> Abstention | None:
    """The abstention that the data call for, if any. `noise_sd` is the declared bound."""
    refuted = list(check_premises(sample))
    uneven = [found for found in refuted if found.premise == Premise.ISOTROPY]
    remarks = []
    if uneven and noise_sd is None:
        remarks.append("Or declare noise_sd, a known bound on the noise in every direction.")
    elif uneven:
        # The proof needs no isotropy under such a bound, but it needs the other premises.
        refuted.remove(uneven[0])
        refuted += _check_whitened(sample)
    if noise_sd is not None and _exceeds(sample.residuals(), noise_sd):
        remarks.append(
            f"The replicates differ by more than Gaussian noise with noise_sd {noise_sd:g} "
            "allows; declare a larger bound, or leave it out to calibrate on them."
        )
    if details := [found.detail for found in refuted] + remarks:
        return Abstention(Reason.PREMISE_REFUTED, " ".join(details))
    if noise_sd is None and not sample.has_replicates:
        return Abstention(
            Reason.UNRESOLVED,
            "One view of each point cannot tell noise from structure; record 2 replicates or "
            "more, or declare noise_sd (0 for exact data).",
        )
    return None


def _check_whitened(sample: Sample) -> tuple[Refutation, ...]:
    """The tests that presume isotropy, on the noise once it is made isotropic."""
    contrasts = sample.residuals()
    if len(contrasts) < _CONTRASTS_PER_FEATURE * sample.n_features:
        return ()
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
