"""Exactly what changed reruns."""

import os
import shutil
import time

PDF = {"arxiv.tar.gz", "manuscript.pdf"}


def rules(names):
    return {name.split("/")[1] for name in names if name.startswith("data/")}


def ensemble(**values):
    return {"ks": {"ensemble": values}}


def test_a_second_run_has_nothing_to_do(built):
    assert built.everything >= PDF
    assert built.jobs() == set()


def test_what_does_not_matter_reruns_nothing(moved):
    now = time.time()
    for age, path in enumerate(sorted(moved.path.rglob("*"), reverse=True)):
        os.utime(path, (now - age / 1000,) * 2)
    moved.edit("src/lowdim/geometry/localisation.py", '"""', '# A comment.\n"""Other words. ')
    moved.edit(
        "src/lowdim/reporting/ks_ensemble.py", '-> Figure:\n    """', '-> Figure:\n    """A '
    )
    moved.configure("ks: {ensemble: {views: '1024', noise_sd: 3e-2, t_end: 20.0}}\nname: tiny")
    assert moved.planned() == set()
    shutil.rmtree(moved.path / ".snakemake")
    assert moved.planned() == set()


def test_an_msim_parameter_reruns_nothing_of_ks(moved):
    moved.configure({"msim": {"sgd": {"protocol": {"target": 0.6}}}})
    planned = moved.planned()
    assert rules(planned) == {"msim_runs"}
    assert planned >= PDF
    assert not [name for name in planned if "ks_" in name]


def test_a_figure_edit_reruns_that_figure_and_the_pdf(moved):
    moved.edit("src/lowdim/reporting/ks_ensemble.py", "clean, sliced=True)", "clean, sliced=1)")
    assert moved.planned() == {"figures/ks_ensemble_slices.pdf", "manifest.json", *PDF}


def test_a_manuscript_edit_reruns_the_pdf_although_the_file_looks_old(moved):
    moved.edit("manuscript/introduction.tex", "one random seed", "a single seed")
    os.utime(moved.path / "manuscript/introduction.tex", (1000, 1000))
    assert moved.planned() == PDF


def test_a_library_edit_reruns_the_stages_that_import_it(moved):
    moved.edit("src/lowdim/geometry/shrinkage.py", "\n\n\n", "\n\nEDITED = True\n\n\n")
    planned = moved.planned()
    assert rules(planned) == {"ks_fit", "ks_score"}
    assert not [name for name in planned if "msim" in name]


def test_a_new_numerical_dependency_counts_as_a_change(moved, tmp_path):
    release = tmp_path / "site/numba-99.0.dist-info"
    release.mkdir(parents=True)
    (release / "METADATA").write_text("Metadata-Version: 2.1\nName: numba\nVersion: 99.0\n")
    planned = moved.planned(env={"PYTHONPATH": str(release.parent)})
    assert {"ks_rollout", "msim_runs"} <= rules(planned)
    assert not [name for name in planned if name.startswith("seeds/")]


def test_a_forced_job_hides_no_outdated_one_below_it(moved):
    moved.edit("manuscript/introduction.tex", "one random seed", "a single seed")
    planned = moved.jobs("--dry-run", "--forcerun", "ks_score")
    assert planned == {"data/ks_score/ks_score.nc", *PDF}


def test_a_sequence_of_changes_ends_as_a_clean_build_does(built, moved, clean):
    moved.configure(ensemble(noise_sd=0.06))
    planned = moved.planned()
    assert rules(planned) == {"ks_observe", "ks_fit", "ks_score"}
    assert moved.jobs() == planned
    assert any("ks_observe" in line for line in moved.differences(built))

    moved.configure(ensemble(noise_sd=0.06, pilot=70))
    planned = moved.planned()
    shards = {name.rsplit("_", 1)[1] for name in planned if "ks_rollout" in name}
    assert shards == {"32.nc", "64.nc"}
    assert moved.jobs() == planned

    # The clean build has other cores and other shards, which must not matter either.
    clean.configure(ensemble(noise_sd=0.06, pilot=70, shard_size=70))
    clean.run(cores=1)
    assert [line for line in moved.differences(clean) if "ks_rollout" not in line] == []
    assert moved.pdf() == clean.pdf() != built.pdf()
