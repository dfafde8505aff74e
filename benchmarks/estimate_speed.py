"""CPU time of `lowdim.estimate`: per point beside scikit-dimension, and on large data.

pip install scikit-dimension
OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python benchmarks/estimate_speed.py pointwise
python benchmarks/estimate_speed.py million
python benchmarks/estimate_speed.py stream --points 8000000
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import dask.array as da
import numpy as np
import xarray as xr

import lowdim


def noisy_roll(n, q, seed=0):
    """A Swiss roll in a fixed subspace of R^q, with noise of length 2% of its radius."""
    rng = np.random.default_rng(seed)
    turn, height = rng.uniform([1.5 * np.pi, 0], [4.5 * np.pi, 21], (n, 2)).T
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(q, 3)))[0]
    points = rng.normal(scale=0.2 / np.sqrt(q), size=(n, q))
    points += np.c_[turn * np.cos(turn), height, turn * np.sin(turn)] @ basis.T
    return points


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def pointwise(_):
    import skdim

    lowdim.estimate(noisy_roll(100, 3), pointwise=True)  # so that imports are timed for neither
    for n, q in [(20_000, 3), (5000, 256)]:
        points = noisy_roll(n, q)
        ours, our_time = timed(lowdim.estimate, points, pointwise=True)
        peer, peer_time = timed(skdim.id.lPCA().fit_pw, points, n_neighbors=100)
        print(
            f"N = {n:,}, q = {q}: lowdim {our_time:.2f} s ({np.mean(ours.pointwise == 2):.1%} "
            f"right), lPCA.fit_pw {peer_time:.2f} s ({np.mean(peer.dimension_pw_ == 2):.1%} "
            f"right), {peer_time / our_time:.1f} times"
        )


def million(largest):
    for n in (largest // 1000, largest // 100, largest // 10, largest):
        result, seconds = timed(lowdim.estimate, noisy_roll(n, 50))
        print(f"N = {n:,}, q = 50: dimension {result.dimension} in {seconds:.2f} s")


def stream(n, rows=50_000):
    def block(block_id):
        return noisy_roll(rows, 50, block_id[0]).astype(np.float32)

    chunks = ((rows,) * (n // rows), (50,))
    data = da.map_blocks(block, chunks=chunks, meta=np.empty((0, 0), np.float32))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "roll.nc"
        array = xr.DataArray(data, dims=["point", "feature"], name="roll")
        array.to_netcdf(path, encoding={"roll": {"chunksizes": (rows, 50)}})
        with xr.open_dataarray(path, chunks={}) as lazy:
            result, seconds = timed(lowdim.estimate, lazy)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        print(
            f"N = {len(data):,}, {path.stat().st_size / 1e6:,.0f} MB on disk: dimension "
            f"{result.dimension} in {seconds:.1f} s, peak memory {peak:,.0f} MB"
        )


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (pointwise, million, stream)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=tasks)
    parser.add_argument("--points", type=int, default=1_000_000)
    options = parser.parse_args()
    tasks[options.task](options.points)
