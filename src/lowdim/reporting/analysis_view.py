"""Plug-in and cross-fitted dimension: the paper's Table 9 and Figure 19."""

import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.repeated_views import Design
from lowdim.reporting.repeated_views import (
    accuracy_panels,
    correct,
    describe_design,
    pooled,
    wilson_interval,
)
from lowdim.reporting.report import Report

METHODS = {"plug_in": "plug-in, one block", "cross_fitted": "cross-fitted, two blocks"}


def accuracy(records: xr.Dataset) -> Figure:
    """How often each point estimate, and the spectral certificate, gives the true dimension."""
    labels = METHODS | {"certified": "spectral certificate"}
    return accuracy_panels(records.load(), labels, "share correct")[0]


def report(report: Report, records: xr.Dataset, design: Design) -> Report:
    data = records.load()
    trials, sizes = data.sizes["trial"], data["points"].values.tolist()
    replicates = {}
    for size in sizes:
        epoch = data.sel(points=size)
        replicates[size] = report.exact(f"replicates.n{size}", epoch["replicates"].item())
        cost = report.exact(f"measurements.n{size}", epoch["measurements"].item())
    report.macro("cost", cost)  # of the largest size

    rows: list[list | None] = []
    for law in data["law"].values:
        for size in sizes:
            one, cell = data.sel(law=law, points=size), f"{law}.n{size}"
            core = report.statistic(
                f"core.{cell}", one["core_size"], published_size=100, spec=".5g"
            )
            counts = [report.count(f"{m}.{cell}", correct(one, m).sum(), trials) for m in METHODS]
            looseness = (one["error_bound"] / one["radius"] ** 2).median()
            rows.append([law, size, replicates[size], core, *counts, looseness])
        rows.append(None)
    header = ["Shape", "$N$", "$k$", "Median core", "Plug-in", "Cross-fitted", "Median $E/r^2$"]
    report.table("accuracy", header, rows[:-1])

    describe_design(report, design, data)
    pooled(report, "emitted", data["certified"].notnull())
    pooled(report, "sandwich", data["sandwich_failed"])
    pooled(report, "bound", data["bound_failures"], int(data["eligible"].sum()))
    report.exact(f"wilson.t{trials}", wilson_interval(trials, trials)[0])
    report.exact("decay_limit", data["decay_limit"].item())
    report.flag("sufficient", design.decay < data["decay_limit"])
    report.flag("silent", data["certified"].isnull().all())
    report.macro("tightest", (data["error_bound"] / data["radius"] ** 2).min(), ".2g")
    worst = min(correct(data, m).isel(points=-1).mean("trial").min().item() for m in METHODS)
    report.macro("worst", worst, ".0%")
    return report
