import json

import netCDF4
import numpy as np
import pytest
import xarray as xr

from lowdim.pipeline import store
from lowdim.pipeline.compare import differences
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.errors import PipelineError
from lowdim.pipeline.files import replacing
from lowdim.pipeline.seeds import Streams


def dataset(values):
    return xr.Dataset({"x": variable("trial sensor", values, "a value")})


def test_round_trip_is_exact_lazy_and_chunked_by_sample(tmp_path):
    values = np.random.default_rng(0).standard_normal((3000, 256))
    store.write(dataset(values), tmp_path / "a.nc", {"seed": 2**100})
    opened = store.read(tmp_path / "a.nc")
    assert opened["x"].chunks == ((2048, 952), (256,))
    assert opened.encoding["provenance"] == {"seed": 2**100}
    np.testing.assert_array_equal(opened["x"], values)


def test_format_1_opens(tmp_path):
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        file.setncatts({"lowdim_format": 1, "provenance": '{"seed": 3}'})
        file.createDimension("trial", 2)
        file.createVariable("x", "f8", ("trial",))[:] = [1.5, 2.5]
    assert store.read(tmp_path / "a.nc")["x"].values.tolist() == [1.5, 2.5]


def test_a_newer_format_is_refused(tmp_path):
    xr.Dataset(attrs={"lowdim_format": store.FORMAT_VERSION + 1}).to_netcdf(tmp_path / "a.nc")
    with pytest.raises(PipelineError, match="newer lowdim"):
        store.read(tmp_path / "a.nc")


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(ZeroDivisionError), replacing(tmp_path / "a") as partial:
        partial.write_text("new")
        raise ZeroDivisionError
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


def test_streams_depend_on_their_names_alone():
    def first(*names, seed=1, study="a"):
        return Streams.of(seed, study).generator(*names).random()

    assert first("x", 3, 0.5) == first("x", np.int64(3), np.float64(0.5)) == first("x", 3.0, 0.5)
    others = [first("x", 3), first("x", 4), first("x3"), first("x", "3"), first(3, "x")]
    assert len({*others, first("x", 3, seed=2), first("x", 3, study="b")}) == 7


def test_compare_lists_each_differing_value(tmp_path):
    for name, last in (("a", 1.0), ("b", 1.25)):
        root = tmp_path / name
        root.mkdir()
        store.write(dataset([[np.nan, np.inf, last]]), root / "x.nc", {"run": name})
        (root / "r.json").write_text(json.dumps({"claims": [{"id": "c", "observed": last}]}))
        (root / "manifest.json").write_text(json.dumps({"outputs": {"x.nc": 0, "r.json": 0}}))
    assert list(differences(tmp_path / "a", tmp_path / "a")) == []
    assert list(differences(tmp_path / "a", tmp_path / "b")) == [
        "r.json: claims c observed: 1.0 and 1.25",
        "x.nc: x: 1 of 3 values differ, by up to 0.25",
    ]
