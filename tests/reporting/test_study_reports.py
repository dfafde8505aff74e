"""What the studies' reports share, and their behaviour away from the paper's settings."""

import io

import numpy as np
import pytest
import xarray as xr
from pydantic import PositiveInt, TypeAdapter, ValidationError
from scipy import stats

from lowdim.config.base import Decreasing, Increasing
from lowdim.config.learned import Surface
from lowdim.config.mass import MassConfig
from lowdim.config.single_view import SlopeTrials
from lowdim.pipeline.seeds import Streams
from lowdim.reporting import mass as mass_report
from lowdim.reporting.binomial import failure_bound
from lowdim.reporting.latex import number
from lowdim.reporting.report import Published, Report
from lowdim.reporting.scores import pooled, span
from lowdim.reporting.settings import quote_settings
from lowdim.studies import mass

DROWNED = MassConfig(
    design={"noise_sd": 5.0625, "radius": 0.2, "reference_size": 1024, "decay": 0.08},
    declared={"curvature": 30, "holder_constant": 5, "holder_exponent": 1},
    risks={"calibration": 0.01, "localisation": 0.01, "sampling": 0.03},
    sizes=[16, 64],
    trials=2,
)


@pytest.mark.parametrize(("kind", "good"), [(Increasing, [1, 2]), (Decreasing, [2, 1])])
def test_a_sweep_is_ordered_and_has_no_repeats(kind, good):
    sweep = TypeAdapter(kind[PositiveInt])
    assert sweep.validate_python(good) == good
    for bad in (good[::-1], [1, 1], [], [0]):
        with pytest.raises(ValidationError):
            sweep.validate_python(bad)


def test_a_sweep_keeps_the_length_that_its_field_asks_for():
    with pytest.raises(ValidationError, match="radii"):
        SlopeTrials(sizes=[50], radii=[0.1], trials=2)


def test_a_domain_without_the_true_exponents_is_refused():
    with pytest.raises(ValidationError, match="domain"):
        Surface(bend=0.4, noise_sd=0, risk=0.05, domain=(2.5, 8))


def test_settings_are_quoted_unrounded():
    report = Report("mass", [])
    quote_settings(report, DROWNED)
    assert "5.0625" in report.macros["mass.design.noise_sd"]
    assert report.macros["mass.sizes"] == f"{number(16)} and {number(64)}"


@pytest.mark.parametrize(
    ("values", "ends"), [([3, np.nan, 1, np.inf], [1, 3]), ([2, 2], [2]), ([np.nan], [])]
)
def test_a_span_holds_the_finite_values(values, ends):
    report = Report("study", [])
    span(report, "range", xr.DataArray(values))
    assert report.macros["study.range"] == (" to ".join(map(number, ends)) or "--")
    assert report.macros["study.range.any"] == str(int(bool(ends)))


@pytest.mark.parametrize(("size", "judged"), [(10, 1), (20, 0)])
def test_a_total_is_judged_only_at_the_published_size(size, judged):
    report = Report("study", [Published("study.misses.of10", "manifold: Table 1", "0/10", "")])
    pooled(report, "misses", xr.DataArray(np.zeros(size, bool)))
    assert len(report.judged) == judged


@pytest.mark.parametrize("failures", [0, 7, 50])
def test_the_failure_bound_is_the_exact_binomial_one(failures):
    expected = stats.binomtest(failures, 50, alternative="less").proportion_ci().high
    assert failure_bound(failures, 50) == pytest.approx(expected)


def test_mass_intervals_without_bounds_are_drawn_and_reported():
    records = mass.trials(Streams.of(0, "test"), DROWNED)
    assert np.isinf(records["ratio_upper"]).all()
    mass_report.power(records).savefig(io.BytesIO(), format="pdf")
    macros = mass_report.report(Report("mass", []), records, DROWNED).macros
    assert macros["mass.emitted"] == number(0)
    assert macros["mass.bounded"] == "0"
