"""What the studies of Theorems 2 and 3 share."""

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from lowdim.config.base import Increasing, Section

Sizes = Increasing[PositiveInt]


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
