"""The comparison of the paper's plane with our denoiser."""

from pydantic import Field, PositiveFloat

from lowdim.config.base import Increasing, Section


class SharpDenoiseConfig(Section):
    """Our denoiser beside the paper's plane, in the designs of `circle`, `surfaces` and `flows`."""

    noise_sds: Increasing[PositiveFloat]
    """Standard deviations of one coordinate of one view, on the circle and the surfaces."""
    queries: int = Field(ge=2)
    """Held-out points of each of those cases."""
