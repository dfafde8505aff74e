"""The all-pairs energy interval beside the paper's, and its error rates under stress."""

from itertools import product

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.energy_fit import EnergyFit
from lowdim.reporting.energy_scores import declare_fit, rms, scored
from lowdim.reporting.latex import escape, number
from lowdim.reporting.report import Report
from lowdim.reporting.scores import finite, misses
from lowdim.reporting.style import legend_below, panels, series


def gains(ours: list[xr.Dataset], paper: xr.Dataset, reference: xr.Dataset) -> Figure:
    """Width and error of the slope, by disjoint pairs and by all pairs of the same views."""
    methods = dict(zip(["Theorem 4", "all pairs"], _both(ours, paper, reference), strict=True))
    radii, levels = ours[0]["radius"].values, ours[0]["noise_sd"].values
    figure, axes = panels(2, len(levels), height=3.3, sharex=True, sharey="row")
    for column, noise_sd in zip(axes.T, levels, strict=True):
        for index, (label, fits) in enumerate(methods.items()):
            level = fits.sel(noise_sd=noise_sd)
            column[0].loglog(radii, level["width"].median("trial"), **series(index), label=label)
            column[1].loglog(radii, (level["error"] ** 2).mean("trial") ** 0.5, **series(index))
        column[0].set_title(rf"$\sigma$ = {noise_sd:g}")
        column[1].set_xticks(radii, [f"{radius:g}" for radius in radii])
        column[1].set_xticks([], minor=True)
        column[1].set_xlabel("fine radius $r$")
    axes[0, 0].set_ylabel("median width")
    axes[1, 0].set_ylabel("RMSE")
    legend_below(figure)
    return figure


def report(
    report: Report,
    ours: list[xr.Dataset],
    paper: xr.Dataset,
    reference: xr.Dataset,
    stress: list[xr.Dataset],
    constants: EnergyFit,
) -> Report:
    """The comparison on the Cantor control and the stress test, each with its claims."""
    _compare(report, *_both(ours, paper, reference))
    _stress(report, scored(xr.concat(stress, "case", coords="all")))
    declare_fit(report, constants)
    return report


def _both(
    shards: list[xr.Dataset], paper: xr.Dataset, truth: xr.Dataset
) -> tuple[xr.Dataset, xr.Dataset]:
    ours = xr.concat(shards, "trial", coords="minimal", compat="override")
    paper = paper.sel(size=int(ours["size"]))
    return scored(paper.assign(truth.data_vars)), scored(ours.assign(truth.data_vars))


def _compare(report: Report, paper: xr.Dataset, ours: xr.Dataset) -> None:
    size, radii = int(ours["size"]), ours["radius"].values
    rows: list[list[str] | None] = []
    ratios: dict[str, list[float]] = {"width": [], "rmse": []}
    for noise_sd, radius in product(ours["noise_sd"].values, radii):
        cells = [fits.sel(noise_sd=noise_sd, radius=radius) for fits in (paper, ours)]
        resolved = bool(cells[1]["resolved"].all())
        measures = {
            "width": [float(cell["width"].median()) for cell in cells],
            "rmse": [rms(finite(cell["error"])) for cell in cells],
        }
        row = [number(noise_sd), number(radius) + ("" if resolved else "*")]
        for measure, (before, after) in measures.items():
            name, gain = f"{measure}_gain.n{size}.s{noise_sd:g}.r{radius:g}", before / after
            row += [
                number(value, ".4f" if measure == "width" else ".5f") for value in (before, after)
            ]
            row.append(report.target(name, gain, spec=".1f"))
            if resolved:
                ratios[measure].append(gain)
        if rows and radius == radii[0]:
            rows.append(None)
        rows.append(row)
    header = [r"$\sigma$", "$r$", "Width: paper", "ours", "ratio", "RMSE: paper", "ours", "ratio"]
    report.table("comparison", header, rows, "llrrrrrr")
    for measure, values in ratios.items():
        report.macro(f"{measure}_least", min(values, default=np.nan), ".1f")
        report.macro(f"{measure}_most", max(values, default=np.nan), ".1f")
    missed = (ours["energy_miss"] | ours["slope_miss"]).any("radius")
    report.error_rate("misses", missed.sum(), missed.size)
    noise_gain = (paper["noise_width"] / ours["noise_width"]).where(ours["noise_sd"] > 0)
    report.macro("noise_gain", noise_gain.to_series().median(), ".1f")
    report.macro("points", 3 * size)
    report.macro("trials", ours.sizes["trial"])
    report.macro("partners", min(int(ours["partners"]), 3 * size - 1))


def _stress(report: Report, stress: xr.Dataset) -> None:
    ours, rows = stress.sel(estimator="ours"), []
    noise_miss = misses(ours, "noise", ours["true_variance"])
    any_miss = ours["energy_miss"] | ours["slope_miss"]
    # How far the truth lies from the estimate, as a share of the room that the interval leaves.
    offset = ours["true_energy"] - ours["energy"]
    end = xr.where(offset > 0, ours["energy_upper"], ours["energy_lower"])
    reach = (offset / (end - ours["energy"])).max(["trial", "end"])
    widths, trials = stress["width"].median("trial"), stress.sizes["trial"]
    for case in stress["case"].values:
        cell = ours.sel(case=case)
        rows.append([
            escape(str(case).replace("-", " ")),
            int(cell["ambient"]),
            int(cell["points"]),
            int(cell["partners"]) or "all",
            number(np.sqrt(cell["true_variance"]) / cell["radius"], ".2f"),
            int((cell["reason"] != 0).sum()),
            report.error_rate(f"noise.{case}", noise_miss.sel(case=case).sum(), trials),
            report.error_rate(f"stress.{case}", any_miss.sel(case=case).sum(), trials),
            number(reach.sel(case=case), ".2f"),
            *(number(widths.sel(case=case, estimator=name), ".2f") for name in ("paper", "ours")),
        ])  # fmt: skip
    header = ["Case", "$q$", "$n$", "$m$", r"$\sigma/r$", "Abst.", "Noise", "Energy", "Reach"]
    report.table("stress", [*header, "Width: paper", "ours"], rows)
    report.macro("stress_trials", trials)
    report.macro("stress_total", any_miss.size)
    report.macro("stress_misses", int(any_miss.sum()))
    report.macro("noise_worst", noise_miss.mean("trial").max(), ".1%")
    report.macro("reach", reach.max(), ".0%")
    wider = widths.sel(estimator="ours") > widths.sel(estimator="paper")
    report.flag("ever_wider", wider.any())
    report.macro("wider", escape(", ".join(wider["case"].values[wider.values]).replace("-", " ")))
