"""Figures, tables and claims of the SGD study of the multiscale single-index model."""

from collections import defaultdict
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.msim import Protocol, Separation, Starts
from lowdim.reporting.msim_scaling import (
    SLOPE_HEADER,
    Scaling,
    judge,
    link_label,
    link_name,
    plain_ticks,
    tally,
)
from lowdim.reporting.report import Report
from lowdim.reporting.style import COLOURS, GREY, legend_below, panels, series

Variant = tuple[str, float]
# The share of a tracking run, at its end, over which the floor is averaged.
LATE_SHARE = 0.25


def _arrange(shards: list[xr.Dataset]) -> dict[int, dict[Variant, list[xr.Dataset]]]:
    """The shards by depth and variant, in order of width."""
    arranged: dict[int, dict[Variant, list[xr.Dataset]]] = defaultdict(lambda: defaultdict(list))
    for shard in shards:
        variant = str(shard["objective"].item()), float(shard["shift"])
        arranged[int(shard["depth"])][variant].append(shard)
    return dict(sorted(arranged.items()))


def _variants(shards: list[xr.Dataset]) -> list[Variant]:
    return list(dict.fromkeys((str(s["objective"].item()), float(s["shift"])) for s in shards))


def _label(variant: Variant) -> str:
    return f"{variant[0]}, {link_label(variant[1])}"


def _name(variant: Variant) -> str:
    return f"{variant[0]}_{link_name(variant[1])}"


def _scaling(shards: list[xr.Dataset], values: Any) -> Scaling:
    """``values(shard)`` against the width, pooling shards of the same width."""
    widths = np.unique([int(shard["width"]) for shard in shards])
    pooled = [[values(s) for s in shards if int(s["width"]) == width] for width in widths]
    return Scaling(widths, [np.concatenate(parts) for parts in pooled])


def _hitting_steps(shard: xr.Dataset) -> np.ndarray:
    return np.where(shard["censored"], np.inf, shard["steps"])


def _steps_without_logarithm(shard: xr.Dataset) -> np.ndarray:
    return _hitting_steps(shard) / (np.log(int(shard["width"])) ** 2 if shard["depth"] == 2 else 1)


def _tracking_gap(shard: xr.Dataset) -> float:
    return float(np.abs(np.median(shard["track"], axis=0) - shard["ode_track"].to_numpy()).max())


def _floor(shard: xr.Dataset) -> np.ndarray:
    """Each run's late (1 - m_j^2) / (eta d), averaged over time and layers."""
    late = shard["track"].to_numpy()[:, -round(LATE_SHARE * shard.sizes["time"]) :]
    return np.mean(1 - late**2, axis=(1, 2)) / float(shard["step_size"] * shard["width"])


def _incoherence(shard: xr.Dataset) -> np.ndarray:
    """The least B with |S_j^(p,q)| <= B m_j / sqrt(d) at degree 3, for each run and record."""
    cubic = (shard["teacher_power"] + shard["student_power"]).to_numpy() == 3
    largest = np.abs(shard["moment"].to_numpy()[..., cubic]).max(axis=-1)
    return (largest / np.abs(shard["overlap"].to_numpy())).max(axis=-1) * int(shard["width"]) ** 0.5


def _worst_incoherence(shard: xr.Dataset) -> np.ndarray:
    return np.nanmax(_incoherence(shard), axis=1)


def _proved(by_variant: dict[Variant, list[xr.Dataset]]) -> list[xr.Dataset]:
    """The shards of the objectives that the paper treats."""
    return [s for variant, runs in by_variant.items() if variant[0] != "squared" for s in runs]


def _moment(shard: xr.Dataset, teacher_power: int, student_power: int) -> np.ndarray:
    wanted = (shard["teacher_power"] == teacher_power) & (shard["student_power"] == student_power)
    return shard["moment"].to_numpy()[..., wanted.to_numpy().argmax()]


def _even_moment(shards: list[xr.Dataset]) -> tuple[np.ndarray, np.ndarray]:
    """m_j and (d + 2) S_j^(2,2), at every record of every run of the largest width."""
    width = max(int(shard["width"]) for shard in shards)
    widest = [shard for shard in shards if shard["width"] == width]
    overlap = np.concatenate([shard["overlap"] for shard in widest])
    moment = np.concatenate([_moment(shard, 2, 2) for shard in widest])
    kept = ~np.isnan(overlap)
    return overlap[kept], (width + 2) * moment[kept]


def _final_skew(shard: xr.Dataset) -> np.ndarray:
    """The top layer's S^(0,3) where each run ends; it is 1 in size for a coordinate vector."""
    last = np.nanargmax(shard["step"].to_numpy(), axis=1)
    return _moment(shard, 0, 3)[np.arange(len(last)), last, -1]


