"""The circle control: ranks at one anchor, and the projection of held-out points."""

from itertools import product

import numpy as np
import xarray as xr

from lowdim.config.circle import CircleProjection, CircleRanks
from lowdim.config.held_out import Sensing
from lowdim.geometry.spectra import mean_crossing_rank
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.studies import held_out
from lowdim.studies.held_out import Array, Case, Observations
from lowdim.systems.shapes import SHAPES, circle_covariance, sample_circle

CURVE_POINTS = 200


def circle_case(
    streams: Streams, setting: float, noise_sd: float, pilot: int, queries: int
) -> Case:
    points = sample_circle(pilot, streams.generator("circle", setting, "pilot"))
    clean = sample_circle(queries, streams.generator("circle", setting, "queries"))
    return Case("circle", setting, noise_sd, points, clean, np.arctan2(clean[:, 1], clean[:, 0]))


def _exact_eigenvalues(radii: Array) -> Array:
    return np.array([np.linalg.eigvalsh(circle_covariance(radius))[::-1] for radius in radii])


def ranks(streams: Streams, design: CircleRanks, risk: float) -> xr.Dataset:
    """One record for each trial and radius, beside the exact spectrum of the true ball."""
    anchor, radii = np.array([SHAPES["circle"].anchor]), np.array(design.radii)
    fits = []
    for trial, size, noise_sd in product(range(design.trials), design.pilots, design.noise_sds):
        points = sample_circle(size, streams.generator("anchor trial", noise_sd, size, trial))
        case = Case("anchor trial", noise_sd, noise_sd, points, anchor, np.zeros(1))
        sensing = Sensing(queries=1, views=design.views, calibration_pairs=size)
        seen = Observations.draw(streams, case, sensing, size, trial)
        fits += [seen.fit(radius, risk, len(radii)) for radius in radii]
    shape = design.trials, len(design.pilots), len(design.noise_sds), len(radii)
    each = "trial pilot_size noise_sd radius"
    spectra = np.reshape([fit.eigenvalues for fit, _ in fits], (*shape, 3))
    curve = np.geomspace(radii[0] / 1.5, radii[-1] * 1.2, CURVE_POINTS)
    return xr.Dataset(
        {
            "eigenvalue": variable(f"{each} order", spectra, "eigenvalues of the core"),
            "rank": variable(each, np.reshape([f.rank for f, _ in fits], shape), "rank, or 0"),
            "reason": variable(each, np.reshape([f.reason for f, _ in fits], shape), "reason code"),
            "certified": variable(each, np.reshape([g for _, g in fits], shape), "spectral gate"),
            "exact_rank": variable(
                "radius", mean_crossing_rank(_exact_eigenvalues(radii)), "rank of the true ball"
            ),
            "exact_eigenvalue": variable(
                "curve_radius order", _exact_eigenvalues(curve), "eigenvalues of the true ball"
            ),
        },
        coords={
            "pilot_size": design.pilots,
            "noise_sd": design.noise_sds,
            "radius": radii,
            "curve_radius": curve,
        },
    )


def projection(streams: Streams, design: CircleProjection, risk: float) -> xr.Dataset:
    """Independent repeats of the whole experiment, one to a case."""
    cases = (
        circle_case(streams, repeat, design.noise_sd, design.pilot, design.sensing.queries)
        for repeat in range(design.repeats)
    )
    observed = held_out.observe(streams, cases, design.sensing)
    return held_out.project(observed, {"circle": design.radius}, [design.pilot], risk)
