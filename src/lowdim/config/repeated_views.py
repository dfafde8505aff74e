"""What the studies of Theorems 2 and 3 share."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from lowdim.config.base import Section

Law = Literal["circle", "sphere", "rectangle"]


def _increasing(sizes: list[int]) -> list[int]:
    if sizes != sorted(set(sizes)):
        raise ValueError("the sizes must increase")
    return sizes


Sizes = Annotated[list[PositiveInt], Field(min_length=1), AfterValidator(_increasing)]


class Design(Section):
    """Repeated views of the circle, the sphere and the rectangle, in a shrinking ball."""

    noise_sd: NonNegativeFloat
    """Standard deviation σ of one raw view."""
    radius: PositiveFloat
    """Radius r at `reference_size` points, and at fewer."""
    reference_size: PositiveInt
    """The size N₀ in r = radius (N/N₀)^(-decay)."""
    decay: PositiveFloat
    """Exponent by which the radius shrinks."""


class DeclaredClass(Section):
    """Bounds on the law near the anchor, declared before the data are seen."""

    curvature: NonNegativeFloat
    """Graph bound K."""
    holder_constant: NonNegativeFloat
    """Relative density bound ℓ."""
    holder_exponent: float = Field(gt=0, le=1)
    """Hölder exponent α of the density."""
