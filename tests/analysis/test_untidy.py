"""Features that are no measurements, and noise that is not as assumed, mislead no verb."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from matplotlib.figure import Figure

import lowdim
from lowdim.systems.shapes import sample_circle

RNG = np.random.default_rng(0)
CLEAN = np.pad(sample_circle(300, RNG), [(0, 0), (0, 3)])
NOISE = 0.02 * RNG.standard_normal((300, 2, 6))
VIEWS = CLEAN[:, None] + NOISE
TABLE = pd.DataFrame(VIEWS[:, 0]).add_prefix("x").assign(id=np.arange(300))


def test_denoise_passes_constant_features_through():
    plain = lowdim.denoise(VIEWS)
    padded = lowdim.denoise(np.pad(VIEWS, [(0, 0), (0, 0), (0, 6)], constant_values=7))
    np.testing.assert_allclose(padded.points[:, :6], plain.points, atol=1e-6)
    assert (padded.points[:, 6:] == 7).all()
    assert padded.error_ratio == pytest.approx(plain.error_ratio)


def test_denoise_forecasts_no_error_under_unequal_noise():
    result = lowdim.denoise(CLEAN[:, None] + NOISE * np.linspace(0.2, 3, 300)[:, None, None])
    assert result.error_ratio is None
    assert "error left" not in repr(result)


def test_the_denoise_plot_shows_the_spread_that_was_removed():
    before, after = (
        line.get_ydata() for line in lowdim.denoise(VIEWS).plot(Figure()).axes[1].lines
    )
    assert after[0] == pytest.approx(before[0], rel=0.1)
    assert after[1] < before[1] / 3


def test_an_arrow_table_keeps_its_id_out_of_the_features():
    assert lowdim.estimate(pa.Table.from_pandas(TABLE)).n_features == 6


def test_the_estimator_warns_of_an_id_among_its_features():
    with pytest.warns(UserWarning, match="look like labels: id"):
        lowdim.DimensionEstimator(pointwise=False).fit(TABLE)


def test_a_column_of_lists_is_carried_along():
    twice = pd.concat([TABLE, TABLE + 0.01 * np.r_[[1] * 6, 0]]).assign(tags=[["a", "b"]] * 600)
    cleaned = lowdim.denoise(twice[["tags", *TABLE]]).points
    assert cleaned["tags"].tolist() == [["a", "b"]] * 300
