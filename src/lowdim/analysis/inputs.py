"""Arrays, DataFrames and DataArrays, each turned into a `Sample`."""

import sys
from collections.abc import Callable, Hashable, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lowdim.analysis.errors import InputError, listing
from lowdim.analysis.sample import MAX_FEATURES, Sample, require_finite

if TYPE_CHECKING:
    import xarray as xr

_SHAPES = "pass (points, features) or (points, replicates, features)"
MAX_DISTANCE_FEATURES = 5_000
_REPLICATE_AXES = {"replicate", "rep", "repeat", "repetition", "view", "scan"}
_POINT_AXES = {"point", "sample", "observation", "obs", "row", "time"}
_FIELD_AXES = {"x", "y", "z", "lat", "lon", "latitude", "longitude", "height", "width", "level"}


def as_sample(
    data: Any, *, id_column: Hashable | None = None, features: Sequence[Hashable] | None = None
) -> Sample:
    """Check the data and put them in one form.

    Args:
        data: an array (numpy or dask), a DataFrame or a DataArray, as (points, features) or
            (points, replicates, features), or a file's path. A `Sample` passes through.
        id_column: in a DataFrame, the column or index level whose rows are replicates of one
            point. By default an id column is used when its repeats look like replicates.
        features: in a DataFrame, the columns to use. By default all numeric columns that do
            not look like an id, an index or a label; the notes name the rest.
    """
    if isinstance(data, str | PathLike):
        from lowdim.analysis.reading import read

        return read(data, id_column=id_column, features=features)
    if _is_instance(data, "pyarrow", "Table") or _is_instance(data, "polars", "DataFrame"):
        data = data.to_pandas()  # as an array, its ids and labels would pass for features
    if _is_instance(data, "pandas", "DataFrame"):
        from lowdim.analysis.frames import sample_from_frame

        return sample_from_frame(data, id_column, features)
    if id_column is not None or features is not None:
        raise InputError("id_column and features name columns, so they need a table.")
    if isinstance(data, Sample):
        return data
    if _is_instance(data, "xarray", "DataArray"):
        return _from_data_array(data)
    if _is_instance(data, "xarray", "Dataset"):
        raise InputError(f"Pass one variable of the dataset: {listing(list(data.data_vars))}.")
    if hasattr(data, "toarray"):
        raise InputError("Sparse matrices are not supported; pass data.toarray().")
    return _from_array(data, lambda values: values)


def load_for_distances(sample: Sample) -> Sample:
    """The sample in memory and without constant features, for `certify` and `correlation`."""
    if sample.n_features > MAX_DISTANCE_FEATURES:
        raise InputError(
            f"The data have {sample.n_features:,} features, and the limit here is "
            f"{MAX_DISTANCE_FEATURES:,}; project them with a map that does not depend on the data."
        )
    sample, _ = sample.without_constant_features()
    if 0 < (spread := np.ptp(sample.rows, axis=0).max()) < 1e-100:  # its square rounds to zero
        raise InputError(f"The values differ by only {spread:.1g}; rescale them to larger units.")
    return sample


def _is_instance(data: Any, module: str, name: str) -> bool:
    # An array's user should not wait for pandas and xarray to be imported.
    return module in sys.modules and isinstance(data, getattr(sys.modules[module], name))


