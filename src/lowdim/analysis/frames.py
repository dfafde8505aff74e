"""Turn a table into a `Sample`, with its replicates grouped."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lowdim.analysis.columns import (
    as_numbers,
    choose_features,
    is_named_as_id,
    named_features,
    scale_notes,
)
from lowdim.analysis.errors import InputError, listing
from lowdim.analysis.inputs import require_size
from lowdim.analysis.sample import Sample, require_finite


def sample_from_frame(
    frame: pd.DataFrame, id_column: Hashable | None, features: Sequence[Hashable] | None
) -> Sample:
    """See `lowdim.analysis.inputs.as_sample`."""
    require_size(*frame.shape)
    if frame.columns.has_duplicates:
        repeated = list(frame.columns[frame.columns.duplicated()].unique())
        raise InputError(f"Column names repeat ({listing(repeated)}); make them distinct.")
    ids = None if id_column is None else _column(frame, id_column)
    if features is None:
        columns, notes = choose_features(frame, id_column)
        if not columns:
            raise InputError(f"No column holds measurements. {' '.join(notes)}".strip())
    else:
        columns, notes = named_features(features, list(frame.columns)), []
    rows = _numbers(frame, columns)
    require_size(*rows.shape)
    names = tuple(str(column) for column in columns)
    require_finite(rows, lambda bad: frame.index[bad], names)
    notes += scale_notes(rows, names)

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


def _hashable(column: pd.Series) -> pd.Series:
    """Cells that hold lists and the like are compared as text."""
    return column.map(str) if pd.api.types.infer_dtype(column) == "mixed" else column


def _numbers(frame: pd.DataFrame, columns: list[Hashable]) -> NDArray[np.float64]:
    rows = np.empty((len(frame), len(columns)))
    for position, name in enumerate(columns):
        column = _column(frame, name)
        numbers = as_numbers(column.astype("Float64") if column.dtype.kind == "b" else column)
        if numbers is None or name not in frame.columns:
            raise InputError(f"'{name}' is not a column of numbers, so it cannot be a feature.")
        rows[:, position] = numbers
    return rows


def _find_replicate_ids(
    frame: pd.DataFrame, columns: list[Hashable], rows: NDArray[np.float64], notes: list[str]
) -> pd.Series | None:
    """An id whose repeats look like replicates.

    A column under another name may as well hold tight clusters, so it only gets a note.
    """
    used, remarks = set(columns), []
    for name in [*frame.columns, *frame.index.names]:
        if name is None or name in used:
            continue
        codes, uniques = pd.factorize(_hashable(_column(frame, name)))
        if (codes < 0).any() or len(uniques) == len(frame):
            continue
        many_small_groups = len(uniques) ** 2 >= len(frame)
        share = _share_within(rows, codes) if many_small_groups else 1.0
        if is_named_as_id(name) and share < 0.7:
            return _column(frame, name)
        if is_named_as_id(name):
            remarks.append(f"'{name}' repeats, but its rows do not look like replicates.")
        elif share < 0.3:
            remarks.append(f"Rows that share '{name}' are alike, and may be replicates.")
    advice = "Each row was taken as a point; name it as the id column if they are replicates."
    notes += [f"{remark} {advice}" for remark in remarks]
    return None


def _share_within(rows: NDArray[np.float64], codes: NDArray[np.intp]) -> float:
    """The variance within the groups of rows, over that of all rows."""
    centres = pd.DataFrame(rows).groupby(codes).transform("mean").to_numpy()
    within = ((rows - centres) ** 2).sum() / (len(rows) - codes.max() - 1)
    return within / total if (total := rows.var(axis=0, ddof=1).sum()) else 1.0


def _one_row_per_point(
    frame: pd.DataFrame, columns: list[Hashable], codes: NDArray[Any]
) -> pd.DataFrame:
    """Each point's first row, without the labels that differ between its replicates."""
    labels = frame.drop(columns=columns).apply(_hashable)
    variety = labels.groupby(codes).nunique(dropna=False).max()
    first = np.unique(codes, return_index=True)[1]
    return frame.iloc[first].drop(columns=variety.index[variety > 1])
