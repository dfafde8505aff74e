import json

import numpy as np
import pytest

from lowdim.reporting import claims, latex
from lowdim.reporting.report import Published, Report


def judge(value, method, *arguments, **options):
    report = Report("s", [Published("s.x", "manifold: Table 1", value, "what", "why")])
    getattr(report, method)("x", *arguments, **options)
    return report.judged["s.x"]


@pytest.mark.parametrize(
    ("value", "method", "inside", "outside"),
    [
        ("0.9256", "exact", [0.92556], [0.92554]),
        ("2.86e-5", "exact", [2.864e-5], [2.866e-5]),
        ("6/5", "exact", [1.2], [1.2000001]),
        ("1.000", "monte_carlo", [1.04, 0.01], [1.044, 0.01]),
        ("96/100", "count", [86, 100], [80, 100]),
        ("0/500", "count", [3, 500], [15, 500]),
        ("-0.5+-0.07", "band", [-0.56], [-0.58]),
        ("2+-10%", "band", [2.19], [2.21]),
        ("<=14", "target", [14], [14.01]),
        (">=0.95", "target", [0.95], [0.949]),
        ("<=0.05", "error_rate", [129, 2000], [130, 2000]),
        ("<=14", "target", [1], [np.nan]),
        ("1.0", "monte_carlo", [1, 0], [5, np.inf]),
    ],
)
def test_each_rule_accepts_and_rejects(value, method, inside, outside):
    assert judge(value, method, *inside).verdict == "reproduced"
    missed = judge(value, method, *outside)
    assert (missed.verdict, missed.note) == ("differs", "what; why")


def test_the_monte_carlo_rule_has_its_level_and_some_power():
    generator = np.random.default_rng(1)
    gaps, tolerances = [], []
    for ours, theirs in generator.standard_normal((400, 2, 64)):
        error = claims.bootstrap_error(ours, np.mean)
        tolerances.append(claims.monte_carlo_tolerance(error, 64, None))
        gaps.append(ours.mean() - theirs.mean())
    assert np.mean(np.abs(gaps) > tolerances) <= 0.015
    assert np.mean(np.abs(np.add(gaps, 1)) > tolerances) >= 0.95


def test_a_value_that_was_not_computed_stays_in_the_ledger(tmp_path):
    Report("s", [Published("s.x", "manifold: Table 1", "1", "what")]).save(tmp_path / "s.json")
    (row,) = json.loads((tmp_path / "s.json").read_text())["claims"]
    assert (row["expected"], row["observed"], row["verdict"]) == ("1", "", "not comparable")


@pytest.mark.parametrize(
    ("value", "spec", "text"),
    [
        (np.int64(61152), ".3g", "61{,}152"),
        (1234.5, ".3g", "1{,}230"),
        (2.86e-5, ".3g", r"2.86\times10^{-5}"),
        (0.954, ".1%", r"95.4\%"),
    ],
)
def test_numbers(value, spec, text):
    assert latex.number(value, spec) == rf"\ensuremath{{{text}}}"
