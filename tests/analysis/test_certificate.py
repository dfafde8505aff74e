"""`certify` is right or silent, and what it says would cure its silence does."""

import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from lowdim.analysis import certificate
from lowdim.analysis.certificate import certify
from lowdim.analysis.errors import InputError
from lowdim.geometry.abstention import Reason
from lowdim.systems.shapes import sample_circle, sample_sphere

SPHERE = {"anchor": 0, "curvature": 1.2, "radius": 0.4}


def observe(clean, rng, replicates=4, sd=0.005):
    return clean[:, None] + sd * rng.standard_normal((len(clean), replicates, clean.shape[1]))


def sphere(count=1500, seed=0, **noise):
    rng = np.random.default_rng(seed)
    return observe(sample_sphere(count, rng), rng, **noise)


@pytest.fixture
def no_cure(monkeypatch):
    monkeypatch.setattr(certificate, "_CURABLE", ())


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-6, 0), (1, 1e6)])
def test_the_sphere_is_certified_in_any_units(scale, shift):
    result = certify(scale * sphere() + shift, anchor=[0, 7, 9], curvature=1.2 / scale)
    assert (result.dimension, result.reason, result.set_aside) == (2, None, 374)
    assert 0 < result.radius <= 0.42 * scale
    assert result.noise_sd_bound == pytest.approx(0.005 * scale, rel=0.05)


def test_the_truth_is_refuted_no_more_often_than_the_risk(no_cure):
    """On a segment the test for "too large" is nearly exact, so it really spends its risk."""
    rng, trials, risk = np.random.default_rng(1), 300, 0.4
    refuted = 0
    for _ in range(trials):
        clean = rng.uniform(-1, 1, (50, 1))
        clean[:3, 0] = [-0.3, 0, 0.3]
        views = observe(clean, rng, replicates=2, sd=1e-4)
        result = certify(views, anchor=[0, 1, 2], curvature=0, radius=0.6, risk=risk)
        refuted += any(1 not in verdict.retained for verdict in result.anchors)
    assert 0.05 * trials < refuted <= stats.binom.ppf(0.999, trials, risk)


def test_a_chosen_radius_gives_no_wrong_answers_beyond_the_risk(no_cure):
    rng, answers = np.random.default_rng(2), []
    for _ in range(40):
        views = observe(sample_circle(300, rng), rng, replicates=2)
        answers.append(certify(views, anchor=0, curvature=1.2).dimension)
    assert answers.count(1) >= 34
    assert answers.count(2) + answers.count(3) <= stats.binom.ppf(0.999, 40, 0.05)


def test_the_radius_is_chosen_on_rows_that_are_used_for_nothing_else(monkeypatch):
    calls, real = [], certificate.certify_dimension

    def spy(views, anchor, **options):
        calls.append(({tuple(row) for row in views}, tuple(anchor), options))
        return real(views, anchor, **options)

    monkeypatch.setattr(certificate, "certify_dimension", spy)
    result = certify(sphere(), anchor=[3, 4], curvature=1.2, risk=0.1)
    pilot = set().union(*(views | {anchor} for views, anchor, _ in calls[:-2]))
    assert len(pilot) == result.set_aside
    for views, anchor, options in calls[-2:]:
        assert anchor not in views
        assert not pilot & (views | {anchor})
        assert options["risk"] == 0.05
        assert options["noise"].degrees == (1500 - result.set_aside) * 3 * 3


def spoiled(how):
    rng = np.random.default_rng(3)
    clean = sample_sphere(1500, rng)
    noise = 0.004 * rng.standard_normal((1500, 4, 3))
    if how == "not isotropic":
        noise *= [1, 0.3, 0.3]
    elif how == "not equal":
        noise *= (0.7 + 0.3 * clean[:, :1, None]) * [1, 1, 1]
    elif how == "not Gaussian":
        noise = 0.001 * rng.standard_t(3, noise.shape)
    elif how == "order":
        clean = clean[np.argsort(clean[:, 0])]
    views = clean[:, None] + noise
    return np.concatenate([views, views[:40]]) if how == "duplicates" else views


@pytest.mark.parametrize("how", ["not equal", "not Gaussian", "order", "duplicates"])
def test_a_refuted_premise_gives_an_abstention_with_its_cause(how):
    result = certify(spoiled(how), **SPHERE)
    assert (result.dimension, result.anchors[0].cause) == (None, Reason.PREMISE_REFUTED)
    assert how in result.reason


def test_a_declared_bound_excuses_anisotropy_and_nothing_else():
    views = spoiled("not isotropic")
    assert certify(views, **SPHERE, noise_sd=0.004).dimension == 2
    assert "differ by more" in certify(views, **SPHERE, noise_sd=0.003).reason
    assert (
        "not equal" in certify(spoiled("not equal") * [1, 1, 0.5], **SPHERE, noise_sd=0.01).reason
    )


def test_anisotropic_noise_is_calibrated_on_its_noisiest_direction():
    result = certify(spoiled("not isotropic"), **SPHERE)
    assert (result.dimension, result.isotropic, result.notes) == (2, False, ())
    assert 0.004 <= result.noise_sd_bound <= 0.0043
    assert "not equal" in certify(spoiled("not equal") * [1, 1, 0.5], **SPHERE).reason


