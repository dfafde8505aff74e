"""Reduced, seeded versions of the comparison with Theorem 1 and of the stress study."""

from typing import get_args

import numpy as np
import pytest

from lowdim.config.residual import ResidualConfig
from lowdim.config.sharp_residual import Law, Setting, Stress
from lowdim.pipeline.seeds import Streams
from lowdim.studies import residual, sharp_residual

STREAMS = Streams.of(0, "test")


def stress(laws, trials, ambient, noise_sd, rare_mass=0.018, risk=0.05):
    config = Stress(
        laws=laws,
        trials=trials,
        points=256,
        design_points=32,
        calibration_pairs=512,
        rare_mass=rare_mass,
        risk=risk,
    )
    return sharp_residual.stress(STREAMS, Setting(ambient=ambient, noise_sd=noise_sd), config, 0.08)


@pytest.mark.parametrize(("ambient", "noise_sd"), [(2, 0.0), (3, 0.08), (50, 0.002)])
def test_no_law_breaks_the_interval(ambient, noise_sd):
    cells = stress(list(get_args(Law)), 100, ambient, noise_sd)
    assert cells["failed"].mean("trial").max() <= 0.05
    assert (cells["upper"] < 1).mean() > 0.4


def test_a_hidden_atom_makes_the_upper_end_spend_its_share():
    """At risk 0.5 the product bound may fail in 14% of trials; an unseen atom nearly attains it."""
    cells = stress(["far_atom"], 600, 2, 1e-4, rare_mass=0.0085, risk=0.5)
    assert 0.06 < (cells["upper"] < cells["residual"]).mean() < 0.17


def test_table_10_is_reproduced_and_sharpened_on_the_same_trials():
    config = ResidualConfig(
        sizes=[256, 1024],
        noise_sds=[0.002, 0.01],
        tilts=[0],
        bend=0.4,
        radii=[0.8, 0.5, 0.3, 0.18],
        trials=40,
        share=0.01,
        calibration_pairs=512,
        pairs_per_point=8,
    )
    paper, ours = residual.trials(STREAMS, config), sharp_residual.compare(STREAMS, config, 0.08)
    theirs, mine = (
        (each["upper"] / each["residual"]).isel(radius=0).median("trial") for each in (paper, ours)
    )
    np.testing.assert_allclose(theirs, [107.3, 140.2, 79.8, 140.2], rtol=0.08)
    assert np.all(mine <= [14, 14, 6, 6])
    assert not paper["failed"].any() and ours["failed"].mean() <= 0.05
