"""The Swiss roll and the torus."""

from typing import Self

from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from lowdim.config.base import Increasing, Probability, Section
from lowdim.config.held_out import PilotSize, Sensing


class SurfaceShapes(Section):
    """The two surfaces."""

    roll_scale: PositiveFloat
    """The usual Swiss roll is divided by this. The paper leaves it open."""
    torus_major_radius: PositiveFloat
    """From the torus's axis to the middle of its tube."""
    torus_minor_radius: PositiveFloat
    """Of the torus's tube."""

    @model_validator(mode="after")
    def _is_a_ring(self) -> Self:
        if self.torus_minor_radius >= self.torus_major_radius:
            raise ValueError("torus_minor_radius must be under torus_major_radius")
        return self


class SurfacesConfig(Section):
    """Local projection on the Swiss roll and the torus (the paper's Figures 1 and 2)."""

    shapes: SurfaceShapes
    """The two surfaces."""
    pilot: PilotSize
    """Pilot points on each surface, N."""
    sensing: Sensing
    """How the points are observed."""
    noise_sds: Increasing[NonNegativeFloat]
    """Standard deviations of one coordinate of one view, σ."""
    roll_radius: PositiveFloat
    """Ball radius r on the Swiss roll."""
    torus_radius: PositiveFloat
    """Ball radius r on the torus."""
    risk: Probability
    """Failure budget of each case, shared by its queries."""
