"""Read and write CSV and TSV files as spreadsheets export them."""

import csv
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lowdim.analysis import numerals
from lowdim.analysis.columns import named_features
from lowdim.analysis.errors import InputError, listing
from lowdim.analysis.layout import Layout, Row, find_layout, find_separator, records

_BOM = "\ufeff"
_HEAD_LINES, _HEAD_CHARACTERS, _LEAST_HEAD_LINES = 400, 200_000, 16
_BATCH_CELLS = 200_000
_SUMMARY = re.compile(
    r"(grand |sub)?totals?|sum(me)?|gesamt|mean|average|avg|median|std(ev)?|sd|min|max", re.I
)


@dataclass(frozen=True)
class Dialect:
    """How a table is spelled, so that another can be written the same way.

    Attributes:
        titles: the lines above the header, verbatim.
        headers: the header and any row of units, each as {column: cell}. None stands for one
            row of the columns' names.
    """

    separator: str = ","
    decimal: str = "."
    encoding: str = "utf-8"
    byte_order_mark: bool = False
    newline: str = "\n"
    titles: tuple[str, ...] = ()
    headers: tuple[dict[str, str], ...] | None = None


@dataclass(frozen=True)
class TextTable:
    """A table twice, indexed by line number: `frame` has numbers, `text` the cells as typed."""

    frame: pd.DataFrame
    text: dict[str, pa.Array]
    dialect: Dialect
    notes: tuple[str, ...]


def read_table(
    path: Path,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
    encoding: str = "utf-8",
    id_column: Hashable | None = None,
    features: Sequence[Hashable] | None = None,
) -> TextTable:
    """Read the file. What is not given is found from it, or refused if it is ambiguous."""
    with path.open(encoding=encoding, newline="") as file:
        head = _head(file)
        marked = head[0].startswith(_BOM)
        head[0] = head[0].removeprefix(_BOM)
        separator = separator or find_separator(head)
        layout = find_layout(head, separator, header_line)
        cells, lines, footer = _body(records(chain(head, file), separator), layout)
    decimal = decimal or numerals.find_decimal(cells, separator)

    names = _column_names(layout)
    text = {
        name: cells.take(np.arange(j, len(cells), layout.width)) for j, name in enumerate(names)
    }
    if layout.names is not None:  # a separator at the end of each line makes no column
        for name, given in zip(names, layout.names, strict=True):
            if not given and not pc.max(pc.binary_length(text[name])).as_py():
                del text[name]
    kept = len(lines) - _count_summary_rows(text, decimal)
    footer, lines = lines[kept:] + footer, lines[:kept]
    text = {name: column[:kept] for name, column in text.items()}

    columns, named = {}, set(named_features(features or (), list(text)))
    for name, column in text.items():
        if name not in named and (
            features is not None or name == id_column or numerals.is_code(column)
        ):
            columns[name] = pd.Categorical(
                pc.if_else(pc.equal(column, ""), None, column).to_pandas()
            )
        else:
            columns[name] = _values(name, column, decimal, lines)

    top = layout.headers[0].line if layout.headers else layout.first_line
    titles = tuple(line.rstrip("\r\n") for line in head[: top - 1])
    skipped = [n for n, title in enumerate(titles, 1) if title.strip(f" {separator}")]
    skipped += [row.line for row in layout.headers[1:]] + footer
    notes = [f"Skipped as titles, units or totals: line {listing(skipped)}."] if skipped else []
    if header_line is None and layout.names and any(map(numerals.is_number, layout.names)):
        notes.append(f"Line {top} names the columns; set the header line to 0 if it is a point.")

    header_cells = [layout.names or [], *(row.cells for row in layout.headers[1:])]
    headers = tuple(dict(zip(names, row, strict=False)) for row in header_cells if row)
    newline = head[0][len(head[0].rstrip("\r\n")) :] or "\n"
    dialect = Dialect(separator, decimal, encoding, marked, newline, titles, headers)
    frame = pd.DataFrame(columns).set_axis(pd.Index(lines))
    return TextTable(frame, text, dialect, tuple(notes))


def write_table(frame: pd.DataFrame, path: Path, dialect: Dialect) -> None:
    """Write the columns, without the index. Numbers keep every digit."""
    with path.open("w", encoding=dialect.encoding, newline="") as file:
        file.write(_BOM * dialect.byte_order_mark)
        file.writelines(title + dialect.newline for title in dialect.titles)
        writer = csv.writer(file, delimiter=dialect.separator, lineterminator=dialect.newline)
        for header in dialect.headers or ():
            writer.writerow(header.get(name, "") for name in frame.columns)
        frame.to_csv(
            file,
            sep=dialect.separator,
            decimal=dialect.decimal,
            lineterminator=dialect.newline,
            header=dialect.headers is None,
            index=False,
        )


