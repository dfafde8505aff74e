"""Settings of the sharper residual interval. It is compared on the trials of `residual`."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveInt

from lowdim.config.base import Probability, Section

Law = Literal["far_atom", "opposite_atom", "two_point", "boundary", "heavy_tail", "sphere", "cube"]


class Setting(Section):
    """One column of the stress study."""

    ambient: int = Field(ge=2)
    """The ambient dimension q."""
    noise_sd: NonNegativeFloat
    """The noise level σ; the radius is 1."""


class Stress(Section):
    """Laws built to break the interval."""

    laws: list[Law] = Field(min_length=1)
    """The laws, as in `lowdim.systems.atomic_laws.stress_law`."""
    trials: PositiveInt
    """Trials for each law and setting."""
    points: PositiveInt
    """Validation points."""
    design_points: int = Field(ge=16)
    """Points that place the centre and, for the sphere and the cube, learn the plane."""
    calibration_pairs: PositiveInt
    """Replicated pairs that calibrate the noise."""
    rare_mass: Probability
    """The mass of a hidden atom. It does most harm just above the bound that its absence gives."""
    risk: Probability
    """The total budget."""


class SharpResidualConfig(Section):
    """The sharper residual interval, beside Theorem 1 and under stress."""

    calibration_share: Probability
    """The part of the total budget that goes to the noise interval."""
    settings: list[Setting] = Field(min_length=1)
    """Dimensions and noise levels of the stress study."""
    stress: Stress
