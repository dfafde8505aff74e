"""Config of the plug-in and cross-fitted dimension study."""

from pydantic import Field

from lowdim.config.base import Section
from lowdim.config.repeated_views import Design, Sizes


class AnalysisViewConfig(Section):
    """Dimension from one independent analysis view of each point (the paper's Table 9)."""

    design: Design
    """Noise and radii."""
    sizes: Sizes
    """Points N in each of the two blocks."""
    trials: int = Field(ge=2)
    """Trials for each shape and size."""
