"""A user's files go through the verbs as cached jobs."""

import json

import pandas as pd

from lowdim.cli.samples import write_sample


def test_datasets_are_analysed_and_rerun_only_when_they_change(fresh):
    source = fresh.path / "my data.csv"
    write_sample(source, "circle", 300, 2, 3, 0.003, seed=0)
    verbs = {"estimate": False, "certify": {"anchor": 0, "curvature": 1.2}, "denoise": None}
    dataset = {"name": "ring", "path": source.name, **verbs}
    fresh.configure({"datasets": [dataset], "studies": ["datasets"]})
    fresh.run("results/tiny/manifest.json")
    assert "datasets/ring/certify.nc" in (fresh.results / "manifest.json").read_text()

    folder = fresh.results / "datasets/ring"
    assert json.loads((folder / "certify.json").read_text())["dimension"] == 1
    assert (folder / "certify.png").read_bytes().startswith(b"\x89PNG")
    assert list(pd.read_csv(folder / "denoised.csv")["id"][:2]) == ["p000", "p001"]
    assert not (folder / "estimate.json").exists()

    source.touch()
    verbs["certify"]["risk"] = 0.01
    fresh.configure({"datasets": [dataset]})
    planned = fresh.jobs("datasets", "--dry-run")
    assert "datasets/ring/certify.json" in planned
    assert all("certify" in name for name in planned)

    source.write_text(source.read_text() + "p300,1,,1\n")
    fresh.configure({"datasets": [dataset | {"certify": False}]})
    shown = fresh.run("datasets", fails=True)
    assert "my data.csv: Missing values in row 602" in shown
    assert "Traceback" not in shown