def hitting(shards: list[xr.Dataset]) -> Figure:
    """Steps that online SGD takes to weak recovery, against the overlap ODE."""
    arranged, variants = _arrange(shards), _variants(shards)
    figure, axes = panels(2, len(arranged), height=3.8, sharex="col")
    for top in axes[0, 1:]:
        top.sharey(axes[0, 0])
    for (top, bottom), (depth, by_variant) in zip(axes.T, arranged.items(), strict=True):
        for variant, runs in by_variant.items():
            index, steps = variants.index(variant), _scaling(runs, _hitting_steps)
            steps.draw(top, index, _label(variant), linestyle="none")
            predicted = [float(shard["ode_steps"]) for shard in runs]
            top.plot(steps.widths, predicted, color=series(index)["color"], linewidth=0.7)
            ratios = _scaling(runs, lambda s: _hitting_steps(s) / float(s["ode_steps"]))
            ratios.draw(bottom, index, _label(variant))
        top.set(title=f"$K={depth}$", xlabel="")
        bottom.axhline(1, color=GREY, linestyle=":")
        bottom.set_yscale("linear")
    axes[0, 0].set_ylabel("steps to the target")
    axes[1, 0].set_ylabel("steps over the ODE's")
    legend_below(figure, 4)
    return figure


def tracking(shards: list[xr.Dataset]) -> Figure:
    """The overlaps of SGD from a fixed start follow the ODE."""
    arranged, variants = _arrange(shards), _variants(shards)
    figure, axes = panels(1, len(arranged), height=2.2, sharey=True)
    for panel, (depth, by_variant) in zip(axes[0], arranged.items(), strict=True):
        for variant, (*_, shard) in by_variant.items():
            style = series(variants.index(variant))
            median = np.median(shard["track"], axis=0).mean(axis=-1)
            panel.plot(shard["time"][::3], median[::3], ls="none", label=_label(variant), **style)
            panel.plot(
                shard["time"], shard["ode_track"].mean("layer"), color=style["color"], lw=0.7
            )
            panel.set(title=f"$K={depth}$, $d={int(shard['width'])}$", xlabel=r"$\eta\times$steps")
    axes[0, 0].set_ylabel("mean overlap of the layers")
    legend_below(figure, 4)
    return figure


def floors(shards: list[xr.Dataset]) -> Figure:
    """Where SGD comes to rest, against the balance of drift and retraction."""
    arranged, variants = _arrange(shards), _variants(shards)
    figure, axes = panels(1, len(arranged), height=2.4, sharey=True)
    for panel, (depth, by_variant) in zip(axes[0], arranged.items(), strict=True):
        for variant, runs in by_variant.items():
            index = variants.index(variant)
            _scaling(runs, _floor).draw(panel, index, _label(variant))
            if predicted := float(runs[0]["ode_floor"]):
                panel.axhline(predicted, color=series(index)["color"], ls=":")
        panel.set_title(f"$K={depth}$")
    # Linear up to 1, where the floors lie, yet with room for runs that have not arrived.
    axes[0, 0].set_yscale("symlog", linthresh=1, linscale=3)
    axes[0, 0].set_yticks([0, 0.25, 0.5, 0.75, 1, 10], labels=[0, 0.25, 0.5, 0.75, 1, 10])
    axes[0, 0].set_ylim(bottom=-0.03)
    axes[0, 0].set_ylabel(r"late $(1-m^2)/(\eta d)$")
    legend_below(figure, 4)
    return figure


def moments(shards: list[xr.Dataset]) -> Figure:
    """Mixed moments on the way to weak recovery."""
    figure, ((worst, even, cubic),) = panels(1, 3, height=2.5)
    arranged, variants = _arrange(shards), _variants(shards)
    for index, (depth, by_variant) in enumerate(arranged.items()):
        colour = {"color": "black", "mfc": ("black", "white", GREY)[index % 3]}
        if pooled := _proved(by_variant):
            _scaling(pooled, _worst_incoherence).draw(worst, index, f"$K={depth}$", **colour)
            overlap, moment = _even_moment(pooled)
            bins = np.array_split(np.argsort(overlap), 12)
            means = np.transpose([(overlap[b].mean(), moment[b].mean()) for b in bins])
            even.plot(*means, ls="none", **series(index) | colour)
    widths = [int(shard["width"]) for shard in shards]
    plain_ticks(worst, 2 ** np.arange(int(np.log2(max(widths))), np.log2(min(widths)) - 1, -2))
    worst.set(ylabel="incoherence constant $B$", yscale="linear")
    worst.set_ylim(bottom=0)
    m = np.linspace(0, 0.85)
    even.plot(m, 1 + 2 * m**2, ":", color=GREY, label="$1+2m^2$")
    even.set(xlabel="overlap $m_j$", ylabel=r"mean of $(d+2)\,S_j^{2,2}$")

    depth = max(arranged, key=lambda depth: len(arranged[depth]))
    for variant, runs in arranged[depth].items():
        _scaling(runs, _final_skew).draw(cubic, variants.index(variant), _label(variant))
    cubic.set(ylabel=rf"final $\Sigma_a\,w_{depth}(a)^3$ at $K={depth}$", yscale="linear")
    legend_below(figure, 4)
    return figure


