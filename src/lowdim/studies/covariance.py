"""Exact covariance spectra of growing balls on the three reference shapes (Section 4.7)."""

import numpy as np
import xarray as xr

from lowdim.config.covariance import CovarianceConfig
from lowdim.geometry.spectra import mean_crossing_rank
from lowdim.pipeline.datasets import variable
from lowdim.systems.shapes import RECTANGLE_HALF_SIDES, SHAPES

# Small enough for the limits to show in eight digits.
LIMIT_RADIUS = 1e-4


def spectra(config: CovarianceConfig) -> xr.Dataset:
    """The curves, after a first radius that stands for the limit r → 0."""
    whole = 1.3 * np.hypot(*RECTANGLE_HALF_SIDES)
    radii = np.append(LIMIT_RADIUS, np.geomspace(config.smallest_radius, whole, config.radii))
    matrices = [[shape.ball_covariance(radius) for shape in SHAPES.values()] for radius in radii]
    eigenvalues = np.linalg.eigvalsh(np.array(matrices))[..., ::-1]
    return xr.Dataset(
        {
            "eigenvalue": variable("radius law order", eigenvalues, "eigenvalues of C_x(r)"),
            "rank": variable("radius law", mean_crossing_rank(eigenvalues), "mean-crossing rank"),
            "dimension": variable("law", [s.dimension for s in SHAPES.values()], "true dimension"),
        },
        coords={"radius": radii, "law": list(SHAPES)},
    )
