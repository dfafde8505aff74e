"""Read a user's file into a `Sample`. Nothing is ever unpickled."""

import codecs
import zipfile
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lowdim.analysis.errors import InputError, listing
from lowdim.analysis.inputs import as_sample
from lowdim.analysis.sample import MAX_LOADED_VALUES, Sample

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from lowdim.analysis.delimited import Dialect, TextTable

FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".dat"], "text"),
    ".npy": "NPY",
    ".npz": "NPZ",
    **dict.fromkeys([".nc", ".nc4", ".netcdf"], "NetCDF"),
    **dict.fromkeys([".parquet", ".pq"], "Parquet"),
}
MAX_TEXT_BYTES = 1_000_000_000
_BLOCK_BYTES = 2**25
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True, eq=False)
class FileSample(Sample):
    """A sample that remembers its file, so that `write` can keep its form and spare it."""

    path: Path
    variable: str | None = None
    dialect: "Dialect | None" = None


def format_of(path: Path) -> str:
    """The format that the file's extension stands for."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(
            f"{path}: the extension must be one of {', '.join(FORMATS)}. "
            "Save a spreadsheet as CSV; pickles are never read."
        )
    return FORMATS[path.suffix.lower()]


def read(
    path: str | PathLike[str],
    *,
    id_column: Hashable | None = None,
    features: Sequence[Hashable] | None = None,
    variable: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
    encoding: str | None = None,
) -> FileSample:
    """Read a CSV, TSV, NPY, NPZ, NetCDF or Parquet file for any of the verbs.

    NetCDF and NPY files stay on disk until their values are needed.

    Args:
        id_column: in a table, the column whose equal values mark the replicates of a point.
        features: in a table, the columns to use; by default those that hold measurements.
        variable: in an NPZ or NetCDF file with several arrays, the one to use.
        separator: in a text file, one character, "tab" or "space"; by default found.
        decimal: in a text file, "." or ","; by default found.
        header_line: in a text file, the line of the columns' names, counted from 1, or 0 if
            there is none; by default found.
        encoding: of a text file; by default UTF-8, or UTF-16 after its byte-order mark.
    """
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path}: {'this is not a file' if path.exists() else 'no such file'}.")
    kind = format_of(path)
    spelling = {
        "separator": separator,
        "decimal": decimal,
        "header_line": header_line,
        "encoding": encoding,
    }
    spelling = {name: value for name, value in spelling.items() if value is not None}
    try:
        if spelling and kind != "text":
            raise InputError(f"Only a text file has a {listing(list(spelling))}.")
        if variable is not None and kind not in ("NPZ", "NetCDF"):
            raise InputError("Only NPZ and NetCDF files have variables; a table has features.")
        if kind == "text":
            return _read_text(path, id_column, features, spelling)
        try:
            data, variable = _OPENERS[kind](path, variable)
        except InputError:
            raise
        except (ValueError, EOFError, OSError, zipfile.BadZipFile) as error:
            raise InputError(f"This cannot be read as {kind}: {_cause(error)}") from error
        return _from_file(as_sample(data, id_column=id_column, features=features), path, variable)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error.__cause__


def open_netcdf(path: Path) -> "xr.Dataset":
    """The dataset, with nothing read yet and its times left as they are stored."""
    import xarray as xr

    return xr.open_dataset(
        path, engine="netcdf4", decode_times=False, decode_timedelta=False, decode_coords="all"
    )


def _cause(error: Exception) -> str:
    if "pickle" in str(error) or "Python objects" in str(error):
        return "it holds Python objects or is no array file, and pickles are never read."
    return (getattr(error, "strerror", None) or str(error)).splitlines()[0].rstrip(".") + "."


def _from_file(
    sample: Sample, path: Path, variable: str | None, dialect: "Dialect | None" = None
) -> FileSample:
    parts = {field.name: getattr(sample, field.name) for field in fields(sample)}
    return FileSample(**parts, path=path, variable=variable, dialect=dialect)


def _read_text(
    path: Path,
    id_column: Hashable | None,
    features: Sequence[Hashable] | None,
    spelling: dict[str, Any],
) -> FileSample:
    from lowdim.analysis.delimited import read_table

    if (size := path.stat().st_size) > MAX_TEXT_BYTES:
        raise InputError(
            f"The file has {size / 1e9:.1f} GB, and the limit for text is "
            f"{MAX_TEXT_BYTES / 1e9:g} GB; convert it to NetCDF or NPY."
        )
    if (separator := spelling.get("separator")) is not None:
        spelling["separator"] = _SEPARATOR_NAMES.get(separator, separator)
        if len(spelling["separator"]) != 1 or separator in '"\r\n':
            raise InputError("The separator must be one character, 'tab' or 'space'.")
    if spelling.get("decimal", ".") not in (".", ","):
        raise InputError("The decimal mark must be '.' or ','.")
    with path.open("rb") as file:  # a spreadsheet's "Unicode text" declares itself
        declared = (
            "utf-16" if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8"
        )
    encoding = spelling.setdefault("encoding", declared)
    try:
        "".encode(encoding)
    except LookupError as error:
        raise InputError(f"There is no encoding '{encoding}'; try cp1252 or utf-16.") from error
    try:
        table = read_table(path, id_column=id_column, features=features, **spelling)
    except UnicodeError as error:
        raise InputError(
            f"The text is not {encoding}; save it as UTF-8, or set the encoding (such as cp1252 "
            "or utf-16)."
        ) from error
    sample = as_sample(table.frame, id_column=id_column, features=features)
    return _from_file(_with_typed_labels(sample, table), path, None, table.dialect)


def _with_typed_labels(sample: Sample, table: "TextTable") -> Sample:
    """Give the labels back as they were typed, and number the points from 0, not by line."""
    import pandas as pd

    lines, used = table.frame.index, set(sample.feature_names)
    others = {
        name: cells.to_pandas().array for name, cells in table.text.items() if name not in used
    }
    typed = pd.DataFrame(others, index=lines)

    def rebuild(values: NDArray[np.float64]) -> "pd.DataFrame":
        frame = sample.rebuild(values)
        labels = {name: typed[name] for name in frame.columns if name not in used}
        return frame.assign(**labels).reset_index(drop=True)

    labels = sample.labels
    if not sample.has_replicates:
        unique = (column.to_numpy() for _, column in typed.items() if column.is_unique)
        labels = next(unique, np.arange(sample.n_points))
    elif labels.dtype.kind == "f" and (labels % 1 == 0).all():
        labels = labels.astype(np.int64)
    return replace(sample, labels=labels, notes=table.notes + sample.notes, rebuild=rebuild)


def _open_npy(path: Path, variable: str | None) -> tuple[Any, None]:
    return _tabulated(np.lib.format.open_memmap(path, mode="r")), None


def _open_npz(path: Path, variable: str | None) -> tuple[Any, str]:
    with zipfile.ZipFile(path) as archive:
        shapes = {}
        for member in archive.namelist():
            with archive.open(member) as file:
                old = np.lib.format.read_magic(file) == (1, 0)
                reader = "read_array_header_1_0" if old else "read_array_header_2_0"
                shape, _, dtype = getattr(np.lib.format, reader)(file)
            shapes[member.removesuffix(".npy")] = (shape, dtype)
    variable = _choose_variable(shapes, variable)
    _require_fit(int(np.prod(shapes[variable][0], dtype=float)))
    with np.load(path, allow_pickle=False) as arrays:
        return _tabulated(arrays[variable]), variable


def _open_netcdf(path: Path, variable: str | None) -> tuple[Any, str]:
    dataset = open_netcdf(path)
    shapes = {name: (array.shape, array.dtype) for name, array in dataset.data_vars.items()}
    variable = _choose_variable(shapes, variable)
    array = dataset[variable]
    # Blocks of whole rows, cut where the file's own chunks are, so that each is read once.
    first = array.dims[0] if array.ndim else None
    rows = max(1, _BLOCK_BYTES * array.sizes.get(first, 0) // max(1, array.nbytes))
    on_disk = array.encoding.get("preferred_chunks", {}).get(first, 1)
    if on_disk <= 4 * rows:
        rows = max(1, rows // on_disk) * on_disk
    array = array.chunk({axis: rows if axis == first else -1 for axis in array.dims})
    return array.expand_dims("feature", axis=1) if array.ndim == 1 else array, variable


def _open_parquet(path: Path, variable: str | None) -> tuple[Any, None]:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        _require_fit(sum(g.column(j).num_values for g in groups for j in range(g.num_columns)))
        table = file.read()
    for name, column in zip(table.column_names, table.columns, strict=True):
        if not pa.types.is_nested(column.type):
            continue
        # A column of vectors, as embeddings are stored, becomes one column for each entry.
        lengths = pc.unique(pc.list_value_length(column)) if column.type.num_fields == 1 else []
        if len(lengths) != 1 or not lengths[0].as_py():
            raise InputError(f"Column '{name}' is nested, and not as vectors of one length.")
        entries = range(lengths[0].as_py())
        rest = table.drop_columns(name)
        table = pa.table(
            rest.columns + [pc.list_element(column, j) for j in entries],
            rest.column_names + [f"{name}_{j}" for j in entries],
            metadata=table.schema.metadata,
        )
    return table.to_pandas().rename(columns=str), None


_OPENERS: dict[str, Callable[[Path, str | None], tuple[Any, str | None]]] = {
    "NPY": _open_npy,
    "NPZ": _open_npz,
    "NetCDF": _open_netcdf,
    "Parquet": _open_parquet,
}


def _tabulated(array: NDArray[Any]) -> Any:
    """A record array is a table, and a vector is one feature, such as a time series."""
    if array.dtype.names:
        import pandas as pd

        return pd.DataFrame(np.asarray(array).ravel())
    return array[:, None] if array.ndim == 1 else array


def _choose_variable(
    arrays: Mapping[Any, tuple[tuple[int, ...], np.dtype[Any]]], variable: str | None
) -> str:
    """The named array, or else the only one that could be the data."""
    described = listing([f"{name} {shape}" for name, (shape, _) in arrays.items()]) or "none"
    if variable is not None:
        if variable not in arrays:
            raise InputError(f"There is no variable '{variable}'; the file has {described}.")
        return variable
    axes = {name: len(shape) for name, (shape, dtype) in arrays.items() if dtype.kind in "biuf"}
    fitting = [name for name in axes if axes[name] > 1] or [name for name in axes if axes[name]]
    if not arrays:
        raise InputError("The file holds no arrays.")
    if len(fitting or arrays) != 1:
        raise InputError(f"Name the variable to use; the file has {described}.")
    return str(next(iter(fitting or arrays)))


def _require_fit(n_values: int) -> None:
    if n_values > MAX_LOADED_VALUES:
        raise InputError(
            f"The file holds {n_values:,} values, and the limit for this format is "
            f"{MAX_LOADED_VALUES:,}; convert it to NetCDF or NPY, which stay on disk."
        )
