"""The circle control."""

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from lowdim.config.base import Increasing, Probability, Section
from lowdim.config.held_out import PilotSize, Sensing


class CircleRanks(Section):
    """Ranks at one anchor of the circle."""

    pilots: Increasing[PilotSize]
    """Pilot sizes N; each trial also has N calibration pairs."""
    noise_sds: Increasing[NonNegativeFloat]
    """Standard deviations of one coordinate of one view, σ."""
    radii: Increasing[PositiveFloat]
    """Ball radii r, all fitted on the same observations."""
    views: PositiveInt
    """Noisy views averaged for each point, k."""
    trials: PositiveInt
    """Independent trials at each pilot size and noise level."""


class CircleProjection(Section):
    """Projection of held-out points of the circle."""

    pilot: PilotSize
    """Pilot points N."""
    sensing: Sensing
    """How the points are observed."""
    noise_sd: NonNegativeFloat
    """Standard deviation of one coordinate of one view, σ."""
    radius: PositiveFloat
    """Ball radius r."""
    repeats: int = Field(ge=2)
    """Independent repeats, which give the Monte Carlo error of the paper's single run."""


class CircleConfig(Section):
    """The circle control (the paper's Section 4.6 and Figure 14)."""

    ranks: CircleRanks
    """Ranks at one anchor."""
    projection: CircleProjection
    """Projection of held-out points."""
    risk: Probability
    """Failure budget of a trial, shared by its radii or its queries."""
