"""The two-mass certificate and the three spectral rules on averaged views (Section 4.8)."""

import numpy as np
import xarray as xr

from lowdim.config.mass import MassConfig, MassRisks
from lowdim.geometry.abstention import Abstention
from lowdim.geometry.bridge import crossing_gap, geometric_error
from lowdim.geometry.crossing import certify_rank, core_covariance
from lowdim.geometry.fractal import radial_moment
from lowdim.geometry.local_class import LocalClass
from lowdim.geometry.localisation import localise
from lowdim.geometry.mass import MassCertificate, ratio_band, two_mass_certificate
from lowdim.geometry.schedules import Epoch
from lowdim.geometry.spectra import SpectralRule, analysis_view_error, averaged_view_error
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.studies.repeated_views import (
    Observations,
    Record,
    answer,
    describe_answer,
    observe,
    run_trials,
)
from lowdim.systems.shapes import SHAPES
from lowdim.systems.views import averaged_views

AMBIENT = 3
MEANINGS = {
    **describe_answer("mass", "dimension emitted by the two-mass rule"),
    **describe_answer("original", "rank emitted by the original spectral rule"),
    **describe_answer("sharpened", "rank emitted by the sharpened spectral rule"),
    **describe_answer("averaged", "rank emitted by the averaged-view spectral rule"),
    "ratio_lower": "lower bound on the mass ratio",
    "ratio_upper": "upper bound on the mass ratio",
    "averaged_error": "error radius E_L of the averaged-view covariance",
    "mass_failed": "whether a mass interval misses the true mass",
    "covariance_failed": "whether the averaged-view covariance is farther than E_L from the truth",
    "moment_failed": "whether the radial moment is farther than its bound from the truth",
}


def paper_certificate(
    seen: Observations, radius: float, declared: LocalClass, risks: MassRisks
) -> MassCertificate:
    """The paper's rule at the radii r and 2r, with every dimension up to q as a candidate."""
    return two_mass_certificate(
        seen.distances,
        radius=radius,
        margin=seen.margin(risks.calibration, risks.localisation),
        ambient=seen.anchor.size,
        declared=declared,
        risk=risks.sampling,
    )


def trials(streams: Streams, config: MassConfig) -> xr.Dataset:
    declared = LocalClass(**config.declared.model_dump())

    def trial(law: str, epoch: Epoch, index: int) -> Record:
        return _trial(law, epoch, config, declared, streams.generator(law, epoch.points, index))

    data = run_trials(trial, MEANINGS, config.design, config.sizes, config.trials)
    radii, dimensions = data["radius"].values, data["dimension"].values
    candidates = list(range(1, AMBIENT + 1))
    bands = [[ratio_band(k, AMBIENT, r, declared) for k in candidates] for r in radii]
    errors = [[geometric_error(d, AMBIENT, r, declared) for r in radii] for d in dimensions]
    return data.assign_coords(candidate=candidates).assign(
        band=variable("points candidate end", bands, "band of the mass ratio under a candidate"),
        geometric_error=variable("law points", errors, "geometric error of the declared class"),
        crossing_gap=variable("law", [crossing_gap(d, AMBIENT) for d in dimensions], "gap g"),
    )


def _trial(
    law: str, epoch: Epoch, config: MassConfig, declared: LocalClass, rng: np.random.Generator
) -> Record:
    shape, radius, risks = SHAPES[law], epoch.radius, config.risks
    latent, seen = observe(shape, epoch, config.design.noise_sd, rng)
    analysis = averaged_views(latent, config.design.noise_sd, rng)

    certificate = paper_certificate(seen, radius, declared, risks)
    record = answer("mass", certificate.abstention or certificate.retained[0])
    distances, margin = seen.distances, seen.margin(risks.calibration, risks.localisation)
    ball = localise(distances, radius, margin)
    sizes = ball.core_size, ball.possible_size
    original, sharpened = (
        analysis_view_error(
            *sizes,
            radius=radius,
            noise_upper=seen.noise_upper(risks.calibration),
            ambient=AMBIENT,
            noise_risk=risks.sampling / 2,
            population_risk=risks.sampling / 2,
            sharpened=sharpen,
        )
        for sharpen in (False, True)
    )
    averaged = averaged_view_error(
        *sizes, radius=radius, margin=margin, ambient=AMBIENT, population_risk=risks.sampling
    )
    errors: dict[SpectralRule, np.ndarray] = {
        "original": original,
        "sharpened": sharpened,
        "averaged": averaged,
    }
    noisy = core_covariance(analysis, ball, unbiased=True)
    accurate = core_covariance(seen.views, ball, unbiased=False)
    for rule, error in errors.items():
        emitted = certify_rank(accurate if rule == "averaged" else noisy, float(error), rule)
        record |= answer(rule, emitted if isinstance(emitted, Abstention) else emitted.rank)
    moment = radial_moment(distances, radius, margin, risks.sampling)

    # The truth enters from here on, to score the bounds.
    masses = zip(certificate.masses, (radius, 2 * radius), strict=True)
    return record | {
        "ratio_lower": certificate.ratio[0],
        "ratio_upper": certificate.ratio[1],
        "averaged_error": averaged,
        "mass_failed": any(not low <= shape.ball_mass(t) <= high for (low, high), t in masses),
        "covariance_failed": not isinstance(accurate, Abstention)
        and np.linalg.norm(accurate - shape.ball_covariance(radius), 2) > averaged,
        "moment_failed": not isinstance(moment, Abstention)
        and abs(moment.moment - shape.radial_moment(radius)) > moment.error,
    }
