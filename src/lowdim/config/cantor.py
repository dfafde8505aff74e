"""The Cantor control of Section 4.6."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat

from lowdim.config.base import Increasing, Section
from lowdim.config.energy_fit import BlockSizes, EnergyFit, Radius


class CantorConfig(Section):
    """Slopes of the energy of a Cantor measure on [-1, 1] in R³, from single views."""

    sizes: BlockSizes
    """N: a trial has N calibration points and N pairs, so 3N points."""
    noise_sds: Increasing[NonNegativeFloat]
    """Noise levels σ."""
    radii: Increasing[Annotated[Radius, Field(lt=1)]]
    """Fine radii r, below 1. Each slope runs from r to √r."""
    trials: int = Field(ge=2)
    """Independent trials at each size and noise level."""
    curve_points: int = Field(ge=2)
    """Radii on the exact curve of the figure."""
    fit: EnergyFit
