"""The population covariance curves: the paper's Figure 16 and the limits quoted with it."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from lowdim.reporting.report import Report
from lowdim.reporting.style import COLOURS, LINES, legend_below, panels


def curves(spectra: xr.Dataset) -> Figure:
    """Exact eigenvalues of a ball covariance over r², shaded where their rank is not d."""
    data = spectra.load().isel(radius=slice(1, None))
    figure, axes = panels(1, data.sizes["law"], height=2.0, sharey=True)
    for panel, law in zip(axes[0], data["law"].values, strict=True):
        one = data.sel(law=law)
        radii, scaled = one["radius"], (one["eigenvalue"] / one["radius"] ** 2).values
        for order, values in enumerate(scaled.T):
            label = rf"$\lambda_{order + 1}$"
            panel.plot(radii, values, LINES[order], color=COLOURS[order], label=label)
        panel.plot(radii, scaled.mean(axis=1), ":", color="black", label="mean")
        panel.fill_between(
            radii,
            0,
            1,
            where=one["rank"] != one["dimension"],
            transform=panel.get_xaxis_transform(),
            color="0.9",
            linewidth=0,
            label=r"rank $\ne d$",
        )
        panel.set(xscale="log", xlabel="radius $r$", title=f"{law}, $d={int(one['dimension'])}$")
    axes[0, 0].set_ylabel("eigenvalue / $r^2$")
    legend_below(figure)
    return figure


def report(report: Report, spectra: xr.Dataset) -> Report:
    data = spectra.load()
    tiny = float(data["radius"][0])
    rows = []
    for law in data["law"].values:
        one = data.sel(law=law)
        eigenvalues, ranks = one["eigenvalue"].values, one["rank"].values
        # Each normalised eigenvalue is within r² of its limit.
        local = [
            report.exact(f"limit.{law}.{order}", value / tiny**2, slack=tiny**2, spec=".4f")
            for order, value in enumerate(eigenvalues[0], 1)
        ]
        whole = [
            report.exact(f"whole.{law}.{order}", value, rounded=False, spec=".3g")
            for order, value in enumerate(eigenvalues[-1], 1)
        ]
        change = float(one["radius"][np.argmax(ranks != ranks[0])])
        first = report.exact(f"limit.{law}.rank", ranks[0])
        last = report.exact(f"whole.{law}.rank", ranks[-1])
        rows.append([law.title(), *local, first, f"{change:.2f}", *whole, last])
    radial = data["eigenvalue"].sel(law="circle").values[0, 1] / tiny**4
    report.macro("radial", report.exact("radial.circle", radial, slack=tiny**2, spec=".5f"))
    header = [
        "Shape",
        *(rf"$\lambda_{order}/r^2$" for order in (1, 2, 3)),
        "Rank",
        "Changes at",
        *(rf"$\lambda_{order}$" for order in (1, 2, 3)),
        "Rank",
    ]
    report.table("limits", header, rows)
    report.macro("tiny", tiny)
    return report
