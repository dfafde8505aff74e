"""What the studies of local projection share."""

from pydantic import PositiveInt

from lowdim.config.base import Section


class Sensing(Section):
    """How held-out points are observed."""

    queries: PositiveInt
    """Held-out points to project."""
    views: PositiveInt
    """Noisy views averaged for each point, k."""
    calibration_pairs: PositiveInt
    """Pairs of raw views that bound the noise, n_C."""
