"""The command as a user meets it."""

import inspect
import json
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import lowdim
from lowdim.cli import main as command
from lowdim.cli import terminal

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder; gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        try:
            command.main(shlex.split(line))
            status = 0
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_the_tutorial_prints_what_it_says(run):
    def outline(text):
        """Without the measured figures, whose last digits may differ between machines."""
        return re.sub(r"(?<!imension )(?<!imension: )\d[\d.,e-]*", "#", " ".join(text.split()))

    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
    assert [kind for kind, _ in blocks].count("text") == 3
    printed = ""
    for kind, text in blocks:
        if kind == "sh":
            for line in text.splitlines():
                status, printed, errors = run(line.removeprefix("lowdim "))
                assert (status, errors) == (0, "")
        elif kind == "text":
            assert outline(text) in outline(printed)
        else:
            exec(text, {})
    for name in ("estimate.png", "certificate.png"):
        assert Path(name).read_bytes().startswith(b"\x89PNG")
    clean = pd.read_csv("clean.csv", index_col="id")
    means = pd.read_csv("demo.csv").groupby("id").mean()
    assert clean.index.equals(means.index)
    assert np.linalg.norm(clean, axis=1).std() < 0.6 * np.linalg.norm(means, axis=1).std()


@pytest.mark.parametrize("verb", ["estimate", "certify", "correlation", "denoise"])
def test_the_options_and_defaults_are_those_of_python(verb):
    flags = inspect.signature(getattr(command, verb)).parameters
    for function in (getattr(lowdim, verb), lowdim.read):
        for name, parameter in inspect.signature(function).parameters.items():
            if name not in ("data", "path", "progress"):
                assert flags[name].default == parameter.default


@pytest.mark.parametrize("name", ["a.tsv", "a.npy", "a.npz", "a.nc", "a.parquet"])
def test_json_from_every_format(run, name):
    run(f"sample {name} --shape circle --points 300")
    status, printed, errors = run(f"estimate {name} --json")
    assert (status, errors, json.loads(printed)["dimension"]) == (0, "", 1)


def test_results_are_saved_and_an_abstention_is_no_error(run):
    run("sample a.csv --shape circle --points 300 --replicates 1 --noise-sd 0.002")
    status, printed, _ = run("certify a.csv --anchor 3 --curvature 1.2 --json --plot a.svg -o a.nc")
    assert (status, json.loads(printed)["dimension"]) == (0, None)
    assert xr.load_dataset("a.nc")["label"].item() == "p003"
    assert "--noise-sd" in run("certify a.csv --anchor 3 --curvature 1.2")[1]
    run("correlation a.csv --radii 0.1 0.3 --noise-sd 0.002 -o a.json")
    assert json.loads(Path("a.json").read_text())["radii"] == [0.1, 0.3]
    run("estimate a.csv --pointwise -o points.csv")
    table = pd.read_csv("points.csv")
    assert (table["point"][299], table["dimension"].median()) == ("p299", 1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("estimat a.csv", "No such command"),
        ("estimate", "Missing argument"),
        ("estimate b.csv", "b.csv: no such file"),
        ("estimate .", "not a file"),
        ("estimate a.csv --noise-sd some", "--noise-sd takes a number"),
        ("estimate a.csv --noise-sd -1", "--noise-sd"),
        ("estimate a.csv --id-column name", "no column 'name'"),
        ("estimate a.csv --features x1,x9", "no column 'x9'"),
        ("estimate a.csv --encoding klingon", "no encoding"),
        ("estimate a.csv --variable x", "Only NPZ and NetCDF"),
        ("estimate a.csv --plot a.doc", "extension"),
        ("estimate a.csv --plot nowhere/a.png", "does not exist"),
        ("estimate a.csv --pointwise -o a.csv", "is the input"),
        ("certify a.csv --anchor 0", "--curvature"),
        ("certify a.csv --anchor p01 --curvature 1", "--anchor takes positions"),
        ("certify a.csv --anchor 60 --curvature 1", "from 0 to 59"),
        ("certify a.csv --anchor 0 --curvature nan", "curvature must be"),
        ("correlation a.csv --theiler-window -1", "--theiler-window must be"),
        ("denoise a.csv", "--output"),
        ("denoise a.csv -o ./a.csv", "is the input"),
        ("denoise a.csv -o b.xlsx", "extension"),
        ("sample a.csv", "overwrites nothing"),
    ],
)
def test_a_mistake_gives_one_line_and_changes_no_file(run, line, message):
    run("sample a.csv --points 60")
    before = Path("a.csv").read_bytes()
    status, printed, errors = run(line)
    assert status in (1, 2)
    assert (printed, errors.count("\n")) == ("", 1)
    assert message in errors
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"a.csv": before}


def test_a_terminal_gets_a_progress_bar(monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(terminal, "_PATIENCE_SECONDS", 0)
    with terminal._progress_bar("Reading") as begin:
        begin("Estimate")(1, 2)
        for _ in range(3000):
            if "50%" in (shown := capsys.readouterr()).err:
                break
            time.sleep(0.01)
    assert "Estimate" in shown.err
    assert shown.out == ""


def test_help_loads_no_numerics_and_no_verb_loads_the_workflow(tmp_path):
    program = """
import sys
from lowdim.cli.main import main
def loaded(*names):
    return [name for name in names if name in sys.modules]
main(["--help"])
assert not loaded("numpy", "pandas"), "help is slow"
main(["sample", "a.csv", "--points", "200"])
main(["estimate", "a.csv"])
import lowdim.analysis.certificate, lowdim.analysis.correlation, lowdim.analysis.denoising
assert not loaded("snakemake", "lowdim.config", "lowdim.pipeline")
"""
    environment = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr
