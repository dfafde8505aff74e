"""Tell a table's features from its ids and labels, and find its replicates."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lowdim.analysis.errors import InputError, listing
from lowdim.analysis.inputs import require_size
from lowdim.analysis.sample import Sample, require_finite

_ID_NAME = re.compile(r"(.* )?id|id [a-z]+|(sample|point|specimen)( (no|number|name))?")
_LABEL_NAME = re.compile(
    r"unnamed 0( \d+)?|level 0|time|timestamp|date|"
    r"(.* )?(index|idx|label|class|target|cluster|category)|"
    r"(row|group|batch|subject|replicate|rep|repeat|view|scan|trial|run|fold|frame|step)"
    r"( (no|number))?"
)


def sample_from_frame(
    frame: pd.DataFrame, id_column: Hashable | None, features: Sequence[Hashable] | None
) -> Sample:
    """See `lowdim.analysis.inputs.as_sample`."""
    require_size(*frame.shape)
    if frame.columns.has_duplicates:
        repeated = list(frame.columns[frame.columns.duplicated()].unique())
        raise InputError(f"Column names repeat ({listing(repeated)}); make them distinct.")
    ids = None if id_column is None else _column(frame, id_column)
    notes: list[str] = []
    if features is None:
        columns = _choose_features(frame, id_column, notes)
    else:
        columns = list(dict.fromkeys([features] if isinstance(features, str) else features))
    rows = _numbers(frame, columns)
    require_size(*rows.shape)
    names = tuple(str(column) for column in columns)
    require_finite(rows, lambda bad: frame.index[bad], names)

    if ids is None:
        ids = _find_replicate_ids(frame, columns, rows, notes)
    if ids is None:
        counts, labels, template = np.ones(len(frame), np.intp), frame.index.to_numpy(), frame
    else:
        codes, uniques = pd.factorize(ids)
        if (codes < 0).any():
            where = listing(list(frame.index[codes < 0]))
            raise InputError(f"'{ids.name}' is missing in rows {where}; give each row an id.")
        counts, labels = np.bincount(codes), np.asarray(uniques)
        rows = rows[np.argsort(codes, kind="stable")]
        template = _one_row_per_point(frame, columns, codes)
        span = "-".join(str(count) for count in sorted({counts.min(), counts.max()}))
        notes.append(f"Rows that share '{ids.name}' are replicates: {span} for each point.")

    def rebuild(values: NDArray[np.float64]) -> pd.DataFrame:
        new = pd.DataFrame(values, index=template.index, columns=template[columns].columns)
        return pd.concat([template.drop(columns=columns), new], axis=1)[template.columns]

    return Sample(rows, counts, labels, names, tuple(notes), rebuild)


def _column(frame: pd.DataFrame, name: Hashable) -> pd.Series:
    if name in frame.columns:
        return frame[name]
    if name in frame.index.names:
        return frame.index.get_level_values(name).to_series()
    raise InputError(f"There is no column '{name}'; the columns are {listing(list(frame))}.")


def _words(name: Hashable) -> str:
    """'SampleID', 'sample_id' and 'Sample ID' all give 'sample id'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return re.sub(r"[\W_]+", " ", spaced.lower()).strip()


def _as_numbers(column: pd.Series) -> NDArray[np.float64] | None:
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


def _numbers(frame: pd.DataFrame, columns: list[Hashable]) -> NDArray[np.float64]:
    rows = np.empty((len(frame), len(columns)))
    for position, name in enumerate(columns):
        column = _column(frame, name)
        numbers = _as_numbers(column.astype("Float64") if column.dtype.kind == "b" else column)
        if numbers is None or name not in frame.columns:
            raise InputError(f"'{name}' is not a column of numbers, so it cannot be a feature.")
        rows[:, position] = numbers
    return rows