def _head(file: TextIO) -> list[str]:
    lines, size = [], 0
    for line in islice(file, _HEAD_LINES):
        lines.append(line)
        size += len(line)
        if size > _HEAD_CHARACTERS and len(lines) >= _LEAST_HEAD_LINES:
            break
    if not any(line.strip(_BOM).strip() for line in lines):
        raise InputError("The file is empty.")
    return lines


def _body(rows: Iterator[Row], layout: Layout) -> tuple[pa.Array, list[int], list[int]]:
    """The cells row after row, the line of each row, and the lines of the remarks among them."""
    width = layout.width
    batches, batch, lines, remarks = [], [], [], []
    stray = None  # a lone remark may follow the table, but may not interrupt it
    for row in rows:
        if row.line < layout.first_line:
            continue
        cells = row.cells
        if len(cells) != width:
            if cells[0].startswith("#") or (len(cells) == 1 and numerals.is_text(cells[0].strip())):
                remarks.append(row.line)
                stray = stray or (None if cells[0].startswith("#") else row)
                continue
            cells = _fitted(row, layout)
        if stray:
            raise _ragged(stray, width)
        batch += cells
        lines.append(row.line)
        if len(batch) >= _BATCH_CELLS:
            batches.append(pa.array(batch, pa.large_string()))
            batch = []
    if not lines:
        raise InputError("The table has a header but no rows.")
    batches.append(pa.array(batch, pa.large_string()))
    return pc.utf8_trim_whitespace(pa.concat_arrays(batches)), lines, remarks


def _fitted(row: Row, layout: Layout) -> list[str]:
    """A row that only has too many or too few empty cells at its end."""
    cells, width = row.cells, layout.width
    if any(map(str.strip, cells[width:])) or any((layout.names or ["x"] * width)[len(cells) :]):
        raise _ragged(row, width)
    return (cells + [""] * width)[:width]


def _ragged(row: Row, width: int) -> InputError:
    return InputError(
        f"Line {row.line} has {len(row.cells)} field{'s' * (len(row.cells) > 1)} where the table "
        f"has {width}; complete or delete it, and look for a stray separator or quote."
    )


def _column_names(layout: Layout) -> list[str]:
    names = [name or f"column{j}" for j, name in enumerate(layout.names or [""] * layout.width, 1)]
    if layout.names is not None and not layout.names[0]:
        names[0] = "Unnamed: 0"  # pandas and R write their index under no name
    repeated = pd.Index(names)[pd.Index(names).duplicated()].unique()
    if len(repeated):
        raise InputError(f"Column names repeat ({listing(list(repeated))}); make them distinct.")
    return names


def _count_summary_rows(text: dict[str, pa.Array], decimal: str) -> int:
    """How many rows at the end are totals or means: so labelled, or the sums of the rows above."""
    columns = list(text.values())
    n_rows = kept = len(columns[0])

    def is_labelled(row: int) -> bool:
        # A class that happens to be called 'average' also occurs further up.
        return any(
            _SUMMARY.fullmatch(word := column[row].as_py().rstrip(":"))
            and not pc.equal(column[:row], word).true_count
            for column in columns
        )

    while kept > 1 and is_labelled(kept - 1):
        kept -= 1
    if kept < n_rows or n_rows < 10:
        return n_rows - kept
    sums = 0
    for column in columns[:8]:
        values = numerals.parse_column(column, decimal)
        if values.type == pa.float64() and (last := values[-1].as_py()):
            sums += abs((pc.sum(values[:-1]).as_py() or 0) - last) <= 1e-4 * abs(last)
    return int(2 * sums > min(8, len(columns)))


def _values(name: str, cells: pa.Array, decimal: str, lines: list[int]) -> pd.Series:
    values = numerals.parse_column(cells, decimal)
    doubtful = values.type != pa.float64() or (decimal == "," and numerals.has_point(cells))
    if doubtful and (found := numerals.misspelling(cells, decimal)):
        position, fault = found
        raise InputError(
            f"{cells[position].as_py()!r} in line {lines[position]}, column '{name}', {fault}; "
            "correct the column, or name the features without it."
        )
    return values.to_pandas()