def _start_cases(starts: xr.Dataset) -> list[tuple[Variant, xr.DataArray]]:
    variants = zip(
        starts["objective"].values.tolist(), starts["shift"].values.tolist(), strict=True
    )
    return [(variant, starts["overlap"].isel(case=case)) for case, variant in enumerate(variants)]


def start_paths(starts: xr.Dataset) -> Figure:
    """SGD from uniform starts and from the spectral estimate."""
    cases = _start_cases(starts)
    figure, axes = panels(1, len(cases), height=2.1, sharey=True)
    for panel, (variant, overlap) in zip(axes[0], cases, strict=True):
        for colour, kind in zip(COLOURS, starts["start"].values, strict=False):
            least = np.abs(overlap.sel(start=kind).to_numpy()).min(axis=-1)
            panel.plot(starts["step"], least.T, color=colour, linewidth=0.4, alpha=0.5)
            panel.plot([], [], color=colour, label=f"{kind} start")
        panel.set(title=_label(variant), xlabel="steps", ylim=(0, 1.02))
    axes[0, 0].set_ylabel(r"$\min_j |m_j|$")
    legend_below(figure)
    return figure


def depth_separation(separation: xr.Dataset) -> Figure:
    """A shallow network's error and its lower bound, against the deep student."""
    figure, ((errors, bounds),) = panels(1, 2, height=2.4)
    neurons = separation["neurons"].to_numpy()
    errors.loglog(neurons, separation["shallow_error"], label="shallow network", **series(0))
    errors.plot(neurons, separation["bound"], label="lower bound", **series(1))
    deep = separation["deep_error"].sel(objective="correlation").to_numpy()
    errors.axhspan(deep.min(), deep.max(), color=COLOURS[2], alpha=0.4, lw=0, label="deep students")
    errors.set(xlabel="neurons $M$", ylabel="mean squared error")
    plain_ticks(errors, neurons)
    _quarter_bound(separation).draw(bounds, 1, "lower bound")
    bounds.set(ylabel="bound from chaos 2 at $M=d/4$", yscale="linear")
    bounds.set_ylim(0, 1.3 * bounds.get_ylim()[1])
    legend_below(figure)
    return figure


def _quarter_bound(separation: xr.Dataset) -> Scaling:
    return Scaling(separation["width"].to_numpy(), list(separation["quarter_bound"].to_numpy()))


def _report_runs(report: Report, shards: list[xr.Dataset]) -> None:
    escapes: list[Any] = []
    rests: list[Any] = []
    incoherence, ratios = [], []
    for depth, by_variant in _arrange(shards).items():
        for variant, runs in by_variant.items():
            case, last = f"{_name(variant)}.K{depth}", runs[-1]
            steps = _scaling(runs, _steps_without_logarithm)
            reached = np.isfinite(np.concatenate(steps.samples))
            report.target(f"reached.{case}", reached.mean())
            ratio = np.median(_hitting_steps(last)) / float(last["ode_steps"])
            if variant[0] != "squared":
                ratios.append(ratio)
            escapes.append(
                [
                    _label(variant),
                    depth,
                    *steps.cells(report, f"slope.{case}", depth - 1),
                    judge(report, f"ratio.{case}", ratio),
                    f"{np.sum(~reached)}/{len(reached)}",
                ]
            )
            floor, predicted = np.median(_floor(last)), float(last["ode_floor"])
            rests.append(
                [
                    _label(variant),
                    depth,
                    int(last["width"]),
                    judge(report, f"gap.{case}", _tracking_gap(last), spec=".3f"),
                    judge(report, f"floor.{case}", floor, centre=predicted, spec=".2g"),
                    f"{predicted:.2g}",
                ]
            )
        escapes.append(None)
        rests.append(None)

        if pooled := _proved(by_variant):
            worst = _scaling(pooled, _worst_incoherence).cells(report, f"incoherence.K{depth}", 0)
            overlap, moment = _even_moment(pooled)
            even = judge(report, f"even_moment.K{depth}", moment.sum() / np.sum(1 + 2 * overlap**2))
            incoherence.append([depth, *worst, even])

    header = ["Variant", "$K$", *SLOPE_HEADER, "Over the ODE", "Censored"]
    report.table("hitting", header, escapes[:-1])
    report.macro("hitting_readings", tally(escapes))
    report.macro("least_ratio", min(ratios, default=None), ".2f")
    report.macro("largest_ratio", max(ratios, default=None), ".2f")
    report.macro("runs", sum(shard.sizes["run"] for shard in shards))
    report.macro("censored", sum(int(shard["censored"].sum()) for shard in shards))
    report.macro("table_error", max(float(shard["table_error"]) for shard in shards), ".1e")
    header = ["Variant", "$K$", "$d$", "Gap to the ODE", "Floor (band)", "Predicted floor"]
    report.table("rest", header, rests[:-1])
    report.table("moments", ["$K$", *SLOPE_HEADER, "$S^{2,2}$ over its law"], incoherence)
    report.flag("moments_grow", any("above" in row for row in incoherence))


