"""Config of the population covariance curves."""

from pydantic import Field

from lowdim.config.base import Section


class CovarianceConfig(Section):
    """Exact ball covariances of the circle, sphere and rectangle (the paper's Figure 16)."""

    smallest_radius: float = Field(gt=0, le=0.5)
    """First radius of the curves; the last takes in all of every shape."""
    radii: int = Field(ge=2)
    """Radii on each curve, evenly spaced in the logarithm."""
