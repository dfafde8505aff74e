"""Time lowdim's Kuramoto-Sivashinsky kernel against exponax, side by side.

Run `python benchmarks/ks_kernel.py` with lowdim and exponax 0.2.0 installed, on Linux. Both
solvers work in float64 on one core, and are timed in CPU seconds after compiling. exponax gets
the best of several batch sizes; lowdim gets the largest of them.
"""

import os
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
    (1024, 1, 400.0, 160, (1, 4, 16)),
    (64, 2, 36.0, 40, (1, 4, 16)),
    (24, 3, 16.0, 20, (1, 2, 8)),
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


def milliseconds(solve, fields, steps):
    """The least CPU time for one rollout, scaled to the paper's number of steps."""
    solve(fields)
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        solve(fields)
        times.append(time.process_time() - start)
    return 1e3 * min(times) / len(fields) * PAPER_STEPS / steps


def compare(points, dimension, length, steps, batches):
    """Print one row, and return the batched milliseconds of exponax and of lowdim."""
    generators = np.random.default_rng(0).spawn(max(batches))
    fields = random_fields(generators, points=points, dimension=dimension, rms=0.1)
    peer = peer_rollout(points, dimension, length, steps)
    ours = partial(rollout, length=length, dt=DT, t_end=steps * DT)
    theirs = {batch: milliseconds(peer, fields[:batch], steps) for batch in batches}
    best = min(theirs, key=theirs.get)
    batched, single = milliseconds(ours, fields, steps), milliseconds(ours, fields[:1], steps)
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
    theirs, ours = np.mean([compare(*grid) for grid in PAPER_GRIDS], axis=0)
    for grid in OTHER_GRIDS:
        compare(*grid)
    print(f"The paper's mix of 32^2 and 16^3: lowdim is {theirs / ours:.1f} times faster.")
    for name, each in (("exponax", theirs), ("lowdim", ours)):
        minutes = each * PAPER_ROLLOUTS / 60e3
        print(f"Projected for {PAPER_ROLLOUTS:,} rollouts, {name}: {minutes:.1f} CPU-minutes")


if __name__ == "__main__":
    main()
