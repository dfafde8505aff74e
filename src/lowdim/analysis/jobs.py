"""The workflow's stages for the `datasets:` section of the config.

A job has one output, and a verb gives several files. So `analyse` packs them into an archive, and
the light `unpack` jobs lay them out.
"""

import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from lowdim.pipeline.errors import PipelineError


def file_names(verb: str, source: Path) -> list[str]:
    """The files that a verb makes from a source: its summary, its plot and its data."""
    # The workflow takes every .nc file for an artefact of its own, which the user's form is not.
    suffix = ".nc4" if source.suffix.lower() == ".nc" else source.suffix.lower()
    data = f"denoised{suffix}" if verb == "denoise" else f"{verb}.nc"
    return [f"{verb}.json", f"{verb}.png", data]


def analyse(
    source: Path, verb: str, reading: dict[str, Any], options: dict[str, Any], output: Path
) -> None:
    """Run one verb on a user's file."""
    from lowdim import certify, correlation, denoise, estimate
    from lowdim.analysis import writing
    from lowdim.analysis.errors import InputError
    from lowdim.analysis.reading import read

    verbs: dict[str, Any] = {
        function.__name__: function for function in (certify, correlation, denoise, estimate)
    }
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(output, "w") as archive:
        summary, plot, data = (Path(folder, name) for name in file_names(verb, source))
        try:
            sample = read(source, **reading)
            result = verbs[verb](sample, **options)
        except InputError as error:
            raise PipelineError(f"datasets: {verb}: {error}") from None
        writing.write_result(result, summary)
        writing.write_plot(result, plot)
        if verb == "denoise":
            writing.write(result.points, data, like=sample)
        else:
            writing.write_result(result, data)
        for path in (summary, plot, data):
            # A bare ZipInfo carries no date, so that equal results give equal bytes.
            entry = archive.open(zipfile.ZipInfo(path.name), "w", force_zip64=True)
            with path.open("rb") as reader, entry as writer:
                shutil.copyfileobj(reader, writer)


def unpack(archive: Path, name: str, output: Path) -> None:
    """Lay out one of a verb's files."""
    with zipfile.ZipFile(archive) as files, files.open(name) as reader, output.open("wb") as writer:
        shutil.copyfileobj(reader, writer)


def unpack_dataset(archive: Path, name: str) -> Any:
    """Lay out a verb's result as an xarray dataset, with the workflow's provenance."""
    import xarray as xr

    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(archive) as files:
        return xr.load_dataset(files.extract(name, folder), engine="netcdf4")
