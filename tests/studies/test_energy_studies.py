"""Reduced, seeded versions of the energy studies."""

import numpy as np
import pytest

from lowdim.config.energy_fit import EnergyFit
from lowdim.config.sharp_energy import StressCase
from lowdim.config.single_view import SlopeTrials
from lowdim.geometry.abstention import Reason
from lowdim.pipeline.seeds import Streams
from lowdim.reporting.energy_scores import rms, scored
from lowdim.reporting.scores import misses
from lowdim.studies import cantor, sharp_energy, single_view
from lowdim.studies.energy_trials import paper_fit

FIT = EnergyFit(risk={"noise": 0.025, "energy": 0.025}, cutoff_growth=0.25, cutoff_length=0.01)
STREAMS = Streams.of(0, "test")
CASES = [
    ("square", 2, 0, 0.05, 0.2, None),
    ("two_atoms", 2, 1, 0.01, 0.1, None),
    ("two_atoms", 2, 1, 0.1, 0.1, None),
    ("far_atom", 3, 2, 0.02, 0.1, None),
    ("spike", 3, 1, 0.01, 0.05, None),
    ("segment", 2, 1, 0.1, 0.158, None),
    ("cantor", 3, 2, 0.02, 0.1, 8),
    ("ring", 50, 48, 0.05, 0.5, 64),
]


def case(law, ambient, codimension, noise_sd, radius, partners):
    return StressCase(
        name=law, law=law, ambient=ambient, codimension=codimension, noise_sd=noise_sd,
        radius=radius, points=600, partners=partners,
    )  # fmt: skip


@pytest.mark.parametrize("settings", CASES, ids=str)
def test_error_rates_under_stress_are_within_budget(settings):
    fits = scored(sharp_energy.stress(STREAMS, [case(*settings)], 60, 3, FIT))
    ours = fits.sel(estimator="ours")
    assert (ours["energy_miss"] | ours["slope_miss"]).sum() <= 3
    assert misses(ours, "noise", ours["true_variance"]).sum() <= 6
    # The intervals must say something, or they could not miss.
    assert (ours["energy_upper"] - ours["energy_lower"]).sel(end="coarse").median() < 0.5


def test_scoring_sees_a_miss():
    fits = sharp_energy.stress(STREAMS, [case(*CASES[0])], 2, 3, FIT)
    assert scored(fits.assign(true_energy=fits["energy_upper"] + 0.01))["energy_miss"].all()


def test_a_case_that_breaks_its_premise_is_refused():
    with pytest.raises(ValueError, match="codimension"):
        case("ring", 3, 2, 0.1, 0.3, None)


def test_all_pairs_beat_disjoint_pairs_on_the_same_views():
    sample, exact = cantor.observe(STREAMS, 4000, [0.015], 5), cantor.reference([0.08], 2)
    paper, ours = (
        scored(fits.assign(exact.data_vars))
        for fits in (
            cantor.fit(STREAMS, [sample], [0.08], FIT),
            sharp_energy.compare(
                STREAMS, sample, sample["trial"].values, [0.08], FIT, partners=256
            ),
        )
    )
    assert not (paper["slope_miss"].any() or ours["slope_miss"].any())
    assert ours["width"].max() < paper["width"].min() / 3
    assert rms(ours["error"].values.ravel()) < rms(paper["error"].values.ravel()) / 3
    assert (paper["uncorrected_slope"] > paper["slope"]).all()


def test_forcing_the_fourier_branch_widens_the_intervals():
    design = SlopeTrials(sizes=[4096], radii=[0.06, 0.12], trials=3)
    main, forced = (
        scored(single_view.trials(STREAMS, design, 0.025, FIT, fourier))
        for fourier in (False, True)
    )
    assert main["resolved"].all()
    assert not forced["resolved"].any()
    assert main["width"].max() < forced["width"].min()
    assert main["enclosure"][0] < main["true_slope"].sel(law="cantor") < main["enclosure"][1]


def test_an_abstention_is_recorded_as_missing():
    rng = np.random.default_rng(0)
    record = paper_fit(rng.random((30, 3)), np.array([[0.1, 0.2]]), FIT, rng)
    assert record["reason"] == Reason.TOO_FEW_POINTS
    assert np.isnan([record["noise_upper"], *record["slope_lower"], *record["energy"][0]]).all()
