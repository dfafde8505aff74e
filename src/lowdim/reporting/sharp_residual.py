"""The sharper residual interval beside Theorem 1, and its stress study."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from lowdim.config.sharp_residual import SharpResidualConfig
from lowdim.reporting.latex import number
from lowdim.reporting.report import Report
from lowdim.reporting.residual import CONDITION_HEADER, conditions, inflation
from lowdim.reporting.style import GREY, legend_below, panels, series


def _median_bound(trials: xr.Dataset) -> xr.DataArray:
    """The median upper bound over all trials; an abstention leaves the trivial bound r²."""
    return trials["upper"].fillna(trials["radius"] ** 2).median("trial")


def ladder(paper: xr.Dataset, ours: xr.Dataset) -> Figure:
    """Median upper bounds on the residual at each radius, at the least noise and tilt."""
    paper, ours = paper.load(), ours.sel(blocks=2).load()
    easiest = (paper["noise_sd"] == paper["noise_sd"].min()) & (
        paper["tilt"] == paper["tilt"].min()
    )
    columns, radii = np.flatnonzero(easiest), paper["radius"].to_numpy()
    figure, axes = panels(1, len(columns), height=2.3, sharey=True)
    for panel, column in zip(axes[0], columns, strict=True):
        theirs, mine = paper.isel(condition=column), ours.isel(condition=column)
        panel.loglog(radii, radii**2, ":", color=GREY, label="trivial bound $r^2$")
        panel.loglog(radii, _median_bound(theirs), label="Theorem 1", **series(1))
        panel.loglog(radii, _median_bound(mine), label="ours", **series(0))
        panel.loglog(radii, theirs["residual"], "--", color="black", label="exact residual")
        panel.xaxis.set_minor_locator(NullLocator())
        panel.set_xticks(radii, [f"{radius:g}" for radius in radii])
        panel.set(xlabel="radius $r$", title=f"$N={theirs['points'].item()}$")
    axes[0, 0].set_ylabel("residual")
    legend_below(figure)
    return figure


def _side_by_side(report: Report, paper: xr.Dataset, ours: xr.Dataset) -> None:
    rows, gains, single_gains = [], [], []
    for (name, cells, theirs), (_, _, mine) in zip(
        conditions(paper), conditions(ours), strict=True
    ):
        pooled, ratios = mine.sel(blocks=2), inflation(theirs)
        reference = np.median(ratios) if len(ratios) else np.nan
        single, both = (_median_bound(mine) / mine["residual"]).isel(radius=0).to_numpy()
        lower = (pooled["lower"].fillna(0) / pooled["residual"]).isel(radius=0).median()
        gains.append(reference / both)
        single_gains.append(reference / single)
        rows.append(
            [
                *cells,
                number(reference, ".1f"),
                number(single, ".1f"),
                report.target(f"inflation.{name}", both, spec=".1f"),
                number(lower, ".2f"),
                f"{int(pooled['failed'].sum())}/{pooled.sizes['trial']}",
            ]
        )
    header = ["Theorem 1", "Ours, one block", "Ours", "Lower end", "Failures"]
    report.table("comparison", CONDITION_HEADER + header, rows)
    pooled = ours.sel(blocks=2)
    report.error_rate("failures", pooled["failed"].sum(), pooled["failed"].size)
    report.macro("abstentions", int((pooled["reason"] != 0).sum()))
    report.macro("paper_abstentions", int((paper["reason"] != 0).sum()))
    for name, values in (("gain", gains), ("single_gain", single_gains)):
        report.macro(f"{name}_least", np.fmin.reduce(values), ".0f")
        report.macro(f"{name}_most", np.fmax.reduce(values), ".0f")
    finest = (_median_bound(pooled) / pooled["residual"]).isel(radius=-1)
    report.macro("finest_inflation", finest.min(), ".2g")


def _stress(report: Report, stress: list[xr.Dataset], config: SharpResidualConfig) -> None:
    count, rows = config.stress.trials, []
    for law in config.stress.laws:
        cells = [setting.sel(law=law) for setting in stress]
        failures = [int(cell["failed"].sum()) for cell in cells]
        informative = [number((cell["upper"] < 1).mean(), ".0%") for cell in cells]
        report.error_rate(f"worst.{law}", max(failures), count)
        rows.append(
            [law.replace("_", " ").capitalize()]
            + [f"{n} [{share}]" for n, share in zip(failures, informative, strict=True)]
        )
    header = [
        rf"$q={int(each['ambient'])}$, $\sigma={number(each['noise_sd'], 'g')}$" for each in stress
    ]
    report.table("stress", ["Law", *header], rows)
    worst = max(float(setting["failed"].mean("trial").max()) for setting in stress)
    report.macro("worst_rate", worst, ".1%")
    report.flag("within_budget", worst <= config.stress.risk)
    missed = [(each["upper"] < each["residual"]).mean("trial").max() for each in stress]
    report.macro("worst_upper_rate", max(missed), ".1%")
    report.flag("missed", max(missed) > 0)
    report.macro("cells", len(rows) * len(stress))
    report.macro("rare_mass", config.stress.rare_mass)
    report.macro("risk", config.stress.risk, ".0%")
    report.macro("trials", count)
    report.macro("points", config.stress.points)


def report(
    report: Report,
    paper: xr.Dataset,
    ours: xr.Dataset,
    stress: list[xr.Dataset],
    config: SharpResidualConfig,
) -> Report:
    ours = ours.load()
    _side_by_side(report, paper.load(), ours)
    _stress(report, [setting.load() for setting in stress], config)
    report.macro("design_every", int(ours["design_every"]))
    report.macro("calibration_share", config.calibration_share, ".0%")
    for event in ours["event"].to_numpy():
        report.macro(f"share.{event}", ours["share"].sel(event=event), ".0%")
    return report
