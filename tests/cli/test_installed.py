"""The wheel works by itself: outside the checkout, and without the workflow's packages."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.system
def test_the_installed_command_gives_a_dimension_without_snakemake(tmp_path):
    uv = shutil.which("uv")
    assert uv, "This test builds and installs with uv; put it on the PATH."
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    python, lowdim = (tmp_path / "venv" / "bin" / name for name in ("python", "lowdim"))
    run(uv, "build", "--wheel", "--out-dir", "dist", ROOT)
    run(uv, "venv", "--python", sys.executable, "venv")
    run(uv, "pip", "install", "--python", python, *(tmp_path / "dist").glob("*.whl"))

    run(lowdim, "sample", "demo.csv")
    for verb, *options in (["estimate"], ["certify", "--anchor=0", "--curvature=1.2"]):
        answer = run(lowdim, verb, "demo.csv", *options, "--json", f"--plot={verb}.png")
        assert json.loads(answer)["dimension"] == 2
    slope = json.loads(run(lowdim, "correlation", "demo.csv", "--json"))["dimension"]
    assert slope == pytest.approx(2, abs=0.2)
    run(lowdim, "denoise", "demo.csv", "--output=clean.nc")

    def origin(package):
        find = f"from importlib.util import find_spec; print(find_spec({package!r}))"
        return run(python, "-c", find).strip()

    assert str(tmp_path / "venv") in origin("lowdim")
    assert origin("snakemake") == "None"
