"""The procedure of Figure 21, and the covered-scale test of Corollary 14."""

import numpy as np
import pytest
from scipy import integrate

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.noise import NoiseInterval
from lowdim.geometry.rectifiability import (
    accept_epoch,
    covering_anchors,
    covering_risk,
    square_function_bound,
)
from lowdim.geometry.two_way import ScalingModel, two_way_certificate
from lowdim.systems.paraboloid import Paraboloid
from lowdim.systems.views import replicated_views

SURFACE = Paraboloid(0.4)


def certify(points, noise_sd=1e-4, radii=(0.6, 0.3, 0.15), **options):
    views = replicated_views(points, noise_sd, np.random.default_rng(1), replicates=2)
    return two_way_certificate(
        views,
        anchor_view=np.zeros(points.shape[1]),
        radii=radii,
        noise=NoiseInterval(noise_sd**2, noise_sd**2),
        risk=0.05,
        **options,
    )


@pytest.mark.parametrize("method", ["paper", "sharp"])
def test_learned_planes_are_covered_in_both_directions(method):
    for found in certify(SURFACE.sample(8000, np.random.default_rng(0)), method=method):
        radii = found.transverse.radii
        truth = [
            plane.orthogonal().trace(SURFACE.ball_covariance(radius))
            for plane, radius in zip(found.planes, radii, strict=True)
        ]
        assert found.dimension == 2
        assert found.transverse.covers(truth, SURFACE.ball_mass(radii))
        assert np.all(found.jones_upper >= SURFACE.ball_mass(radii) * truth / radii**4)


@pytest.mark.parametrize("method", ["paper", "sharp"])
def test_each_half_is_tested_on_the_plane_of_the_other(method):
    points = np.zeros((40_000, 2))
    points[:20_000, 0], points[20_000:, 1] = np.random.default_rng(0).uniform(-1, 1, (2, 20_000))
    for axis, found in enumerate(certify(points, radii=1.0, method=method)):
        assert abs(found.planes[0].basis[axis, 0]) == pytest.approx(1)
        assert found.transverse.lower[0] > 0.2


def test_equivalence_is_accepted_for_a_surface_and_not_for_a_slab():
    rng, radii = np.random.default_rng(0), (0.6, 0.3, 0.15)
    model = ScalingModel(*SURFACE.scaling_remainders(radii, 0.01), (1.0, 1.5), (0.5, 8))
    points = SURFACE.sample(700_000, rng, mass=0.4)
    for found in certify(points, 0.0, scaling=model, method="sharp"):
        assert found.scaling.accepted
        assert 2 in found.scaling.exponents[0] and 4 in found.scaling.exponents[1]
    slab = points[:100_000] * [1, 1, 0] + rng.uniform(-0.1, 0.1, (100_000, 1)) * [0, 0, 1]
    for found in certify(slab, 0.0, scaling=model, method="sharp", dimension=2):
        assert not found.scaling.accepted


def test_abstentions_and_bad_input():
    points = SURFACE.sample(6, np.random.default_rng(0))
    assert {found.reason for found in certify(points)} == {Reason.TOO_FEW_POINTS}
    assert {found.reason for found in certify(np.zeros((50, 3)), 0.0)} == {Reason.TIED_SPECTRUM}
    model = ScalingModel([0] * 3, [0] * 3, (1, 1), (1, 5))
    with pytest.raises(ValueError, match="geometric"):
        certify(points, radii=(0.6, 0.4, 0.2), scaling=model)
    with pytest.raises(ValueError, match="dimension"):
        certify(points, dimension=3)


def test_acceptance_separates_a_line_from_a_disk():
    rng, test = np.random.default_rng(0), {"dimension": 1, "constant": 0.03, "exponent": 0.5}
    square = rng.uniform(-1, 1, (20_000, 2))
    line, disk = (
        [found.transverse for found in certify(points, dimension=1, method="sharp")]
        for points in (square * [1, 0], square)
    )
    assert accept_epoch(line, **test, scales=2).accepted
    assert not accept_epoch(line, **test).accepted  # the last ball holds too few points
    rejected = accept_epoch(disk, **test, scales=1)
    assert not rejected.accepted
    # For a disk, β² = (πr²/4)(r²/4)/r³, and the test divides by r/2.
    assert np.pi / 8 < rejected.worst_ratio < 1.4 * np.pi / 8
    withheld = Abstention(Reason.UNRESOLVED, "")
    assert accept_epoch([*line, withheld], **test).reason == Reason.UNRESOLVED


def test_covering_bound_on_a_segment():
    """The uniform law on [0, 1] has c₋ = 1."""
    anchors = covering_anchors(0.1, 0.05, 1, 1.0)
    assert covering_risk(anchors, 0.05, 1, 1.0) <= 0.1 < covering_risk(anchors - 1, 0.05, 1, 1.0)
    assert covering_risk(anchors, 0.05, 1, 1.0) == pytest.approx(80 * np.exp(-anchors / 40))
    draws = np.sort(np.random.default_rng(0).random((500, anchors)))
    gaps = np.maximum.reduce([np.diff(draws).max(axis=1) / 2, draws[:, 0], 1 - draws[:, -1]])
    assert np.mean(gaps > 0.05) <= 0.1


def test_square_function_bound_sums_its_series():
    terms = [
        integrate.quad(lambda r, top=top: 2**3 * 3 * top / 0.4**3 / r, 0.4 * top, top)[0]
        for top in 0.7 * 0.4 ** np.arange(40)
    ]
    bound = square_function_bound(dimension=1, constant=3, exponent=0.5, top_radius=0.7, ratio=0.4)
    assert bound == pytest.approx(sum(terms))