def _report_squared(report: Report, shards: list[xr.Dataset]) -> None:
    """Whether, in the widest shard of the squared loss, the student has become coherent."""
    squared = [shard for shard in shards if shard["objective"] == "squared"]
    report.flag("squared_localises", False)
    if squared:
        widest = max(squared, key=lambda shard: int(shard["width"]))
        skew, width = np.median(_final_skew(widest)), int(widest["width"])
        uniform = np.sqrt(15 / ((width + 2) * (width + 4)))
        report.flag("squared_localises", abs(skew) > 3 * uniform)
        report.macro("squared_skew", skew, ".2f")
        report.macro("uniform_skew", uniform, ".2f")
        report.macro("squared_width", width)


def _report_starts(report: Report, starts: xr.Dataset, target: float) -> None:
    rows, odd_signs = [], []
    for variant, overlap in _start_cases(starts):
        row = [_label(variant)]
        for kind in starts["start"].values:
            final = overlap.sel(start=kind).to_numpy()[:, -1]
            recovered, signed = np.abs(final).min(axis=1) >= target, final.min(axis=1) >= target
            report.target(f"{kind}.{_name(variant)}", recovered.mean())
            row += [f"{recovered.sum()}/{len(final)}", f"{signed.sum()}/{len(final)}"]
            if kind == "uniform" and variant[1] == 0:
                odd_signs += signed[recovered].tolist()
        rows.append(row)
    header = [
        "Variant",
        "Uniform: recovered",
        "all positive",
        "Spectral: recovered",
        "all positive",
    ]
    report.table("starts", header, rows)
    report.macro("spectral_samples", int(starts["spectral_samples"]))
    report.macro("start_steps", int(starts["step"][-1]))
    report.flag("has_odd_signs", odd_signs)
    if odd_signs:
        report.band("odd_signs", np.mean(odd_signs), centre=2.0 ** (1 - starts.sizes["layer"]))


def _report_separation(report: Report, separation: xr.Dataset) -> None:
    shallow, bound = separation["shallow_error"].to_numpy(), separation["bound"].to_numpy()
    report.target("bound_over_shallow", np.max(bound / shallow), spec=".2f")
    report.flag("bound_holds", np.all(bound <= shallow))
    report.macro("best_shallow", shallow.min(), ".2g")
    deep = separation["deep_error"].median("run")
    for objective in deep["objective"].values:
        report.macro(f"deep_{objective}", deep.sel(objective=objective), ".2g")
    report.target("deep_over_shallow", deep.sel(objective="correlation") / shallow.min())
    *_, slope, interval, _ = _quarter_bound(separation).cells(report, "quarter_bound", 0)
    report.macro("quarter_slope", slope)
    report.macro("quarter_interval", interval)


def report(
    report: Report,
    shards: list[xr.Dataset],
    starts: xr.Dataset,
    separation: xr.Dataset,
    protocol: Protocol,
    start_settings: Starts,
    separation_settings: Separation,
) -> Report:
    _report_runs(report, shards)
    _report_squared(report, shards)
    _report_starts(report, starts, start_settings.target)
    _report_separation(report, separation)
    for prefix, settings in (
        ("protocol", protocol),
        ("starts", start_settings),
        ("separation", separation_settings),
    ):
        for key, value in settings:
            if not isinstance(value, list):
                report.macro(f"{prefix}.{key}", value)
    report.macro("separation.link", link_label(separation_settings.shift))
    report.macro("deep_samples", sum(phase.steps for phase in separation_settings.schedule))
    report.macro("shallow_samples", separation_settings.batches * separation_settings.batch_size)
    return report
