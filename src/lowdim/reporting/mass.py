"""The two-mass certificate and the spectral rules: the paper's Table 7 and Figure 17."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.mass import MassConfig
from lowdim.reporting.binomial import failure_bound
from lowdim.reporting.repeated_views import accuracy_panels, judge_schedule, wrong
from lowdim.reporting.report import Report
from lowdim.reporting.scores import frequency, pooled
from lowdim.reporting.settings import quote_settings
from lowdim.reporting.style import GREY, series

SPECTRAL_RULES = {"original": "Original", "sharpened": "Sharpened", "averaged": "Averaged-view"}
BOUNDS = {
    "mass_failed": "A mass interval misses",
    "covariance_failed": "The bound on the averaged views' covariance fails",
    "moment_failed": "The bound on the mean squared distance from the anchor fails",
}
RATIO_AXIS = (0.8, 20)  # around the ratios 2, 4 and 8; intervals and bands may be unbounded
RECTANGLE_INRADIUS = 0.6


def power(records: xr.Dataset) -> Figure:
    """How often the certificates emit, and the ratio intervals against the candidates' bands."""
    data = records.load()
    labels = {"mass": "two-mass rule", "averaged": "averaged-view spectral rule"}
    figure, axes = accuracy_panels(data, labels, "share certified", rows=2)
    points = data["points"].values
    for panel, law in zip(axes[1], data["law"].values, strict=True):
        for candidate in data["candidate"].values:
            low, high = data["band"].sel(candidate=candidate).clip(*RATIO_AXIS).values.T
            panel.fill_between(points, low, high, facecolor="0.88", edgecolor="0.6", linewidth=0.6)
            place = points[-1], 2.0**candidate
            panel.annotate(f"{candidate}", place, (4, -2.5), textcoords="offset points", color=GREY)
        ends = data[["ratio_lower", "ratio_upper"]].sel(law=law).median("trial")
        ends = ends.clip(*RATIO_AXIS)
        panel.vlines(
            points, ends["ratio_lower"], ends["ratio_upper"], color=series(0)["color"], lw=2
        )
        panel.set_ylim(RATIO_AXIS)
        panel.set_yscale("log", base=2)
        panel.yaxis.set_major_formatter("{x:g}")
    axes[1, 0].set_ylabel("mass ratio $p(2r)/p(r)$")
    return figure


def report(report: Report, records: xr.Dataset, config: MassConfig) -> Report:
    data = records.load()
    _emissions(report, data, config)
    _totals(report, data)
    _premises(report, data, config)
    quote_settings(report, config)
    report.macro("risk", config.risks.total)
    return report


def _emissions(report: Report, data: xr.Dataset, config: MassConfig) -> None:
    views, laws = judge_schedule(report, config.design, data), data["law"].values
    rows = []
    for size in config.sizes:
        epoch = data.sel(points=size)
        emitted = epoch["mass"].notnull()
        counts = [frequency(report, f"{law}.n{size}", emitted.sel(law=law)) for law in laws]
        rows.append([size, epoch["radius"], views[size], *counts])
    report.table("emissions", ["$N$", "$r$", "$k$", *map(str.title, laws)], rows)
    # The paper's cells, whichever sizes this run has, to set against the total in its caption.
    printed = [row.value for row in report.published if row.id.split(".")[1] in laws]
    report.macro("published_cells", sum(int(value.split("/")[0]) for value in printed))


def _totals(report: Report, data: xr.Dataset) -> None:
    errors = wrong(data, "mass")
    rows = [
        ["Two-mass rule emits", pooled(report, "emitted", data["mass"].notnull())],
        ["It emits a wrong dimension", pooled(report, "wrong", errors)],
        *(
            [f"{title} spectral rule emits", pooled(report, rule, data[rule].notnull())]
            for rule, title in SPECTRAL_RULES.items()
        ),
        *([text, pooled(report, bound, data[bound])] for bound, text in BOUNDS.items()),
    ]
    report.table("totals", ["Event", "Trials"], rows)
    report.macro("total", errors.size)
    trials = data.sizes["trial"]
    report.exact(f"zero_bound.t{trials}", failure_bound(errors.sum("trial").max(), trials))
    report.flag("silent", all(data[rule].isnull().all() for rule in SPECTRAL_RULES))
    tightest = (data["averaged_error"] / data["radius"] ** 2).min()
    report.macro("tightest", tightest, ".2g")
    report.flag("bounded", np.isfinite(tightest))


def _premises(report: Report, data: xr.Dataset, config: MassConfig) -> None:
    """Whether the declared class holds, and whether it would turn a rank into a dimension."""
    # On the unit circle and sphere |Dg(u)|/|u| = (1 - |u|²)^(-1/2), which is largest at the rim.
    rim = 2 * float(data["radius"].max())
    needed = (1 - rim**2) ** -0.5 if rim < 1 else np.inf
    report.target("needed", needed)
    report.flag("valid", needed <= config.declared.curvature and rim <= RECTANGLE_INRADIUS)
    error, allowed = data["geometric_error"], data["crossing_gap"] / 4
    report.macro("bridge_least", error.min(), ".2f")
    report.macro("bridge_allowed", allowed.max(), ".3f")
    report.flag("bridged", (error <= allowed).any())
