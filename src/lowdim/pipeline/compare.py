"""Lists the values that differ between two results folders.

Run as ``python -m lowdim.pipeline.compare A B``. The exit status is 0 if none does, 1 if
some do, and 2 if a folder cannot be read.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from lowdim.pipeline import store
from lowdim.pipeline.errors import PipelineError


def differences(first: Path, second: Path) -> Iterator[str]:
    """One line for each dataset variable, macro and claim that is not bit for bit the same."""
    ours, theirs = _outputs(first), _outputs(second)
    for name in sorted(ours | theirs):
        if name not in ours or name not in theirs:
            yield f"{name}: only in {first if name in ours else second}"
        elif name.endswith(".nc"):
            with store.read(first / name) as left, store.read(second / name) as right:
                yield from (f"{name}: {line}" for line in _datasets(left, right))
        elif name.endswith(".json"):
            left, right = (json.loads((root / name).read_bytes()) for root in (first, second))
            yield from (f"{name}:{line}" for line in _json(left, right, ""))


def _outputs(root: Path) -> set[str]:
    """The run's current outputs; files that an earlier config left behind do not count."""
    manifest = root / "manifest.json"
    if not manifest.exists():
        raise PipelineError(f"{root} has no manifest.json. Is it a finished results folder?")
    return set(json.loads(manifest.read_bytes())["outputs"])


def _datasets(first: xr.Dataset, second: xr.Dataset) -> Iterator[str]:
    for name in sorted({*first.variables, *second.variables}, key=str):
        if name not in first.variables or name not in second.variables:
            yield f"{name} is in one only"
            continue
        left, right = first.variables[name], second.variables[name]
        if left.sizes != right.sizes:
            yield f"{name} has shapes {left.shape} and {right.shape}"
            continue
        unequal = (left != right) & ~(left.isnull() & right.isnull())
        if count := int(unequal.sum()):
            line = f"{name}: {count} of {left.size} values differ"
            if left.dtype.kind == right.dtype.kind == "f":
                line += f", by up to {float(abs(left.where(unequal) - right).fillna(0).max()):.3g}"
            yield line
    for name in sorted({*first.attrs, *second.attrs}):
        if not np.array_equal(first.attrs.get(name, []), second.attrs.get(name, [])):
            yield f"attribute {name}: {first.attrs.get(name)} and {second.attrs.get(name)}"


def _json(first: Any, second: Any, where: str) -> Iterator[str]:
    if isinstance(first, dict) and isinstance(second, dict):
        for key in first | second:
            yield from _json(_by_id(first.get(key)), _by_id(second.get(key)), f"{where} {key}")
    elif first != second:
        is_long = max(len(str(first)), len(str(second))) > 80
        yield f"{where} differs" if is_long else f"{where}: {first} and {second}"


def _by_id(value: Any) -> Any:
    """Claims are matched by their ids."""
    if isinstance(value, list) and all(isinstance(row, dict) and "id" in row for row in value):
        return {row["id"]: row for row in value}
    return value


def main() -> int:
    parser = argparse.ArgumentParser(description="List the values that differ between two runs.")
    parser.add_argument("folders", nargs=2, type=Path, metavar="RESULTS")
    try:
        lines = list(differences(*parser.parse_args().folders))
    except PipelineError as error:
        parser.error(str(error))
    print("\n".join(lines) or "No value differs.")
    return 1 if lines else 0


if __name__ == "__main__":
    sys.exit(main())
