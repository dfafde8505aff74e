"""The claims of all studies, as a CSV file and as the manuscript's appendix."""

import csv
import html
import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple, fields
from pathlib import Path

from lowdim.reporting import latex
from lowdim.reporting.claims import DIFFERS, NOT_COMPARABLE, REPRODUCED, Claim

SOURCES = ("manifold", "msim", "sharp")


def read_claims(reports: list[Path]) -> list[Claim]:
    return [Claim(**row) for path in reports for row in json.loads(path.read_bytes())["claims"]]


def write_csv(reports: list[Path], output: Path) -> None:
    """Every published value, prediction and target, with our value and a verdict."""
    with output.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(column.name for column in fields(Claim))
        writer.writerows(map(astuple, read_claims(reports)))


def write_html(reports: list[Path], output: Path) -> None:
    """The ledger as a web page: every expected value, with ours and a verdict."""

    def row(cells: Iterable[str], tag: str, kind: str = "") -> str:
        text = "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells)
        return f'<tr class="{kind}">{text}</tr>'

    lines = [
        '<!doctype html><meta charset="utf-8"><title>lowdim ledger</title>',
        "<style>body{font:13px sans-serif}table{border-collapse:collapse}th{text-align:left}"
        "td,th{padding:2px 8px;border-bottom:1px solid #ddd}.differs{background:#fde0c5}</style>",
        "<table>",
        row((column.name for column in fields(Claim)), "th"),
        *(row(astuple(claim), "td", claim.verdict) for claim in read_claims(reports)),
        "</table>",
    ]
    output.write_text("\n".join(lines), encoding="utf-8")


def printed(value: str) -> str:
    """A value of the ledger, such as ``<=1e-05``, as LaTeX with the same digits."""
    if value == "inf":
        return latex.number(float(value))
    if not re.fullmatch(r"[-+<=>0-9.e/%]+", value):
        return latex.MISSING if value in ("", "nan") else latex.escape(value)
    value = re.sub(r"e\+?(-?)0*(\d+)", r"{\\times}10^{\1\2}", value)
    for plain, symbol in {"<=": r"{\le}", ">=": r"{\ge}", "+-": r"\pm", "%": r"\%"}.items():
        value = value.replace(plain, symbol)
    return rf"\ensuremath{{{value}}}"


def macros(claims: list[Claim]) -> dict[str, str]:
    """The ledger's counts and tables, and each claim's published value."""
    found = {f"published.{claim.id}": printed(claim.expected) for claim in claims}
    summary = []
    for source in (*SOURCES, "all"):
        verdicts = Counter(c.verdict for c in claims if source in (c.source.split(":")[0], "all"))
        counts = {
            "judged": verdicts[REPRODUCED] + verdicts[DIFFERS],
            "reproduced": verdicts[REPRODUCED],
            "differs": verdicts[DIFFERS],
            "open": verdicts[NOT_COMPARABLE],
        }
        found |= {f"ledger.{source}.{key}": latex.number(n) for key, n in counts.items()}
        summary.append([source, *counts.values()])
    header = ["Source", "Judged", "Reproduced", "Differ", "Not comparable"]
    differing = [claim for claim in claims if claim.verdict == DIFFERS]
    return found | {
        "ledger.summary": latex.tabular(header, [*summary[:-1], None, summary[-1]]),
        "ledger.rows": _rows(claims),
        "ledger.differing": _rows(differing),
        "ledger.one_differs": "1" if len(differing) == 1 else "0",
        "ledger.any_differ": "1" if differing else "0",
    }


def _short(value: str, digits: int) -> str:
    """A decimal with fewer digits, to fit the page. Counts and fractions stay whole."""
    is_decimal = re.fullmatch(r"-?\d+\.\d+(e[-+]\d+)?", value)
    return f"{float(value):.{digits}g}" if is_decimal else value


def _rows(claims: list[Claim]) -> str:
    marks = {REPRODUCED: r"\checkmark", DIFFERS: r"\textbf{differs}", NOT_COMPARABLE: "n.c."}
    lines, source = [], ""
    for claim in claims:
        if claim.source != source:
            source = claim.source
            lines.append(
                rf"\multicolumn{{5}}{{@{{}}l}}{{\ledgerheading{{{latex.escape(source)}}}}} \\*"
            )
        values = map(
            printed, (claim.expected, _short(claim.observed, 7), _short(claim.tolerance, 3))
        )
        lines.append(latex.table_row([latex.escape(claim.note), *values, marks[claim.verdict]]))
    return "\n".join(lines)
