"""Noisy data sets of known dimension, for `lowdim sample`."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lowdim.analysis.errors import InputError
from lowdim.analysis.options import require_number
from lowdim.analysis.reading import format_of
from lowdim.analysis.sample import MAX_LOADED_VALUES
from lowdim.analysis.writing import check_output, write
from lowdim.systems.shapes import sample_circle, sample_sphere
from lowdim.systems.surfaces import sample_swiss_roll, sample_torus

_BURN_IN = 100


def henon_series(count: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """(count, 1) values of Hénon's map x' = 1 - 1.4 x² + 0.3 x₋₁, on its attractor."""
    values = rng.uniform(0, 0.1, 2).tolist()
    for _ in range(count + _BURN_IN):
        values.append(1 - 1.4 * values[-1] ** 2 + 0.3 * values[-2])
    return np.array(values[-count:])[:, None]


_torus = partial(sample_torus, major_radius=1.0, minor_radius=0.4)
_roll = partial(sample_swiss_roll, scale=15.0)
_SHAPES = {
    "sphere": ("a unit sphere (dimension 2)", sample_sphere),
    "circle": ("a unit circle (dimension 1)", sample_circle),
    "torus": ("a torus (dimension 2)", lambda *draw: _torus(*draw)[0]),
    "swiss-roll": ("a Swiss roll (dimension 2)", lambda *draw: _roll(*draw)[0]),
    "henon": ("the Henon map (a time series; dimension about 1.2)", henon_series),
}


def write_sample(
    path: Path, shape: str, points: int, replicates: int, features: int, noise_sd: float, seed: int
) -> str:
    """Turn the shape at random into `features` dimensions, add noise, write it, and say so."""
    require_number("noise_sd", noise_sd)
    kind = format_of(path)
    check_output(path)
    if path.exists():
        raise InputError(f"{path} exists, and a sample overwrites nothing; choose a new name.")
    if points * replicates * features > MAX_LOADED_VALUES:
        raise InputError(f"A sample holds at most {MAX_LOADED_VALUES:,} values; ask for fewer.")
    description, draw = _SHAPES[shape]
    rng = np.random.default_rng(seed)
    clean = draw(points, rng)
    if clean.shape[1] > 1:
        clean = clean @ np.linalg.qr(rng.standard_normal((features, 3))).Q.T
    features = clean.shape[1]
    views = rng.normal(clean[:, None], noise_sd, (points, replicates, features))

    if kind in ("text", "Parquet"):
        table = pd.DataFrame(views.reshape(-1, features)).rename(columns=lambda j: f"x{j + 1}")
        ids = [f"p{point:0{len(str(points))}}" for point in range(points)]
        table.insert(0, "id", np.repeat(ids, replicates))
        write(table, path)
    else:
        write(views if replicates > 1 else views[:, 0], path)
    return (
        f"Wrote {path}: {description}, with shape "
        f"{views.shape} as (points, replicates, features) and noise {noise_sd:g}"
    )
