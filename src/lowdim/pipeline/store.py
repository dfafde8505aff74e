"""Reads and writes the NetCDF4 datasets that pass between rules."""

import json
import math
from pathlib import Path
from typing import Any

import netCDF4
import xarray as xr

from lowdim.pipeline.errors import PipelineError

FORMAT_VERSION = 1
CHUNK_BYTES = 2**22
# Every open variable has a cache of its own, by default large enough to hold a whole shard.
# A job that streams many shards would end up holding them all.
netCDF4.set_chunk_cache(size=CHUNK_BYTES)


def write(dataset: xr.Dataset, path: Path, provenance: dict[str, Any]) -> None:
    """Write `dataset`, chunked along each variable's first axis.

    A dask-backed variable streams to disk.
    """
    unnamed = [
        name for name, values in dataset.data_vars.items() if "long_name" not in values.attrs
    ]
    if unnamed:
        raise ValueError(f"Give these variables a long_name: {unnamed}")
    dataset = dataset.drop_encoding().assign_attrs(
        lowdim_format=FORMAT_VERSION, provenance=json.dumps(provenance, sort_keys=True)
    )
    encoding = {}
    for name, values in dataset.data_vars.items():
        if values.ndim and values.size and values.dtype.kind in "biuf":
            rows, *rest = values.shape
            fitting = max(1, CHUNK_BYTES // (values.dtype.itemsize * math.prod(rest)))
            encoding[name] = {"chunksizes": (min(rows, fitting), *rest)}
    dataset.to_netcdf(path, engine="netcdf4", encoding=encoding)


def read(path: Path, *, dask: bool = True) -> xr.Dataset:
    """Open an artefact lazily: in its own chunks through dask, or else on first access."""
    remedy = "Delete it or move it away, and run again to rebuild it."
    try:
        dataset = xr.open_dataset(path, engine="netcdf4", chunks={} if dask else None)
    except OSError as error:
        raise PipelineError(f"{path} is damaged or is no NetCDF file. {remedy}") from error
    version = dataset.attrs.get("lowdim_format")
    if version is None:
        raise PipelineError(f"{path} was not written by lowdim. {remedy}")
    if version > FORMAT_VERSION:
        raise PipelineError(f"{path} has format {version}, from a newer lowdim. Upgrade lowdim.")
    # Dropped from attrs so that a stage cannot copy an input's provenance into its output.
    dataset.encoding["provenance"] = json.loads(dataset.attrs.pop("provenance"))
    del dataset.attrs["lowdim_format"]
    return dataset
