"""Run a verb on a file for the command: check the outputs, show progress, print, save."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import lowdim
from lowdim.analysis.errors import InputError
from lowdim.cli.options import READING

_PYTHON_NAMES = re.compile(
    r"(?<![\w'/-])(noise_sd|id_column|header_line|theiler_window|density_slope)\b(?![/']|\.\w)"
    r"|(?<=set )(decimal)\b|(?<=set the )(encoding|separator)\b"
)
_PATIENCE_SECONDS = 0.7  # quicker work shows no progress bar


def with_flags(text: str) -> str:
    """The library's message, with its options spelled as the command's."""
    return _PYTHON_NAMES.sub(lambda name: "--" + name[0].replace("_", "-"), text)


def run_verb(verb: str, arguments: dict[str, Any]) -> None:
    """`arguments` are the command's: the file, the output, the verb's options and `common`."""
    from lowdim.analysis import writing
    from lowdim.analysis.reading import format_of, read

    options = arguments | arguments["common"]
    del options["common"]
    file, as_json, plot, output = map(options.pop, ("file", "as_json", "plot", "output"))
    reading = {name: options.pop(name) for name in READING}
    if lists := reading["features"]:
        reading["features"] = [name.strip() for text in lists for name in text.split(",")]
    # A bad name for an output should stop the command before the work, not after it.
    for path in filter(None, (plot, output)):
        writing.check_output(path, file)
    if plot:
        writing.check_plot(plot)
    points = verb == "denoise"
    table = bool(options.get("pointwise") and output and output.suffix.lower() in (".csv", ".tsv"))
    if output and points:
        format_of(output)
    elif output and not table and output.suffix.lower() not in (".json", ".nc"):
        raise InputError(
            f"{output}: the result's extension must be .json or .nc (or .csv with --pointwise)."
        )

    with _progress_bar(f"Reading {file.name}") as begin:
        sample = read(file, **reading)
        result = getattr(lowdim, verb)(sample, **options, progress=begin(verb.capitalize()))
        begin("Writing")
        if output and points:
            writing.write(result.points, output, like=sample)
        elif output and table:
            writing.write_pointwise(result, output)
        elif output:
            writing.write_result(result, output)
        if plot:
            writing.write_plot(result, plot)

    if as_json:
        print(writing.to_json(result))
        return
    written = [f"Wrote {path}" for path in (output, plot) if path]
    text = "\n".join([with_flags(repr(result)), *written])
    # A terminal that cannot show a label's letters should still show the answer.
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))


@contextmanager
def _progress_bar(first: str) -> Iterator[Callable[[str], Callable[[int, int], None]]]:
    """A bar on a terminal's standard error. Yields a function that begins the next step."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    title = TextColumn("{task.description}", markup=False)
    columns = title, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    bar.add_task(first, total=None)

    def begin(step: str) -> Callable[[int, int], None]:
        bar.remove_task(bar.task_ids[0])
        task = bar.add_task(step, total=None)
        return lambda done, total: bar.update(task, completed=done, total=total)

    timer = threading.Timer(_PATIENCE_SECONDS, bar.start)
    timer.start()
    try:
        yield begin
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()
