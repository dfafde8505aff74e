"""How far a ball of the declared class can be from a flat, even disc (Appendices D.1 and D.2).

The bridge says when the mean-crossing rank of the ball's covariance is the geometric dimension.
"""

import numpy as np

from lowdim.geometry.local_class import LocalClass


def mass_distortion(dimension: int, ambient: int, radius: float, declared: LocalClass) -> float:
    """b_r of (96): the ball's mass is within this relative error of f(x) v_d r^d.

    In full dimension there is no graph to bend, and only the density counts (Appendix E.5).
    """
    bend = np.float64(declared.curvature * radius) ** 2 * (dimension < ambient)
    with np.errstate(over="ignore"):
        most = (1 + declared.density_drift(radius)) * (1 + bend) ** (dimension / 2)
    return float(most - (1 + bend / 4) ** (-dimension / 2))


def geometric_error(dimension: int, ambient: int, radius: float, declared: LocalClass) -> float:
    """ε_geo of (97), which bounds |C_x(r)/r² - P_x/(d + 2)|; infinite unless b_r < 1."""
    distortion = mass_distortion(dimension, ambient, radius, declared)
    if distortion >= 1:
        return np.inf
    variation, slope = 2 * distortion / (1 - distortion), declared.curvature * radius
    return variation + variation**2 + slope + slope**2 / 4


def crossing_gap(dimension: int, ambient: int) -> float:
    """g_{d,q} = min(d/q, 1 - d/q)/(d + 2): the crossing margin of a flat disc, over r²."""
    if not 1 <= dimension < ambient:
        raise ValueError(f"A crossing needs 1 <= d < q; got d = {dimension} and q = {ambient}.")
    return min(dimension, ambient - dimension) / (ambient * (dimension + 2))


def bridge_holds(dimension: int, ambient: int, radius: float, declared: LocalClass) -> bool:
    """Whether ε_geo ≤ g/4, so that by (99) the rank of C_x(r) is d with margin g r²/2."""
    error = geometric_error(dimension, ambient, radius, declared)
    return error <= crossing_gap(dimension, ambient) / 4
