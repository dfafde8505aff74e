"""Figures, tables and claims of the population study of the multiscale single-index model."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.config.msim import Flows, Proxy, Spectral
from lowdim.reporting.msim_scaling import (
    SLOPE_HEADER,
    Scaling,
    groups,
    judge,
    link_label,
    link_name,
    plain_ticks,
    tally,
)
from lowdim.reporting.report import Report
from lowdim.reporting.style import COLOURS, GREY, LINES, legend_below, panels, series

# The paper's exponents of d for 1 - m^2 at rest (equation 106 and the flow behind 212).
FLOOR_EXPONENTS = {"linear": -1.0, "correlation": -0.5}


def _widest(table: xr.Dataset) -> xr.Dataset:
    return table.isel(trial=(table["width"] == table["width"].max()).to_numpy())


def _on_sphere(stein: xr.Dataset) -> xr.Dataset:
    return stein.isel(trial=(stein["prior"] == "sphere").to_numpy())


def _energy_error(energies: xr.Dataset) -> Scaling:
    return Scaling.of(abs(energies["energy"] - energies["limit"]).max("order"))


def _plateaus(case: xr.Dataset) -> list[tuple[int, Scaling]]:
    present = case["plateau"].dropna("crossing")
    return [(int(rho), Scaling.of(present.sel(crossing=rho))) for rho in present["crossing"].values]


def spike(stein: xr.Dataset) -> Figure:
    """The distance of the Stein tensor from its rank-one spike."""
    depths = list(groups(_on_sphere(stein), "depth"))
    figure, axes = panels(1, len(depths), height=2.3, sharey=True)
    for panel, (depth, table) in zip(axes[0], depths, strict=True):
        for index, (shift, case) in enumerate(groups(table, "shift")):
            distance, label = Scaling.of(case["distance"]), link_label(shift)
            distance.draw(panel, index, label)
            if shift:
                after = Scaling.of(case["after_first"])
                after.draw(panel, index, f"{label}, less $S^{{[1]}}$", ls="--", mfc="white")
                limit = float(case["limit"][0]) / np.sqrt(distance.widths)
                panel.plot(
                    distance.widths, limit, ":", color="black", label=r"$|c|\sqrt{3(K-1)/d}$"
                )
        panel.set_title(f"$K={depth}$")
    axes[0, 0].set_ylabel(r"$\|S-S^{[0]}\|$")
    legend_below(figure)
    return figure


def levels(stein: xr.Dataset) -> Figure:
    """What each Edgeworth level leaves of the Stein tensor."""
    depths = list(groups(stein, "depth"))
    figure, axes = panels(1, len(depths), height=2.7, sharey=True)
    for panel, (depth, table) in zip(axes[0], depths, strict=True):
        shown = np.abs(table["shift"].to_numpy()).argmax()  # the link that is least odd
        table = table.isel(trial=(table["shift"] == table["shift"][shown]).to_numpy())
        for prior, case in groups(table, "prior"):
            for level in range(depth):
                residual = Scaling.of(case["residual"][:, level])
                if prior == "sphere":
                    residual.draw(panel, level, f"$q={level}$")
                    residual.guide(panel, -(level + 1) / 2, "slope $-(q+1)/2$")
                else:
                    residual.draw(panel, level, "", ls="--", mfc="white")
        panel.set_title(f"$K={depth}$, {link_label(float(table['shift'][0]))}")
    axes[0, 0].set_ylabel("residual after level $q$")
    legend_below(figure)
    return figure


def threshold(spectral: xr.Dataset) -> Figure:
    """The sample size at which the unfolding estimator finds the teacher."""
    depths = list(groups(spectral, "depth"))
    figure, axes = panels(2, len(depths), height=3.6, sharey="row")
    for (top, bottom), (depth, table) in zip(axes.T, depths, strict=True):
        for index, (shift, case) in enumerate(groups(table, "shift")):
            by_width = list(groups(case, "width"))
            for shade, (_, rows) in zip(np.linspace(0.25, 1, len(by_width)), by_width, strict=True):
                median = np.median(rows["overlap"], axis=0)
                top.semilogx(rows["ratio"], median, color=series(index)["color"], alpha=shade)
            needed = Scaling.of(case["needed"])
            needed.draw(bottom, index, link_label(shift))
            needed.guide(bottom, depth / 2, "slope $K/2$")
        if depth % 2:
            bound = needed.medians[0] * (needed.widths / needed.widths[0]) ** ((depth + 1) // 2)
            bottom.plot(needed.widths, bound, "--", color=GREY, label=r"slope $\lceil K/2\rceil$")
        plain_ticks(top, table["ratio"].to_numpy()[::2])
        top.set(title=f"$K={depth}$", xlabel="$n/d^{K/2}$", ylim=(0, 1))
    axes[0, 0].set_ylabel(r"$\min_j |m_j|$")
    axes[1, 0].set_ylabel("samples to the target")
    legend_below(figure)
    return figure


def plateaus(staircase: xr.Dataset) -> Figure:
    """Singular values of the higher chaoses, and the heights of their plateaus."""
    cases = list(groups(staircase, "shift", "depth", "order"))
    columns = min(3, len(cases))
    rows = -(-len(cases) // columns)
    figure, axes = panels(rows, columns, height=0.3 + 1.8 * rows)
    for panel, (shift, depth, order, case) in zip(axes.flat, cases, strict=False):
        for shade, rows_at in ((0.4, next(groups(case, "width"))[1]), (1, _widest(case))):
            median = np.median(rows_at["spectrum"], axis=0)
            label = "largest $d$" if shade == 1 else "smallest $d$"
            panel.loglog(rows_at["rank"][0], median, color="black", alpha=shade, label=label)
        for rho, height in _plateaus(case):
            ranks = height.widths**rho // 4 + 1
            panel.plot(ranks, height.medians, ls="none", label=rf"$\rho={rho}$", **series(rho - 1))
            line = height.medians[-1] * (ranks / ranks[-1]) ** -0.5
            panel.plot(ranks, line, ":", color=series(rho - 1)["color"])
            panel.set_ylim(height.medians[-1] / 30, 1)
        panel.set(title=f"$K={depth}$, $R={order}$, {link_label(shift)}", xlabel="index $j$")
    for panel in axes[:, 0]:
        panel.set_ylabel(r"$\sigma_j$")
    for panel in axes.flat[len(cases) :]:
        panel.set_axis_off()
    legend_below(figure)
    return figure


def energy_limits(energies: xr.Dataset) -> Figure:
    """Chaos energies approach the coefficients of the composed kernel."""
    figure, ((values, errors),) = panels(1, 2, height=2.2)
    cases = list(groups(energies, "shift"))
    for index, (shift, case) in enumerate(cases):
        widest, at = _widest(case), energies["order"] + (index + 0.5 - len(cases) / 2) / 3
        values.bar(at, widest["energy"].median("trial"), 0.3, color=series(index)["color"])
        values.plot(at, widest["limit"][0], "k_", markersize=10, label="Gaussian limit")
        _energy_error(case).draw(errors, index, link_label(shift))
        _energy_error(case).guide(errors, -1, "slope $-1$")
    values.set(xlabel="order $R$", ylabel=r"$\Lambda_R$", xticks=energies["order"].to_numpy())
    errors.set_ylabel("largest error over $R$")
    legend_below(figure)
    return figure


def proxy_accuracy(proxy: xr.Dataset) -> Figure:
    """The errors of the Gaussian proxy and of its drift."""
    figure, axes = panels(1, 2, height=2.2)
    for panel, column in zip(axes[0], ("value_error", "drift_error"), strict=True):
        for index, (shift, case) in enumerate(groups(proxy, "shift")):
            error = Scaling.of(case[column])
            error.draw(panel, index, link_label(shift))
            error.guide(panel, -0.5, "slope $-1/2$ of the bound")
    axes[0, 0].set_ylabel("$|L-q_K|$")
    axes[0, 1].set_ylabel("relative error of $dm_j/dt$")
    legend_below(figure)
    return figure


def flow_rates(flows: xr.Dataset) -> Figure:
    """Hitting times and floors of the population gradient flows."""
    objectives = list(groups(flows, "objective"))
    shifts = [shift for shift, _ in groups(flows, "shift")]
    depths = sorted(set(flows["depth"].values.tolist()))
    figure, axes = panels(2, len(objectives), height=3.6, sharey="row")
    for (top, bottom), (objective, table) in zip(axes.T, objectives, strict=True):
        for depth, shift, case in groups(table, "depth", "shift"):
            index, link = depths.index(depth), shifts.index(shift)
            label, face = f"$K={depth}$, {link_label(shift)}", "white" if link % 2 else None
            line = LINES[link % len(LINES)]
            Scaling.of(case["time"]).draw(top, index, "", ls="none", mfc=face)
            ode = Scaling.of(case["ode_time"])
            top.plot(ode.widths, ode.medians, ls=line, lw=0.7, color=COLOURS[index % len(COLOURS)])
            Scaling.of(case["floor"]).draw(bottom, index, label, ls=line, mfc=face)
        floors = Scaling.of(table["floor"])
        widths = floors.widths
        bound = 3 * floors.samples[0].max() * (widths / widths[0]) ** FLOOR_EXPONENTS[objective]
        bottom.plot(widths, bound, ":", color=GREY, label="slope of the bound")
        top.set_title(objective)
    axes[0, 0].set_ylabel("time to the target")
    axes[1, 0].set_ylabel(r"$\max_j (1-m_j^2)$ at rest")
    legend_below(figure, 4)
    return figure


def _report_stein(report: Report, stein: xr.Dataset) -> None:
    spikes: list[Any] = []
    for shift, depth, case in sorted(groups(_on_sphere(stein), "shift", "depth")):
        name, distance = f"{link_name(shift)}.K{depth}", Scaling.of(case["distance"])
        row = [
            link_label(shift),
            depth,
            "$S^{[0]}$",
            *distance.cells(report, f"spike.{name}", -0.5),
        ]
        if not shift:
            spikes.append([*row, ""])
            continue
        constant = distance.medians[-1] * distance.widths[-1] ** 0.5 / float(case["limit"][0])
        after = Scaling.of(case["after_first"]).cells(report, f"first_level.{name}", -1)
        spikes.append([*row, judge(report, f"constant.{name}", constant)])
        spikes.append(["", "", "$S^{[0]}+S^{[1]}$", *after, ""])
    report.table("spike", ["Link", "$K$", "Removed", *SLOPE_HEADER, "Over its limit"], spikes)
    odd = [row for row in spikes if row[0] == link_label(0)]
    report.flag("odd_spike_slack", odd and all("below" in row for row in odd))

    rows = []
    for prior, shift, depth, case in groups(stein, "prior", "shift", "depth"):
        for level in range(1, depth if shift else 0):
            name = f"level.{prior}.{link_name(shift)}.K{depth}.q{level}"
            cells = Scaling.of(case["residual"][:, level]).cells(report, name, -(level + 1) / 2)
            rows.append(
                [prior, link_label(shift), depth, level, int(case["rank"][0, level]), *cells]
            )
    report.table("levels", ["Prior", "Link", "$K$", "$q$", "Rank bound", *SLOPE_HEADER], rows)
    for prior in ("sphere", "cube"):
        report.macro(f"{prior}_readings", tally([row for row in rows if row[0] == prior]) or "none")


def _report_spectral(report: Report, spectral: xr.Dataset) -> None:
    rows, cubic = [], []
    for depth, shift, case in groups(spectral, "depth", "shift"):
        name, needed = f"{link_name(shift)}.K{depth}", Scaling.of(case["needed"])
        cells = needed.cells(report, f"spectral.{name}", depth / 2)
        report.target(f"spectral_bound.{name}", needed.slope)
        scaled = needed.medians[-1] / needed.widths[-1] ** (depth / 2)
        censored = f"{np.isinf(case['needed'].to_numpy()).sum()}/{case.sizes['trial']}"
        rows.append([link_label(shift), depth, *cells, scaled, censored])
        if depth == 3:
            cubic.append(needed)
    report.table("spectral", ["Link", "$K$", *SLOPE_HEADER, "$n/d^{K/2}$", "Censored"], rows)
    report.flag("cubic_slack", cubic and all(needed.reading(2) == "below" for needed in cubic))
    report.macro("cubic_slopes", " and ".join(f"{needed.slope:.2f}" for needed in cubic))


def _report_staircase(report: Report, staircase: xr.Dataset) -> None:
    rows = []
    for shift, depth, order, case in groups(staircase, "shift", "depth", "order"):
        name, error = f"{link_name(shift)}.K{depth}.R{order}", Scaling.of(case["chain_error"])
        report.target(f"chains.{name}", error.slope)
        for rho, height in _plateaus(case):
            cells = height.cells(report, f"plateau.{name}.rho{rho}", -rho / 2)
            labels = [link_label(shift), depth, order, rf"{100 * error.medians[-1]:.0f}\%"]
            rows.append([*(labels if rho == 1 else [""] * len(labels)), rho, *cells])
    report.table("staircase", ["Link", "$K$", "$R$", "Chain error", r"$\rho$", *SLOPE_HEADER], rows)
    report.macro("staircase_readings", tally(rows))


def _report_limits(report: Report, energies: xr.Dataset, proxy: xr.Dataset) -> None:
    rows = []
    report.flag("no_even_chaos", False)
    for shift, case in groups(energies, "shift"):
        cells = _energy_error(case).cells(report, f"energy.{link_name(shift)}", -1)
        rows.append([r"$\max_R|\Lambda_R-\bar\Lambda_R|$", link_label(shift), *cells])
        if not shift:
            even = np.abs(case["energy"].to_numpy()[:, 1::2]).max()
            report.target("even_energy", even, spec=".0e")
            report.flag("no_even_chaos", even < 1e-10)
    for column, title in (("value", "$|L-q_K|$"), ("drift", "relative error of the drift")):
        for shift, case in groups(proxy, "shift"):
            name = f"proxy_{column}.{link_name(shift)}"
            cells = Scaling.of(case[f"{column}_error"]).cells(report, name, -0.5)
            rows.append([title, link_label(shift), *cells])
    report.table("limits", ["Error", "Link", *SLOPE_HEADER], rows)
    report.macro("energy_depth", energies["depth"][0])
    report.macro("proxy_depth", proxy["depth"][0])
    report.macro("proxy_readings", tally(rows[-2 * len(list(groups(proxy, "shift"))) :]))


def _report_flows(report: Report, flows: xr.Dataset) -> None:
    rows, gaps = [], []
    for objective, depth, shift, case in groups(flows, "objective", "depth", "shift"):
        name = f"{objective}_{link_name(shift)}.K{depth}"
        ratio = Scaling.of(case["time"] / case["ode_time"]).medians[-1]
        gaps.append(abs(ratio - 1))
        report.band(f"flow_slope.{name}", Scaling.of(case["time"]).slope)
        time = judge(report, f"flow_time.{name}", ratio, spec=".3f")
        floor = Scaling.of(case["floor"]).cells(report, f"floor.{name}", FLOOR_EXPONENTS[objective])
        rows.append([objective, link_label(shift), depth, time, *floor])
    report.table("flows", ["Objective", "Link", "$K$", "Time over the ODE's", *SLOPE_HEADER], rows)
    report.macro("flow_gap", max(gaps), ".1%")
    report.macro("flows_censored", int(np.isinf(flows["time"].to_numpy()).sum()))
    report.macro("flow_count", flows.sizes["trial"])
    for objective in FLOOR_EXPONENTS:
        readings = tally([row for row in rows if row[0] == objective])
        report.macro(f"{objective}_floor_readings", readings or "none")


def report(
    report: Report,
    stein: xr.Dataset,
    spectral: xr.Dataset,
    staircase: xr.Dataset,
    energies: xr.Dataset,
    proxy: xr.Dataset,
    flows: xr.Dataset,
    spectral_settings: Spectral,
    proxy_settings: Proxy,
    flow_settings: Flows,
) -> Report:
    _report_stein(report, stein.load())
    _report_spectral(report, spectral.load())
    _report_staircase(report, staircase.load())
    _report_limits(report, energies.load(), proxy.load())
    _report_flows(report, flows.load())
    report.macro("spectral_target", spectral_settings.target)
    report.macro("proxy_overlap", proxy_settings.overlap)
    report.macro("flow_target", flow_settings.target)
    return report
