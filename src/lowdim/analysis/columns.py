"""Tell a table's measurements from its ids, indices, clocks and labels."""

import re
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lowdim.analysis.errors import InputError, listing

_ID_NAME = re.compile(r"(.* )?id|id [a-z]+|(sample|point|specimen)( (no|number|name))?")
_LABEL_NAME = re.compile(
    r"unnamed 0( \d+)?|level 0|time|timestamp|date|"
    r"(.* )?(index|idx|label|class|target|cluster|category)|"
    r"(row|group|batch|subject|replicate|rep|repeat|view|scan|trial|run|fold|frame|step)"
    r"( (no|number))?"
)
_CLOCK_NAME = re.compile(r"(.* )?(t|time|timestamp|elapsed|(sec(ond)?|minute|hour|day)s?)( .*)?")
_DOMINANCE = 20  # in standard deviations


def choose_features(
    frame: pd.DataFrame, id_column: Hashable | None
) -> tuple[list[Hashable], list[str]]:
    """The columns that hold measurements, and notes on the others and on doubtful ones."""
    aside: dict[Hashable, str] = {}
    numeric: dict[Hashable, NDArray[np.float64]] = {}
    for name, column in frame.items():
        if name == id_column:
            continue
        if is_named_as_id(name) or _is_named_as_label(name, column):
            aside[name] = "named as an id or label"
        elif (numbers := as_numbers(column)) is None:
            aside[name] = "not numbers"
        elif np.isnan(numbers).all():
            aside[name] = "empty"
        elif _CLOCK_NAME.fullmatch(_words(name)) and _rises(numbers):
            aside[name] = "a clock"
        else:
            numeric[name] = numbers

    # Whole numbers stand out among measurements, but not in a table of counts or pixels.
    whole = [name for name, numbers in numeric.items() if _is_whole(numbers)]
    stand_out = 2 * len(whole) <= len(numeric)
    for name in whole:
        if _is_evenly_spaced(numeric[name]):
            aside[name] = "counts the rows"
        elif stand_out and (why := _why_a_label(numeric[name])):
            aside[name] = why
    used = {name: numbers for name, numbers in numeric.items() if name not in aside}

    notes = []
    if aside:
        described = listing([f"'{name}' ({why})" for name, why in aside.items()])
        notes.append(f"Not used as features: {described}. Name the features to choose otherwise.")
    doubtful = [f"'{name}'" for name in whole if name in used and np.ptp(used[name]) > 0]
    if stand_out and doubtful:
        notes.append(
            f"Used as features, though whole numbers that may be labels: {listing(doubtful)}."
        )
    return list(used), notes


def named_features(features: Sequence[Hashable], columns: Sequence[Hashable]) -> list[Hashable]:
    """The features that a user named, where 'first:last' stands for a run of columns."""
    positions = {str(name): position for position, name in enumerate(columns)}
    names: list[Hashable] = []
    for name in [features] if isinstance(features, str) else features:
        first, _, last = str(name).partition(":")
        if str(name) not in positions and 0 <= positions.get(first, -1) <= positions.get(last, -1):
            names += columns[positions[first] : positions[last] + 1]
        else:
            names.append(name)
    return list(dict.fromkeys(names))


def scale_notes(rows: NDArray[np.float64], names: Sequence[str]) -> list[str]:
    """A column in other units than the rest decides every distance, and the answer with them."""
    spreads = rows.std(axis=0)
    second, first = np.sort(np.append(spreads, 0))[-2:]
    if not 0 < _DOMINANCE * second < first:
        return []
    return [
        f"'{names[spreads.argmax()]}' varies {first / second:,.0f} times as much as any other "
        "feature, so it decides the distances. Leave it out or rescale it if its units differ."
    ]


def is_named_as_id(name: Hashable) -> bool:
    """Whether the name is like 'id', 'SampleID' or 'specimen no'."""
    return _ID_NAME.fullmatch(_words(name)) is not None


def as_numbers(column: pd.Series) -> NDArray[np.float64] | None:
    """The column's values, or None for a column of labels. Stray text is an error."""
    if column.dtype.kind in "iuf":
        return column.to_numpy(np.float64, na_value=np.nan)
    if column.dtype.kind == "c":
        raise InputError(f"Column '{column.name}' is complex; split it into two real columns.")
    if column.dtype.kind in "bmM" or isinstance(column.dtype, pd.CategoricalDtype):
        return None
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    stray = np.isnan(numbers) & column.notna().to_numpy()
    if 2 * stray.sum() > column.notna().sum():
        return None
    if stray.any():
        raise InputError(
            f"Column '{column.name}' holds numbers, but text such as {column[stray].iloc[0]!r} "
            f"in rows {listing(list(column.index[stray]))}; correct or drop those rows."
        )
    return numbers


def _words(name: Hashable) -> str:
    """'SampleID', 'sample_id' and 'Sample ID' all give 'sample id'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return re.sub(r"[\W_]+", " ", spaced.lower()).strip()


def _is_named_as_label(name: Hashable, column: pd.Series) -> bool:
    """'refractive index' with fractional values is a measurement; 'row index' is not."""
    words = _words(name)
    if not _LABEL_NAME.fullmatch(words):
        return False
    return " " not in words or column.dtype.kind != "f" or bool((column.dropna() % 1 == 0).all())


def _why_a_label(whole: NDArray[np.float64]) -> str | None:
    """What marks a column of whole numbers as a label, if anything does."""
    counts = np.unique(whole, return_counts=True)[1]
    if len(counts) == 1:
        return None
    if len(counts) == len(whole):
        return "a different whole number in each row"
    if len(counts) <= min(20, len(whole) // 4):
        return f"only {len(counts)} whole values"
    if np.mean(counts == np.median(counts)) > 0.8 and np.median(counts) > 1:
        return f"whole numbers that each come {np.median(counts):.0f} times"
    return "whole numbers in rising order" if (np.diff(whole) >= 0).all() else None


def _is_whole(numbers: NDArray[np.float64]) -> bool:
    return bool(np.isfinite(numbers).all() and (numbers == np.round(numbers)).all())


def _rises(numbers: NDArray[np.float64]) -> bool:
    """Whether the values rise as a clock's do, which may stand still or start again."""
    steps = np.diff(numbers)
    return bool(np.sum(steps > 0) > 3 * np.sum(steps < 0) + 4)


def _is_evenly_spaced(numbers: NDArray[np.float64]) -> bool:
    steps = np.diff(numbers)
    return len(steps) > 3 and steps[0] != 0 and np.allclose(steps, steps[0], rtol=1e-3, atol=0)
