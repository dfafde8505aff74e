"""The noise level of single views, from the bend that it puts into the correlation sum.

Noise of variance s in R^q turns the clean sum E into (r²/ρ²)^(q/2) E(ρ), where ρ² = r² + 2s. So
the observed slope rises towards q at fine radii. The fit takes E(ρ) = c ρ^d exp(-bρ), whose last
factor absorbs edges and curvature. This is an estimate, with no proved error.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_FEWEST_PAIRS, _SATURATION, _FEWEST_RADII = 30, 0.2, 6
_MODEL_ERROR = 0.01  # of log E, beside the sampling error
_IMPROVEMENT, _EVIDENCE = 8, 25  # the factor and the amount by which noise must lower the misfit
_LEAST_DIMENSION = 0.3  # a Gaussian cloud is also a point plus noise, but is not read as one


def fit_noise(radii: Array, observed: Array, pairs: int, ambient: int) -> float:
    """The variance s, or 0 without clear evidence. `observed` is E(r), from `pairs` pairs."""
    used = (pairs * observed >= _FEWEST_PAIRS) & (observed <= _SATURATION)
    if used.sum() < _FEWEST_RADII:
        return 0.0
    unit = radii[used][-1]
    radii, observed = radii[used] / unit, observed[used]
    weights = (1 / (pairs * observed) + _MODEL_ERROR**2) ** -0.5

    def fit(variance: float) -> tuple[float, float]:
        """The misfit, and the clean slope half way down to the noise."""
        widened = np.sqrt(radii**2 + 2 * variance)
        target = weights * (np.log(observed) - ambient * np.log(radii / widened))
        design = (
            np.column_stack([np.ones(len(radii)), np.log(widened), -widened]) * weights[:, None]
        )
        solution = np.linalg.lstsq(design, target)[0]
        return float(np.sum((design @ solution - target) ** 2)), solution[1] - solution[2] / 2

    # Noise that reaches the coarsest radius leaves no range in which to see the clean slope.
    variances = np.geomspace(0.1 * radii[0] / np.sqrt(ambient), 0.5, 400) ** 2
    misfits, slopes = np.array([fit(variance) for variance in variances]).T
    best, plain = int(misfits.argmin()), fit(0.0)[0]
    clear = plain > max(_IMPROVEMENT * misfits[best], misfits[best] + _EVIDENCE)
    if clear and variances[best] < 0.3**2 and slopes[best] >= _LEAST_DIMENSION:
        return float(variances[best] * unit**2)
    return 0.0
