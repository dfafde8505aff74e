"""Noisy views of independent Lorenz and Rössler endpoints."""

from collections.abc import Callable

import xarray as xr

from lowdim.config.flows import Flow
from lowdim.config.held_out import Sensing
from lowdim.pipeline.seeds import Streams
from lowdim.studies.held_out import Array, Case, observe
from lowdim.systems.flows import lorenz, rossler

INTEGRATORS: dict[str, Callable[..., Array]] = {"lorenz": lorenz, "rossler": rossler}


def simulate(
    streams: Streams,
    flows: dict[str, Flow],
    dt: float,
    t_end: float,
    pilot: int,
    sensing: Sensing,
    noise_sd: float,
) -> xr.Dataset:
    """Every point is the end of its own trajectory. Its colour is its physical height z."""
    cases = []
    for shape, flow in flows.items():
        for parameter in flow.parameters:
            starts = [
                streams.generator(shape, parameter, role).uniform(
                    flow.initial_low, flow.initial_high, (count, 3)
                )
                for role, count in (("pilot", pilot), ("queries", sensing.queries))
            ]
            points, queries = (INTEGRATORS[shape](s, parameter, dt=dt, t_end=t_end) for s in starts)
            scaled = points / flow.scale, queries / flow.scale
            cases.append(Case(shape, parameter, noise_sd, *scaled, shade=queries[:, 2]))
    return observe(streams, cases, sensing)
