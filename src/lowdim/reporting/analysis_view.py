"""Plug-in and cross-fitted dimension: the paper's Table 9 and Figure 19."""

import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.analysis_view import AnalysisViewConfig
from lowdim.reporting.binomial import wilson_interval
from lowdim.reporting.repeated_views import accuracy_panels, correct, judge_schedule
from lowdim.reporting.report import Report
from lowdim.reporting.scores import frequency, pooled
from lowdim.reporting.settings import quote_settings

# Half the crossing margin of a flat curve in R³, over r². A surface's is smaller still.
WIDEST_GATE = 1 / 18
METHODS = {"plug_in": "plug-in, one block", "cross_fitted": "cross-fitted, two blocks"}


def accuracy(records: xr.Dataset) -> Figure:
    """How often each point estimate, and the spectral certificate, gives the true dimension."""
    labels = METHODS | {"certified": "spectral certificate"}
    return accuracy_panels(records.load(), labels, "share correct")[0]


def report(report: Report, records: xr.Dataset, config: AnalysisViewConfig) -> Report:
    data = records.load()
    views = judge_schedule(report, config.design, data)
    looseness = data["error_bound"] / data["radius"] ** 2
    rows: list[list | None] = []
    for law in data["law"].values:
        for size in config.sizes:
            one, cell = data.sel(law=law, points=size), f"{law}.n{size}"
            core = report.statistic(
                f"core.{cell}", one["core_size"], published_size=100, spec=".5g"
            )
            counts = [frequency(report, f"{m}.{cell}", correct(one, m)) for m in METHODS]
            typical = looseness.sel(law=law, points=size).median()
            rows.append([law.title(), size, views[size], core, *counts, typical])
        rows.append(None)
    header = ["Shape", "$N$", "$k$", "Median core", "Plug-in", "Cross-fitted", "Median $E/r^2$"]
    report.table("accuracy", header, rows[:-1])

    pooled(report, "bound", data["bound_failures"], int(data["eligible"].sum()))
    pooled(report, "sandwich", data["sandwich_failed"])
    pooled(report, "emitted", data["certified"].notnull())
    report.exact(f"wilson.t{config.trials}", wilson_interval(config.trials, config.trials)[0])
    report.exact("decay_limit", data["decay_limit"])
    report.flag("sufficient", config.design.decay < data["decay_limit"])
    report.flag("too_loose", data["certified"].isnull().all() and looseness.min() > WIDEST_GATE)
    report.macro("tightest", looseness.min(), ".2g")
    worst = min(correct(data, m).isel(points=-1).mean("trial").min().item() for m in METHODS)
    report.macro("worst", worst, ".0%")
    quote_settings(report, config)
    return report
