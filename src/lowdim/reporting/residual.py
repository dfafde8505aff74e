"""Table 10 and Figure 20: the stress test of Theorem 1."""

from collections.abc import Iterator

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray
from scipy import special

from lowdim.config.residual import ResidualConfig
from lowdim.reporting.latex import number
from lowdim.reporting.report import Report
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


def _failure_bound(failures: ArrayLike, trials: int) -> NDArray[np.float64]:
    """The one-sided 95% exact binomial bound."""
    failures = np.asarray(failures)
    return np.where(failures < trials, special.betaincinv(failures + 1, trials - failures, 0.95), 1)


def outputs(trials: xr.Dataset, budget: float) -> Figure:
    """Complete ladders and false intervals of Theorem 1, in each condition."""
    trials = trials.load()
    count, place = trials.sizes["trial"], np.arange(trials.sizes["condition"])
    complete, failures = (trials["reason"] == 0).sum("trial"), trials["failed"].sum("trial")
    figure, axes = panels(2, 1, height=3.0, sharex=True)
    top, bottom = axes[:, 0]
    bars = top.bar(place, complete / count, width=0.6)
    top.bar_label(bars, [f"{int(each)}/{count}" for each in complete], fontsize=7)
    top.set(ylabel="complete ladders", ylim=(0, 1.15))
    rate = failures.to_numpy() / count
    above = _failure_bound(failures, count) - rate
    bottom.errorbar(place, rate, [0 * rate, above], fmt="o", color=COLOURS[1])
    bottom.axhline(budget, color=GREY, linestyle="--", label="budget")
    bottom.legend(loc="center right")
    bottom.set_ylabel("false intervals")
    labels = zip(*(trials[key].to_numpy() for key in ("points", "noise_sd", "tilt")), strict=True)
    bottom.set_xticks(place, [f"$N={n}$\n$\\sigma={s:g}$\n$\\theta={t:g}$" for n, s, t in labels])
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
                report.count(f"outputs.{name}", len(ratios), count),
                report.count(f"failures.{name}", row["failed"].sum(), count),
                report.statistic(f"inflation.{name}", ratios, spec=".1f"),
                number(cap, ".1f"),
            ]
        )
    report.table("stress", [*CONDITION_HEADER, "Outputs", "Failures", "Inflation", "Trivial"], rows)

    bound = _failure_bound(trials["failed"].sum("trial").max(), count)
    report.macro("failure_bound", report.exact(f"failure_bound.trials{count}", bound, spec=".3g"))
    for end, pick in (("least", min), ("most", max)):
        ratios = pick(samples, key=np.median, default=np.empty(0))
        name = f"inflation_{end}"
        report.macro(name, report.statistic(f"{name}.conditions{len(rows)}", ratios, spec=".0f"))
    report.macro("total", trials["failed"].size)
    report.macro("failures", int(trials["failed"].sum()))
    report.macro("conditions", len(rows))
    report.macro("capped", capped)
    report.macro("positive_lower", int((trials["lower"] > 0).any("radius").sum()))
    report.macro("radii", ", ".join(number(radius, "g") for radius in config.radii))
    report.macro("budget", config.risk)
    for key in ("trials", "bend", "share", "calibration_pairs", "pairs_per_point"):
        report.macro(key, getattr(config, key))
    return report
