"""What one study contributes to the manuscript: tables, macros and judged claims."""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lowdim.reporting import claims, latex
from lowdim.reporting.claims import DIFFERS, NOT_COMPARABLE, REPRODUCED, Claim


@dataclass(frozen=True)
class Published:
    """A row of the published values. `cause` is shown if the claim differs."""

    id: str
    source: str
    value: str
    what: str
    cause: str = ""


@dataclass
class Report:
    """Collects a study's results. Every `name` is relative to the study.

    Each judging method applies one tolerance rule and returns a table cell: our value with
    the published one beside it. For a name that has no published value, as at other sizes
    than the paper's, it returns our value alone.
    """

    study: str
    published: list[Published]
    macros: dict[str, str] = field(default_factory=dict)
    judged: dict[str, Claim] = field(default_factory=dict)

    def macro(self, name: str, value: Any, spec: str = ".3g") -> None:
        r"""Define ``\result{study.name}`` as a number, or as LaTeX if `value` is a string."""
        text = value if isinstance(value, str) else latex.number(value, spec)
        self.macros[f"{self.study}.{name}"] = text

    def flag(self, name: str, holds: Any) -> None:
        r"""Choose the branch of ``\ifresult{study.name}{if so}{if not}``."""
        self.macro(name, "1" if holds else "0")

    def table(
        self,
        name: str,
        header: Sequence[str],
        rows: Iterable[Sequence[Any] | None],
        align: str = "",
    ) -> None:
        r"""Define ``\resulttable{study.name}``; see `latex.tabular`."""
        self.macro(name, latex.tabular(header, rows, align))

    def expected(self, name: str) -> str | None:
        """The published value as printed, if there is one."""
        row = self._row(name)
        return row.value if row else None

    def exact(
        self,
        name: str,
        observed: Any,
        *,
        slack: float = 0.0,
        rounded: bool = True,
        spec: str = ".6g",
    ) -> str:
        """A value without sampling error. `slack` is a proved bound on its numerical error.

        A published value that is not `rounded` gets no allowance for its last digit.
        """
        return self._point(name, observed, slack, spec, rounded=rounded)

    def monte_carlo(
        self,
        name: str,
        observed: Any,
        error: float,
        *,
        size: int | None = None,
        published_size: int | None = None,
        spec: str = ".3g",
    ) -> str:
        """A random value with its standard `error`, estimated from `size` trials."""
        tolerance = claims.monte_carlo_tolerance(float(error), size, published_size)
        return self._point(name, observed, tolerance, spec)

    def statistic(
        self,
        name: str,
        samples: ArrayLike,
        statistic: Callable[..., Any] = np.median,
        *,
        published_size: int | None = None,
        spec: str = ".3g",
    ) -> str:
        """``statistic(samples, axis=0)`` over independent trials, with a bootstrap error."""
        values = np.asarray(samples)
        observed = statistic(values, axis=0) if len(values) else math.nan
        usable = len(values) and self._row(name)
        error = claims.bootstrap_error(values, statistic) if usable else 0.0
        return self.monte_carlo(
            name, observed, error, size=len(values), published_size=published_size, spec=spec
        )

    def count(self, name: str, successes: Any, trials: Any) -> str:
        """A frequency, published as ``96/100``."""
        successes, trials = int(successes), int(trials)
        ours = f"{successes}/{trials}"
        if (row := self._row(name)) and trials:
            theirs, their_trials = map(int, row.value.split("/"))
            tolerance = claims.count_tolerance(successes, trials, theirs, their_trials)
            gap = abs(successes / trials - theirs / their_trials)
            self._judge(row, ours, tolerance, gap <= tolerance)
        return self._cell(name, ours)

    def band(self, name: str, observed: Any, *, centre: Any = None, spec: str = ".3g") -> str:
        """A prediction with a band fixed beforehand: ``-0.5+-0.07`` or ``1+-10%``.

        Where theory gives the `centre` by a formula, the published value is only ``+-10%``.
        """
        if row := self._row(name):
            printed, width = row.value.split("+-")
            middle = float(printed or centre)
            half = abs(middle) * float(width[:-1]) / 100 if width.endswith("%") else float(width)
            holds = abs(float(observed) - middle) <= half
            self._judge(row, _digits(observed), half, holds, expected=printed or f"{middle:.6g}")
        return self._cell(name, latex.number(observed, spec))

    def target(self, name: str, observed: Any, *, spec: str = ".3g") -> str:
        """A one-sided target or bound, ``<=14`` or ``>=0.95``, which gets no tolerance."""
        if row := self._row(name):
            sign = {"<=": 1, ">=": -1}[row.value[:2]]
            holds = sign * float(observed) <= sign * float(row.value[2:])
            self._judge(row, _digits(observed), 0.0, holds)
        return self._cell(name, latex.number(observed, spec), beside=False)

    def error_rate(self, name: str, errors: Any, trials: Any) -> str:
        """A frequency of errors against a proved budget, published as ``<=0.05``."""
        errors, trials = int(errors), int(trials)
        if row := self._row(name):
            budget = float(row.value.removeprefix("<="))
            tolerance = claims.rate_tolerance(budget, trials)
            self._judge(row, f"{errors}/{trials}", tolerance, errors / trials <= budget + tolerance)
        return self._cell(name, f"{errors}/{trials}", beside=False)

    def not_comparable(self, name: str, observed: Any, why: str, *, spec: str = ".3g") -> str:
        """A value that depends on a set-up which the paper leaves open, or which we lack."""
        is_text = isinstance(observed, str)
        if row := self._row(name):
            self.judged[row.id] = _unjudged(row, observed if is_text else _digits(observed), why)
        return self._cell(name, observed if is_text else latex.number(observed, spec))

    def save(self, path: Path) -> None:
        rows = [
            self.judged.get(row.id) or _unjudged(row, "", "not computed under this config")
            for row in self.published
        ]
        content = {"study": self.study, "macros": self.macros, "claims": list(map(asdict, rows))}
        path.write_text(json.dumps(content, indent=1))

    def _row(self, name: str) -> Published | None:
        return next((row for row in self.published if row.id == f"{self.study}.{name}"), None)

    def _point(
        self, name: str, observed: Any, tolerance: float, spec: str, *, rounded: bool = True
    ) -> str:
        if row := self._row(name):
            expected = float(Fraction(row.value))
            tolerance += claims.rounding(row.value) if rounded else 0
            holds = abs(float(observed) - expected) <= tolerance + 1e-12 * abs(expected)
            self._judge(row, _digits(observed), tolerance, holds)
        return self._cell(name, latex.number(observed, spec))

    def _judge(
        self, row: Published, observed: str, tolerance: float, holds: bool, expected: str = ""
    ) -> None:
        holds = holds and math.isfinite(tolerance)
        note = row.what if holds or not row.cause else f"{row.what}; {row.cause}"
        verdict = REPRODUCED if holds else DIFFERS
        self.judged[row.id] = Claim(
            row.id, row.source, expected or row.value, observed, f"{tolerance:.6g}", verdict, note
        )

    def _cell(self, name: str, ours: str, *, beside: bool = True) -> str:
        r"""The table cell; it also defines ``\result{study.name}`` as our value."""
        self.macro(name, ours)
        claim = self.judged.get(f"{self.study}.{name}")
        if claim is None:
            return ours
        mark = r"\differs{}" if claim.verdict == DIFFERS else ""
        return ours + mark + (rf"\beside{{\published{{{claim.id}}}}}" if beside else "")


def _digits(value: Any) -> str:
    value = float(value)
    return str(int(value)) if value.is_integer() and abs(value) < 1e15 else f"{value:.12g}"


def _unjudged(row: Published, observed: str, why: str) -> Claim:
    return Claim(row.id, row.source, row.value, observed, "", NOT_COMPARABLE, f"{row.what}; {why}")
