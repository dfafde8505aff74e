"""The single-view trials: the paper's Table 8, its Figure 18 and the counts in its text."""

from functools import partial

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.energy_fit import EnergyFit
from lowdim.reporting.energy_scores import declare_fit, scored
from lowdim.reporting.latex import number
from lowdim.reporting.report import Report
from lowdim.reporting.scores import emitted, finite, frequency, misses, pooled, span
from lowdim.reporting.settings import mark_sweep
from lowdim.reporting.style import GREY, legend_below, panels, series

TITLES = {"line": "Segment", "cantor": "Cantor"}


def slopes(main: xr.Dataset) -> Figure:
    """Slope estimates at fixed radii, and the widths of the two noise intervals."""
    main, sizes = scored(main), main["size"].values
    figure, axes = panels(1, 3, height=2.2, sharex=True)
    for panel, (law, title) in zip(axes[0], TITLES.items(), strict=False):
        fits = main.sel(law=law)
        mean, sd = fits["slope"].mean("trial"), fits["slope"].std("trial", ddof=1)
        panel.errorbar(sizes, mean, sd, **series(0), label="mean estimate ± SD")
        panel.axhline(float(fits["true_slope"]), color="k", lw=0.8, label="exact slope")
        panel.axhline(float(fits["dimension"]), color=GREY, ls=":", label="dimension")
        panel.set(title=title, ylabel="slope")
    routes = {"affine route": main["noise_width"], "compact route": _compact_width(main)}
    for index, (route, widths) in enumerate(routes.items(), start=1):
        axes[0, 2].plot(sizes, widths.median(["trial", "law"]), **series(index), label=route)
    axes[0, 2].set(title=r"Interval for $\sigma^2$", ylabel="width", yscale="log")
    for panel in axes[0]:
        panel.set_xlabel("points $N$")
        mark_sweep(panel, sizes)
    legend_below(figure)
    return figure


def report(report: Report, main: xr.Dataset, fourier: xr.Dataset, constants: EnergyFit) -> Report:
    """Table 8, and one table of the diagnostics that the paper gives in its text."""
    main, fourier = scored(main), scored(fourier).isel(size=-1)
    _slope_table(report, main.isel(size=-1))
    rows = [*_main_diagnostics(report, main), None, *_fourier_diagnostics(report, fourier)]
    report.table("diagnostics", ["Quantity", "Value"], rows)
    for name, fits in [("main", main), ("fourier", fourier)]:
        report.macro(f"{name}_trials", fits.sizes["trial"])
        report.macro(f"{name}_size", fits["size"].max())
        report.macro(f"{name}_fine", fits["radius"])
        report.macro(f"{name}_coarse", fits["coarse_radius"])
    report.macro("noise_sd", np.sqrt(main["true_variance"]))
    declare_fit(report, constants)
    return report


def _slope_table(report: Report, fits: xr.Dataset) -> None:
    size, rows = int(fits["size"]), []
    radii = f"r{fits['radius']:g}.R{fits['coarse_radius']:g}"
    for law, title in TITLES.items():
        cell, name = fits.sel(law=law), f"{law}.n{size}"
        estimates = finite(cell["slope"])
        rows.append([
            title,
            number(cell["dimension"], ".6g"),
            report.exact(f"target.{law}.{radii}", cell["true_slope"]),
            report.statistic(f"mean.{name}", estimates, np.mean, spec=".4f"),
            report.statistic(f"sd.{name}", estimates, partial(np.std, ddof=1), spec=".4f"),
            report.statistic(f"width.{name}", finite(cell["width"]), spec=".4f"),
        ])  # fmt: skip
    report.table("largest", ["Law", "Dimension", "Exact slope", "Mean", "SD", "Width"], rows)
    for side, bound in zip(["lower", "upper"], fits["enclosure"].values, strict=True):
        report.macro(f"enclosure_{side}", report.exact(f"enclosure.{side}.{radii}", bound))
    line = fits.sel(law="line")
    report.macro("line_gap", line["dimension"] - line["true_slope"], ".2g")
    report.flag("line_varies", line["slope"].count() > 1)
    report.macro("line_sd", line["slope"].std(ddof=1), ".2g")


def _main_diagnostics(report: Report, main: xr.Dataset) -> list[list[str]]:
    variance, last = main["true_variance"], main.isel(size=-1)
    events = [
        ("affine_misses", "Affine noise intervals that miss", misses(main, "noise", variance)),
        ("compact_misses", "Compact noise intervals that miss", misses(main, "compact", variance)),
        ("energy_misses", "Trials in which an energy interval misses", main["energy_miss"]),
        ("slope_misses", "Slope intervals that miss", main["slope_miss"]),
        ("finite", "Slope intervals finite before the cap at $q$", main["uncapped_upper"] < np.inf),
        ("bounded", "Slope intervals given, with the cap", emitted(main)),
    ]
    rows = [[text, pooled(report, name, holds)] for name, text, holds in events]
    size, compact = int(last["size"]), _compact_width(last)
    widths = [
        ("affine_width", "affine noise interval", last["noise_width"]),
        ("compact_width.line", "compact noise interval, segment", compact.sel(law="line")),
        ("compact_width.cantor", "compact noise interval, Cantor", compact.sel(law="cantor")),
    ]
    for name, text, values in widths:
        cell = report.statistic(f"{name}.n{size}", finite(values))
        rows.append([f"Median width of the {text}, $N={number(size)}$", cell])
    midpoint = (main["noise_lower"] + main["noise_upper"]) / 2
    span(report, "excess", (midpoint / variance - 1).mean(["trial", "law"]), ".1%")
    span(report, "route_ratio", compact.median() / last["noise_width"].median(), ".2g")
    report.flag("compact_useless", last["compact_upper"].median() > last["radius"] ** 2 / 4)
    return rows


def _fourier_diagnostics(report: Report, fits: xr.Dataset) -> list[list[str]]:
    size, fine = int(fits["size"]), fits.sel(end="fine")
    uncapped = fits["uncapped_upper"]
    bounded = uncapped < np.inf
    events = [
        ("covered", "both energies covered", emitted(fits) & ~fits["energy_miss"]),
        ("finite.line", "slope interval finite before the cap, segment", bounded.sel(law="line")),
        ("finite.cantor", "the same, Cantor", bounded.sel(law="cantor")),
        ("capped", "upper end lowered by the cap", uncapped > fits["slope_upper"]),
    ]
    rows = [
        [text, frequency(report, f"fourier.{name}.n{size}", holds)] for name, text, holds in events
    ]
    width, tail = fine["energy_upper"] - fine["energy_lower"], fine["cutoff_tail"]
    for name, text, values in [
        ("width", "median width at the fine radius", width),
        ("tail", "median bound on the dropped energy", tail),
    ]:
        rows.append([text, report.statistic(f"fourier.{name}.n{size}", finite(values))])
    report.macro("tail", tail.median())
    report.macro("tail_width", width.median())
    return [[f"Forced Fourier: {text}", cell] for text, cell in rows]


def _compact_width(fits: xr.Dataset) -> xr.DataArray:
    return fits["compact_upper"] - fits["compact_lower"]
