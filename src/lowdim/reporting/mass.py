"""The two-mass certificate and the spectral rules: the paper's Table 7 and Figure 17."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.mass import MassConfig
from lowdim.reporting.repeated_views import accuracy_panels, describe_design, pooled, wrong
from lowdim.reporting.report import Report
from lowdim.reporting.style import GREY, series

SPECTRAL_RULES = ("original", "sharpened", "averaged")


def power(records: xr.Dataset) -> Figure:
    """How often the certificates emit, and the ratio intervals against the candidates' bands."""
    data = records.load()
    labels = {"mass": "two-mass rule", "averaged": "averaged-view spectral rule"}
    figure, axes = accuracy_panels(data, labels, "share certified", rows=2)
    points = data["points"].values
    for panel, law in zip(axes[1], data["law"].values, strict=True):
        for candidate in data["candidate"].values:
            low, high = data["band"].sel(candidate=candidate).values.T
            panel.fill_between(points, low, high, facecolor="0.88", edgecolor="0.6", linewidth=0.6)
            place = points[-1], 2.0**candidate
            panel.annotate(f"{candidate}", place, (4, -2.5), textcoords="offset points", color=GREY)
        ends = data[["ratio_lower", "ratio_upper"]].sel(law=law).median("trial")
        panel.vlines(
            points, ends["ratio_lower"], ends["ratio_upper"], color=series(0)["color"], lw=2
        )
        panel.set_yscale("log", base=2)
        panel.yaxis.set_major_formatter("{x:g}")
    axes[1, 0].set_ylabel("mass ratio $p(2r)/p(r)$")
    return figure


def report(report: Report, records: xr.Dataset, config: MassConfig) -> Report:
    data = records.load()
    trials, laws = data.sizes["trial"], data["law"].values
    emitted = data["mass"].notnull()
    spectral = data[list(SPECTRAL_RULES)].to_dataarray().notnull()
    rows = []
    for size in data["points"].values.tolist():
        epoch = data.sel(points=size)
        counts = [
            report.count(f"{law}.n{size}", emitted.sel(law=law, points=size).sum(), trials)
            for law in laws
        ]
        replicates = report.exact(f"replicates.n{size}", epoch["replicates"].item())
        cost = report.exact(f"measurements.n{size}", epoch["measurements"].item())
        any_rule = spectral.sel(points=size).any("variable").sum().item()
        rows.append([size, epoch["radius"].item(), replicates, *counts, any_rule])
    report.macro("cost", cost)  # of the largest size
    report.table("emissions", ["$N$", "$r$", "$k$", *map(str.title, laws), "Spectral"], rows)

    describe_design(report, config.design, data)
    settings = config.declared.model_dump() | config.risks.model_dump()
    for name, value in (settings | {"risk": config.risks.total}).items():
        report.macro(name, value)
    pooled(report, "emitted", emitted)
    pooled(report, "wrong", wrong(data, "mass"))
    for rule in SPECTRAL_RULES:
        pooled(report, rule, data[rule].notnull())
    for bound in ("mass_failed", "covariance_failed", "moment_failed"):
        pooled(report, bound, data[bound])
    report.exact(f"zero_bound.t{trials}", 1 - 0.05 ** (1 / trials))
    report.flag("silent", not spectral.any())
    report.macro("tightest", (data["averaged_error"] / data["radius"] ** 2).min(), ".2g")

    # On the unit circle and sphere |Dg(u)|/|u| = (1 - |u|²)^(-1/2), which is largest at the rim.
    rim = 2 * float(data["radius"].max())
    needed = (1 - rim**2) ** -0.5 if rim < 1 else np.inf
    report.target("needed", needed)
    report.flag("valid", needed <= config.declared.curvature and rim <= 0.6)
    error, allowed = data["geometric_error"], data["crossing_gap"] / 4
    report.macro("bridge_least", error.min(), ".2f")
    report.macro("bridge_most", error.max(), ".2f")
    report.macro("bridge_allowed", allowed.max(), ".3f")
    report.flag("bridged", (error <= allowed).any())
    return report
