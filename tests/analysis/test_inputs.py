import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from lowdim.analysis.errors import InputError
from lowdim.analysis.inputs import as_sample


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


def table(n=60):
    return pd.DataFrame(normal(n, 3), columns=["a", "b", "c"])


def test_replicates_split_into_means_and_orthonormal_contrasts():
    data = normal(7, 4, 3)
    sample = as_sample(data + 1e6)
    centred = (data - data.mean(axis=1, keepdims=True)).reshape(-1, 3)
    contrasts = sample.residuals()
    assert contrasts.shape == (21, 3)
    np.testing.assert_allclose(contrasts.T @ contrasts, centred.T @ centred, atol=1e-7)
    np.testing.assert_allclose(sample.means(), data.mean(axis=1) + 1e6)
    np.testing.assert_array_equal(sample.take(np.array([5, 2])).views(), data[[5, 2]] + 1e6)


def test_shuffled_rows_with_unequal_counts_are_grouped_and_rebuilt():
    ids = np.random.default_rng(1).permutation(np.repeat(np.arange(30), np.arange(30) % 3 + 1))
    frame = table() * 0.01 + normal(30, 3)[ids]
    frame = frame.assign(SampleID=[f"s{i}" for i in ids], kind=ids % 2, scan=np.arange(60))
    sample = as_sample(frame)
    expected = frame.groupby("SampleID", sort=False)[["a", "b", "c"]].mean()
    assert list(sample.labels) == list(expected.index)
    np.testing.assert_allclose(sample.means(), expected)
    assert sample.residuals().shape == (30, 3)
    assert sample.views().shape == (30, 1, 3)
    rebuilt = sample.rebuild(sample.means())
    assert list(rebuilt) == ["a", "b", "c", "SampleID", "kind"]
    np.testing.assert_allclose(rebuilt.set_index("SampleID")[["a", "b", "c"]], expected)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Unnamed: 0", np.arange(60)),
        ("n", np.arange(1, 61)),
        ("barcode", np.random.default_rng(0).permutation(1000)[:60]),
        ("y", np.arange(60) % 3),
        ("time", np.sqrt(np.arange(60))),
        ("t", np.sqrt(np.arange(60))),
        ("Elapsed time (s)", np.sqrt(np.arange(60) % 20)),
        ("mouse", np.arange(60) % 30),
        ("stamp", np.arange(60) ** 2 // 50),
        ("species", ["p", "q"] * 30),
        ("batch_id", np.arange(60) // 20),
    ],
)
def test_ids_and_labels_are_set_aside_with_a_note(name, values):
    sample = as_sample(table().assign(**{name: values}))
    assert sample.feature_names == ("a", "b", "c")
    assert sample.n_points == 60
    assert f"'{name}'" in sample.notes[0]


def test_a_column_in_other_units_is_pointed_out():
    assert "'c' varies" in as_sample(table() * [1, 1, 1000]).notes[0]
    assert as_sample(table().assign(reaction_time=normal(60) + 3)).notes == ()


def test_replicates_under_another_name_are_pointed_out_but_not_merged():
    wells = np.arange(60) // 2
    frame = (table() * 0.01 + normal(30, 3)[wells]).assign(well=[f"w{well}" for well in wells])
    sample = as_sample(frame)
    assert sample.n_points == 60
    assert "'well' are alike" in sample.notes[1]


def test_a_path_is_read_and_features_may_be_a_range(tmp_path):
    table().assign(d=normal(60)).to_csv(tmp_path / "data.csv")
    assert as_sample(tmp_path / "data.csv").feature_names == ("a", "b", "c", "d")
    assert as_sample(str(tmp_path / "data.csv"), features=["b:d"]).feature_names == ("b", "c", "d")
    with pytest.raises(InputError, match="no column 'd:b'"):
        as_sample(tmp_path / "data.csv", features=["d:b"])


def test_counts_and_named_features_are_kept():
    counts = pd.DataFrame(np.random.default_rng(0).poisson(3, (60, 5)))
    assert as_sample(counts).n_features == 5
    assert as_sample(table().assign(refractive_index=normal(60))).n_features == 4
    assert as_sample(table().assign(time=1.0), features=["a", "time"]).n_features == 2
    assert "Column 0 counts" in as_sample(np.c_[np.arange(60), normal(60, 2)]).notes[0]


@pytest.mark.parametrize("wrap", [np.asarray, pd.DataFrame, xr.DataArray, da.from_array])
def test_missing_values_are_reported_with_their_rows(wrap):
    data = normal(20, 3)
    data[[4, 17], 1] = np.nan
    with pytest.raises(InputError, match=r"Missing values in rows 4, 17 \(column 1\)"):
        as_sample(wrap(data)).load()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.zeros(5), "shape"),
        (np.zeros((0, 3)), "empty"),
        ([[1, 2], [3]], "rectangular"),
        (np.ones((3, 2), complex), "real numbers"),
        (np.array([[1.0, np.inf]]), "Infinite"),
        (np.zeros((2, 100_001)), "limit is 100,000"),
        (da.zeros((10**6, 1000)), "limit is 250,000,000"),
        (pd.DataFrame({"a": ["1.5", "oops", "2.5"]}), "'oops' in rows 1"),
        (pd.DataFrame({"a": ["x", "y"]}), "No column"),
    ],
)
def test_mistakes_name_their_cause(data, message):
    with pytest.raises(InputError, match=message):
        as_sample(data).load()


def test_data_array_axes_go_by_name():
    data = xr.DataArray(
        normal(2, 4, 9, 3), dims=["replicate", "x", "sample", "y"], coords={"x": [1, 2, 4, 8]}
    )
    sample = as_sample(data.chunk(sample=4))
    assert (sample.n_points, sample.n_features) == (9, 12)
    means = np.concatenate([block.means() for block in sample.blocks()])
    xr.testing.assert_allclose(sample.rebuild(means), data.mean("replicate"))
