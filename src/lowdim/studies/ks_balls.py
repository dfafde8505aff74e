"""The radius and the localisation margin that both Kuramoto-Sivashinsky studies use."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from lowdim.geometry.localisation import view_margin
from lowdim.geometry.noise import NoiseInterval, replicate_interval

# Calibration, localisation and the spectral gate take equal shares of the risk.
RISK_SHARES = 3


def design_radius(design: NDArray[np.float64], multiplier: float) -> float:
    """`multiplier` times the design scale, the median distance of two observed design states."""
    # States that coincide exactly leave the smallest ball there is.
    return max(multiplier * float(np.median(pdist(design))), np.finfo(float).tiny)


def calibrate(
    pairs: NDArray[np.float64], views: int, observations: int, risk: float
) -> tuple[NoiseInterval, float]:
    """Bounds on the noise variance of a mean of `views`, and the margin h of equation (100).

    The margin holds for all the `observations` at once, pilot and queries together.
    """
    noise = replicate_interval(pairs, risk / RISK_SHARES).averaged(views)
    return noise, view_margin(noise.upper, pairs.shape[-1], observations, risk / RISK_SHARES)
