"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _reading(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


File = Annotated[
    Path, typer.Argument(metavar="FILE", help="A CSV, TSV, NPY, NPZ, NetCDF or Parquet file.")
]
NoiseSd = Annotated[
    str | None,
    typer.Option(
        metavar="SD[,SD...]",
        help="The known noise of one view: a standard deviation, or one for each feature.",
    ),
]
Risk = Annotated[float, typer.Option(help="The probability of error that is allowed.")]
Seed = Annotated[int, typer.Option(help="Fixes every random choice.")]

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Plot = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Save a plot, as .png, .pdf or .svg.")
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Save the result, as .json or .nc."),
]

IdColumn = Annotated[
    str | None, _reading("NAME", "Rows that share a value in this column are replicates.")
]
Features = Annotated[
    list[str] | None,
    _reading("A,B,...", "The columns to use, or FIRST:LAST; by default those with measurements."),
]
Variable = Annotated[str | None, _reading("NAME", "The array to use in an NPZ or NetCDF file.")]
Separator = Annotated[str | None, _reading("CHAR", "One character, 'tab' or 'space'.")]
Decimal = Annotated[str | None, _reading("CHAR", "The decimal mark, '.' or ','.")]
HeaderLine = Annotated[
    int | None, _reading("N", "The line that names the columns, from 1; 0 if there is none.")
]
Encoding = Annotated[str | None, _reading("NAME", "The text's encoding; UTF-8 by default.")]
