"""Steps a second of compiled SGD on the reduced sampler, against dense NumPy, side by side.

Run with `./run python benchmarks/msim_sgd.py`. Both sides train the same nonlinear student on
one thread; the best of three alternating rounds of CPU time counts.
"""

import time
from collections.abc import Callable

import numpy as np
from threadpoolctl import threadpool_limits

from lowdim.msim import network
from lowdim.msim.links import tanh_link
from lowdim.msim.sgd import dense_step, run_sgd, scaled_step_size

# (depth, width): the least ratio wanted, if any.
CASES = {(3, 64): 20, (2, 256): 50, (2, 32): None, (2, 1024): None, (3, 20): None, (4, 12): None}


def rate(train: Callable[[int], object], steps: int) -> float:
    """Steps for each second of CPU time."""
    started = time.process_time()
    train(steps)
    return steps / (time.process_time() - started)


def compare(depth: int, width: int) -> tuple[float, float]:
    """The dense and the compiled rate."""
    link, rng = tanh_link(1.0), np.random.default_rng(0)
    teacher = network.random_directions(depth, width, rng)
    start = network.favourable_start(teacher, width**-0.5, rng)
    step_size = scaled_step_size(0.2, depth, width)

    def dense(steps: int) -> None:
        student = start
        for _ in range(steps):
            batch = network.sample(link, teacher, 1, rng)
            student = dense_step(
                link, student, *batch, objective="correlation", step_size=step_size
            )

    def compiled(steps: int) -> None:
        run_sgd(
            link, teacher, start, rng, objective="correlation", step_size=step_size, steps=steps
        )

    compiled(1)
    dense_steps = 15_000_000 // (width**depth + 10_000)
    compiled_steps = 20_000_000 // (width ** (depth - 1) + 100)
    rounds = [(rate(dense, dense_steps), rate(compiled, compiled_steps)) for _ in range(3)]
    return tuple(np.max(rounds, axis=0))


def main() -> None:
    """Print the table, and fail if a target is missed."""
    missed = False
    print(f"{'K':>2} {'d':>5} {'dense/s':>9} {'compiled/s':>11} {'ratio':>6} {'target':>7}")
    for (depth, width), target in CASES.items():
        dense, compiled = compare(depth, width)
        ratio = compiled / dense
        missed |= target is not None and ratio < target
        print(f"{depth:2} {width:5} {dense:9.0f} {compiled:11.0f} {ratio:6.0f} {target or '':>7}")
    if missed:
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
