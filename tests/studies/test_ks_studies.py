import numpy as np
import pytest
import xarray as xr
from pydantic import ValidationError

from lowdim.config.ks import Ensemble, Refinement, Trajectory
from lowdim.geometry.abstention import Reason
from lowdim.geometry.projection import local_project
from lowdim.pipeline.seeds import Streams
from lowdim.reporting import ks_ensemble as ensemble_reporting
from lowdim.reporting import ks_trajectory as trajectory_reporting
from lowdim.reporting.report import Published, Report
from lowdim.studies import ks_ensemble, ks_rollouts, ks_trajectory

STREAMS = Streams.of(1, "ks")
SHARED = {
    "plane": {"lengths": [12], "points": 12, "sensors": 4},
    "volume": {"lengths": [5], "points": 16, "sensors": 2},
    "dt": 0.25,
    "initial_rms": 0.1,
    "noise_sd": 0.03,
    "views": 16,
    "calibration_pairs": 200,
    "radius_multiplier": 1.0,
    "risk": 0.05,
}
ENSEMBLE = SHARED | {"t_end": 10, "pilot": 70, "prefixes": [20, 500], "test": 9, "design": 12}
TRAJECTORY = SHARED | {
    "design_window": [20, 30],
    "pilot_window": [30, 50],
    "anchor_window": [52, 55],
    "spacing": 0.5,
    "anchors": 4,
    "starts": 2,
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(ks_ensemble, "BLOCK", 16)
    monkeypatch.setattr(ks_ensemble, "QUERIES_PER_PASS", 4)


def ensemble(**changes):
    return Ensemble(**ENSEMBLE | {"shard_size": 70} | changes)


def run(settings):
    """The shards, observations and fit of the first case."""
    shards = [
        ks_rollouts.integrate(STREAMS, settings.cases[0], shard, 0.25, settings.t_end, 0.1).chunk()
        for shard in settings.shards
    ]
    observed = ks_ensemble.observe(STREAMS, shards, settings.noise_sd, settings.views, 200).load()
    fitted = ks_ensemble.fit(observed, settings.pilot_sizes, settings.radius_multiplier, 0.05)
    return shards, observed, fitted


def test_values_ignore_the_shard_size():
    for whole, sharded in zip(run(ensemble())[1:], run(ensemble(shard_size=23))[1:], strict=True):
        xr.testing.assert_identical(whole, sharded)


def test_a_larger_pilot_keeps_full_shards_and_extends_the_observations():
    small, large = ensemble(pilot=50, shard_size=20), ensemble(shard_size=20)
    assert large.shards[:2] == small.shards[:2]
    assert [shard["pilot"] for shard in large.shards[2:]] == [(40, 60), (60, 70)]
    assert (small.pilot_sizes, large.pilot_sizes) == ([20, 50], [20, 70])
    xr.testing.assert_identical(run(small)[1], run(large)[1].isel(pilot_rollout=slice(50)))


def test_observations_have_the_noise_of_an_average_and_share_none():
    (clean,), observed, _ = run(ensemble())
    noise = np.concatenate([observed[role] - clean[role] for role in ("pilot", "test", "design")])
    assert noise.std() == pytest.approx(0.03 / np.sqrt(16 * 16), rel=0.06)
    assert len(np.unique(noise.round(10), axis=0)) == len(noise)
    differences = observed["calibration"].diff("view")
    assert differences.std() == pytest.approx(0.03 * np.sqrt(2 / 16), rel=0.05)


def test_streamed_fit_equals_the_projection_in_memory():
    _, observed, fitted = run(ensemble())
    assert 2 < fitted["core_size"].max() < 70
    assert (fitted["possible_size"] > fitted["core_size"]).any()
    for size in (20, 70):
        ours = fitted.sel(pilot_size=size)
        radius, margin = float(ours["radius"]), float(ours["margin"])
        plain = local_project(observed["pilot"][:size], observed["test"], radius, margin)
        np.testing.assert_allclose(ours["projected"], plain.points, atol=1e-9)
        for name in ("rank", "core_size", "possible_size", "reason"):
            np.testing.assert_array_equal(ours[name].fillna(0), getattr(plain, name))


@pytest.mark.filterwarnings("ignore:All-NaN")
def test_abstentions_stay_missing_through_the_report():
    settings = ensemble(noise_sd=30)
    shards, _, fitted = run(settings)
    assert (fitted["reason"] == Reason.UNRESOLVED).all()
    scores = ks_ensemble.score([fitted], shards)
    published = [Published("ks.error.2d_L12.N70", "manifold: Table 4", "0.3", "error")]
    report = ensemble_reporting.report(
        Report("ks", published), scores, settings.cases[:1], {"pilot": 70, "test": 9, "design": 12}
    )
    assert report.macros["ks.abstentions"] == report.macros["ks.fits"] == r"\ensuremath{18}"
    assert report.judged["ks.error.2d_L12.N70"].verdict == "differs"
    assert ensemble_reporting.planes([fitted], shards).axes[1].texts[0].get_text() == "abstains"


def test_noiseless_observations_have_no_error_or_margin():
    shards, _, fitted = run(ensemble(noise_sd=0))
    scores = ks_ensemble.score([fitted], shards)
    assert scores["margin"] == scores["input_error"].max() == scores["denoising_error"].max() == 0
    assert scores["projection_error"].min() > 0


def test_sample_times_match_the_published_design():
    windows = {"design_window": [40, 60], "pilot_window": [60, 130], "anchor_window": [136, 160]}
    settings = Trajectory(**TRAJECTORY | windows | {"dt": 0.05, "spacing": 0.1, "anchors": 24})
    times = ks_trajectory.sample_times(settings)
    assert [len(part) for part in times] == [200, 701, 24]
    np.testing.assert_allclose([part[-1] for part in times], [59.9, 130, 160])


def test_a_decayed_trajectory_abstains_and_a_moving_one_does_not():
    settings = Trajectory(**TRAJECTORY | {"radius_multiplier": 1.4, "views": 10**6})
    moving, decayed = (ks_trajectory.follow(STREAMS, [case], settings) for case in settings.cases)
    assert (decayed["reason"] == Reason.UNRESOLVED).all()
    assert decayed["projection_error"].isnull().all()
    assert moving["projection_error"].median() > 100 * moving["input_error"].median()


@pytest.mark.parametrize(
    ("starts", "verdict"),
    [([2.9, 3, 3.1] * 3, "reproduced"), ([1.9, 2, 2.1] * 3, "differs"), ([1, 4], "not comparable")],
)
def test_one_published_start_is_judged_against_the_spread_of_ours(starts, verdict):
    report = Report("ks", [Published("ks.error", "manifold: Figure 7", "3.20", "error")])
    trajectory_reporting._over_starts(report, "error", np.array(starts, float))
    assert report.judged["ks.error"].verdict == verdict


def test_refinement_changes_shrink_with_the_step():
    refinement = Refinement(starts=2, grid_factor=2.6, smooth_points=4)
    coarse, fine = (
        ks_rollouts.compare_resolutions(STREAMS, ensemble().cases[:1], refinement, dt, 2, 0.1)
        for dt in (0.1, 0.05)
    )
    assert coarse["fine_points"] == 32
    ratio = (coarse["change"] / fine["change"]).sel(law="smooth", check="half_step")
    np.testing.assert_allclose(ratio, 16, rtol=0.2)
    assert 0 < fine["change"].sel(law="smooth", check="fine_grid").max() < 1e-3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"plane": {"lengths": [12], "points": 16, "sensors": 5}}, "must divide"),
        ({"plane": {"lengths": [12], "points": 15, "sensors": 5}}, "multiple of 2"),
        ({"plane": {"lengths": [12, 12.0], "points": 16, "sensors": 4}}, "repeated"),
        ({"pilot_window": [25, 50]}, "follow each other"),
        ({"spacing": 0.1}, "at least dt"),
        ({"spacing": 8}, "twice the spacing"),
    ],
)
def test_impossible_settings_are_refused(change, message):
    with pytest.raises(ValidationError, match=message):
        Trajectory(**TRAJECTORY | change)
