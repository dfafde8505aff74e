"""What the studies of the correlation energy share."""

from pydantic import AfterValidator, PositiveFloat

from lowdim.config.base import Probability, Section


def _ascending(values: list[float]) -> list[float]:
    if values != sorted(set(values)):
        raise ValueError("the values must be in ascending order, each once")
    return values


Ascending = AfterValidator(_ascending)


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
