"""What the studies of local projection share."""

from typing import Annotated

from pydantic import Field, PositiveInt

from lowdim.config.base import Section

PilotSize = Annotated[int, Field(ge=2)]


class Sensing(Section):
    """How held-out points are observed."""

    queries: PositiveInt
    """Held-out points to project."""
    views: PositiveInt
    """Noisy views averaged for each point, k."""
    calibration_pairs: PositiveInt
    """Pairs of raw views that bound the noise, n_C."""
