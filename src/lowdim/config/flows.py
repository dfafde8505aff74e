"""The Lorenz and Rössler flows."""

from typing import Self

from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from lowdim.config.base import Increasing, Probability, Section
from lowdim.config.held_out import PilotSize, Sensing


class Flow(Section):
    """One flow."""

    parameters: Increasing[PositiveFloat]
    """Values of ρ (Lorenz) or c (Rössler)."""
    initial_low: tuple[float, float, float]
    """One corner of the box in which initial states are uniform. The paper leaves it open."""
    initial_high: tuple[float, float, float]
    """The opposite corner."""
    scale: PositiveFloat
    """Endpoints are divided by this before they are observed."""
    radius: PositiveFloat
    """Ball radius r, in the divided coordinates."""

    @model_validator(mode="after")
    def _is_a_box(self) -> Self:
        if any(low > high for low, high in zip(self.initial_low, self.initial_high, strict=True)):
            raise ValueError("initial_low must not exceed initial_high")
        return self


class FlowsConfig(Section):
    """Local projection on Lorenz and Rössler endpoints (the paper's Figures 3 and 4)."""

    lorenz: Flow
    """The Lorenz flow, with σ = 10 and β = 8/3."""
    rossler: Flow
    """The Rössler flow, with a = b = 0.2."""
    dt: PositiveFloat
    """The Runge-Kutta step."""
    t_end: PositiveFloat
    """The time of the endpoints: a whole number of steps."""
    pilots: Increasing[PilotSize]
    """Nested pilot sizes N."""
    sensing: Sensing
    """How the endpoints are observed."""
    noise_sd: NonNegativeFloat
    """Standard deviation of one divided coordinate of one view, σ."""
    risk: Probability
    """Failure budget of each case and pilot size, shared by its queries."""

    @model_validator(mode="after")
    def _has_whole_steps(self) -> Self:
        if abs(self.t_end / self.dt - round(self.t_end / self.dt)) >= 1e-6:
            raise ValueError("t_end must be a whole number of steps dt")
        return self
