"""The cluster profiles, on a real SLURM."""

from pathlib import Path

import pytest

SLURM = [str(Path(__file__).with_name("one-node-slurm.sh"))]


@pytest.mark.system
@pytest.mark.parametrize("profile", ["slurm", "cluster-generic"])
def test_a_cluster_run_equals_a_local_one(built, clean, profile):
    polling = ["--seconds-between-status-checks=1", "--slurm-init-seconds-before-status-checks=1"]
    shown = clean.run("--profile", f"profiles/{profile}", *polling, under=SLURM, cores=4)
    assert shown.count("submitted with SLURM jobid") + shown.count("with external jobid") >= 6
    assert clean.differences(built) == []
    assert clean.pdf() == built.pdf()
