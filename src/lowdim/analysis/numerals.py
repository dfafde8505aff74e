"""Numbers as people and spreadsheets spell them: 1,234.5 and 1.234,5 and (12) and −3."""

import re
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from lowdim.analysis.errors import InputError

MISSING = frozenset(
    {"", "-", "--", "?", ".", "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "#n/a", "<na>"}
)
_SPACES = " \u00a0\u202f\u2009'’"  # these only ever group thousands
_OTHER = {".": ",", ",": "."}
_EVIDENCE_CELLS = 200_000


def _pattern(decimal: str) -> str:
    groups = "|".join(f"(?:[{marks}][0-9]{{3}})+" for marks in (_SPACES, _OTHER[decimal]))
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{groups}))"
    size = f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+−]?[0-9]+)?"
    return f"^(?:[-+−–]?{size}|{size}-|\\({size}\\))$"


_PATTERNS = {decimal: _pattern(decimal) for decimal in ".,"}
_EITHER = re.compile("|".join(_PATTERNS.values()))
_WITH_UNIT = r"^[-−]?(?:[$€£¥] ?[-0-9.,]+|[0-9.,]+ ?[%$€£¥]|[0-9]*[.,][0-9]+ ?[^0-9.,]{1,6})$"


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    return _EITHER.match(cell) is not None


def is_text(cell: str) -> bool:
    """Whether the cell is neither a number nor a mark for a missing one."""
    return cell.lower() not in MISSING and not is_number(cell)


def find_decimal(cells: pa.Array, separator: str) -> str:
    """The decimal mark, by the vote of the cells that only one of the two can read."""
    marked = cells.filter(pc.or_(pc.match_substring(cells, "."), pc.match_substring(cells, ",")))
    marked = marked[:_EVIDENCE_CELLS]
    point, comma = (pc.match_substring_regex(marked, _PATTERNS[mark]) for mark in ".,")
    if point.true_count != comma.true_count:
        return "." if point.true_count > comma.true_count else ","
    doubtful = marked.filter(pc.or_(point, comma))
    if separator != ";":  # the semicolon is the separator of the languages that write 1.234,5
        doubtful = doubtful.filter(pc.match_substring(doubtful, ","))
    if len(doubtful):
        raise InputError(
            f"It is unclear whether the mark in {doubtful[0].as_py()!r} is the decimal mark or "
            "groups thousands; set decimal to '.' or ','."
        )
    return "."


def parse_column(cells: pa.Array, decimal: str) -> pa.Array:
    """Floats if all cells are numbers or missing. Otherwise text, its numbers spelled plainly."""
    if decimal == "." or not has_point(cells):
        with suppress(pa.ArrowInvalid):  # most columns need none of the slow patterns below
            plain = cells if decimal == "." else pc.replace_substring(cells, ",", ".")
            return plain.cast(pa.float64())
    plain = pc.replace_substring_regex(cells, f"[{_SPACES}{_OTHER[decimal]}]", "")
    plain = pc.replace_substring_regex(pc.replace_substring(plain, ",", "."), "[−–]", "-")
    plain = pc.replace_substring_regex(plain, r"^\((.*)\)$|^(.*)-$", r"-\1\2")
    spelled = pc.if_else(pc.match_substring_regex(cells, _PATTERNS[decimal]), plain, cells)
    missing = pc.is_in(pc.utf8_lower(cells), pa.array(sorted(MISSING), cells.type))
    spelled = pc.if_else(missing, None, spelled)
    try:
        return spelled.cast(pa.float64())
    except pa.ArrowInvalid:
        return spelled


def has_point(cells: pa.Array) -> bool:
    """Whether any cell has a '.' in it."""
    return bool(pc.match_substring(cells, ".").true_count)


def is_code(cells: pa.Array) -> bool:
    """Whether these are digits that a float would spoil: 007, or more than 15 of them."""
    return pc.all(pc.ascii_is_decimal(cells)).as_py() and bool(
        pc.match_substring_regex(cells, "^0[0-9]|[0-9]{16}").true_count
    )


def misspelling(cells: pa.Array, decimal: str) -> tuple[int, str] | None:
    """For a column of measurements that would pass for labels: a cell's position, and its fault."""
    readable = pc.match_substring_regex(cells, _PATTERNS[decimal])
    other_mark = _PATTERNS[_OTHER[decimal]]
    for pattern, fault in [
        (other_mark, f"does not use the decimal mark '{decimal}' of the other cells"),
        (_WITH_UNIT, "has a unit or a currency sign"),
    ]:
        faulty = pc.and_not(pc.match_substring_regex(cells, pattern), readable)
        if faulty.true_count and 2 * (faulty.true_count + readable.true_count) > len(cells):
            return pc.index(faulty, True).as_py(), fault
    return None
