"""Online SGD in the multiscale single-index model: the runs of one variant, depth and width."""

import math

import numpy as np
import xarray as xr

from lowdim.config.msim import Objective, Protocol
from lowdim.msim import network, proxy
from lowdim.msim.links import tanh_link
from lowdim.msim.sgd import Run, run_sgd, scaled_step_size
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams

# The (p, q) of degree 3 and 4 whose mixed moments move; q = 0 involves the teacher alone.
POWERS = [(degree - q, q) for degree in (3, 4) for q in range(1, degree + 1)]


def shard(
    streams: Streams,
    objective: Objective,
    shift: float,
    depth: int,
    width: int,
    runs: int,
    protocol: Protocol,
) -> xr.Dataset:
    """Runs from overlaps d^(-1/2) to the target, and runs from a fixed overlap to the floor."""
    link = tanh_link(shift)
    step_size = scaled_step_size(protocol.base_step, depth, width)

    def train(role: str, index: int, overlap: float, time: float, target: float | None) -> Run:
        rng = streams.generator(role, objective, shift, depth, width, index)
        teacher = network.random_directions(depth, width, rng)
        return run_sgd(
            link,
            teacher,
            network.favourable_start(teacher, overlap, rng),
            rng,
            objective=objective,
            step_size=step_size,
            steps=max(math.ceil(time / step_size), protocol.records),
            records=protocol.records,
            target=target,
        )

    def ode_time(overlap: float) -> float:
        return proxy.hitting_time(link, [overlap] * depth, protocol.target, objective)

    def padded(paths: list[np.ndarray]) -> np.ndarray:
        """One array of paths, each missing after its end."""
        full = np.full((len(paths), protocol.records + 1, *paths[0].shape[1:]), np.nan)
        for row, path in zip(full, paths, strict=True):
            row[: len(path)] = path
        return full

    weak, strong = width**-0.5, protocol.tracking_overlap
    predicted = ode_time(weak)
    limit = protocol.patience * predicted
    escapes = [train("escape", i, weak, limit, protocol.target) for i in range(runs)]
    moments = [np.stack([run.mixed_moment(*pair) for pair in POWERS], axis=-1) for run in escapes]
    horizon = ode_time(strong) + protocol.settling_time
    tracks = [train("track", i, strong, horizon, None) for i in range(protocol.tracking_runs)]
    times = step_size * tracks[0].steps

    return xr.Dataset(
        {
            "steps": variable("run", [r.steps[-1] for r in escapes], "steps to the hit or limit"),
            "censored": variable("run", [r.hit is None for r in escapes], "target not reached"),
            "step": variable("run record", padded([r.steps for r in escapes]), "steps so far"),
            "overlap": variable("run record layer", padded([r.overlaps for r in escapes]), "m_j"),
            "moment": variable("run record layer power", padded(moments), "S_j^(p,q)"),
            "track": variable(
                "tracking_run time layer", [r.overlaps for r in tracks], "m_j from a fixed start"
            ),
            "ode_track": variable(
                "time layer",
                proxy.overlap_path(link, [strong] * depth, times, objective),
                "the overlap ODE from the same start",
            ),
            "ode_steps": variable((), predicted / step_size, "the ODE's hitting time over eta"),
            "step_size": variable((), step_size, "eta"),
            "ode_floor": variable(
                (), proxy.noise_floor(link, depth, objective), "predicted (1 - m^2) / (eta d)"
            ),
            "table_error": variable((), link.table.value_error, "error of the link's table"),
        },
        coords={
            "objective": objective,
            "shift": shift,
            "depth": depth,
            "width": width,
            "time": times,
            "teacher_power": ("power", [p for p, _ in POWERS]),
            "student_power": ("power", [q for _, q in POWERS]),
        },
    )
