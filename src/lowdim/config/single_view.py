"""The single-view trials of Section 4.8."""

from pydantic import Field, NonNegativeFloat

from lowdim.config.base import Increasing, Section
from lowdim.config.energy_fit import BlockSizes, EnergyFit, Radius


class SlopeTrials(Section):
    """Trials of one slope, on the segment and on the Cantor measure."""

    sizes: BlockSizes
    """N: a trial has N calibration points and N pairs."""
    radii: Increasing[Radius] = Field(min_length=2, max_length=2)
    """The fine and the coarse radius."""
    trials: int = Field(ge=2)
    """Independent trials for each law and size."""


class SingleViewConfig(Section):
    """Coverage and width of Theorem 4's intervals on two laws of unit length in R³."""

    noise_sd: NonNegativeFloat
    """The noise level σ."""
    main: SlopeTrials
    """Trials in which each radius takes its own branch."""
    fourier: SlopeTrials
    """Trials that force the Fourier branch. Only their largest size is reported."""
    fit: EnergyFit
