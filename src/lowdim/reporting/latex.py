"""Numbers, plain text and tables as LaTeX."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

MISSING = "--"
_SYMBOLS = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{char: f"{{{char}}}" for char in "[]*-`',!?"},  # braces stop ligatures and arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': r"\textquotedbl{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "√": r"$\surd$",
    "−": "$-$",
    "ℓ": r"$\ell$",
    "–": "--",
    "—": "---",
    "’": "'",
    "‘": "`",
    "“": "``",
    "”": "''",
}
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"


def escape(text: str) -> str:
    """Plain text as LaTeX that prints it. A character that the fonts lack shows as its code."""
    return "".join(map(_escape_character, " ".join(unicodedata.normalize("NFC", text).split())))


def _escape_character(char: str) -> str:
    if char in _SYMBOLS:
        return _SYMBOLS[char]
    if char in _GREEK:
        name = unicodedata.name(char).split()[-1].replace("LAMDA", "LAMBDA")
        return f"$\\{name.title() if char.isupper() else name.lower()}$"
    if char.isprintable() and ord(char) < 0x180 and char not in "ĦħĸĿŀŉŦŧſ":
        return char
    return f"{{[}}U+{ord(char):04X}]"


def number(value: Any, spec: str = ".3g") -> str:
    """A number for text or mathematics; a dash if it is missing.

    Integers keep all their digits. `spec` is a Python format for the rest, such as ".1%".
    """
    value = value.item() if hasattr(value, "item") else value
    if value is None or math.isnan(value):
        return rf"\mbox{{{MISSING}}}"
    if math.isinf(value):
        return r"\ensuremath{\infty}" if value > 0 else r"\ensuremath{-\infty}"
    text = f"{value:,}" if isinstance(value, Integral) else format(value, spec)
    mantissa, _, exponent = text.partition("e")
    if exponent and spec.endswith("g") and 0 < int(exponent) < 7:
        mantissa, exponent = f"{float(text):,.0f}", ""
    power = rf"\times10^{{{int(exponent)}}}" if exponent else ""
    return r"\ensuremath{" + mantissa.replace(",", "{,}").replace("%", r"\%") + power + "}"


def tabular(header: Sequence[str], rows: Iterable[Sequence[Any] | None], align: str = "") -> str:
    """A booktabs table. A cell is LaTeX or a number; a row of None draws a rule."""
    lines = [
        rf"\begin{{tabular}}{{{align or 'l' + 'r' * (len(header) - 1)}}}",
        r"\toprule",
        table_row(header),
        r"\midrule",
        *(r"\midrule" if row is None else table_row(row) for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines)


def table_row(cells: Sequence[Any]) -> str:
    texts = [cell if isinstance(cell, str) else number(cell) for cell in cells]
    guard = r"\relax" if texts[0].startswith(("[", "*")) else ""  # not an argument of \\
    return guard + " & ".join(texts) + r" \\"
