"""Outputs keep the input's labels and form, appear whole, and never replace an input."""

import itertools
import zipfile

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from lowdim.analysis.errors import InputError
from lowdim.analysis.reading import read
from lowdim.analysis.writing import replacing, write

VALUES = np.random.default_rng(0).normal(size=(12, 3))


def copy(source, target, **options):
    sample = read(source, **options)
    write(sample.rebuild(sample.means()), target, like=sample)


def test_a_table_comes_back_byte_for_byte(tmp_path):
    rows = [f"{row:03};{row % 2},50;{x};NA;{y}" for row, (x, y, _) in enumerate(VALUES)]
    lines = ["\ufeffMessung 3;;;;", "", ";dose;x;Präparat;y", ";mg;mm;;mm", *rows, ""]
    (tmp_path / "a.csv").write_bytes("\r\n".join(lines).replace(".", ",").encode())
    copy(tmp_path / "a.csv", tmp_path / "b.csv", features=["x", "y"])
    assert (tmp_path / "b.csv").read_bytes() == (tmp_path / "a.csv").read_bytes()


def test_replicates_become_one_row_in_the_order_of_first_sight(tmp_path):
    (tmp_path / "a.tsv").write_text("id\trep\tx\n09\t1\t1.5\n01\t1\t7.5\n09\t2\t2.5\n01\t2\t8.5\n")
    copy(tmp_path / "a.tsv", tmp_path / "b.tsv", id_column="id")
    assert (tmp_path / "b.tsv").read_text() == "id\tx\n09\t2.0\n01\t8.0\n"


def test_every_format_converts_to_every_other(tmp_path):
    suffixes = [".csv", ".tsv", ".npy", ".npz", ".nc", ".parquet"]
    frame = pd.DataFrame(VALUES, columns=list("xyz"))
    frame["site/plot"] = frame["feature"] = list("abcdefghijkl")
    frame.to_csv(tmp_path / "start.csv", index=False)
    for first, second in itertools.product(suffixes, suffixes):
        copy(tmp_path / "start.csv", tmp_path / f"a{first}")
        copy(tmp_path / f"a{first}", tmp_path / f"b{second}")
        np.testing.assert_array_equal(read(tmp_path / f"b{second}").means(), VALUES)


def test_netcdf_keeps_coordinates_attributes_and_other_variables(tmp_path):
    source = xr.Dataset(
        {
            "signal": (("time", "scan", "band"), VALUES.reshape(6, 2, 3), {"units": "V"}),
            "site": ("time", list("abcdef")),
        },
        {"time": ("time", np.arange(6), {"units": "days since 2020-01-01"}), "band": [4, 5, 6]},
        {"title": "run 3"},
    )
    source.to_netcdf(tmp_path / "a.nc")
    copy(tmp_path / "a.nc", tmp_path / "b.nc")
    expected = source.assign(signal=source["signal"].mean("scan", keep_attrs=True))
    xr.testing.assert_identical(xr.load_dataset(tmp_path / "b.nc", decode_times=False), expected)


def test_npz_keeps_its_other_arrays(tmp_path):
    np.savez(tmp_path / "a.npz", data=VALUES, names=np.array(["a", None] * 6))
    copy(tmp_path / "a.npz", tmp_path / "b.npz")
    with zipfile.ZipFile(tmp_path / "a.npz") as old, zipfile.ZipFile(tmp_path / "b.npz") as new:
        assert [new.read(name) for name in old.namelist()] == list(map(old.read, old.namelist()))


def test_the_input_is_refused_under_any_name(tmp_path):
    np.save(tmp_path / "a.npy", VALUES)
    (tmp_path / "soft.npy").symlink_to("a.npy")
    (tmp_path / "hard.npy").hardlink_to(tmp_path / "a.npy")
    (tmp_path / "folder").symlink_to(".")
    sample = read(tmp_path / "a.npy")
    for name in ("a.npy", "soft.npy", "hard.npy", "folder/a.npy"):
        with pytest.raises(InputError, match="is the input"):
            write(2 * VALUES, tmp_path / name, like=sample)
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), VALUES)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "a.csv") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
