"""Clean Kuramoto-Sivashinsky endpoints: the ensemble's shards, and a check of their accuracy."""

import math

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from lowdim.config.ks import Case, Refinement, Shard
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.systems.ks import rollout
from lowdim.systems.ks.fields import random_fields, refine, sensor_states
from lowdim.systems.ks.modes import highest_mode

# Whole fields in memory at once. It cannot change a value.
BATCH = 256


def initial_fields(
    streams: Streams, case: Case, role: str, indices: range, rms: float
) -> NDArray[np.float64]:
    """Each rollout has its own stream, so it is the same in whichever shard it falls."""
    generators = (streams.generator(case.label, role, "initial", index) for index in indices)
    return random_fields(generators, points=case.points, dimension=case.dimension, rms=rms)


def integrate(
    streams: Streams, case: Case, shard: Shard, dt: float, t_end: float, initial_rms: float
) -> xr.Dataset:
    """The sensor states at `t_end` of one shard, as a variable for each role."""

    def endpoints(role: str, indices: range) -> NDArray[np.float64]:
        initial = initial_fields(streams, case, role, indices, initial_rms)
        return sensor_states(
            initial, length=case.length, dt=dt, times=[t_end], sensors=case.sensors
        )[:, 0]

    clean = xr.Dataset(attrs=case.model_dump())
    for role, bounds in shard.items():
        indices = range(*bounds)
        batches = [endpoints(role, indices[i : i + BATCH]) for i in range(0, len(indices), BATCH)]
        clean[role] = variable(
            f"{role}_rollout sensor", np.concatenate(batches), f"clean {role} state, u/sqrt(q)"
        )
    return clean


def compare_resolutions(
    streams: Streams,
    cases: list[Case],
    settings: Refinement,
    dt: float,
    t_end: float,
    initial_rms: float,
) -> xr.Dataset:
    """How far an endpoint moves under half the step, and on a finer grid.

    The starts are drawn as the ensemble's are, and again with its lowest modes alone.
    """
    starts = range(settings.starts)
    fine_points = [2 * math.ceil(case.points * settings.grid_factor / 2) for case in cases]
    changes = np.empty((len(cases), 2, 2, len(starts)))
    for row, case, points in zip(changes, cases, fine_points, strict=True):
        coarse = case.model_copy(update={"points": min(settings.smooth_points, case.points)})
        for index, drawn_on in enumerate((case, coarse)):
            drawn = initial_fields(streams, drawn_on, "refinement", starts, initial_rms)
            base, half_step, fine_grid = (
                rollout(refine(drawn, size), length=case.length, dt=step, t_end=t_end)
                for size, step in ((case.points, dt), (case.points, dt / 2), (points, dt))
            )
            row[index, 0] = _relative_difference(base, half_step)
            row[index, 1] = _relative_difference(refine(base, points), fine_grid)
    return xr.Dataset(
        {
            "change": variable("case law check start", changes, "relative change of the endpoint"),
            "fine_points": variable("case", fine_points, "points a side of the finer grid"),
        },
        coords={
            "case": [case.label for case in cases],
            "law": ["white", "smooth"],
            "check": ["half_step", "fine_grid"],
        },
        attrs={"smooth_modes": highest_mode(settings.smooth_points)},
    )


def _relative_difference(
    fields: NDArray[np.float64], better: NDArray[np.float64]
) -> NDArray[np.float64]:
    gap, size = (np.linalg.norm(x.reshape(len(x), -1), axis=1) for x in (fields - better, better))
    return gap / size
