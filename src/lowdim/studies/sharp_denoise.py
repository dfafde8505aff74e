"""The paper's plane and our denoiser, on the same observations."""

import numpy as np
import xarray as xr

from lowdim.config.held_out import Sensing
from lowdim.geometry.denoise import denoise
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.studies import held_out
from lowdim.studies.circle import circle_case
from lowdim.studies.held_out import Observations


def simulate_circle(
    streams: Streams, pilot: int, sensing: Sensing, noise_sds: list[float]
) -> xr.Dataset:
    cases = (circle_case(streams, sd, sd, pilot, sensing.queries) for sd in noise_sds)
    return held_out.observe(streams, cases, sensing)


def compare(
    streams: Streams, observed: xr.Dataset, radii: dict[str, float], risk: float
) -> xr.Dataset:
    """Errors of both methods on the whole pilot. Ours takes the noise from the calibration."""
    observed = observed.load()
    plane = held_out.project(observed, radii, [observed.sizes["point"]], risk).isel(pilot_size=0)
    results = []
    for index in range(observed.sizes["case"]):
        case = observed.isel(case=index)
        seen = Observations.read(case)
        noise_sd = np.sqrt(seen.calibration_scatter / seen.calibration_degrees / seen.views)
        rng = streams.generator(case["shape"].item(), case["setting"].item(), "denoiser")
        results.append(denoise(seen.pilot, noise_sd, rng, seen.queries))
    errors = np.linalg.norm([r.points for r in results] - observed["clean"].values, axis=-1)
    estimates = [result.estimated_error_ratio for result in results]
    return (
        plane[["input_error", "error", "reason"]]
        .rename(error="plane_error")
        .assign(
            denoised_error=variable("case query", errors, "distance to the clean query after ours"),
            estimated_ratio=variable("case", estimates, "our own estimate of the RMS error ratio"),
        )
    )
