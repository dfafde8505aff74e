"""The Cantor control: single views, Theorem 4's fits, and the exact reference (Section 4.6)."""

from itertools import product

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from lowdim.config.energy_fit import EnergyFit
from lowdim.geometry.energy import Array
from lowdim.geometry.fractal import radial_dimension
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.studies.energy_trials import collect, paper_fit, slopes_of, truth
from lowdim.systems.cantor import DIMENSION, Cantor, endpoint_moments
from lowdim.systems.views import averaged_views

LAW = Cantor(length=2.0)


def radius_pairs(radii: ArrayLike) -> Array:
    """Each fine radius r beside its coarse radius √r."""
    return np.column_stack([radii, np.sqrt(radii)])


def observe(streams: Streams, size: int, noise_sds: list[float], trials: int) -> xr.Dataset:
    """One noisy view of each of 3N latent points, for every trial and noise level."""
    views = np.empty((trials, len(noise_sds), 3 * size, LAW.ambient))
    for trial, (level, noise_sd) in product(range(trials), enumerate(noise_sds)):
        rng = streams.generator("views", size, noise_sd, trial)
        views[trial, level] = averaged_views(LAW.sample(3 * size, rng), noise_sd, rng)
    return xr.Dataset(
        {"views": variable("trial noise_sd point feature", views, "one view of each point")},
        coords={"trial": np.arange(trials), "noise_sd": noise_sds, "size": size},
    )


def fit(
    streams: Streams, samples: list[xr.Dataset], radii: list[float], constants: EnergyFit
) -> xr.Dataset:
    """Energy and slope intervals of every trial, from its views alone."""
    pairs, records = radius_pairs(radii), []
    trials, levels = samples[0]["trial"].values, samples[0]["noise_sd"].values
    for trial, sample in product(trials, samples):
        # The noise level only names the stream of random frequencies.
        for level, views in zip(levels, sample["views"][trial].values, strict=True):
            rng = streams.generator("frequencies", int(sample["size"]), level, trial)
            extra = {"uncorrected_slope": _uncorrected_slopes(views, pairs)}
            records.append(paper_fit(views, pairs, constants, rng) | extra)
    sizes = [int(sample["size"]) for sample in samples]
    return collect(records, {"trial": trials, "size": sizes, "noise_sd": levels}, pairs)


def reference(radii: list[float], curve_points: int) -> xr.Dataset:
    """Exact energies and slopes, and the exact values of Appendix G.4."""
    curve = radius_pairs(np.geomspace(radii[0] / 1.2, radii[-1] ** 0.9, curve_points))
    by_moment, by_trace = (radial_dimension(float(moment)) for moment in endpoint_moments())
    return truth(LAW, radius_pairs(radii)).assign(
        curve=truth(LAW, curve)["true_slope"].rename(radius="curve_radius"),
        dimension=variable("", DIMENSION, "Hausdorff dimension"),
        radial=variable("", by_moment, "radial inversion at the endpoint"),
        trace_only=variable("", by_trace, "the same without the centroid"),
    )


def _uncorrected_slopes(views: Array, radii: Array) -> Array:
    _, first, second = np.split(views, 3)
    squared = np.sum((first - second) ** 2, axis=1)
    return slopes_of(np.exp(np.multiply.outer(-0.5 / radii**2, squared)).mean(axis=-1), radii)
