"""CPU time and peak memory of the all-pairs energy interval, beside a direct sum over pairs.

The direct sum gives point estimates alone, and runs only where its distances fit in memory.
"""

import time
import tracemalloc
from functools import partial

import numpy as np
from scipy.spatial.distance import pdist

from lowdim.geometry.noise import NoiseInterval
from lowdim.geometry.sharp_energy import sharp_energy_intervals

SHAPES = [(1000, 3), (8000, 3), (8000, 50), (5000, 256), (10**5, 3), (10**6, 3), (10**5, 50)]
RADII = np.geomspace(0.1, 3, 10)
DIRECT_LIMIT = 8000


def direct(points):
    squared = pdist(points, "sqeuclidean")
    return [np.exp(squared * (-0.5 / radius**2)).mean() for radius in RADII]


def measure(function, points):
    tracemalloc.start()
    start = time.process_time()
    function(points)
    seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{seconds:6.2f} s {peak / 1e6:5.0f} MB"


def main():
    rng = np.random.default_rng(0)
    interval = partial(
        sharp_energy_intervals, radii=RADII, noise=NoiseInterval(1e-5, 1.1e-5), risk=0.05, rng=rng
    )
    interval(rng.random((10, 3)))  # compile
    print(f"{'points':>9} {'q':>4} {'interval':>17} {'direct sum':>17}")
    for count, ambient in SHAPES:
        points = rng.random((count, ambient))
        plain = measure(direct, points) if count <= DIRECT_LIMIT else ""
        print(f"{count:9,} {ambient:4} {measure(interval, points)} {plain}")


if __name__ == "__main__":
    main()
