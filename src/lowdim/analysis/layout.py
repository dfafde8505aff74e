"""Find the table in the first lines of a text file: its separator, its header, its first row."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lowdim.analysis.errors import InputError
from lowdim.analysis.numerals import is_number, is_text

SEPARATORS = ("\t", ";", ",", "|", " ")
_RUN = 3  # so many rows of numbers in a row mark the table's body


@dataclass(frozen=True)
class Row:
    """One record, and the line of the file on which it starts, counted from 1."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    """Where the table is. `names` is None without a header; `headers` include any units row."""

    width: int
    first_line: int
    names: list[str] | None
    headers: list[Row]


def records(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The rows that are not blank. A space as the separator means any run of spaces."""
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and any(_swallows_rows(cell, separator) for cell in cells):
                raise csv.Error("a quoted cell runs over other rows")
            if any(map(str.strip, cells)):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Line {line} cannot be read ({error}); look for an unclosed quote."
        ) from error


def _swallows_rows(cell: str, separator: str) -> bool:
    """A remark may have line breaks, but its further lines are not mostly numbers."""
    fields = [field.strip() for line in cell.splitlines()[1:] for field in line.split(separator)]
    return len(fields) > 1 and 2 * sum(map(is_number, fields)) >= len(fields)


def find_separator(lines: list[str]) -> str:
    """The separator that puts the most characters into numbers, in rows of one width."""
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):
        return declared[1]

    def score(separator: str) -> int:
        if not any(separator in line for line in lines):
            return 0
        try:
            rows = [_stripped(row) for row in records(lines, separator)]
        except InputError:  # under a wrong separator a wide row is one overlong field
            return 0
        width = _usual_width(rows)
        cells = (cell for row in rows if len(row.cells) == width > 1 for cell in row.cells)
        return sum(len(cell) for cell in cells if is_number(cell))

    scores = {separator: score(separator) for separator in SEPARATORS}
    scores[" "] //= 2  # spaces also occur within dates and names
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else ","


def find_layout(lines: list[str], separator: str, header_line: int | None) -> Layout:
    """Locate the table. `header_line` overrides the search; 0 means that there is no header."""
    rows = [_stripped(row) for row in records(lines, separator)]
    width = _usual_width(rows)
    full = [row for row in rows if len(row.cells) == width]
    late = full[len(full) // 2 :]
    numeric = [j for j in range(width) if 2 * sum(is_number(r.cells[j]) for r in late) > len(late)]
    if not numeric:
        raise InputError("No rows of numbers were found; if there are some, set the separator.")

    def measurements(row: Row) -> list[str]:
        return [row.cells[j] for j in numeric if j < len(row.cells)]

    def is_body(row: Row) -> bool:
        return len(row.cells) == width and 2 * sum(map(is_number, measurements(row))) > len(numeric)

    def is_wordy(row: Row) -> bool:
        cells = measurements(row)
        words, numbers = sum(map(is_text, cells)), [cell for cell in cells if is_number(cell)]
        # Whole numbers may be names, but a fraction beside a word is a spoiled measurement.
        tied = words == len(numbers) > 0 and all(map(str.isdecimal, numbers))
        return words > len(numbers) or tied or not any(row.cells[1:] + cells)

    runs = (i for i in range(len(rows)) if all(map(is_body, rows[i : i + _RUN])))
    start = next(runs, rows.index(late[0]))
    if header_line is not None:
        header = next((row for row in rows if row.line == header_line), None)
        if header is None and header_line != 0:
            raise InputError(f"Line {header_line} is empty or too far down to be the header.")
    else:
        header = _best_header([row for row in rows[:start] if is_wordy(row)], width, separator)
        if header is None and _has_numeric_names(measurements(rows[start]), late, numeric):
            header = rows[start]

    above = [row for row in rows[:start] if header is None or row.line > header.line]
    if header is None:
        _refuse_split_numbers(above[-1:], late, separator)
        data = [row for row in above if len(row.cells) == width and not is_wordy(row)]
        return Layout(width, (data or [rows[start]])[0].line, None, [])

    names = _names(header, separator)
    row_names = late[0].cells[-1] and (0 not in numeric or _counts_rows(late))
    if len(names) == width - 1 and row_names:
        names = ["", *names]  # R names no column for the row names
    if len(names) < width and any(cell for row in late for cell in row.cells[len(names) :]):
        raise InputError(_width_message(header, width))
    headers = [header]
    for row in above if width > 1 else []:  # rows of units, where a dash stands for none
        cells, dashes = measurements(row), set(row.cells) <= {"", "-"}
        if any(map(is_number, cells)) or not (any(map(is_text, cells)) or dashes):
            break
        headers.append(row)
    names += [""] * (width - len(names))
    while len(names) > width and not names[-1]:
        names.pop()
    return Layout(len(names), headers[-1].line + 1, names, headers)


def _stripped(row: Row) -> Row:
    return Row(row.line, [cell.strip() for cell in row.cells])


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows if any(map(is_number, row.cells)))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _names(header: Row, separator: str) -> list[str]:
    """The header's cells without the comment sign that numpy puts before them."""
    first, *rest = header.cells
    return rest if (first, separator) == ("#", " ") else [re.sub(r"^# +", "", first), *rest]


