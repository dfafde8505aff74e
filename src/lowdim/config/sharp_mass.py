"""Config of the sharp dimension certificate's two studies."""

from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from lowdim.config.base import Section, Slug
from lowdim.config.repeated_views import Sizes


class StressCell(Section):
    """One law on the edge of the class, in a ball of radius 1. What is left out is benign."""

    name: Slug
    """Name of the cell's random stream and claim."""
    family: Slug
    """Cells of one family share a job."""
    dimension: PositiveInt
    """True dimension d."""
    ambient: PositiveInt
    """Ambient dimension q; every dimension up to it is a candidate."""
    points: PositiveInt
    """Points N; there are as many calibration pairs."""
    noise_sd: NonNegativeFloat
    """Standard deviation of a view."""
    bend: Literal["flat", "bowl", "saddle", "twist"] = "flat"
    """Shape of the graph; see `systems.graphs.GraphLaw`."""
    curvature: NonNegativeFloat = 0.0
    """K, which the graph attains everywhere."""
    density: Literal["even", "peak", "pit", "ridge"] = "even"
    """Shape of the density."""
    holder_constant: float = Field(default=0.0, ge=0, le=1)
    """ℓ, which the density attains everywhere."""
    holder_exponent: float = Field(default=1.0, gt=0, le=1)
    """Hölder exponent α."""
    decoys: float = Field(default=0.0, ge=0, lt=1)
    """Share of the mass just outside the ball."""
    anisotropic: bool = False
    """Let the noise fade from the last coordinate to the first, and give its bound as known."""
    understated: bool = False
    """Declare K = ℓ = 0 whatever the law: a control, on which no guarantee holds."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        normals = {"flat": 0, "twist": self.dimension}.get(self.bend, 1)
        if self.dimension + normals > self.ambient:
            raise ValueError(f"ambient must be at least {self.dimension + normals} for this graph")
        return self


class SharpMassConfig(Section):
    """Our dimension certificate beside the paper's; design, class and budget come from `mass`."""

    sizes: Sizes
    """Points N of the comparison."""
    trials: int = Field(ge=2)
    """Trials for each shape and size. The first ones are those of the `mass` study."""
    stress_trials: int = Field(ge=2)
    """Trials in each stress cell."""
    stress: list[StressCell] = Field(min_length=1)
    """Laws that try to break the guarantee."""
