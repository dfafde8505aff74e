"""Noisy views of the Swiss roll and the torus."""

from functools import partial

import xarray as xr

from lowdim.config.held_out import Sensing
from lowdim.config.surfaces import SurfaceShapes
from lowdim.pipeline.seeds import Streams
from lowdim.studies.held_out import Case, observe
from lowdim.systems.surfaces import sample_swiss_roll, sample_torus


def simulate(
    streams: Streams, shapes: SurfaceShapes, pilot: int, sensing: Sensing, noise_sds: list[float]
) -> xr.Dataset:
    """The noise levels of a surface share its clean points, and draw their own errors."""
    samplers = {
        "swiss_roll": partial(sample_swiss_roll, scale=shapes.roll_scale),
        "torus": partial(
            sample_torus,
            major_radius=shapes.torus_major_radius,
            minor_radius=shapes.torus_minor_radius,
        ),
    }
    cases = []
    for shape, sample in samplers.items():
        points, _ = sample(pilot, streams.generator(shape, "pilot"))
        queries, angle = sample(sensing.queries, streams.generator(shape, "queries"))
        cases += [Case(shape, sd, sd, points, queries, angle) for sd in noise_sds]
    return observe(streams, cases, sensing)
