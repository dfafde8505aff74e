"""The stages and slopes of the studies of the multiscale single-index model."""

import math

import numpy as np
import pytest
from pydantic import ValidationError

from lowdim.config.msim import Chaos, Protocol, Sgd, Sizes, Spectral
from lowdim.pipeline.seeds import Streams
from lowdim.reporting.msim_scaling import Scaling
from lowdim.studies import msim_sgd, msim_theory

STREAMS = Streams.of(0, "test")
PROTOCOL = Protocol(
    base_step=0.2,
    target=0.7,
    patience=1,
    records=8,
    tracking_overlap=0.4,
    tracking_runs=2,
    settling_time=1,
)
WIDTHS = np.array([8, 16, 32, 64])


def test_censored_runs_are_kept_and_more_runs_extend_fewer():
    many, few = (msim_sgd.shard(STREAMS, "linear", 0, 3, 8, runs, PROTOCOL) for runs in (30, 4))
    censored = many["censored"].to_numpy()
    assert many.sizes["run"] == 30
    assert 0 < censored.sum() < 30
    assert (many["steps"][censored] == math.ceil(many["ode_steps"])).all()
    last = many["overlap"].isel(record=many["step"].argmax("record"))
    np.testing.assert_array_equal(last.min("layer") < 0.7, censored)
    assert many.isel(run=slice(4)).identical(few)


def test_a_spectral_threshold_out_of_reach_is_infinite():
    sizes = [Sizes(depth=2, widths=[20, 30], repeats=2)]
    scarce, ample = (
        msim_theory.spectral_threshold(
            STREAMS, Spectral(shifts=[0], sizes=sizes, smallest_ratio=r, half_octaves=8, target=0.8)
        )
        for r in (0.01, 1)
    )
    assert np.isinf(scarce["needed"]).all()
    assert ((ample["needed"] > ample["width"]) & (ample["needed"] < 16 * ample["width"])).all()


def test_the_slope_interval_covers_the_exponent_and_is_not_vacuous():
    rng = np.random.default_rng(0)
    fits = [
        Scaling(WIDTHS, [d**1.5 * rng.lognormal(0, 0.3, 24) for d in WIDTHS]) for _ in range(150)
    ]
    low, high = np.transpose([fit.interval for fit in fits])
    assert np.mean((low <= 1.5) & (high >= 1.5)) > 0.9
    assert np.median(high - low) < 5 * np.std([fit.slope for fit in fits])
    assert [fits[0].reading(e) for e in (1, 1.5, 2)] == ["above", "attained", "below"]


def test_censoring_widens_the_interval_and_then_removes_the_slope():
    def scaling(censored):
        return Scaling(
            WIDTHS, [np.array([np.inf] * censored + [d] * (9 - censored)) for d in WIDTHS]
        )

    assert scaling(0).interval == pytest.approx((1, 1))
    assert scaling(4).slope == pytest.approx(1)
    assert scaling(4).interval == (-np.inf, np.inf)
    assert scaling(4).reading(1) == "unresolved"
    assert math.isnan(scaling(5).slope)


def test_impossible_settings_are_refused():
    sizes = {"depth": 2, "widths": [4, 8], "repeats": 2}
    with pytest.raises(ValidationError, match="no even chaos"):
        Chaos(shift=0, order=2, **sizes)
    with pytest.raises(ValidationError, match="must strictly increase"):
        Sizes(**sizes | {"widths": [8, 8]})
    variant = {"objective": "linear", "shift": 0, "depths": [3]}
    with pytest.raises(ValidationError, match="depth 3"):
        Sgd(variants=[variant], sizes=[sizes], protocol=PROTOCOL)
    with pytest.raises(ValidationError, match="repeated"):
        Sgd(variants=[variant], sizes=[sizes, sizes], protocol=PROTOCOL)
