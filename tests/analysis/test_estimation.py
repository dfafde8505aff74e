import inspect
import json

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from matplotlib.figure import Figure
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_info, threadpool_limits

import lowdim
from lowdim.analysis import cloud, sample


def generator(seed=0):
    return np.random.default_rng(seed)


def rotated(points, q):
    return points @ np.linalg.qr(generator(9).normal(size=(q, points.shape[1])))[0].T


def sphere(n, d):
    points = generator(1).normal(size=(n, d + 1))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def ball(n, d):
    return sphere(n, d - 1) * generator(2).uniform(size=(n, 1)) ** (1 / d)


def views(points, sd, replicates):
    return points[:, None] + sd * generator(3).normal(
        size=(len(points), replicates, points.shape[1])
    )


def noisy(points, sd):
    return views(points, sd, 1)[:, 0]


PATCH = rotated(generator().uniform(size=(400, 2)), 30)


@pytest.mark.parametrize(
    ("data", "note"),
    [
        (np.r_[PATCH, PATCH[:40]], "Duplicates of earlier points were left out: 40"),
        (PATCH + 1e6, ""),
        (PATCH * 1e-6, ""),
        (PATCH.astype(np.float32), ""),
        (np.r_[PATCH, np.full((1, 30), 1000 / np.sqrt(30))], "far from all others"),
        (pd.DataFrame(PATCH).assign(id=range(400)), "'id'"),
        (xr.DataArray(PATCH.T, dims=["feature", "sample"]), "along 'sample'"),
        (PATCH[:50], ""),
        (np.c_[noisy(PATCH, 0.01), np.ones((400, 9))], "Constant features"),
        (PATCH[:, None].repeat(3, axis=1), "exact copies"),
        (noisy(np.tile(PATCH[:60], 40), 0.01), "projected at random"),
    ],
)
def test_awkward_forms_of_a_flat_patch(data, note):
    result = lowdim.estimate(data)
    assert result.dimension == 2
    assert note in " ".join(result.notes)


@pytest.mark.parametrize("d", [1, 2, 5, 10])
@pytest.mark.parametrize("replicates", [1, 3])
def test_noisy_spheres_and_their_noise(d, replicates):
    result = lowdim.estimate(views(rotated(sphere(1500, d), 20), 0.04, replicates))
    assert result.dimension == d
    assert result.noise_sd == pytest.approx(0.04, rel=0.12)
    assert result.radius_range[0] <= result.radius <= result.radius_range[1]


@pytest.mark.parametrize("q", [2, 3, 5, 6, 10])
def test_the_rim_of_a_solid_is_not_a_step(q):
    rng = generator()
    for solid in (ball(3000, q), rng.uniform(size=(3000, q)), rng.normal(size=(3000, q))):
        result = lowdim.estimate(solid)
        assert (result.dimension, result.noise_sd) == (q, None)


def test_a_faint_step_that_is_no_rim_counts():
    turn, height = generator().uniform([1.5 * np.pi, 0], [4.5 * np.pi, 21], (2500, 2)).T
    roll = np.c_[turn * np.cos(turn), height, turn * np.sin(turn)]
    assert lowdim.estimate(noisy(roll, 1.3)).dimension == 2


def test_strong_noise_does_not_make_the_linear_span_the_answer():
    frames = np.linalg.qr(generator().normal(size=(2500, 5, 2)))[0]
    planes = rotated((frames @ frames.mT).reshape(2500, 25), 50)
    assert lowdim.estimate(noisy(planes, 0.077)).dimension == 6


@pytest.mark.parametrize("d", [2, 10])
def test_curvature_is_not_reported_as_noise(d):
    assert not lowdim.estimate(sphere(2500, d)).noise_sd


def test_noise_in_one_normal_direction_is_found_by_its_steadiness():
    assert lowdim.estimate(noisy(sphere(2500, 2), 0.02)).noise_sd == pytest.approx(0.02, rel=0.15)


def test_a_high_dimension_from_few_points_states_its_limit():
    result = lowdim.estimate(ball(512, 50))
    assert result.dimension == 50
    assert "With 512 points" in result.notes[-1]


def test_noise_that_hides_everything_gives_no_answer():
    for data in (views(1e-3 * PATCH, 1, 2), generator().normal(size=(100, 300))):
        result = lowdim.estimate(data, pointwise=True)
        assert result.dimension is None
        assert "noise hides" in result.reason
    assert "fill all their features" in lowdim.estimate(noisy(1e-3 * PATCH, 1)).notes[0]


