import gzip
import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from pydantic import ValidationError

from lowdim.config.digits import OFFICIAL_FILES, DigitsConfig
from lowdim.pipeline.errors import PipelineError
from lowdim.pipeline.seeds import Streams
from lowdim.reporting import digits as reporting
from lowdim.reporting.report import Published, Report
from lowdim.studies import digit_sources
from lowdim.studies.digits import project

TRAIN, TEST, LABELS = OFFICIAL_FILES


@pytest.fixture
def arrays(tmp_path, monkeypatch):
    """Small made-up IDX files in `tmp_path`, whose hashes stand in for the official ones."""
    rng = np.random.default_rng(0)
    made = {
        TRAIN: rng.integers(256, size=(30, 4, 4), dtype=np.uint8),
        TEST: rng.integers(256, size=(6, 4, 4), dtype=np.uint8),
        LABELS: np.array([7, 2, 2, 2, 7, 7], np.uint8),
    }
    for name, array in made.items():
        header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        content = header + array.tobytes()
        (tmp_path / name).write_bytes(gzip.compress(content))
        monkeypatch.setitem(OFFICIAL_FILES, name, hashlib.md5(content).hexdigest())
    return made


@pytest.fixture
def url(tmp_path, monkeypatch):
    """A loopback server for `tmp_path`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{web.server_port}/"
        web.shutdown()


def test_download_gives_training_images_and_the_first_test_images(arrays, url):
    digits = digit_sources.download(url, anchors_per_digit=2)
    np.testing.assert_array_equal(digits["pool"], arrays[TRAIN])
    np.testing.assert_array_equal(digits["anchors"], arrays[TEST][[1, 2, 0, 4]])
    assert digits["official"]


@pytest.mark.parametrize(
    ("content", "message"),
    [(gzip.compress(b"other"), "MD5"), (b"<html>", "gzip"), (None, "Cannot download")],
    ids=["other data", "no archive", "missing"],
)
def test_a_bad_file_stops_the_run(arrays, url, tmp_path, content, message):
    (tmp_path / TEST).unlink()
    if content:
        (tmp_path / TEST).write_bytes(content)
    with pytest.raises(PipelineError, match=message):
        digit_sources.download(url, anchors_per_digit=2)


def test_errors_are_mean_squares_of_intensity(arrays, tmp_path):
    digits = digit_sources.from_folder({name: tmp_path / name for name in arrays}, 1)
    fits = project(Streams.of(0, "digits"), digits, pilot=20, pilot_draws=3, radii=[1e-3, 1])
    assert fits["mse"][:, 0].isnull().all()
    squares = ((fits["output"][1] - fits["original"]) ** 2).mean(("row", "column"))
    np.testing.assert_allclose(fits["mse"][0, 1], squares)
    assert len(np.unique(fits["mse"][:, 1, 0])) == 3


def test_the_sample_is_held_out_and_never_judged():
    digits = digit_sources.sample(anchors_per_digit=1)
    assert not any((digits["pool"].values == a).all((1, 2)).any() for a in digits["anchors"].values)
    fits = project(Streams.of(0, "digits"), digits, pilot=100, pilot_draws=2, radii=[0.9])
    row = Published("digits.outputs.r0.9", "manifold: MNIST", "10", "outputs")
    claim = reporting.report(Report("digits", [row]), fits).judged[row.id]
    assert (claim.observed, claim.verdict) == ("10", "not comparable")


@pytest.mark.parametrize(("source", "folder"), [("sample", "mnist"), ("folder", None)])
def test_a_folder_is_never_ignored_or_guessed(source, folder):
    rest = {"pilot": 9, "pilot_draws": 2, "anchors_per_digit": 1, "radii": [1]}
    with pytest.raises(ValidationError, match="together"):
        DigitsConfig(source=source, folder=folder, url="http://127.0.0.1/", **rest)
