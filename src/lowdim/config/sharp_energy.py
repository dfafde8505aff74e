"""The all-pairs energy interval: its comparison with the paper's, and its stress test."""

from typing import Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from lowdim.config.base import Section, Slug

# The dimension of each law's affine span.
_SPANS = {
    "cantor": 1, "segment": 1, "square": 2, "cube": 3, "ring": 2,
    "two_atoms": 1, "far_atom": 1, "spike": 2,
}  # fmt: skip


class StressCase(Section):
    """One cell of the stress test."""

    name: Slug
    """Names the cell's random stream, its table row and its claims."""
    law: Literal["cantor", "segment", "square", "cube", "ring", "two_atoms", "far_atom", "spike"]
    """The latent law, whose energy is known exactly."""
    ambient: PositiveInt
    """The number of features q."""
    codimension: NonNegativeInt
    """Declared directions of pure noise. With 0, as many replicate pairs as points calibrate."""
    noise_sd: NonNegativeFloat
    """The noise level σ."""
    radius: PositiveFloat
    """The fine radius r."""
    points: int = Field(ge=150, multiple_of=3)
    """Points in a trial, 3N."""
    partners: PositiveInt | None
    """Sampled partners of each point; `null` for all pairs."""

    @model_validator(mode="after")
    def _premise_holds(self) -> Self:
        if _SPANS[self.law] + self.codimension > self.ambient:
            raise ValueError(f"ambient must be at least {_SPANS[self.law]} + codimension")
        return self


class SharpEnergyConfig(Section):
    """The all-pairs interval, on the largest samples of `cantor` and with its `fit`."""

    partners: PositiveInt
    """Sampled partners of each point in the comparison."""
    stress_trials: int = Field(ge=2)
    """Independent trials in each cell."""
    radius_ratio: float = Field(gt=1)
    """The coarse radius of a cell over its fine radius."""
    shard_trials: PositiveInt
    """Trials of the Cantor control that one job fits."""
    shard_cases: PositiveInt
    """Cells in one job."""
    cases: list[StressCase] = Field(min_length=1)
    """The cells of the stress test."""

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({case.name for case in self.cases}) < len(self.cases):
            raise ValueError("each of the cases needs a name of its own")
        return self
