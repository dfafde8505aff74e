"""Time lowdim's Kuramoto-Sivashinsky kernel against exponax, side by side.

Run `python benchmarks/ks_kernel.py` with lowdim and exponax 0.2.0 installed, on Linux. Both
solvers work in float64 on one core, and are timed in CPU seconds after compiling. exponax gets
the best of several batch sizes; lowdim gets the largest of them.

Name listed grids, as in `200^1 96^2`, to time those alone. The solvers' differences in 1-D are
rounding errors that chaos has grown.
"""

import os
import sys
import time
from functools import partial

import exponax
import jax
import numpy as np

from lowdim.systems.ks import rollout
from lowdim.systems.ks.fields import random_fields
from lowdim.systems.ks.modes import highest_mode

jax.config.update("jax_enable_x64", True)

DT, PAPER_STEPS, PAPER_ROLLOUTS = 0.25, 640, 61_152
REPEATS = 3
# Points a side, dimension, length, timed steps, batch sizes.
PAPER_GRIDS = [(32, 2, 18.0, 160, (1, 4, 16, 64)), (16, 3, 12.0, 80, (1, 2, 4, 16))]
OTHER_GRIDS = [
    (128, 1, 60.0, 640, (1, 16, 64, 256)),
    (256, 1, 120.0, 640, (1, 16, 64)),
    (1024, 1, 400.0, 640, (1, 4, 16)),
    (4096, 1, 1800.0, 320, (1, 4, 8)),
    (64, 2, 36.0, 40, (1, 4, 16)),
    (24, 3, 16.0, 20, (1, 2, 8)),
]
GRIDS_ON_REQUEST = [
    (134, 1, 60.0, 640, (1, 16, 64)),
    (200, 1, 100.0, 640, (1, 16, 64)),
    (512, 1, 240.0, 640, (1, 8, 32)),
    (2048, 1, 900.0, 320, (1, 4, 16)),
    (20, 2, 12.0, 160, (1, 16, 64)),
    (96, 2, 54.0, 40, (1, 2, 8)),
    (128, 2, 72.0, 40, (1, 2, 8)),
    (512, 2, 288.0, 20, (1,)),
    (32, 3, 22.0, 10, (1, 2, 8)),
]


class SameEquation(exponax.stepper.KuramotoSivashinsky):
    """exponax sums fourth derivatives along the axes, where our equation has Δ²."""

    def _build_linear_operator(self, derivative_operator):
        laplacian = exponax.spectral.build_laplace_operator(derivative_operator, order=2)
        return -laplacian - laplacian**2


def peer_rollout(points, dimension, length, steps):
    """exponax at its fastest: compiled, batched, and in Fourier space between the steps."""
    kept = (highest_mode(points) + 1.01) / (points // 2)
    stepper = SameEquation(dimension, length, points, DT, order=4, dealiasing_fraction=kept)
    batched = jax.jit(jax.vmap(exponax.RepeatedStepper(stepper, steps)))
    return lambda fields: np.asarray(batched(fields[:, None]))[:, 0]


def milliseconds(runs, steps):
    """The least CPU time for one rollout of each (solver, fields), at the paper's number of steps.

    The runs take turns, so that a busy spell of the machine slows them all. The first compiles.
    """
    times = np.empty((1 + REPEATS, len(runs)))
    for row in times:
        for index, (solve, fields) in enumerate(runs):
            start = time.process_time()
            solve(fields)
            row[index] = (time.process_time() - start) / len(fields)
    return 1e3 * times[1:].min(axis=0) * PAPER_STEPS / steps


def compare(points, dimension, length, steps, batches):
    """Print one row, and return the batched milliseconds of exponax and of lowdim."""
    generators = np.random.default_rng(0).spawn(max(batches))
    fields = random_fields(generators, points=points, dimension=dimension, rms=0.1)
    peer = peer_rollout(points, dimension, length, steps)
    ours = partial(rollout, length=length, dt=DT, t_end=steps * DT)
    runs = [(ours, fields), (ours, fields[:1]), *((peer, fields[:batch]) for batch in batches)]
    batched, single, *others = milliseconds(runs, steps)
    theirs = dict(zip(batches, others, strict=True))
    best = min(theirs, key=theirs.get)
    gap = np.abs(ours(fields[:1]) - peer(fields[:1])).max()
    print(
        f"{f'{points}^{dimension}':>7} | {theirs[best]:8.2f} {best:5d} {batched:7.2f} "
        f"{theirs[best] / batched:5.1f} | {theirs[1]:8.2f} {single:7.2f} "
        f"{theirs[1] / single:5.1f} | {gap:.0e}"
    )
    return theirs[best], batched


def main():
    # XLA sizes its thread pool at its first computation, which comes after this.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print(f"CPU ms for a rollout of {PAPER_STEPS} steps: batched | single | largest difference")
    print("   grid |  exponax batch  lowdim ratio |  exponax  lowdim ratio |")
    if sys.argv[1:]:
        grids = {
            f"{grid[0]}^{grid[1]}": grid for grid in PAPER_GRIDS + OTHER_GRIDS + GRIDS_ON_REQUEST
        }
        for name in sys.argv[1:]:
            compare(*grids[name])
        return
    times = [compare(*grid) for grid in PAPER_GRIDS + OTHER_GRIDS]
    theirs, ours = np.mean(times[: len(PAPER_GRIDS)], axis=0)
    print(f"The paper's mix of 32^2 and 16^3: lowdim is {theirs / ours:.1f} times faster.")
    for name, each in (("exponax", theirs), ("lowdim", ours)):
        minutes = each * PAPER_ROLLOUTS / 60e3
        print(f"Projected for {PAPER_ROLLOUTS:,} rollouts, {name}: {minutes:.1f} CPU-minutes")


if __name__ == "__main__":
    main()
