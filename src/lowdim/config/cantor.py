"""The Cantor control of Section 4.6."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat

from lowdim.config.base import Probability, Section
from lowdim.config.energy_fit import Ascending, EnergyFit


class CantorConfig(Section):
    """Slopes of the energy of a Cantor measure on [-1, 1] in R³, from single views."""

    sizes: Annotated[list[Annotated[int, Field(ge=50)]], Ascending] = Field(min_length=1)
    """N: a trial has N calibration points and N pairs, so 3N points."""
    noise_sds: Annotated[list[NonNegativeFloat], Ascending] = Field(min_length=1)
    """Noise levels σ."""
    radii: Annotated[list[Probability], Ascending] = Field(min_length=1)
    """Fine radii r, below 1. Each slope runs from r to √r."""
    trials: int = Field(ge=2)
    """Independent trials at each size and noise level."""
    curve_points: int = Field(ge=2)
    """Radii on the exact curve of the figure."""
    fit: EnergyFit