@pytest.mark.parametrize("law", ["uniform", "normal"])
@pytest.mark.parametrize("sides", [(2, 1), (3, 1), (5, 1), (3, 2, 1), (1, 1, 0.5), (4, 3, 2, 1, 1)])
def test_the_short_sides_of_a_solid_count(law, sides):
    q = len(sides)
    result = lowdim.estimate(rotated(getattr(generator(), law)(size=(2000, q)) * sides, q))
    assert (result.dimension, result.noise_sd) == (q, None)
    assert result.radius_range[0] <= result.radius <= result.radius_range[1]


def test_a_thin_side_counts_if_it_has_edges_or_the_data_are_declared_exact():
    assert lowdim.estimate(generator().uniform(size=(2000, 3)) * [1, 1, 0.1]).dimension == 3
    pancake = generator().normal(size=(2000, 3)) * [1, 1, 0.1]
    assert lowdim.estimate(pancake).dimension == 2
    assert lowdim.estimate(pancake, noise_sd=0).dimension == 3


def test_exact_data_keep_the_last_of_many_unequal_sides():
    box = generator().uniform(size=(2000, 8)) * np.arange(1, 9)
    assert lowdim.estimate(box, noise_sd=0).dimension == 8


def test_declared_noise_is_not_counted_as_a_side():
    slab = generator().uniform(size=(2000, 3)) * [1, 1, 0.1]
    assert lowdim.estimate(slab, noise_sd=0.03).dimension == 2


@pytest.mark.parametrize("law", ["uniform", "normal"])
@pytest.mark.parametrize("q", [3, 4, 30])
def test_gaussian_noise_on_a_plane_is_noise_and_a_note_says_so(law, q):
    plane = getattr(generator(), law)(size=(2000, 2))
    result = lowdim.estimate(noisy(rotated(plane, q), 0.2 * plane.std() * np.sqrt(2 / q)))
    assert result.dimension == 2
    assert any("taken for noise" in note and "noise_sd=0" in note for note in result.notes)
    assert not any("taken for" in note for note in lowdim.estimate(rotated(plane, q)).notes)


def test_the_bends_of_a_long_noisy_curve_are_not_sides():
    along = generator().uniform(0, 20, 2000)
    for curve in (np.c_[along, np.sin(along)], sphere(2000, 1) * [3, 1]):
        assert lowdim.estimate(noisy(curve, 0.1)).dimension == 1


def test_a_verb_runs_on_one_blas_thread_and_gives_the_others_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    seen = set()
    with threadpool_limits(2, "blas"):
        for verb in (lowdim.estimate, lowdim.denoise, lowdim.correlation):
            verb(PATCH, progress=lambda *_: seen.update(threads()))
            assert "noise_sd" in inspect.signature(verb).parameters
        assert (seen, threads()) == ({1}, {2})


def test_anisotropic_noise_is_whitened():
    sd = np.r_[np.full(4, 0.4), np.full(26, 0.01)]
    data = views(PATCH, sd, 2)
    assert lowdim.estimate(data.mean(axis=1)).dimension > 2
    assert lowdim.estimate(data).dimension == 2
    assert lowdim.estimate(data[:, 0], noise_sd=sd).dimension == 2


def test_noise_that_is_unequal_across_features_is_levelled_in_single_views():
    sd = 0.06 * np.exp(0.4 * generator(4).normal(size=40))
    result = lowdim.estimate(noisy(rotated(sphere(1500, 2), 40), sd))
    assert result.dimension == 2
    assert "unequal across features" in result.notes[0]
    assert result.noise_sd == pytest.approx(np.sqrt(np.mean(sd**2)), rel=0.12)


def test_features_with_a_signal_of_their_own_are_not_levelled():
    padded = np.pad(generator().uniform(size=(1500, 12)), ((0, 0), (0, 12)))
    assert lowdim.estimate(noisy(padded, 0.08)).dimension == 12


def test_a_dense_trajectory_on_a_torus_is_not_a_curve():
    time = 0.002 * np.arange(100_000)
    orbit = np.column_stack([wave(rate * time) for rate in (1, 1.618) for wave in (np.cos, np.sin)])
    result = lowdim.estimate(orbit)
    assert result.dimension == 2
    assert "Theiler window" in result.notes[0]
    assert lowdim.estimate(orbit[:1500]).dimension == 1


def test_separate_clusters_are_not_a_line():
    centres = 10 * generator(1).normal(size=(3, 4))
    result = lowdim.estimate(noisy(centres.repeat(300, axis=0), 1))
    assert result.dimension == 4
    assert "clusters" in result.notes[-1]


