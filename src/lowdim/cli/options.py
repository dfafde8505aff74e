"""The arguments and options that several commands share."""

from functools import partial
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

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

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Save the result, as .json or .nc."),
]


def _text(metavar: str, text: str) -> Any:
    return Annotated[str | None, typer.Option(metavar=metavar, help=text)]


READING = {
    "id_column": _text("NAME", "Rows that share a value in this column are replicates."),
    "features": Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B,...",
            help="The columns to use, or FIRST:LAST; by default those with measurements.",
        ),
    ],
    "variable": _text("NAME", "The array to use in an NPZ or NetCDF file."),
    "separator": _text("CHAR", "One character, 'tab' or 'space'."),
    "decimal": _text("CHAR", "The decimal mark, '.' or ','."),
    "header_line": Annotated[
        int | None,
        typer.Option(
            metavar="N", help="The line that names the columns, from 1; 0 if there is none."
        ),
    ],
    "encoding": _text("NAME", "The text's encoding; UTF-8 by default."),
}
"""The options of `lowdim.read`."""

_AsJson = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
_Plot = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Save a plot, as .png, .pdf or .svg.")
]


def with_common_options(command: Any) -> Any:
    """Show typer the options of every verb in place of the command's last parameter, `**common`."""
    option = partial(Parameter, kind=Parameter.KEYWORD_ONLY, default=None)
    *own, _ = signature(command).parameters.values()
    common = [
        option("as_json", annotation=_AsJson, default=False),
        option("plot", annotation=_Plot),
    ]
    common += [option(name, annotation=annotation) for name, annotation in READING.items()]
    command.__signature__ = Signature([*own, *common])
    return command