def _from_array(
    data: Any,
    rebuild: Callable[[NDArray[np.float64]], Any],
    labels: NDArray[Any] | None = None,
    notes: tuple[str, ...] = (),
) -> Sample:
    lazy = _is_instance(data, "dask.array", "Array")
    values: Any = data if lazy else _numeric_array(data)
    if values.dtype.kind not in "biuf":
        raise InputError(f"The data must be real numbers, not {values.dtype}.")
    if values.ndim not in (2, 3):
        raise InputError(f"The data have shape {values.shape}; {_SHAPES}.")
    if np.isnan(values.size):
        raise InputError("The dask array's size is unknown; call compute_chunk_sizes() first.")
    n_points, n_features = values.shape[0], values.shape[-1]
    require_size(values.size // max(n_features, 1), n_features)
    replicates = values.shape[1] if values.ndim == 3 else 1
    if lazy:
        values = values.rechunk(("auto", *[-1] * (values.ndim - 1)), block_size_limit=2**25)
    rows = values.reshape(n_points * replicates, n_features)
    names = tuple(str(column) for column in range(n_features))
    row_labels = np.arange(n_points) if labels is None else labels
    if not lazy:
        require_finite(rows, lambda bad: row_labels[bad // replicates], names)
        notes += _counter_notes(rows)
    return Sample(rows, np.full(n_points, replicates), row_labels, names, notes, rebuild)


def _numeric_array(data: Any) -> NDArray[Any]:
    if np.ma.isMaskedArray(data):
        return np.ma.filled(data.astype(np.float64), np.nan)
    try:
        values = np.asarray(data)
        return values.astype(np.float64) if values.dtype == object else values
    except (TypeError, ValueError) as error:
        raise InputError(f"The data are not a rectangular array of numbers; {_SHAPES}.") from error


def require_size(n_rows: int, n_features: int) -> None:
    """Refuse empty data, and more features than the verbs can handle."""
    if n_rows == 0 or n_features == 0:
        raise InputError(f"The data are empty: {n_rows} rows and {n_features} features.")
    if n_features > MAX_FEATURES:
        raise InputError(
            f"The data have {n_features:,} features, and the limit is {MAX_FEATURES:,}; "
            "check that rows are points, or project onto fewer features."
        )


def _counter_notes(rows: NDArray[Any]) -> tuple[str, ...]:
    """An array has no names to go by, so a column that counts the rows is kept, with a note."""
    head = rows[:1000].astype(np.float64)
    counters = np.flatnonzero((np.diff(head, axis=0) == 1).all(axis=0) & (len(head) > 4))
    return tuple(
        f"Column {column} counts the rows and is used as a feature; drop it if it is an index."
        for column in counters
    )


def _from_data_array(data: "xr.DataArray") -> Sample:
    """Axes go by their names where those are telling, and otherwise by position."""
    if data.ndim < 2:
        raise InputError(f"The data have shape {data.shape}; {_SHAPES}.")

    def named(axes: Sequence[Hashable], names: set[str]) -> list[Hashable]:
        return [axis for axis in axes if {str(axis).lower(), str(axis).lower()[:-1]} & names]

    replicate = named(data.dims, _REPLICATE_AXES)[:1] if data.ndim > 2 else []
    others = [axis for axis in data.dims if axis not in replicate]
    point = (named(others, _POINT_AXES) or others)[0]
    feature = [axis for axis in others if axis != point]
    if data.ndim == 3 and not replicate and not named(feature[:1], _FIELD_AXES):
        replicate, feature = feature[:1], feature[1:]

    ordered = data.transpose(point, *replicate, *feature)
    template = ordered.isel(dict.fromkeys(replicate, 0), drop=True)
    kept = [axis for axis in data.dims if axis not in replicate]

    def rebuild(values: NDArray[np.float64]) -> "xr.DataArray":
        rebuilt = template.copy(data=values.reshape(template.shape)).transpose(*kept)
        # The input's packing, such as integers with a scale factor, would round the new values.
        return rebuilt.drop_encoding()

    note = (
        f"Points lie along '{point}', "
        + "".join(f"replicates along '{axis}', " for axis in replicate)
        + f"features along {listing([repr(axis) for axis in feature])}."
    )
    shape = (*ordered.shape[: 1 + len(replicate)], int(np.prod(template.shape[1:])))
    labels = data[point].to_numpy() if point in data.coords else None
    return _from_array(ordered.data.reshape(shape), rebuild, labels, (note,))
