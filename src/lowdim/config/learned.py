"""Settings of the study of learned planes and scaling exponents."""

import math
from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from lowdim.config.base import Increasing, Probability, Section
from lowdim.config.residual import Ladder


class Surface(Section):
    """What both parts of the study share."""

    bend: float = Field(gt=0, le=1.7)
    """The coefficient c of the paraboloid."""
    noise_sd: NonNegativeFloat
    """The noise level σ."""
    risk: Probability
    """The total budget of each statement."""
    domain: tuple[PositiveFloat, PositiveFloat]
    """The range of exponents that is considered. It must hold 2 and 4."""

    @model_validator(mode="after")
    def _holds_both_exponents(self) -> Self:
        if not (self.domain[0] < 2 and self.domain[1] > 4):
            raise ValueError("the domain must reach from below the exponent 2 to above 4")
        return self


class Procedure(Section):
    """The procedure of Figure 21 at the vertex."""

    radii: Ladder = Field(min_length=3, max_length=3)
    """Three radii in geometric progression, largest first."""
    trials: PositiveInt
    """Trials at each size."""
    calibration_pairs: PositiveInt
    """Replicated pairs that calibrate the noise."""
    tilt: Probability
    """The sine of the largest error of a learned plane that the remainders allow for."""
    tolerances: tuple[PositiveFloat, PositiveFloat]
    """Half-widths of the equivalence bands around the exponents 2 and 4."""
    jones_constant: PositiveFloat
    """The constant C of the acceptance test (87), at α = 1."""

    @model_validator(mode="after")
    def _geometric(self) -> Self:
        if not math.isclose(self.radii[0] * self.radii[2], self.radii[1] ** 2):
            raise ValueError("the radii must be in geometric progression")
        return self


class Diagnostics(Section):
    """The profile exponent and the pair covariance."""

    radii: Ladder = Field(min_length=3)
    """Radii of the profile fit, largest first. The covariance uses the first."""
    profile_trials: int = Field(ge=2)
    """Trials of the profile fit."""
    design_points: int = Field(ge=4)
    """Points that learn the plane at each radius."""
    profile_pairs: int = Field(ge=2)
    """Held-out pairs at each radius."""
    covariance_trials: PositiveInt
    """Trials of the clipped covariance."""
    covariance_pairs: PositiveInt
    """Training pairs, and again evaluation pairs, of the clipped covariance."""


class LearnedConfig(Section):
    """Learned planes, and the exponents 2 and 4, on a paraboloid."""

    sizes: Increasing[Annotated[int, Field(ge=4)]]
    """Points given to the procedure, both halves together."""
    surface: Surface
    procedure: Procedure
    diagnostics: Diagnostics
