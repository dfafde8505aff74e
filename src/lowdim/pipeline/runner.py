"""Runs one job: ``python -m lowdim.pipeline.runner ORDER KEY``, with a file of `Job.order`.

A stage is a typed function. The runner opens its inputs, checks its parameters against its
annotations, calls it, and stores what it returns: a dataset, a figure, or an object with a
`save` method. A stage with an `output` parameter writes to that path itself.
"""

import gc
import importlib
import inspect
import json
import os
import shutil
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from lowdim.pipeline.errors import PipelineError
from lowdim.pipeline.files import Receipt, digest, replacing
from lowdim.pipeline.fingerprint import bytes_digest, fingerprint, library_version

# Below this much free space, a failed write is blamed on the disk.
FULL_DISK_BYTES = 2**20


def run(order: dict[str, Any], key: str) -> None:
    if order["provenance"]["key"] != key:
        raise PipelineError("The config or the code changed during the run. Run again.")
    root, output, provenance = Path(order["root"]), Path(order["output"]), order["provenance"]
    module, name = provenance["stage"].split(":")
    # Figures, tables and seeds touch small files only. There dask is a quarter of the job's
    # time, since xarray imports it whenever it can.
    uses_dask = not module.startswith(("lowdim.reporting.", "lowdim.pipeline."))
    if not uses_dask:
        sys.modules["dask"] = None  # type: ignore[assignment]
    gc.disable()  # imports make many objects and no garbage
    stage = getattr(importlib.import_module(module), name)
    if (
        bytes_digest(tuple(order["files"])) != order["bytes"]
        and fingerprint(provenance["stage"]).code != provenance["code"]
    ):
        raise PipelineError(f"The code of {module} changed during the run. Run again.")
    opener = partial(_open, root, dask=uses_dask)
    parameters = inspect.signature(stage, eval_str=True).parameters
    arguments = {}
    for name, value in provenance["arguments"].items():
        opened = _resolve(value, opener)
        if opened is value and name in parameters:
            opened = TypeAdapter(parameters[name].annotation).validate_python(value)
        arguments[name] = opened
    gc.freeze()
    gc.enable()
    ready = time.process_time()
    provenance["libraries"] = {name: library_version(name) for name in provenance["libraries"]}
    with replacing(output) as path:
        try:
            if "output" in parameters:
                stage(output=path, **arguments)
            else:
                _save(stage(**arguments), path, provenance)
            Receipt(key, digest(path)).write(root, output)
        except (OSError, RuntimeError) as error:  # HDF5 hides the cause in a RuntimeError
            if shutil.disk_usage(path.parent).free >= FULL_DISK_BYTES:
                raise
            raise PipelineError(
                f"The disk is full, so {output} was not written. Free some space and run again."
            ) from error
    used = sum(os.times()[:4])  # with child processes
    print(f"{output}: {used:.2f} CPU s, {ready:.2f} of them to start")


def _resolve(value: Any, opener: Callable[[dict[str, str]], Any]) -> Any:
    """Open the inputs in `value`; return `value` itself if it holds none."""
    if isinstance(value, dict):
        if "$job" in value or "$file" in value:
            return opener(value)
        opened = dict(zip(value, _resolve(list(value.values()), opener), strict=True))
        return value if all(opened[key] is value[key] for key in value) else opened
    if isinstance(value, list):
        items = [_resolve(item, opener) for item in value]
        return value if all(new is old for new, old in zip(items, value, strict=True)) else items
    return value


def _open(root: Path, reference: dict[str, str], *, dask: bool) -> Any:
    if "$file" in reference:
        path = Path(reference["path"])
        if digest(path) != reference["$file"]:
            raise PipelineError(f"{path} changed during the run. Run again.")
        return path
    path = root / reference["path"]
    receipt = Receipt.read(root, path)
    if receipt is None or receipt.key != reference["$job"]:
        raise PipelineError(f"{path} was made from other parameters or code. Run again.")
    if path.suffix != ".nc":
        return path
    from lowdim.pipeline import seeds, store

    if reference["rule"] == "seeds":
        return seeds.Streams(store.read(path, dask=False)["entropy"].item())
    return store.read(path, dask=dask)


def _save(result: Any, path: Path, provenance: dict[str, Any]) -> None:
    if path.suffix == ".nc":
        from lowdim.pipeline import store

        store.write(result, path, provenance)
    elif hasattr(result, "savefig"):
        result.savefig(path)
    else:
        result.save(path)


if __name__ == "__main__":
    try:
        run(json.loads(Path(sys.argv[1]).read_bytes()), sys.argv[2])
    except PipelineError as failure:
        sys.exit(f"error: {failure}")
