"""Appendices H and I on a paraboloid, and the worked values that those appendices print."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import optimize

from lowdim.config.learned import Diagnostics, Surface
from lowdim.geometry import pair_covariance as pairs
from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.frozen_planes import Projector
from lowdim.geometry.moments import principal_axes
from lowdim.geometry.profile_exponent import profile_exponent, profile_loss, scale_contrasts
from lowdim.geometry.rectifiability import covering_anchors
from lowdim.geometry.scaling import (
    Enclosure,
    curvature_radius,
    richardson_enclosure,
    transverse_amplitude,
)
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.systems.paraboloid import Paraboloid
from lowdim.systems.views import averaged_views


def _pair_terms(
    rng: np.random.Generator, radius: float, setup: Surface, config: Diagnostics
) -> list[NDArray[np.float64]]:
    """Held-out terms whose means are the variances along a learned plane and across it."""
    count = config.design_points + 2 * config.profile_pairs
    latent = Paraboloid(setup.bend).sample(count, rng, mass=radius**2)
    design, rest = np.split(averaged_views(latent, setup.noise_sd, rng), [config.design_points])
    plane, held_out = Projector(principal_axes(design).axes[:, :2]), pairs.disjoint_pairs(rest)
    return [each.squared_norms(held_out) for each in (plane, plane.orthogonal())]


def _curvature_radius(transverse: Sequence[NDArray], radii: NDArray) -> tuple[float, float]:
    """The interval (230) at κ, the fitted coefficient of r⁴ in the transverse variance."""
    contrasts, ratios = scale_contrasts(transverse)[0], radii[1:] / radii[0]
    amplitude = float(profile_loss(contrasts, ratios, np.eye(len(ratios)), 4)[1]) / radii[0] ** 4
    enclosure = curvature_radius(amplitude, amplitude)
    return enclosure.lower, enclosure.upper


def _profile(streams: Streams, setup: Surface, config: Diagnostics) -> dict[str, xr.Variable]:
    """The model of Appendix I.1: at scale r the latent law is the surface over the disk |U| ≤ r.

    Its variances are exactly r²/2 along the tangent plane and c²r⁴/12 across it.
    """
    radii = np.array(config.radii[::-1])
    ratios, shape = radii[1:] / radii[0], (config.profile_trials, 2)
    exponent, error, lower, upper, naive = np.full((5, *shape), np.nan)
    reason, curvature = np.zeros(shape, np.int8), np.empty(shape)
    for trial in range(config.profile_trials):
        terms = [
            _pair_terms(streams.generator("profile", trial, r), r, setup, config) for r in radii
        ]
        tangent, transverse = zip(*terms, strict=True)
        curvature[trial] = _curvature_radius(transverse, radii)
        for part, blocks in enumerate((tangent, transverse)):
            contrasts, covariance = scale_contrasts(blocks)
            fit = profile_exponent(contrasts, covariance, ratios=ratios, domain=setup.domain)
            if isinstance(fit, Abstention):
                reason[trial, part] = fit.reason
                continue
            wald = fit.wald_interval(setup.risk)
            exponent[trial, part], error[trial, part] = fit.exponent, fit.standard_error
            lower[trial, part], upper[trial, part] = wald.lower, wald.upper
            if np.all(contrasts > 0):
                naive[trial, part] = np.polyfit(np.log(ratios), np.log(contrasts), 1)[0]
    return {
        "exponent": variable("trial part", exponent, "profile exponent"),
        "standard_error": variable("trial part", error, "sandwich standard error"),
        "wald_lower": variable("trial part", lower, "lower end of the Wald interval"),
        "wald_upper": variable("trial part", upper, "upper end of the Wald interval"),
        "log_log_slope": variable("trial part", naive, "uncorrected log-log slope"),
        "profile_reason": variable("trial part", reason, "reason for abstaining"),
        "curvature_radius": variable("trial end", curvature, "interval (230) at the fitted κ"),
    }


def _covariance(streams: Streams, setup: Surface, config: Diagnostics) -> dict[str, xr.Variable]:
    """The clipped covariance of pairs from the largest ball, with the moment bound (174)."""
    surface, radius = Paraboloid(setup.bend), config.radii[0]
    truth = surface.ball_covariance(radius) + setup.noise_sd**2 * np.eye(3)
    moment = pairs.pair_fourth_moment(radius, setup.noise_sd**2, 3)
    records = []
    for trial in range(config.covariance_trials):
        rng = streams.generator("covariance", trial)
        latent = surface.sample(4 * config.covariance_pairs, rng, float(surface.ball_mass(radius)))
        training, evaluation = np.split(
            pairs.disjoint_pairs(averaged_views(latent, setup.noise_sd, rng)), 2
        )
        estimate = pairs.clipped_covariance(training, moment, setup.risk)
        argmax = pairs.certified_argmax(
            training, evaluation, max_dimension=2, fourth_moment=moment, risk=setup.risk
        )
        plane = pairs.learned_plane(estimate, 2)
        records.append(
            (
                np.linalg.norm(estimate.matrix - truth, 2),
                estimate.radius,
                argmax.reason if isinstance(argmax, Abstention) else Reason.NONE,
                np.nan if isinstance(plane, Abstention) else plane.distance,
                np.linalg.norm(estimate.spectrum()[1][2, :2]),
            )
        )
    runner_up, best = np.sort(pairs.crossing_scores(np.diag(truth)[:2], np.trace(truth), 3))

    def shortfall(log_pairs: float) -> float:
        count = np.exp(log_pairs)
        return (best - runner_up) / 2 - pairs.score_radius(
            count, count, ambient=3, max_dimension=2, fourth_moment=moment, risk=setup.risk
        )

    error, bound, reason, plane_bound, plane_error = np.array(records).T
    needed = np.exp(optimize.brentq(shortfall, 0, 200))
    return {
        "covariance_error": variable("draw", error, "error in operator norm"),
        "covariance_radius": variable("draw", bound, "radius of Proposition 19"),
        "argmax_reason": variable("draw", reason.astype(np.int8), "reason for abstaining"),
        "plane_bound": variable("draw", plane_bound, "Davis-Kahan bound, if the gap is resolved"),
        "plane_error": variable("draw", plane_error, "distance to the population's plane"),
        "pairs_needed": variable((), needed, "pairs at which the gate equals the exact score gap"),
    }


def worked_values() -> dict[str, float]:
    """The examples of Appendices H.2, I.2, I.6 and I.10, through the library's own functions."""
    spectrum = np.pad([100.0, 1.0], (0, 14))
    scores = pairs.crossing_scores(spectrum, spectrum.sum(), len(spectrum))
    enclosure = richardson_enclosure([10, 12, 14], [11, 12, 14], ratio=2, domain=(0.5, 2))
    assert isinstance(enclosure, Enclosure)
    weight, contrasts = np.array([[25.1, -5], [-5, 1.1]]), np.array([1.0, 3.0])
    loss, amplitude = profile_loss(contrasts, [2, 4], weight, 3)
    flattest = optimize.minimize_scalar(lambda z: transverse_amplitude(1, z), bounds=(-1, 1))
    return {
        "mean_eigenvalue": spectrum[0] - scores[0],
        "crossing_argmax": scores.argmax() + 1,
        "enclosure_lower": enclosure.lower,
        "enclosure_upper": enclosure.upper,
        "profile_loss": float(loss),
        "profile_amplitude": float(amplitude),
        # Without the constraint the sign of the data is free, and one sign has c > 0.
        "unconstrained_loss": float(profile_loss(-contrasts, [2, 4], weight, 3)[0]),
        "amplitude_least": flattest.fun,
        "amplitude_least_at": flattest.x,
        "amplitude_most": max(transverse_amplitude(1, z) for z in (-1, 1)),
    }


def diagnostics(
    streams: Streams, setup: Surface, config: Diagnostics, finest_radius: float
) -> xr.Dataset:
    """The profile and covariance trials, the worked values, and the anchors of Corollary 14."""
    values = worked_values()
    spacing = finest_radius / 8  # a quarter of r_J, whose double is the radius queried
    anchors = covering_anchors(setup.risk, spacing, 2, Paraboloid(setup.bend).density_lower)
    return xr.Dataset(
        _profile(streams, setup, config)
        | _covariance(streams, setup, config)
        | {
            "worked": variable("example", list(values.values()), "worked value"),
            "anchors_needed": variable((), anchors, "anchors that Lemma 15 asks for"),
        },
        coords={"part": ["tangent", "transverse"], "example": list(values)},
    )
