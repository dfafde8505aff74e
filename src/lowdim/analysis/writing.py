"""Write points, results and plots: whole or not at all, and never over an input."""

import json
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lowdim.analysis.errors import InputError
from lowdim.analysis.reading import FileSample, format_of, open_netcdf
from lowdim.analysis.results import Result

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from lowdim.analysis.estimate_result import Estimate

PLOT_SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")
_TABBED = (".tsv", ".tab")


def check_output(path: Path, *inputs: Path) -> None:
    """Refuse a path that cannot be written, or that is an input under any name or link."""
    if path.exists():
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(f"{path} is the input; choose another name for the output.")
        if not path.is_file():
            raise InputError(f"{path} is not a file; name a file to write.")
    elif not path.resolve().parent.is_dir():
        raise InputError(f"The folder {path.resolve().parent} does not exist; create it first.")


def check_plot(path: Path) -> None:
    """Refuse a plot's name that tells no format."""
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"{path}: a plot's extension must be one of {', '.join(PLOT_SUFFIXES)}.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path whose file takes the place of `path` if the block succeeds."""
    target = path.resolve()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".lowdim-") as folder:
        temporary = Path(folder, f"part{path.suffix.lower()}")
        yield temporary
        temporary.replace(target)


def write(points: Any, path: str | PathLike[str], *, like: FileSample | None = None) -> None:
    """Write an array, DataFrame or DataArray in the format that the extension stands for.

    Args:
        like: what `read` gave. Its table dialect, its variable's name and the other arrays of
            an NPZ or NetCDF file are kept, and its file is never overwritten.
    """
    path = Path(path)
    kind = format_of(path)
    check_output(path, *([like.path] if like else []))
    name = (like and like.variable) or "points"
    same = like if like and format_of(like.path) == kind else None
    with replacing(path) as temporary:
        if kind == "text":
            _write_text(_as_frame(points), temporary, same)
        elif kind == "Parquet":
            _as_frame(points).rename(columns=str).to_parquet(temporary)
        elif kind == "NetCDF":
            _write_netcdf(_as_dataset(points, name, like), temporary, same)
        elif kind == "NPY":
            np.save(temporary, _as_array(points, like), allow_pickle=False)
        else:
            np.savez(temporary, **{name: _as_array(points, like)})  # type: ignore[arg-type]
            if same:
                _copy_other_arrays(same.path, temporary)


def to_json(result: Result) -> str:
    """The result as one strict JSON object."""
    return json.dumps({**result.to_dict(), "summary": result.headline()}, allow_nan=False)


def write_result(result: Result, path: Path) -> None:
    """Save the result as JSON, or as NetCDF with its arrays."""
    with replacing(path) as temporary:
        if temporary.suffix == ".json":
            temporary.write_text(to_json(result) + "\n")
        else:
            result.to_xarray().to_netcdf(temporary, engine="netcdf4")


def write_pointwise(result: "Estimate", path: Path) -> None:
    """Save each point's label and dimension as a table."""
    import pandas as pd

    write(pd.DataFrame({"point": result.labels, "dimension": result.pointwise}), path)


def write_plot(result: Result, path: Path) -> None:
    """Save the result's plot. No window opens, whatever matplotlib's backend."""
    from matplotlib.figure import Figure

    check_plot(path)
    figure = result.plot(Figure(figsize=(9, 3.8), layout="constrained"))
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=150)


def _as_frame(points: Any) -> "pd.DataFrame":
    import pandas as pd

    if isinstance(points, pd.DataFrame):
        return points
    index = None
    if hasattr(points, "dims"):
        axis = points.dims[0]
        index = points.indexes.get(axis)
    values = np.asarray(points).reshape(len(points), -1)
    return pd.DataFrame(values, index, [f"x{j}" for j in range(values.shape[1])])


def _as_array(points: Any, like: FileSample | None) -> NDArray[Any]:
    if hasattr(points, "columns") and like:
        points = points[list(like.feature_names)]
    return np.asarray(points, dtype=np.float64)


def _as_dataset(points: Any, name: str, like: FileSample | None) -> "xr.Dataset":
    import xarray as xr

    if isinstance(points, xr.DataArray):
        return points.to_dataset(name=name)
    values = _as_array(points, like)
    coords: dict[str, Any] = {}
    if hasattr(points, "columns"):
        features = list(like.feature_names if like else points.columns)
        labels = _with_index(points).drop(columns=features)
        for key, column in labels.items():
            allowed = re.sub(r"[^\w.+-]+", "_", str(key)).strip(".+-")  # as a NetCDF name
            while allowed in ("", "feature", name, *coords):
                allowed += "_"
            coords[allowed] = ("point", column.to_numpy())
        coords["feature"] = ("feature", np.array(features, dtype=str))
    axes = ("point", "replicate", "feature") if values.ndim == 3 else ("point", "feature")
    return xr.Dataset({name: (axes, values)}, coords)


def _with_index(frame: "pd.DataFrame") -> "pd.DataFrame":
    """The frame with an index that holds labels as its first column."""
    counts = frame.index.name is None and frame.index.dtype.kind == "i"
    return frame if counts else frame.reset_index()


def _write_text(frame: "pd.DataFrame", path: Path, like: FileSample | None) -> None:
    from lowdim.analysis.delimited import Dialect, write_table

    dialect = like.dialect if like and like.dialect else Dialect()
    if not like or like.path.suffix.lower() != path.suffix:
        if path.suffix in _TABBED:
            dialect = replace(dialect, separator="\t", titles=())
        elif path.suffix == ".csv":
            dialect = replace(dialect, separator=",", decimal=".", titles=())
    write_table(_with_index(frame), path, dialect)


def _write_netcdf(dataset: "xr.Dataset", path: Path, like: FileSample | None) -> None:
    if like is None:
        dataset.to_netcdf(path, engine="netcdf4")
        return
    with open_netcdf(like.path) as source:
        name = str(like.variable)
        points = dataset[name].squeeze(
            [a for a in dataset[name].dims if a not in source[name].dims]
        )
        replicates = set(source[name].dims) - set(points.dims)
        kept = source.drop_dims(replicates).chunk("auto" if source.nbytes > 2**28 else -1)
        kept.assign({name: points}).to_netcdf(path, engine="netcdf4", unlimited_dims=())


def _copy_other_arrays(source: Path, target: Path) -> None:
    """Copy as bytes, so that an array of Python objects is kept without being unpickled."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "a") as new:
        for member in sorted(set(old.namelist()) - set(new.namelist())):
            with old.open(member) as reader, new.open(member, "w", force_zip64=True) as writer:
                shutil.copyfileobj(reader, writer)
