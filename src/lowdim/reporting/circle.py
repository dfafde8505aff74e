"""The paper's Figure 14 and the numbers of its circle control."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.circle import CircleConfig, CircleProjection
from lowdim.reporting.report import Report
from lowdim.reporting.scores import emitted, finite, pooled
from lowdim.reporting.settings import listed, mark_sweep, quote_settings
from lowdim.reporting.style import COLOURS, CYCLIC, GREY, LINES, MARKERS, legend_below, panels


def control(ranks: xr.Dataset, projection: xr.Dataset) -> Figure:
    """The circle: held-out points, their projections, and the spectrum at one anchor."""
    figure, axes = panels(2, 2, height=3.7, width_ratios=[1, 2])
    first = projection.isel(case=0, pilot_size=0)
    turn = np.linspace(0, 2 * np.pi, 200)
    for axis, name, title in zip(
        axes[:, 0], ("clean", "points"), ("Clean queries", "Their projections"), strict=True
    ):
        axis.plot(np.cos(turn), np.sin(turn), color=GREY, lw=0.4)
        x, y, _ = first[name].values.T
        axis.scatter(x, y, c=first["shade"], cmap=CYCLIC, s=12, edgecolors=GREY, lw=0.3, zorder=2)
        axis.set(title=title, xlabel="$x$", ylabel="$y$", aspect="equal")
        axis.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1])

    above, below = axes[:, 1]
    exact = ranks["exact_eigenvalue"] / ranks["curve_radius"] ** 2
    noise_sd = float(ranks["noise_sd"][-1])
    seen = ranks["eigenvalue"].sel(noise_sd=noise_sd).median("trial") / ranks["radius"] ** 2
    for order, colour in enumerate(COLOURS[:3]):
        label = rf"$\lambda_{order + 1}$"
        above.plot(exact["curve_radius"], exact[:, order], color=colour, label=label)
        for row, size in enumerate(ranks["pilot_size"].values):
            style = {"ls": LINES[(row + 1) % len(LINES)], "marker": MARKERS[row % len(MARKERS)]}
            below.plot(seen["radius"], seen[row, :, order], color=colour, mfc="none", **style)
            below.plot([], [], color=GREY, mfc="none", label=f"$N$ = {size:,}", **style)
    above.plot(exact["curve_radius"], exact.mean("order"), color=GREY, lw=0.7, label="their mean")
    above.set_title("Exact, in the true ball")
    below.set_title(rf"Observed medians, $\sigma={noise_sd:g}$")
    for axis in (above, below):
        mark_sweep(axis, ranks["radius"])
        axis.set(xlabel="radius $r$", ylabel=r"$\lambda / r^2$")
        axis.set_xlim(exact["curve_radius"][0], exact["curve_radius"][-1])
    below.sharey(above)
    legend_below(figure, columns=7)
    return figure


def report(
    report: Report, ranks: xr.Dataset, projection: xr.Dataset, config: CircleConfig
) -> Report:
    rows = _rank_rows(report, ranks.load()) + _error_rows(report, projection, config.projection)
    report.table("results", ["Quantity", "Value"], rows)
    arc = 2 * np.arcsin(min(config.projection.radius / 2, 1))
    report.macro("centroid_depth", 1 - np.sin(arc) / arc, ".3g")
    quote_settings(report, config)
    return report


def _rank_rows(report: Report, ranks: xr.Dataset) -> list[list[str]]:
    rows = []
    for exact, found in ranks["rank"].groupby(ranks["exact_rank"]):
        radii = listed(found["radius"].values.tolist())
        text = f"Rank {exact}, as in the true ball, at $r$ = {radii}"
        rows.append([text, pooled(report, f"rank{exact}", found == exact)])
    rows.append(["No rank", pooled(report, "unavailable", ~emitted(ranks))])
    rows.append(["Spectral certificate", pooled(report, "certified", ranks["certified"])])
    for radius, exact in zip(ranks["radius"].values, ranks["exact_rank"].values, strict=True):
        report.exact(f"exact_rank.r{radius:g}", exact)
    report.macro("agreeing", (ranks["rank"] == ranks["exact_rank"]).sum())
    report.flag("any_certified", ranks["certified"].any())
    report.macro("fits", ranks["rank"].size)
    return rows


def _error_rows(
    report: Report, projection: xr.Dataset, design: CircleProjection
) -> list[list[str]]:
    """The paper ran the experiment once; our repeats say how much one run varies."""
    setting = (
        f"N{design.pilot}.k{design.sensing.views}.sd{design.noise_sd:g}.r{design.radius:g}"
        f".queries{design.sensing.queries}"
    )
    before = projection["input_error"].median("query")
    after = projection["error"].isel(pilot_size=0).median("query")
    rows = []
    for when, medians in (("before", before), ("after", after)):
        name = f"{when}.{setting}"
        cell = report.statistic(name, finite(medians), np.mean, published_size=1, spec=".6f")
        rows.append([f"Median error {when} projection", cell])
        report.macro(when, medians.mean())
        report.macro(f"{when}.sd", medians.std(ddof=1), ".2g")
    report.flag("any_output", after.count())
    report.flag("worse", after.mean() > before.mean())
    printed = report.expected(f"before.{setting}")
    report.flag("comparable", printed)
    if printed:
        gap = abs(float(printed) - before.mean())
        report.macro("before.deviations", gap / before.std(ddof=1), ".1f")
    return rows
