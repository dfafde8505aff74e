"""Observe, fit and score the independent Kuramoto-Sivashinsky rollouts (Section 4.5).

The pilot is never in memory whole. It passes through in blocks whose bounds ignore the shards,
so no value depends on the shard size.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import xarray as xr

from lowdim.config.ks import Case
from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.localisation import distances_from, localise
from lowdim.geometry.moments import Array, Moments
from lowdim.geometry.projection import mean_crossing_plane
from lowdim.geometry.shrinkage import fit_shrinkage
from lowdim.geometry.spectra import (
    averaged_view_error,
    crossing_margin,
    gate_threshold,
    spectral_gate,
)
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.studies.ks_balls import RISK_SHARES, calibrate, design_radius
from lowdim.systems.views import averaged_views, calibration_pairs

BLOCK = 1000
# Each query holds a q × q matrix, so the pilot is read once for this many of them.
QUERIES_PER_PASS = 64

FIT_VARIABLES = {
    "projected": "projection on the mean-crossing plane of the core",
    "rank": "mean-crossing rank of the core",
    "reason": "why there is no projection",
    "core_size": "pilot states certainly in the ball",
    "possible_size": "pilot states possibly in the ball",
    "crossing_margin": "distance from the mean eigenvalue to the nearest one",
    "gate_threshold": "crossing margin that the spectral gate asks for",
    "gate_passed": "whether the spectral gate certifies the rank",
}


def observe(
    streams: Streams, shards: list[xr.Dataset], noise_sd: float, views: int, pairs: int
) -> xr.Dataset:
    """The mean of `views` noisy views of every state, and calibration pairs of single views."""
    first = shards[0]
    label = Case(**first.attrs).label
    # States are fields over √q, and so is their noise.
    coordinate_sd = noise_sd / np.sqrt(first.sizes["sensor"])

    def add_noise(block: Array, role: str, block_id: tuple[int, int] = (0, 0)) -> Array:
        rng = streams.generator(label, role, "noise", block_id[0])
        return averaged_views(block, coordinate_sd, rng, views)

    observed = xr.Dataset(attrs=first.attrs | {"views": views})
    for role in ("pilot", "test", "design"):
        parts = [shard[role].variable for shard in shards if role in shard]
        clean = xr.Variable.concat(parts, f"{role}_rollout").chunk({f"{role}_rollout": BLOCK})
        noisy = clean.data.map_blocks(add_noise, role, meta=np.empty((0, 0)))
        observed[role] = variable(f"{role}_rollout sensor", noisy, f"observed {role} state")
    # A pair's state cancels from its difference, so the design states can serve repeatedly.
    states = np.resize(first["design"].values, (pairs, first.sizes["sensor"]))
    noisy = calibration_pairs(states, coordinate_sd, streams.generator(label, "calibration"))
    observed["calibration"] = variable("pair view sensor", noisy, "two single views of one state")
    return observed


def fit(
    observed: xr.Dataset, pilot_sizes: list[int], radius_multiplier: float, risk: float
) -> xr.Dataset:
    """Project and denoise each test observation, with each prefix of the pilot."""
    pilot, queries = observed["pilot"], observed["test"].values
    radius = design_radius(observed["design"].values, radius_multiplier)
    noise, margin = calibrate(
        observed["calibration"].values, observed.attrs["views"], len(pilot) + len(queries), risk
    )
    gate_risk = risk / RISK_SHARES / len(queries) / len(pilot_sizes)

    records: dict[int, list[dict[str, Any]]] = {size: [] for size in pilot_sizes}
    denoised = {}
    for start in range(0, len(queries), QUERIES_PER_PASS):
        balls = [_Ball(query, radius, margin) for query in queries[start:][:QUERIES_PER_PASS]]
        for prefix in _prefix_moments(pilot, pilot_sizes, balls):
            records[prefix.count] += [ball.fit(prefix, gate_risk) for ball in balls]
            if not start:
                shrinkage = fit_shrinkage(prefix.principal_axes(), np.sqrt(noise.midpoint))
                denoised[prefix.count] = shrinkage.apply(queries)

    fitted = xr.Dataset(
        {
            "denoised": variable(
                "pilot_size query sensor", list(denoised.values()), "after global shrinkage"
            ),
            "query_state": variable("query sensor", queries, "observed test state"),
            "radius": variable((), radius, "radius of the ball"),
            "margin": variable((), margin, "localisation margin"),
        },
        coords={"pilot_size": pilot_sizes},
        attrs=observed.attrs,
    )
    for name, meaning in FIT_VARIABLES.items():
        values = np.array([[record[name] for record in row] for row in records.values()])
        fitted[name] = variable(("pilot_size", "query", "sensor")[: values.ndim], values, meaning)
    return fitted


class _Ball:
    """What a query needs of the pilot so far.

    A ball of this study holds most of the pilot. So it keeps the moments of the few states
    outside its core, and takes them from the whole pilot's, which all balls share.
    """

    def __init__(self, query: Array, radius: float, margin: float) -> None:
        self.query, self.radius, self.margin = query, radius, margin
        self.outside = Moments.of(np.empty((0, len(query))))
        self.possible_size = 0

    def add(self, block: Array) -> None:
        membership = localise(distances_from(self.query, block), self.radius, self.margin)
        self.possible_size += int(membership.possible_size)
        if not membership.core.all():
            self.outside += Moments.of(block[~membership.core])

    def fit(self, pilot: Moments, gate_risk: float) -> dict[str, Any]:
        """The values of `FIT_VARIABLES`, from the moments of the pilot that has been added."""
        ambient = len(self.query)
        core = (pilot - self.outside).principal_axes()
        error = averaged_view_error(
            core.count,
            self.possible_size,
            radius=self.radius,
            margin=self.margin,
            ambient=ambient,
            population_risk=gate_risk,
        )
        record = {
            "core_size": core.count,
            "possible_size": self.possible_size,
            "crossing_margin": crossing_margin(core.variances) if core.count > 1 else np.nan,
            "gate_threshold": gate_threshold(error, ambient, "averaged"),
            "gate_passed": spectral_gate(core.variances, error, "averaged"),
        }
        plane = mean_crossing_plane(core)
        if isinstance(plane, Abstention):
            reason = Reason.UNRESOLVED if self.margin >= self.radius else plane.reason
            return record | {
                "projected": np.full(ambient, np.nan),
                "rank": np.nan,
                "reason": reason,
            }
        projected = plane.project(self.query)
        return record | {"projected": projected, "rank": float(plane.rank), "reason": Reason.NONE}


def _prefix_moments(pilot: xr.DataArray, sizes: list[int], balls: list[_Ball]) -> Iterator[Moments]:
    """Read the pilot once into the balls, and pause with its moments at each of the sizes."""
    total = Moments.of(np.empty((0, pilot.shape[1])))
    for start, stop in pairwise(sorted({*range(0, max(sizes), BLOCK), *sizes})):
        block = pilot[start:stop].values
        total += Moments.of(block)
        for ball in balls:
            ball.add(block)
        if stop in sizes:
            yield total


def score(fits: list[xr.Dataset], clean: list[xr.Dataset]) -> xr.Dataset:
    """Sensor RMSE against the clean test states, beside each fit's diagnostics, for all cases."""
    errors = {
        "input_error": ("query_state", "sensor RMSE of the observation"),
        "projection_error": ("projected", "sensor RMSE of the local projection"),
        "denoising_error": ("denoised", "sensor RMSE after global shrinkage"),
    }
    scores = []
    for fitted, shard in zip(fits, clean, strict=True):
        scored = fitted.load().drop_dims("sensor").drop_attrs(deep=False)
        for name, (estimate, meaning) in errors.items():
            distance = np.linalg.norm(fitted[estimate].values - shard["test"].values, axis=-1)
            scored[name] = variable(("pilot_size", "query")[-distance.ndim :], distance, meaning)
        scores.append(scored.expand_dims(case=[Case(**shard.attrs).label]))
    return xr.concat(scores, "case")
