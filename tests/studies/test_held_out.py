import numpy as np
import pytest

from lowdim.config.circle import CircleRanks
from lowdim.config.held_out import Sensing
from lowdim.pipeline.seeds import Streams
from lowdim.studies import circle, held_out, sharp_denoise
from lowdim.studies.held_out import Observations

STREAMS = Streams.of(0, "held out")
SENSING = Sensing(queries=200, views=100, calibration_pairs=200)


def test_circle_ranks_are_those_of_the_true_ball():
    design = CircleRanks(
        pilots=[1000], noise_sds=[0, 0.06], radii=[0.3, 2.1], views=10**4, trials=2
    )
    ranks = circle.ranks(STREAMS, design, risk=0.05)
    assert (ranks["rank"] == [1, 2]).all()
    assert not ranks["certified"].any()


def test_the_gate_opens_on_a_large_pilot():
    case = circle.circle_case(STREAMS, 0, noise_sd=0, pilot=100_000, queries=2)
    fit, certified = Observations.draw(STREAMS, case, SENSING).fit(radius=0.8, risk=0.05)
    assert certified.all()
    assert (fit.rank == 1).all()


def test_pilots_nest_and_fits_do_not_read_the_truth():
    large, small = (sharp_denoise.simulate_circle(STREAMS, n, SENSING, [0.05]) for n in (900, 300))
    small["clean"] = small["clean"] + 5
    fits = [held_out.project(data, {"circle": 0.3}, [300], 0.05) for data in (large, small)]
    np.testing.assert_array_equal(fits[0]["points"], fits[1]["points"])


def test_ours_helps_where_the_plane_harms():
    observed = sharp_denoise.simulate_circle(STREAMS, 1000, SENSING, [0.01])
    errors = sharp_denoise.compare(STREAMS, observed, {"circle": 0.3}, risk=0.05)
    squares = (errors**2).mean()
    assert np.sqrt(squares["input_error"]) == pytest.approx(np.sqrt(3) * 1e-3, rel=0.1)
    assert np.sqrt(squares["plane_error"]) == pytest.approx(0.29**2 / 6, rel=0.15)
    assert squares["denoised_error"] < 0.7**2 * squares["input_error"]
