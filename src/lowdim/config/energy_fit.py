"""What the studies of the correlation energy share."""

from typing import Annotated

from pydantic import Field, PositiveFloat

from lowdim.config.base import Increasing, Probability, Section

BlockSizes = Increasing[Annotated[int, Field(ge=50)]]
# Below this radius the digits behind the exact Cantor energy would no longer suffice.
Radius = Annotated[float, Field(ge=0.001)]


class EnergyBudget(Section):
    """The failure budgets of an energy interval."""

    noise: Probability
    """δ_C, for the interval of the noise variance."""
    energy: Probability
    """δ_E, shared among the radii."""


class EnergyFit(Section):
    """The constants of Theorem 4's intervals."""

    risk: EnergyBudget
    cutoff_growth: PositiveFloat
    """c_T in the Fourier cutoff T² = c_T log(N + 1) / (s₀² + U). The paper leaves it open."""
    cutoff_length: PositiveFloat
    """s₀ in the same cutoff. The paper leaves it open."""
