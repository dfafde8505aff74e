import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from lowdim.pipeline.compare import differences

REPOSITORY = Path(__file__).parents[2]
PARTS = ["Snakefile", "config", "manuscript", "profiles", "reference", "src", "workflow"]
TINY = ["config/quick.yaml", str(Path(__file__).with_name("tiny.yaml"))]


class Checkout:
    """A copy of the project, to build, edit and break."""

    def __init__(self, source, path):
        self.path, self.configs = path, [*TINY, "change.yaml"]
        path.mkdir(parents=True)
        for name in PARTS:
            (shutil.copytree if (source / name).is_dir() else shutil.copy2)(
                source / name, path / name
            )
        self.configure({})

    @property
    def results(self):
        return self.path / "results/tiny"

    def configure(self, overlay):
        text = overlay if isinstance(overlay, str) else yaml.safe_dump(overlay)
        (self.path / "change.yaml").write_text(text, encoding="utf-8")

    def edit(self, name, old, new):
        text = (self.path / name).read_text(encoding="utf-8")
        assert old in text
        (self.path / name).write_text(text.replace(old, new, 1), encoding="utf-8")

    def start(self, *arguments, under=(), env=None, cores=2):
        command = [*under, sys.executable, "-m", "snakemake", *arguments]
        command += ["--cores", str(cores), "--configfile", *self.configs]
        inherited = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        return subprocess.Popen(
            command,
            cwd=self.path,
            env=inherited | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, fails=False, **options):
        """What the terminal shows."""
        process = self.start(*arguments, **options)
        shown = process.communicate()[0]
        assert bool(process.returncode) == fails, shown
        return shown

    def jobs(self, *arguments, **options):
        """The outputs of the jobs that Snakemake announces."""
        shown = self.run(*arguments, **options)
        names = set(re.findall(r"^ +output: results/\w+/(\S+)$", shown, re.MULTILINE))
        assert names or "Nothing to be done" in shown, shown
        return names - {".state/outdated"}

    def planned(self, **options):
        return self.jobs("--dry-run", **options)

    def pdf(self):
        return (self.results / "manuscript.pdf").read_bytes()

    def differences(self, other):
        return list(differences(self.results, other.results))


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The tiny config, built once. Do not change it."""
    checkout = Checkout(REPOSITORY, tmp_path_factory.mktemp("built") / "user's folder")
    checkout.everything = checkout.jobs()
    return checkout


@pytest.fixture
def clean(built, tmp_path):
    """A checkout with no results. It is copied from `built` for its compiled kernels."""
    return Checkout(built.path, tmp_path / "clean")


@pytest.fixture
def moved(built, tmp_path):
    """The built checkout in another folder."""
    checkout = Checkout(built.path, tmp_path / "moved $HOME's")
    for name in ("results", ".snakemake"):
        shutil.copytree(built.path / name, checkout.path / name)
    return checkout


@pytest.fixture
def fresh(tmp_path):
    """A checkout with no results, for tests that need no build to compare with."""
    return Checkout(REPOSITORY, tmp_path / "fresh")
