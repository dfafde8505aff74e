"""Never stale, never torn."""

import os
import shutil
import signal
import subprocess
import time

import pytest
import xarray as xr

SCORES = "data/ks_score/ks_score.nc"


def wait_for(process, condition):
    while not condition():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)


def test_a_killed_run_resumes_and_a_second_one_is_refused(built, clean):
    def finished(pattern):
        # Snakemake writes the benchmark when a job ends.
        return sorted((clean.results / "benchmarks").glob(pattern))

    first = clean.start()
    wait_for(first, lambda: len(finished("ks_rollout/*")) >= 3)
    os.killpg(first.pid, signal.SIGSTOP)
    try:
        assert "Another run is writing" in clean.run(fails=True)
    finally:
        os.killpg(first.pid, signal.SIGKILL)
    first.communicate()
    oldest = min((clean.results / "data/ks_rollout").glob("[!.]*"), key=os.path.getmtime)
    written = oldest.stat().st_mtime_ns

    for stage in ("figure/*", "arxiv/*"):
        process = clean.start()
        wait_for(process, lambda stage=stage: finished(stage))
        time.sleep(0.3)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()

    clean.run()
    assert oldest.stat().st_mtime_ns == written
    assert not list(clean.results.rglob(".partial-*"))
    assert clean.differences(built) == []
    assert clean.pdf() == built.pdf()


def test_a_retry_after_a_failure_rebuilds_the_pdf(built, moved, tmp_path):
    moved.configure({"ks": {"ensemble": {"radius_multiplier": 1.2}}})
    (tmp_path / "sitecustomize.py").write_text("raise SystemExit('the node is on fire')")
    # The job fails for a reason outside its parameters and its code.
    shutil.copy(tmp_path / "sitecustomize.py", moved.path / "src")
    assert "the node is on fire" in moved.run(fails=True)
    (moved.path / "src/sitecustomize.py").unlink()
    with xr.open_dataset(moved.results / SCORES) as reader:
        assert "manuscript.pdf" in moved.jobs()
        xr.testing.assert_equal(reader, xr.load_dataset(built.results / SCORES))
    assert moved.pdf() != built.pdf()


def test_results_of_other_parameters_are_not_used_without_metadata(built, moved):
    shutil.rmtree(moved.path / ".snakemake")
    for path in moved.results.rglob("*"):
        os.utime(path, (time.time() + 9999,) * 2)
    moved.configure({"seed": 1})
    assert moved.planned() == built.everything


def test_an_artefact_copied_over_another_is_rebuilt(moved):
    fits = moved.results / "data/ks_fit"
    shutil.copy(fits / "2d_L12.nc", fits / "3d_L8.nc")
    assert "data/ks_fit/3d_L8.nc" in moved.planned()


@pytest.mark.parametrize("kind", ["truncated", "foreign"])
def test_a_broken_artefact_is_named_with_the_remedy(moved, kind):
    path = moved.results / SCORES
    if kind == "truncated":
        os.truncate(path, path.stat().st_size // 2)
    else:
        xr.Dataset({"mine": ("x", [1.0])}).to_netcdf(path)
    content = path.read_bytes()
    shown = moved.run(fails=True)
    assert SCORES in shown and "Delete it" in shown and "Traceback" not in shown
    assert path.read_bytes() == content


@pytest.mark.system
def test_a_full_disk_is_named_with_the_remedy(clean):
    (clean.path / "results").mkdir()
    clean.configure({"ks": {"ensemble": {"pilot": 4000, "shard_size": 4000, "t_end": 1}}})
    small_disk = 'mount -t tmpfs -o size=900k disk results && exec "$@"'
    under = ["unshare", "--mount", "sh", "-c", small_disk, "sh"]
    shown = clean.run("ks_ensemble", under=under, fails=True)
    assert "The disk is full, so results/tiny/data/" in shown
    assert "Free some space" in shown


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("ks: {ensemble: {pilots: 5}}", "ks.ensemble.pilots: unknown key"),
        ("ks: {ensemble: {noise_sd: -1}}", "ks.ensemble.noise_sd: Input should be greater"),
        ("name: ../x; touch y", "name: String should match"),
        ("studies: [masses]", "studies: there is no 'masses'"),
    ],
)
def test_a_bad_config_stops_at_once_and_names_the_key(fresh, overlay, message):
    fresh.configure(overlay)
    shown = fresh.run(fails=True)
    assert message in shown and "Traceback" not in shown
    assert not (fresh.path / "results").exists()


def test_text_from_the_config_stays_text(moved):
    text = r"""$(touch x) `touch x`; it's "50%" \input{/none} {a} #1 ^^41 ~_&<>--"""
    moved.configure({"banner": f"{text} σ é 漢"})
    moved.run()
    pdf = moved.results / "manuscript.pdf"
    printed = subprocess.check_output(["pdftotext", "-l", "1", pdf, "-"], text=True)
    straight = printed.translate(str.maketrans("‘’ˆ˜", "`'^~"))
    assert "".join(f"{text} σ é [U+6F22]".split()) in "".join(straight.split())
    assert not (moved.path / "x").exists()
