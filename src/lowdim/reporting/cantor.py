"""The Cantor control: the paper's Tables 5 and 6 and its Figure 15."""

from fractions import Fraction
from itertools import product

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.energy_fit import EnergyFit
from lowdim.reporting.energy_scores import declare_fit, rms, scored
from lowdim.reporting.latex import number
from lowdim.reporting.report import Report
from lowdim.reporting.scores import emitted, finite, frequency, pooled
from lowdim.reporting.settings import mark_sweep
from lowdim.reporting.style import GREY, legend_below, panels, series


def slopes(fits: xr.Dataset, reference: xr.Dataset) -> Figure:
    """Slopes of the Cantor energy: the exact curve, and estimates from noisy single views."""
    fits, radii = fits.load(), fits["radius"].values
    figure, axes = panels(2, fits.sizes["noise_sd"], height=3.5, sharex=True, sharey="row")
    for column, noise_sd in zip(axes.T, fits["noise_sd"].values, strict=True):
        level = fits.sel(noise_sd=noise_sd)
        for panel in column:
            panel.plot(reference["curve_radius"], reference["curve"], "k", lw=0.8, label="exact")
            panel.axhline(float(reference["dimension"]), color=GREY, ls=":", label="log 2 / log 3")
            for index, size in enumerate(fits["size"].values):
                low, median, high = (
                    level["slope"].sel(size=size).to_pandas().quantile([0.1, 0.5, 0.9]).values
                )
                panel.plot(radii, median, **series(index), label=f"$N$ = {size:,}")
                panel.fill_between(radii, low, high, color=series(index)["color"], alpha=0.15, lw=0)
            plain = level["uncorrected_slope"].isel(size=-1).median("trial")
            panel.plot(radii, plain, color=GREY, ls="--", label="uncorrected")
        column[0].set_title(rf"$\sigma$ = {noise_sd:g}")
        column[1].set_xlabel("fine radius $r$")
        mark_sweep(column[1], radii)
    axes[0, 0].set(ylabel=r"slope from $r$ to $\sqrt{r}$")
    axes[1, 0].set(
        ylabel="the same, magnified", ylim=float(reference["dimension"]) + np.r_[-0.06, 0.06]
    )
    legend_below(figure)
    return figure


def report(report: Report, fits: xr.Dataset, reference: xr.Dataset, constants: EnergyFit) -> Report:
    fits = scored(fits.assign(reference.data_vars))
    _judge_cells(report, fits)
    _summarise(report, fits)
    declare_fit(report, constants)
    return report


def _judge_cells(report: Report, fits: xr.Dataset) -> None:
    """Tabulate the largest size, and the cells that lack estimates here or in the paper."""
    sizes, levels, radii = (fits[name].values for name in ("size", "noise_sd", "radius"))
    largest: list[list[str] | None] = []
    lacking = []
    for size, noise_sd, radius in product(sizes, levels, radii):
        cell = fits.sel(size=size, noise_sd=noise_sd, radius=radius)
        name = f"n{size}.s{noise_sd:g}.r{radius:g}"
        labels = [number(noise_sd, "g"), number(radius, "g")]
        available = frequency(report, f"finite.{name}", cell["slope"].notnull())
        results = [
            report.statistic(f"median.{name}", finite(cell["slope"]), spec=".4f"),
            report.exact(f"reference.r{radius:g}", cell["true_slope"], spec=".6f"),
            report.statistic(f"rmse.{name}", finite(cell["error"]), rms, spec=".4f"),
            report.statistic(f"width.{name}", finite(cell["width"]), spec=".4f"),
        ]
        report.statistic(f"uncorrected.{name}", finite(cell["uncorrected_slope"]))
        if size == sizes[-1]:
            if largest and radius == radii[0]:
                largest.append(None)
            largest.append([*labels, _branch(cell), available, *results])
        published_share = Fraction(report.expected(f"finite.{name}") or 1)
        if cell["slope"].isnull().any() or published_share < 1:
            lacking.append([number(size), *labels, available])
    header = [r"$\sigma$", "$r$", "Branch", "Estimates", "Median", "Exact slope", "RMSE", "Width"]
    report.table("largest", header, largest, "llcrrrrr")
    report.table("lacking", ["$N$", r"$\sigma$", "$r$", "Estimates"], lacking, "rllr")
    report.flag("any_lacking", lacking)


def _branch(cell: xr.Dataset) -> str:
    """The branches that the trials took at the fine radius: A for analytic, F for Fourier."""
    return ", ".join(sorted({"A" if resolved else "F" for resolved in cell["resolved"].values}))


def _summarise(report: Report, fits: xr.Dataset) -> None:
    """The numbers of the running text."""
    report.macro("trials", fits.sizes["trial"])
    report.macro("size", fits["size"][-1])
    report.macro("radii", 2 * fits.sizes["radius"])
    pooled(report, "unavailable", fits["slope"].isnull())
    pooled(report, "covered", emitted(fits) & ~fits["slope_miss"])
    report.exact("radial", fits["radial"], spec=".4g")
    report.exact("trace_only", fits["trace_only"], spec=".4g")

    largest = fits.isel(size=-1)
    for branch, chosen in [("analytic", largest["resolved"]), ("fourier", ~largest["resolved"])]:
        part = largest.where(chosen & (largest["noise_sd"] > 0))
        report.flag(f"any_{branch}", part["error"].count())
        report.macro(f"{branch}_rmse", rms(finite(part["error"])), ".2g")
        report.macro(f"{branch}_width", part["width"].to_series().median(), ".2g")
        if branch == "analytic":
            plain = finite(part["uncorrected_slope"] - part["true_slope"])
            report.macro("uncorrected_rmse", rms(plain), ".2g")
    tails = largest["cutoff_tail"].sel(end="fine").where(~largest["resolved"])
    report.macro("tail", tails.to_series().median(), ".2g")
    report.flag("tail_dominates", tails.to_series().median() > largest["true_energy"].max())
