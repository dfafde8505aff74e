"""The whole DAG, and the files and pages that must stay in step with the code."""

import csv
import json
import re
import subprocess
import tarfile
import tomllib

import pytest
import xarray as xr
import yaml

from lowdim.config.reference import page


def test_the_quick_build_from_a_clean_folder(fresh, tmp_path):
    fresh.configs = ["config/quick.yaml"]
    shown = fresh.run()
    results = fresh.path / "results/quick"
    assert "LaTeX Warning: Reference" not in shown
    text = subprocess.check_output(["pdftotext", results / "manuscript.pdf", "-"], text=True)
    assert "Quick run" in text

    with (results / "claims.csv").open(encoding="utf-8") as file:
        claims = list(csv.DictReader(file))
    with (fresh.path / "reference/published.csv").open(encoding="utf-8") as file:
        published = [row["id"] for row in csv.DictReader(file)]
    assert sorted(row["id"] for row in claims) == sorted(set(published)) == sorted(published)
    assert list(claims[0]) == [
        "id",
        "source",
        "expected",
        "observed",
        "tolerance",
        "verdict",
        "note",
    ]
    assert {row["source"].split(":")[0] for row in claims} == {"manifold", "msim", "sharp"}

    manifest = json.loads((results / "manifest.json").read_bytes())
    sources = "".join(path.read_text() for path in (fresh.path / "manuscript").rglob("*.tex"))
    assert set(manifest["figures"]) == set(re.findall(r"\\resultfigure\{(\w+)\}", sources))
    for name, recipe in manifest["outputs"].items():
        assert set(recipe["inputs"]) <= set(manifest["outputs"])
        if name.endswith(".nc"):
            with xr.open_dataset(results / name) as dataset:
                assert json.loads(dataset.attrs["provenance"])["key"] == recipe["key"]

    with tarfile.open(results / "arxiv.tar.gz") as bundle:
        bundle.extractall(tmp_path / "arxiv", filter="data")
    latex = ["pdflatex", "-halt-on-error", "-draftmode", "main"]
    subprocess.run(latex, cwd=tmp_path / "arxiv", check=True, capture_output=True)

    fresh.run("--report", "report.html")
    report = (fresh.path / "report.html").read_text()
    assert "claims.html" in report and "against the size of the pilot" in report


def test_adding_a_study_as_the_docs_say_leaves_the_others_alone(moved, pytestconfig):
    guide = (pytestconfig.rootpath / "docs/adding-a-study.md").read_text(encoding="utf-8")
    for _, name, code in re.findall(r"```\w+\n[#%] (append to )?(\S+)\n(.*?)```", guide, re.DOTALL):
        with (moved.path / name).open("a", encoding="utf-8") as file:
            file.write(code)
    run = "src/lowdim/config/run.py"
    moved.edit(run, "\nfrom lowdim", "\nfrom lowdim.config.shell import ShellConfig\nfrom lowdim")
    moved.edit(run, "    ks: ", "    shell: ShellConfig\n    ks: ")
    include = 'include: "workflow/rules/manuscript.smk"'
    moved.edit("Snakefile", include, f'include: "workflow/rules/shell.smk"\n{include}')
    moved.edit("manuscript/main.tex", r"\appendix", r"\study{shell}\appendix")
    # The same job tells which thread limits it finds, although the user's shell sets others.
    moved.edit(
        "src/lowdim/studies/shell.py",
        "    noise = ",
        "    import dask, numba, threadpoolctl\n"
        "    pools = {pool['num_threads'] for pool in threadpoolctl.threadpool_info()}\n"
        "    print('limits', pools, numba.get_num_threads(), dask.config.get('scheduler'))\n"
        "    noise = ",
    )
    moved.configure({"studies": ["ks_ensemble", "msim_sgd", "shell"]})
    jobs = moved.jobs(env={"OPENBLAS_NUM_THREADS": "2", "NUMBA_NUM_THREADS": "2"})
    assert not [name for name in jobs if "ks_" in name or "msim" in name]
    (row,) = [line for line in (moved.results / "claims.csv").open() if line.startswith("shell.")]
    assert ",reproduced," in row
    assert "limits {1} 1 synchronous" in (moved.results / "logs/shell_draw/3.log").read_text()


@pytest.mark.system
def test_ten_times_the_pilot_streams_within_its_memory(fresh):
    volume = {"lengths": [8], "points": 8, "sensors": 8}
    fresh.configure(
        {"ks": {"ensemble": {"pilot": 100_000, "shard_size": 25_000, "t_end": 0.25, "test": 64}}}
    )
    (fresh.path / "volume.yaml").write_text(json.dumps({"ks": {"ensemble": {"volume": volume}}}))
    fresh.configs.append("volume.yaml")
    fresh.run("results/tiny/data/ks_fit/3d_L8.nc")
    pilot_mb = (fresh.results / "data/ks_observe/3d_L8.nc").stat().st_size / 2**20
    assert pilot_mb > 390
    for rule in ("ks_observe", "ks_fit"):
        with (fresh.results / f"benchmarks/{rule}/3d_L8.tsv").open() as file:
            assert float(next(csv.DictReader(file, delimiter="\t"))["max_rss"]) < pilot_mb


def test_the_conda_environment_follows_pyproject(pytestconfig):
    root = pytestconfig.rootpath
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    needed = {"python" + project["requires-python"], *project["dependencies"]}
    needed |= set(project["optional-dependencies"]["workflow"])
    not_in_jobs = ("snakemake", "pyyaml", "rich", "typer")
    conda = yaml.safe_load((root / "workflow/envs/lowdim.yaml").read_bytes())["dependencies"]
    assert {re.sub("-core|-base", "", name) for name in conda} == {
        name.lower() for name in needed if not name.startswith(not_in_jobs)
    }


def test_the_config_page_is_current(pytestconfig):
    root = pytestconfig.rootpath
    values = yaml.safe_load((root / "config/config.yaml").read_bytes())
    assert page(values) == (root / "docs/config.md").read_text(encoding="utf-8")
