"""The `lowdim` command. It imports no numerics until a command runs, so that help is quick."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from lowdim.analysis.errors import InputError
from lowdim.cli import options as shared
from lowdim.cli.terminal import run_verb, with_flags

app = typer.Typer(
    help="Estimate and certify the dimension of noisy data. To try it: lowdim sample demo.csv",
    add_completion=False,
    rich_markup_mode=None,  # plain help, which does not wait for rich to load
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"lowdim {version('lowdim')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
@shared.with_common_options
def estimate(
    file: shared.File,
    noise_sd: shared.NoiseSd = None,
    pointwise: Annotated[
        bool,
        typer.Option(
            "--pointwise", help="Also give each point's dimension; --output may then be a .csv."
        ),
    ] = False,
    output: shared.Output = None,
    **common: Any,
) -> None:
    """Estimate the dimension, and the scales at which it holds."""
    run_verb("estimate", locals() | {"noise_sd": _levels(noise_sd)})


@app.command()
@shared.with_common_options
def certify(
    file: shared.File,
    anchor: Annotated[
        list[str],
        typer.Option(metavar="I,J,...", help="The points to certify at, counted from 0."),
    ],
    curvature: Annotated[
        float, typer.Option(help="A bound on the curvature within the radius; 0 means flat.")
    ],
    radius: Annotated[
        float | None,
        typer.Option(help="How far the bounds hold; by default chosen on rows set aside."),
    ] = None,
    risk: shared.Risk = 0.05,
    noise_sd: Annotated[
        float | None,
        typer.Option(help="A known bound on one view's noise, in place of the replicates'."),
    ] = None,
    density_slope: Annotated[
        float, typer.Option(help="A bound on the density's relative change per unit distance.")
    ] = 0.0,
    seed: shared.Seed = 0,
    output: shared.Output = None,
    **common: Any,
) -> None:
    """Certify the dimension at chosen points, or say why not."""
    run_verb("certify", locals() | {"anchor": _positions(anchor)})


@app.command()
@shared.with_common_options
def correlation(
    file: shared.File,
    radii: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="FINE COARSE", help="The radii of the slope; by default chosen."),
    ] = None,
    noise_sd: Annotated[
        float | None, typer.Option(help="The known noise of one view, as a standard deviation.")
    ] = None,
    risk: shared.Risk = 0.05,
    embedding: Annotated[
        int | None, typer.Option(help="For a time series, the delayed copies in a point.")
    ] = None,
    delay: Annotated[int | None, typer.Option(help="The steps between those copies.")] = None,
    theiler_window: Annotated[
        int | None, typer.Option(help="Leave out pairs at most so many steps apart.")
    ] = None,
    seed: shared.Seed = 0,
    output: shared.Output = None,
    **common: Any,
) -> None:
    """Measure the noise-corrected correlation dimension."""
    run_verb("correlation", locals())


@app.command()
@shared.with_common_options
def denoise(
    file: shared.File,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Where to write the points, in any input format."
        ),
    ],
    noise_sd: shared.NoiseSd = None,
    **common: Any,
) -> None:
    """Write the cleaned points, keeping labels and order."""
    run_verb("denoise", locals() | {"noise_sd": _levels(noise_sd)})


class Shape(StrEnum):
    SPHERE = "sphere"
    CIRCLE = "circle"
    TORUS = "torus"
    SWISS_ROLL = "swiss-roll"
    HENON = "henon"


@app.command()
def sample(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new file, in any input format.")],
    shape: Annotated[Shape, typer.Option(help="henon is a time series of one feature.")] = (
        Shape.SPHERE
    ),
    points: Annotated[int, typer.Option(min=1, help="The number of points.")] = 2000,
    replicates: Annotated[int, typer.Option(min=1, help="The views of each point.")] = 4,
    features: Annotated[int, typer.Option(min=3, help="The number of features.")] = 6,
    noise_sd: Annotated[float, typer.Option(help="The noise of a view in each feature.")] = 0.01,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the random draws.")] = 0,
) -> None:
    """Write noisy data of known dimension to try."""
    from lowdim.cli.samples import write_sample

    print(write_sample(file, shape.value, points, replicates, features, noise_sd, seed))


def _positions(lists: list[str]) -> list[int]:
    try:
        return [int(item) for text in lists for item in text.split(",")]
    except ValueError:
        raise InputError(
            f"--anchor takes positions from 0, such as 0,5,12; got '{','.join(lists)}'."
        ) from None


def _levels(text: str | None) -> float | list[float] | None:
    if text is None:
        return None
    try:
        return [float(item) for item in text.split(",")] if "," in text else float(text)
    except ValueError:
        raise InputError(
            f"--noise-sd takes a number, or one for each feature; got '{text}'."
        ) from None


def _fail(message: Any, status: int = 1) -> NoReturn:
    print(f"lowdim: {' '.join(str(message).split())}", file=sys.stderr)
    sys.exit(status)


def main(arguments: list[str] | None = None) -> None:
    """Run the command. A user's mistake ends it with one line and a status other than 0."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        status = app(arguments or ["--help"], prog_name="lowdim", standalone_mode=False)
    except typer.TyperException as error:
        _fail(f"{error.format_message()} See lowdim --help.", 2)
    except InputError as error:
        _fail(with_flags(str(error)))
    except MemoryError:
        _fail("There is not enough memory; use fewer rows, or a NetCDF file with estimate.")
    except OSError as error:
        _fail(f"{os.fsdecode(error.filename)}: {error.strerror}." if error.filename else error)
    if status:
        sys.exit(status)
