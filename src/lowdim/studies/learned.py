"""The procedure of Figure 21, with learned planes, at the vertex of a paraboloid."""

from typing import get_args

import numpy as np
import xarray as xr

from lowdim.config.learned import Procedure, Surface
from lowdim.geometry.abstention import Abstention
from lowdim.geometry.noise import chi_square_interval
from lowdim.geometry.rectifiability import Epoch, accept_epoch
from lowdim.geometry.residual import ResidualLadder
from lowdim.geometry.scaling import Enclosure
from lowdim.geometry.two_way import Direction, Method, ScalingModel, two_way_certificate
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.systems.paraboloid import Paraboloid
from lowdim.systems.views import averaged_views, calibration_scatter, replicated_views

CALIBRATION_SHARE = 0.2  # as in the paper's stress test
RECORDS = {
    "dimension": "proposed dimension",
    "inflation": "upper bound over the exact residual, at the largest radius",
    "plane_error": "largest sine of the angle between a learned plane and the tangent plane",
    "failed": "a residual or mass interval is false",
    "jones_ratio": "smallest constant C that passes the acceptance test",
    "jones_accepted": "the acceptance test passes",
    "tangent_lower": "lower end of the tangent exponent",
    "tangent_upper": "upper end of the tangent exponent",
    "transverse_lower": "lower end of the transverse exponent",
    "transverse_upper": "upper end of the transverse exponent",
    "equivalent": "both exponents lie in their bands",
}


def _score(found: Direction, surface: Paraboloid, config: Procedure) -> dict[str, float]:
    covariances = [surface.ball_covariance(radius) for radius in config.radii]
    along = np.array([p.trace(c) for p, c in zip(found.planes, covariances, strict=True)])
    across = np.trace(covariances, axis1=1, axis2=2) - along
    masses = surface.ball_mass(config.radii)
    epoch = accept_epoch(
        [found.transverse], dimension=found.dimension, constant=config.jones_constant, exponent=1
    )
    assert found.scaling is not None and isinstance(epoch, Epoch)
    tangent = found.scaling.tangent
    tangent_false = isinstance(tangent, ResidualLadder) and not tangent.covers(along, masses)
    record = {
        "dimension": found.dimension,
        "inflation": found.transverse.upper[0] / across[0],
        "plane_error": max(np.linalg.norm(plane.basis[2]) for plane in found.planes),
        "failed": tangent_false or not found.transverse.covers(across, masses),
        "jones_ratio": epoch.worst_ratio,
        "jones_accepted": epoch.accepted,
        "equivalent": found.scaling.accepted,
    }
    for name, exponent in zip(("tangent", "transverse"), found.scaling.exponents, strict=True):
        if isinstance(exponent, Enclosure):
            record |= {f"{name}_lower": exponent.lower, f"{name}_upper": exponent.upper}
    return record


def procedure(streams: Streams, size: int, setup: Surface, config: Procedure) -> xr.Dataset:
    """Both directions, by Theorem 1 and by the sharper interval, on the same observations."""
    surface, methods = Paraboloid(setup.bend), get_args(Method)
    along, across = surface.scaling_remainders(config.radii, config.tilt)
    model = ScalingModel(along.tolist(), across.tolist(), config.tolerances, setup.domain)
    shape = (config.trials, len(methods), 2)
    records, reason = {name: np.full(shape, np.nan) for name in RECORDS}, np.zeros(shape, np.int8)
    for trial in range(config.trials):
        rng = streams.generator("procedure", size, trial)
        views = replicated_views(surface.sample(size, rng), setup.noise_sd, rng, replicates=2)
        anchor = averaged_views(np.zeros(3), setup.noise_sd, rng)
        calibration = calibration_scatter(config.calibration_pairs, 3, setup.noise_sd, rng)
        for column, method in enumerate(methods):
            directions = two_way_certificate(
                views,
                anchor_view=anchor,
                radii=config.radii,
                noise=chi_square_interval(*calibration, CALIBRATION_SHARE * setup.risk),
                risk=(1 - CALIBRATION_SHARE) * setup.risk,
                scaling=model,
                method=method,
            )
            for way, found in enumerate(directions):
                if isinstance(found, Abstention):
                    reason[trial, column, way] = found.reason
                else:
                    for name, value in _score(found, surface, config).items():
                        records[name][trial, column, way] = value
    dims = "trial intervals direction"
    return xr.Dataset(
        {name: variable(dims, records[name], long_name) for name, long_name in RECORDS.items()}
        | {"reason": variable(dims, reason, "reason for abstaining")},
        coords={"intervals": list(methods), "points": size},
    )
