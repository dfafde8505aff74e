import numpy as np
import pytest
from scipy import stats

from lowdim.config.analysis_view import AnalysisViewConfig
from lowdim.config.mass import MassConfig, MassRisks
from lowdim.config.sharp_mass import StressCell
from lowdim.geometry.abstention import Reason
from lowdim.pipeline.seeds import Streams
from lowdim.reporting.claims import rate_tolerance
from lowdim.reporting.repeated_views import correct, wilson_interval, wrong
from lowdim.studies import analysis_view, mass, sharp_mass

STREAMS = Streams.of(1, "test")
MASS = MassConfig(
    design={"noise_sd": 0.08, "radius": 0.2, "reference_size": 1024, "decay": 0.08},
    declared={"curvature": 1.1, "holder_constant": 0, "holder_exponent": 1},
    risks={"calibration": 0.01, "localisation": 0.01, "sampling": 0.03},
    sizes=[1024, 4096],
    trials=8,
)
# A large risk, so that a few hundred trials can tell when it is exceeded.
RISKS = MassRisks(calibration=0.04, localisation=0.04, sampling=0.12)


def compare(sizes, trials):
    return sharp_mass.comparison(STREAMS, MASS.design, MASS.declared, MASS.risks, sizes, trials)


def refutation_rate(trials=250, **cell):
    cells = [StressCell(name="cell", family="test", **cell)]
    return sharp_mass.stress(STREAMS, cells, RISKS, trials)["truth_refuted"].mean().item()


def test_ours_certifies_at_1024_points_where_the_paper_cannot():
    data = compare([1024], 100)
    assert correct(data, "sharp").mean("trial").min() >= 0.95
    assert correct(data, "paper").mean("trial").max() <= 0.05


def test_the_comparison_sees_the_replications_observations():
    replication = mass.trials(STREAMS, MASS)
    np.testing.assert_array_equal(replication["mass"], compare(MASS.sizes, MASS.trials)["paper"])
    assert correct(replication, "mass").any()
    assert not wrong(replication, "mass").any()
    assert (replication["mass"].isnull() == (replication["mass_reason"] != Reason.NONE)).all()
    assert not replication["covariance_failed"].any()


@pytest.mark.parametrize(
    "cell",
    [
        {"dimension": 2, "ambient": 2, "points": 12, "noise_sd": 0},
        {"dimension": 2, "ambient": 50, "bend": "twist", "curvature": 0.5},
        {"dimension": 2, "ambient": 3, "bend": "saddle", "curvature": 2},
        {"dimension": 2, "ambient": 2, "density": "ridge", "holder_constant": 0.5},
        {"dimension": 1, "ambient": 2, "noise_sd": 0.12},
        {"dimension": 1, "ambient": 3, "noise_sd": 0.02, "decoys": 0.8},
        {"dimension": 1, "ambient": 2, "noise_sd": 0.02, "anisotropic": True},
    ],
    ids=str,
)
def test_the_truth_is_refuted_within_the_budget(cell):
    rate = refutation_rate(**{"points": 40, "noise_sd": 0.002} | cell)
    assert rate <= RISKS.total + rate_tolerance(RISKS.total, 250)


def test_the_budget_is_spent_where_the_class_has_no_slack():
    assert 0.09 < refutation_rate(800, dimension=1, ambient=2, points=6, noise_sd=0) <= RISKS.total


def test_a_false_declaration_is_seen():
    cell = {"dimension": 2, "ambient": 3, "points": 50, "noise_sd": 0.002}
    assert refutation_rate(20, **cell, bend="saddle", curvature=0.5, understated=True) == 1


def test_analysis_views_give_the_dimension_but_no_certificate():
    design = {"noise_sd": 0.08, "radius": 0.55, "reference_size": 256, "decay": 0.12}
    data = analysis_view.trials(
        STREAMS, AnalysisViewConfig(design=design, sizes=[2, 4096], trials=5)
    )
    assert correct(data, "cross_fitted").sel(points=4096).all()
    assert (data["plug_in_reason"].sel(points=2) == Reason.TOO_FEW_POINTS).all()
    assert data["certified"].isnull().all()
    assert not (data["bound_failures"].any() or data["sandwich_failed"].any())


@pytest.mark.parametrize("successes", [0, 37, 100])
def test_wilson_intervals(successes):
    expected = stats.binomtest(successes, 100).proportion_ci(method="wilson")
    assert wilson_interval(successes, 100) == pytest.approx(tuple(expected))
