"""CPU time and error of the denoiser as its input grows: python benchmarks/denoise.py"""

import time

import numpy as np

from lowdim.geometry.denoise import denoise
from lowdim.geometry.projection import local_project
from lowdim.systems.shapes import sample_sphere

NOISE_SD = 0.01


def sheet(count, rng):
    """A curved two-dimensional sheet through 500 features."""
    return np.cos(rng.random((count, 2)) @ rng.normal(0, 3, (2, 500)) + rng.uniform(0, 7, 500)) / 10


def blob(count, rng):
    """No low-dimensional structure, so nothing to gain."""
    return rng.standard_normal((count, 100))


def main():
    rng = np.random.default_rng(0)
    print("denoise: data, points, features, CPU s, RMS error over the input's, own estimate")
    for name, sample, counts in [
        ("sphere", sample_sphere, (1000, 10_000, 100_000)),
        ("sheet", sheet, (1000, 10_000)),
        ("blob", blob, (1000, 10_000)),
    ]:
        for count in counts:
            clean = sample(count, rng)
            noisy = clean + NOISE_SD * rng.standard_normal(clean.shape)
            start = time.process_time()
            result = denoise(noisy, NOISE_SD, rng)
            seconds = time.process_time() - start
            ratio = np.linalg.norm(result.points - clean) / np.linalg.norm(noisy - clean)
            estimate = result.estimated_error_ratio
            print(f"{name:7}{count:8}{clean.shape[1]:5}{seconds:7.2f}{ratio:7.3f}{estimate:7.3f}")
    print("local_project, sphere against itself, 200 points a ball: points, CPU s")
    for count in (10_000, 100_000):
        points = sample_sphere(count, rng)
        start = time.process_time()
        local_project(points, points, radius=np.sqrt(800 / count))
        print(f"{count:15}{time.process_time() - start:7.2f}")


if __name__ == "__main__":
    main()
