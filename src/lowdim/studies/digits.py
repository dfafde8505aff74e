"""Local projection of held-out digits. No noise is added, so the margin is zero."""

import numpy as np
import xarray as xr

from lowdim.geometry.projection import local_project
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.systems.digits import to_intensities, to_points


def project(
    streams: Streams, digits: xr.Dataset, pilot: int, pilot_draws: int, radii: list[float]
) -> xr.Dataset:
    """Project the same anchors at each radius, on independent random pilots."""
    pool, images = digits["pool"].values, digits["anchors"].values
    anchors = to_points(images)
    fits = []
    for draw in range(pilot_draws if pilot < len(pool) else 1):
        points = to_points(pool[streams.generator("pilot", draw).permutation(len(pool))[:pilot]])
        fits.append([local_project(points, anchors, radius) for radius in radii])
    outputs, rank, reason = (
        np.array([[getattr(fit, field) for fit in row] for row in fits])
        for field in ("points", "rank", "reason")
    )
    each = "draw radius anchor"
    return xr.Dataset(
        {
            "original": variable("anchor row column", images / 255, "intensity of the anchors"),
            "output": variable(
                "radius anchor row column",
                to_intensities(outputs[0], images.shape[1:]),
                "unclipped intensity of the projections on the first pilot",
            ),
            "rank": variable(each, rank, "mean-crossing rank; 0 on abstention"),
            "reason": variable(each, reason, "reason code of an abstention"),
            "mse": variable(each, np.sum((outputs - anchors) ** 2, axis=-1), "pixel MSE"),
            "pilot": variable("", min(pilot, len(pool)), "images in a pilot"),
            "label": digits["label"].variable,
            "official": digits["official"].variable,
        },
        coords={"radius": radii},
    )