def _best_header(rows: list[Row], width: int, separator: str) -> Row | None:
    """The row that names the most columns apart: not a title, a group's name or the units."""

    def distinct(row: Row) -> int:
        return len(set(_names(row, separator)) - {""})

    fitting = [row for row in rows if abs(len(_names(row, separator)) - width) <= 1]
    if width == 1:
        lines = {row.line for row in fitting}  # only an empty line sets a title apart
        return next((row for row in fitting[::-1] if row.line - 1 not in lines), None)

    def merit(row: Row) -> tuple[bool, int, int]:
        return len(row.cells) >= width, distinct(row), -sum(map(is_number, row.cells))

    best = max(fitting, key=merit, default=None)
    return best if best is not None and distinct(best) > 1 else None


def _has_numeric_names(cells: list[str], late: list[Row], numeric: list[int]) -> bool:
    """Whether a first row of numbers names the columns: wavelengths, or 0, 1, 2."""

    def ordered(cells: list[str]) -> bool:
        plain = [cell.replace(",", ".") for cell in cells]
        values = [float(cell) for cell in plain if re.fullmatch(r"-?[0-9]+(\.[0-9]*)?", cell)]
        return len(values) > 1 and abs(np.sign(np.diff(values)).sum()) == len(values) - 1

    if any(map(is_text, cells)):
        return True
    others = [[row.cells[j] for j in numeric] for row in late[:20]]
    named = [cell for cell in cells if cell]
    if len(named) >= 8 and ordered(cells) and not any(map(ordered, others)):
        return True
    if len(named) < 2 or not all(cell.isdecimal() for cell in named):
        return False
    steps = {int(right) - int(left) for left, right in pairwise(named)}
    fractional = all(any(re.search("[.,]", cell) for cell in row) for row in others)
    return len(steps) == 1 and min(steps) > 0 and (fractional or (len(named) > 4 and steps == {1}))


def _counts_rows(rows: list[Row]) -> bool:
    firsts = [row.cells[0] for row in rows]
    return all(map(str.isdecimal, firsts)) and set(np.diff(list(map(int, firsts)))) == {1}


def _refuse_split_numbers(above: list[Row], late: list[Row], separator: str) -> None:
    """Decimal commas in a comma-separated file give twice as many whole numbers as names."""
    fractional = any("." in cell for row in late for cell in row.cells)
    for row in above:
        if separator == "," and not fractional and len(row.cells) < len(late[0].cells):
            raise InputError(_width_message(row, len(late[0].cells)))


def _width_message(header: Row, width: int) -> str:
    return (
        f"Line {header.line} names {len(header.cells)} columns, but the rows have {width} fields. "
        "If commas mark decimals, separate the fields by ';'; otherwise set the header line "
        "(0 for none)."
    )
