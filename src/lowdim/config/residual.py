"""Settings of the stress test of Theorem 1."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from lowdim.config.base import Decreasing, Increasing, Section

Ladder = Decreasing[Annotated[float, Field(gt=0, le=1)]]


class ResidualConfig(Section):
    """Theorem 1 on a paraboloid with fixed projectors (Table 10, Figure 20)."""

    sizes: Increasing[Annotated[int, Field(ge=16)]]
    """Points N in the residual block, and again in the mass block."""
    noise_sds: Increasing[NonNegativeFloat]
    """Noise levels σ."""
    tilts: Increasing[NonNegativeFloat]
    """Angles θ, in radians, between the tested normal and the true one."""
    bend: PositiveFloat
    """The coefficient c of the paraboloid."""
    radii: Ladder
    """The ladder, largest radius first."""
    trials: int = Field(ge=2)
    """Trials for each size, noise level and tilt."""
    share: float = Field(gt=0, lt=0.2)
    """The budget of each of calibration, localisation, noise, population transfer and mass."""
    calibration_pairs: PositiveInt
    """Replicated pairs n_C that calibrate the noise. The paper does not state it."""
    pairs_per_point: int = Field(ge=2)
    """The localisation union M⁰ over N. The paper does not state it."""

    @property
    def risk(self) -> float:
        """The total budget."""
        return 5 * self.share