def _choose_features(
    frame: pd.DataFrame, id_column: Hashable | None, notes: list[str]
) -> list[Hashable]:
    aside: dict[Hashable, str] = {}
    whole: dict[Hashable, NDArray[np.float64]] = {}
    for name, column in frame.items():
        if name == id_column:
            continue
        if _ID_NAME.fullmatch(_words(name)) or _is_named_as_label(name, column):
            aside[name] = "named as an id or label"
        elif (numbers := _as_numbers(column)) is None:
            aside[name] = "not numbers"
        elif np.isnan(numbers).all():
            aside[name] = "empty"
        elif (numbers == np.round(numbers)).all():
            whole[name] = numbers
        elif _is_evenly_spaced(numbers) and _words(name) == "t":
            aside[name] = "a clock"

    # Whole numbers stand out among measurements, but not in a table of counts or pixels.
    n_numeric = frame.shape[1] - len(aside) - (id_column in frame.columns)
    stand_out = 2 * len(whole) <= n_numeric
    for name, numbers in whole.items():
        levels = len(np.unique(numbers))
        if _is_evenly_spaced(numbers):
            aside[name] = "counts the rows"
        elif stand_out and levels == len(frame):
            aside[name] = "a different whole number in each row"
        elif stand_out and 1 < levels <= min(20, len(frame) // 4):
            aside[name] = f"only {levels} whole values"
    doubtful = [name for name in whole if name not in aside and np.ptp(whole[name]) > 0]
    if aside:
        described = listing([f"'{name}' ({why})" for name, why in aside.items()])
        notes.append(f"Not used as features: {described}. Name the features to choose otherwise.")
    if stand_out and doubtful:
        described = listing([f"'{name}'" for name in doubtful])
        notes.append(f"Used as features, though whole numbers that may be labels: {described}.")
    columns = [name for name in frame.columns if name not in aside and name != id_column]
    if not columns:
        raise InputError(f"No column holds measurements. {' '.join(notes)}".strip())
    return columns


def _is_named_as_label(name: Hashable, column: pd.Series) -> bool:
    """'refractive index' with fractional values is a measurement; 'row index' is not."""
    words = _words(name)
    if not _LABEL_NAME.fullmatch(words):
        return False
    return " " not in words or column.dtype.kind != "f" or bool((column.dropna() % 1 == 0).all())


def _is_evenly_spaced(numbers: NDArray[np.float64]) -> bool:
    steps = np.diff(numbers)
    return len(steps) > 3 and steps[0] != 0 and np.allclose(steps, steps[0], rtol=1e-3, atol=0)


def _find_replicate_ids(
    frame: pd.DataFrame, columns: list[Hashable], rows: NDArray[np.float64], notes: list[str]
) -> pd.Series | None:
    """An id with many small groups, whose rows are closer to each other than to the rest."""
    used = set(columns)
    for name in [*frame.columns, *frame.index.names]:
        if name in used or not _ID_NAME.fullmatch(_words(name)):
            continue
        ids = _column(frame, name)
        codes, uniques = pd.factorize(ids)
        if (codes < 0).any() or len(uniques) == len(frame):
            continue
        centres = pd.DataFrame(rows).groupby(codes).transform("mean").to_numpy()
        within = ((rows - centres) ** 2).sum() / (len(frame) - len(uniques))
        if len(uniques) ** 2 >= len(frame) and within < 0.7 * rows.var(axis=0, ddof=1).sum():
            return ids
        notes.append(
            f"'{name}' repeats, but its rows do not look like replicates, so each row is a "
            "point. Name it as the id column if they are."
        )
    return None


def _one_row_per_point(
    frame: pd.DataFrame, columns: list[Hashable], codes: NDArray[Any]
) -> pd.DataFrame:
    """Each point's first row, without the labels that differ between its replicates."""
    variety = frame.drop(columns=columns).groupby(codes).nunique(dropna=False).max()
    first = np.unique(codes, return_index=True)[1]
    return frame.iloc[first].drop(columns=variety.index[variety > 1])
