"""Config of the two-mass certificate study."""

from typing import Self

from pydantic import Field, model_validator

from lowdim.config.base import Probability, Section
from lowdim.config.repeated_views import DeclaredClass, Design, Sizes


class MassRisks(Section):
    """The error budget of each procedure, in three shares."""

    calibration: Probability
    """δ_C, for the noise bound."""
    localisation: Probability
    """δ_L, for the core and possible sets."""
    sampling: Probability
    """δ_M for the masses, or δ_P for a covariance; an analysis view takes half as δ_G."""

    @property
    def total(self) -> float:
        return self.calibration + self.localisation + self.sampling

    @model_validator(mode="after")
    def _below_one(self) -> Self:
        if self.total >= 1:
            raise ValueError("the three shares must add up to less than 1")
        return self


class MassConfig(Section):
    """The two-mass certificate and the three spectral rules (the paper's Table 7)."""

    design: Design
    """Noise and radii."""
    declared: DeclaredClass
    """The class, which must hold throughout twice the radius."""
    risks: MassRisks
    """Error budget."""
    sizes: Sizes
    """Points N; there are as many calibration pairs."""
    trials: int = Field(ge=2)
    """Trials for each shape and size."""
