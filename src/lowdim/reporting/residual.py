"""Table 10 and Figure 20: the stress test of Theorem 1."""

from collections.abc import Iterator

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from numpy.typing import NDArray

from lowdim.config.residual import ResidualConfig
from lowdim.reporting.binomial import failure_bound
from lowdim.reporting.latex import number
from lowdim.reporting.report import Report
from lowdim.reporting.scores import emitted, frequency
from lowdim.reporting.settings import quote_settings
from lowdim.reporting.style import COLOURS, GREY, panels

CONDITION_HEADER = ["$N$", r"$\sigma$", r"$\theta$"]


def conditions(trials: xr.Dataset) -> Iterator[tuple[str, list[str], xr.Dataset]]:
    """For each row of Table 10: its name in the ledger, its leading cells and its trials."""
    for index in range(trials.sizes["condition"]):
        row = trials.isel(condition=index)
        size, noise, tilt = (row[key].item() for key in ("points", "noise_sd", "tilt"))
        yield f"n{size}.s{noise:g}.t{tilt:g}", [number(v, "g") for v in (size, noise, tilt)], row


def inflation(row: xr.Dataset) -> NDArray[np.float64]:
    """Upper bound over truth at the largest radius, in the trials that return a ladder."""
    return (row["upper"] / row["residual"]).isel(radius=0).dropna("trial").to_numpy()


def outputs(trials: xr.Dataset, budget: float) -> Figure:
    """Complete ladders and false intervals of Theorem 1, in each condition."""
    trials = trials.load()
    count, place = trials.sizes["trial"], np.arange(trials.sizes["condition"])
    complete, failures = emitted(trials).sum("trial"), trials["failed"].sum("trial")
    # One row for each condition, so that the labels fit however many there are.
    figure, axes = panels(1, 2, height=min(0.9 + 0.15 * len(place), 7), sharey=True)
    left, right = axes[0]
    bars = left.barh(place, complete / count, height=0.7)
    left.bar_label(bars, [f"{int(each)}/{count}" for each in complete], fontsize=7, padding=2)
    left.set(xlabel="share with a complete ladder", xlim=(0, 1.25), xticks=[0, 0.5, 1])
    rate = failures.to_numpy() / count
    above = failure_bound(failures, count) - rate
    right.errorbar(rate, place, xerr=[0 * rate, above], fmt="o", color=COLOURS[1])
    right.axvline(budget, color=GREY, linestyle="--")
    right.set_xlabel("share with a false interval")
    labels = zip(*(trials[key].to_numpy() for key in ("points", "noise_sd", "tilt")), strict=True)
    left.set_yticks(place, [f"N = {n:,}, σ = {s:g}, θ = {t:g}" for n, s, t in labels])
    left.invert_yaxis()
    return figure


def report(report: Report, trials: xr.Dataset, config: ResidualConfig) -> Report:
    trials, count = trials.load(), config.trials
    rows, samples, capped = [], [], 0
    for name, cells, row in conditions(trials):
        ratios = inflation(row)
        cap = float(config.radii[0] ** 2 / row["residual"][0])
        if len(ratios):
            samples.append(ratios)
            capped += bool(np.isclose(np.median(ratios), cap))
        rows.append(
            [
                *cells,
                frequency(report, f"outputs.{name}", emitted(row)),
                frequency(report, f"failures.{name}", row["failed"]),
                report.statistic(f"inflation.{name}", ratios, spec=".1f"),
                number(cap, ".1f"),
            ]
        )
    report.table("stress", [*CONDITION_HEADER, "Outputs", "Failures", "Inflation", "Trivial"], rows)

    bound = failure_bound(trials["failed"].sum("trial").max(), count)
    report.macro("failure_bound", report.exact(f"failure_bound.trials{count}", bound, spec=".3g"))
    for end, pick in (("least", min), ("most", max)):
        ratios = pick(samples, key=np.median, default=np.empty(0))
        name = f"inflation_{end}"
        report.macro(name, report.statistic(f"{name}.conditions{len(rows)}", ratios, spec=".0f"))
    report.macro("total", trials["failed"].size)
    report.macro("failures", int(trials["failed"].sum()))
    report.macro("conditions", len(rows))
    report.macro("capped", capped)
    report.flag("any_capped", capped)
    report.flag("any_output", samples)
    report.macro("positive_lower", int((trials["lower"] > 0).any("radius").sum()))
    report.macro("budget", config.risk)
    quote_settings(report, config)
    return report
