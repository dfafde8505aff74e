"""The paper's Figure 14 and the numbers of its circle control."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.circle import CircleConfig
from lowdim.reporting import latex
from lowdim.reporting.held_out import emitted
from lowdim.reporting.report import Report
from lowdim.reporting.style import COLOURS, CYCLIC, GREY, LINES, MARKERS, legend_below, panels


def control(ranks: xr.Dataset, projection: xr.Dataset) -> Figure:
    """The circle: held-out points, their projections, and the spectrum at one anchor."""
    figure, axes = panels(2, 2, height=4.5, width_ratios=[1, 1.5])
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
    noise_sd = float(ranks["noise_sd"].max())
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
        axis.set(xscale="log", xlabel="radius $r$", ylabel=r"$\lambda / r^2$", ylim=(-0.02, 0.36))
        axis.set_xlim(exact["curve_radius"][0], exact["curve_radius"][-1])
        axis.set_xticks(ranks["radius"], [f"{radius:g}" for radius in ranks["radius"].values])
        axis.minorticks_off()
    legend_below(figure, columns=7)
    return figure


def report(
    report: Report, ranks: xr.Dataset, projection: xr.Dataset, config: CircleConfig
) -> Report:
    ranks, design = ranks.load(), config.projection
    rows = []
    for exact in (1, 2):
        found = ranks["rank"].isel(radius=ranks["exact_rank"] == exact)
        radii = ", ".join(f"{radius:g}" for radius in found["radius"].values) or "none"
        cell = report.count(f"rank{exact}", (found == exact).sum(), found.size)
        rows.append([f"Rank {exact}, where the true ball has it ($r$ = {radii})", cell])
    fits = ranks["rank"].size
    rows.append(["No rank", report.count("unavailable", (~emitted(ranks)).sum(), fits)])
    rows.append(["Spectral certificate", report.count("certified", ranks["certified"].sum(), fits)])
    for radius, exact in zip(ranks["radius"].values, ranks["exact_rank"].values, strict=True):
        report.exact(f"exact_rank.r{radius:g}", exact)

    setting = f"N{design.pilot}.k{design.sensing.views}.sd{design.noise_sd:g}.r{design.radius:g}"
    medians = {
        "before": projection["input_error"].median("query").values,
        "after": projection["error"].isel(pilot_size=0).median("query").values,
    }
    for when, values in medians.items():
        # The paper ran the experiment once; our repeats say how much one run varies.
        name = f"{when}.{setting}.queries{design.sensing.queries}"
        cell = report.statistic(name, values, np.mean, published_size=1, spec=".6f")
        rows.append([f"Median error {when} projection", cell])
        report.macro(when, values.mean(), ".5f")
        report.macro(f"{when}.sd", values.std(ddof=1), ".5f")
        if when == "before":
            printed = report.expected(name)
            report.flag("comparable", printed)
            report.macro(
                "before.deviations",
                (float(printed or "nan") - values.mean()) / values.std(ddof=1),
                ".1f",
            )
    report.table("results", ["Quantity", "Ours (published)"], rows)

    arc = 2 * np.arcsin(min(design.radius / 2, 1))
    report.macro("centroid_depth", 1 - np.sin(arc) / arc, ".4f")
    report.macro("growth", medians["after"].mean() / medians["before"].mean(), ".2g")
    report.flag("worse", medians["after"].mean() > medians["before"].mean())
    report.flag("all_agree", (ranks["rank"] == ranks["exact_rank"]).all())
    report.flag("any_certified", ranks["certified"].any())
    report.macro("fits", fits)
    report.macro("trials", fits // ranks.sizes["radius"])
    report.macro("views", config.ranks.views)
    report.macro("pilots", ", ".join(map(str, config.ranks.pilots)))
    report.macro("noise_sds", ", ".join(map(latex.number, config.ranks.noise_sds)))
    report.macro("queries", design.sensing.queries)
    for name in ("pilot", "noise_sd", "radius", "repeats"):
        report.macro(name, getattr(design, name))
    return report