def test_noise_in_one_direction_does_not_pass_for_a_dimension(no_cure):
    """A pooled level would put this noise five times too low, and refute the truth."""
    rng, risk, trials = np.random.default_rng(5), 0.2, 40
    sd, wrong, short = np.r_[0.001, 0.02, [0.001] * 23], 0, 0
    for _ in range(trials):
        clean = np.pad(rng.uniform(-1, 1, (200, 1)), [(0, 0), (0, 24)])
        clean[0] = 0
        result = certify(observe(clean, rng, 2, sd), anchor=0, curvature=0, radius=1, risk=risk)
        wrong += 1 not in result.anchors[0].retained
        short += result.noise_sd_bound < 0.02
    assert wrong <= stats.binom.ppf(0.999, trials, risk)
    assert short <= stats.binom.ppf(0.999, trials, 0.04 * risk)


def test_anisotropy_with_too_few_replicates_to_test_the_rest_is_an_abstention():
    rng = np.random.default_rng(6)
    views = observe(rng.normal(size=(50, 40)), rng, 2, np.r_[0.1, [0.01] * 39])
    result = certify(views, **SPHERE)
    assert result.anchors[0].cause == Reason.PREMISE_REFUTED
    assert "not isotropic" in result.reason
    assert "110 more replicates" in result.reason


def test_a_constant_feature_changes_nothing():
    plain, padded = (certify(np.pad(sphere(), [(0, 0), (0, 0), (0, k)]), **SPHERE) for k in (0, 2))
    assert (padded.anchors, padded.noise_sd_bound) == (plain.anchors, plain.noise_sd_bound)
    assert padded.notes == ("Constant features were left out: 3, 4.",)


def test_an_edge_is_named_when_every_dimension_is_refuted():
    rng = np.random.default_rng(7)
    clean = np.pad(np.r_[0.1, rng.random(999)][:, None], [(0, 0), (0, 2)])
    assert "An edge" in certify(observe(clean, rng), anchor=0, curvature=0, radius=0.5).reason


def test_single_views_need_a_declared_noise():
    views = sphere(sd=0.002)[:, 0]
    assert "2 replicates" in certify(views, **SPHERE).reason
    assert certify(views, **SPHERE, noise_sd=0.002).dimension == 2


def test_unequal_replicates_are_evened_out():
    frame = pd.DataFrame(sphere().reshape(-1, 3)).assign(key=np.repeat(np.arange(1500), 4))
    result = certify(frame.drop(index=[5, 6, 7, 11]), **SPHERE, id_column="key")
    assert (result.dimension, result.n_points, result.replicates) == (2, 1499, 3)
    with pytest.raises(InputError, match="Point 1 has no replicates"):
        certify(frame.drop(index=[5, 6, 7]), **SPHERE | {"anchor": 1}, id_column="key")


@pytest.mark.parametrize(("count", "sd"), [(60, 0.002), (1500, 0.06)])
def test_the_forecast_cure_works(count, sd):
    result = certify(sphere(count, sd=sd), **SPHERE)
    cure = result.cure
    assert result.dimension is None
    assert f"about {cure.points:,} points" in result.reason
    assert cure.points * cure.replicates <= 64 * count * 4
    answers = [
        certify(sphere(cure.points, seed, replicates=cure.replicates, sd=sd), **SPHERE).dimension
        for seed in range(1, 6)
    ]
    assert answers.count(2) >= 3


def test_anchors_of_different_dimension_give_no_common_one():
    rng = np.random.default_rng(4)
    clean = rng.permutation(np.vstack([sample_sphere(1500, rng), sample_circle(1500, rng) + 9]))
    anchors = [int(np.argmin(clean[:, 2] > 5)), int(np.argmax(clean[:, 2] > 5))]
    result = certify(observe(clean, rng), **SPHERE | {"anchor": anchors})
    assert (result.dimensions, result.dimension) == ((2, 1), None)
    assert result.to_xarray()["dimension"].values.tolist() == [2, 1]
    assert json.loads(json.dumps(result.to_dict()))["anchors"][1]["retained"] == [1]
    assert "1 or 2 at 2 of 2 anchors" in result.plot(Figure()).get_suptitle()


@pytest.mark.parametrize("count", [1, 2, 5, 30])
@pytest.mark.parametrize("radius", [None, 0.4])
def test_very_few_points_abstain(count, radius):
    result = certify(sphere(count), **SPHERE | {"radius": radius})
    assert result.dimension is None
    assert "points" in result.reason


@pytest.mark.parametrize(
    "mistake",
    [
        {"anchor": 1500},
        {"anchor": -1},
        {"anchor": 0.5},
        {"anchor": []},
        {"curvature": -1},
        {"curvature": None},
        {"radius": 0},
        {"radius": np.nan},
        {"risk": 1},
        {"noise_sd": -1},
    ],
)
def test_a_wrong_option_is_named(mistake):
    with pytest.raises(InputError, match=next(iter(mistake))):
        certify(sphere(), **SPHERE | mistake)


def test_data_whose_distances_underflow_are_refused():
    with pytest.raises(InputError, match="rescale"):
        certify(1e-170 * sphere(), anchor=0, curvature=0)