@pytest.mark.parametrize("sd", [0, 0.005])
def test_each_part_of_a_mixture_gets_its_own_dimension(sd):
    parts = [np.pad(ball(800, d), ((0, 0), (0, 3 - d))) + 3 * d for d in (1, 2, 3)]
    result = lowdim.estimate(noisy(rotated(np.concatenate(parts), 12), sd), pointwise=True)
    assert np.mean(result.pointwise == np.repeat([1, 2, 3], 800)) > 0.95


def test_streaming_reaches_scales_that_the_pilot_misses(monkeypatch):
    angle = generator().uniform(0, 2 * np.pi, 30_000)
    coil = np.c_[np.cos(angle), np.sin(angle), np.cos(50 * angle), np.sin(50 * angle)]
    assert lowdim.estimate(coil[:1000]).dimension == 2
    monkeypatch.setattr(cloud, "PILOT_POINTS", 1000)
    monkeypatch.setattr(sample, "_BLOCK_VALUES", 12_000)
    monkeypatch.setattr(sample, "MAX_LOADED_VALUES", 12_000)
    calls = []
    lazy = lowdim.estimate(da.from_array(coil, (7000, 2)), progress=lambda *c: calls.append(c))
    assert lazy.dimension == 1
    assert lazy.to_dict() == lowdim.estimate(coil).to_dict()
    assert calls == sorted(calls)
    assert calls[-1][0] == calls[-1][1]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (PATCH[:10], {}, "at least 20 points, and the data have 10"),
        (np.ones((50, 3)), {}, "20 distinct points, and the data have 1"),
        (PATCH, {"noise_sd": -1}, "noise_sd"),
        (PATCH, {"noise_sd": np.nan}, "noise_sd"),
        (PATCH, {"noise_sd": [1, 2]}, "30 positive numbers"),
        (PATCH, {"id_column": "id"}, "need a table"),
    ],
)
def test_mistakes(data, options, message):
    for verb in (lowdim.estimate, lowdim.denoise):
        with pytest.raises(lowdim.InputError, match=message):
            verb(data, **options)


def test_results_print_convert_and_plot(tmp_path):
    frame = pd.DataFrame(noisy(PATCH, 0.01), index=[f"p{row}" for row in range(400)])
    hidden = lowdim.estimate(frame, noise_sd=5)
    for result in (lowdim.estimate(frame, pointwise=True), hidden, lowdim.denoise(frame)):
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["n_points"] == 400
        assert repr(result).startswith(result.headline()[:40])
        result.to_xarray().to_netcdf(tmp_path / "result.nc")
        xr.testing.assert_equal(xr.load_dataset(tmp_path / "result.nc"), result.to_xarray())
        assert len(result.plot(Figure()).axes) >= 2


@pytest.mark.parametrize(
    ("sd", "replicates", "given"),
    [(0.03, 1, True), (0.03, 1, False), (0.05, 3, False), (np.geomspace(0.005, 0.2, 12), 3, False)],
)
def test_denoising_nears_the_limit_of_tangential_noise(sd, replicates, given):
    clean = rotated(sphere(1000, 2), 12) + 1e4
    data = views(clean, sd, replicates)
    result = lowdim.denoise(data, noise_sd=sd if given else None)
    ratio = np.linalg.norm(result.points - clean) / np.linalg.norm(data.mean(axis=1) - clean)
    assert ratio < 1.3 * np.sqrt(2 / 12)


def test_denoising_keeps_labels_and_order():
    frame = pd.DataFrame(noisy(PATCH, 0.01), index=generator().permutation(400)).add_prefix("x")
    frame.insert(3, "species", ["a", "b"] * 200)
    points = lowdim.denoise(frame).points
    assert list(points) == list(frame)
    pd.testing.assert_series_equal(points["species"], frame["species"])
    assert np.std(points.drop(columns="species").to_numpy() - PATCH) < 0.004
    np.testing.assert_array_equal(lowdim.denoise(PATCH).points, PATCH)
    with pytest.raises(lowdim.InputError, match="give noise_sd"):
        lowdim.denoise(ball(300, 3))


@pytest.mark.filterwarnings("ignore:This needs at least")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_estimator_keeps_scikit_learn_conventions():
    check_estimator(lowdim.DimensionEstimator())
    fitted = lowdim.DimensionEstimator().fit(views(PATCH, 0.01, 2))
    assert (fitted.dimension_, fitted.n_features_in_) == (2, 30)
    np.testing.assert_array_equal(fitted.dimension_pw_, np.full(400, 2))
