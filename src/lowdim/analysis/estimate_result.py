"""The result of `lowdim.estimate`."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lowdim.analysis.noise_model import NoiseSource
from lowdim.analysis.results import BULK, Result, label_coordinate

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

NOISE_SOURCES = {"given": "as given", "replicates": "from the replicates", "data": "from the data"}


@dataclass(frozen=True)
class Scales:
    """The reading at each neighbourhood size, from fine to coarse, in the data's units.

    Attributes:
        neighbours: points in a neighbourhood.
        radius: the median radius of such a neighbourhood.
        dimension: the best reading at this scale, or 0 if it has too few neighbours to tell.
        variances: (scales, directions) typical local spectra, padded with NaN.
    """

    neighbours: NDArray[np.intp]
    radius: NDArray[np.float64]
    dimension: NDArray[np.intp]
    variances: NDArray[np.float64] = field(metadata=BULK)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Estimate(Result):
    """A dimension, and the scales at which it holds. It carries no confidence level.

    Attributes:
        dimension: None if noise hides the structure; `reason` then says so.
        radius, neighbours: the scale at which the answer is clearest.
        radius_range: the smallest and largest radius of the run of scales that agree with it.
        step: how many times the last counted variance exceeds the next, where there is a next.
        noise_sd: per feature, of one view. From the data, it is what is left off the manifold,
            and None if no step sets that apart or it could as well be curvature.
        pointwise: (points,) in the input's order, if asked for.
    """

    dimension: int | None
    reason: str | None
    radius: float
    neighbours: int
    radius_range: tuple[float, float]
    step: float | None
    noise_sd: float | None
    noise_source: NoiseSource
    n_points: int
    n_features: int
    scales: Scales
    pointwise: NDArray[np.intp] | None = None
    labels: NDArray[Any] = field(metadata=BULK)

    def headline(self) -> str:
        if self.dimension is None:
            return f"No dimension: {self.reason}"
        return f"Estimated dimension: {self.dimension}"

    def details(self) -> dict[str, str]:
        lines = {"data": f"{self.n_points:,} points, {self.n_features:,} features"}
        if self.dimension is not None:
            low, high = self.radius_range
            span = f"radii {low:.3g} to {high:.3g}, clearest at " if high > low else "radius "
            lines["holds at"] = f"{span}{self.radius:.3g} ({self.neighbours:,} neighbours)"
            if self.step is not None:
                factor = f"{self.step:.3g}" if self.step < 1000 else "over 1,000"
                lines["step"] = f"local variance falls {factor} times after that many directions"
        if self.noise_sd is not None:
            lines["noise"] = (
                f"sd {self.noise_sd:.3g} per feature, {NOISE_SOURCES[self.noise_source]}"
            )
        if self.dimension is not None:
            lines["fine to coarse"] = " ".join(str(d or "-") for d in self.scales.dimension)
        if self.pointwise is not None:
            values, counts = np.unique(self.pointwise, return_counts=True)
            common = np.sort(np.argsort(-counts)[:5])
            shares = [f"{values[i]} at {counts[i] / self.n_points:.1%}" for i in common]
            lines["per point"] = ", ".join(shares) + " (a spread, not a confidence interval)"
        return lines

    def to_xarray(self) -> "xr.Dataset":
        import xarray as xr

        def variable(axes: Any, values: Any, long_name: str) -> tuple[Any, Any, dict[str, str]]:
            return axes, values, {"long_name": long_name}

        scales = self.scales
        dimension = np.nan if self.dimension is None else self.dimension
        readings = np.where(scales.dimension > 0, scales.dimension, np.nan)
        dataset = xr.Dataset(
            {
                "dimension": variable((), dimension, "estimated dimension"),
                "scale_dimension": variable("scale", readings, "dimension at one scale"),
                "variance": variable(("scale", "direction"), scales.variances, "local variance"),
            },
            coords={
                "radius": variable("scale", scales.radius, "median neighbourhood radius"),
                "neighbours": variable("scale", scales.neighbours, "points in a neighbourhood"),
                "direction": np.arange(1, scales.variances.shape[1] + 1),
            },
            attrs=self.attributes(),
        )
        if self.pointwise is not None:
            dataset["pointwise"] = variable("point", self.pointwise, "dimension at one point")
            dataset["point"] = label_coordinate(self.labels)
        return dataset

    def draw(self, figure: "Figure") -> None:
        panels = figure.subplots(1, 2 if self.pointwise is None else 3)
        self._draw_scales(panels[0])
        self._draw_spectra(panels[1])
        if self.pointwise is not None:
            panels[2].bar(*np.unique(self.pointwise, return_counts=True))
            panels[2].set(
                xlabel="dimension at a point",
                ylabel="points",
                xlim=(-0.5, self.pointwise.max() + 1.5),
            )
            panels[2].locator_params(axis="x", integer=True, min_n_ticks=1)
        figure.suptitle("No dimension" if self.dimension is None else self.headline())

    def _draw_scales(self, axes: "Axes") -> None:
        readings = np.ma.masked_equal(self.scales.dimension, 0)
        axes.semilogx(self.scales.radius, readings, "o-", label="at each scale")
        if self.dimension is not None:
            axes.axvspan(*self.radius_range, color="C1", alpha=0.15, label="scales that agree")
            axes.plot(self.radius, self.dimension, "*", color="C1", ms=15, label="estimate")
        axes.set(xlabel="neighbourhood radius", ylabel="dimension")
        axes.set_ylim(0, 1.1 * self.scales.dimension.max() + 0.5)
        axes.locator_params(axis="y", integer=True)
        _plain_log_ticks(axes)
        axes.legend(frameon=False)

    def _draw_spectra(self, axes: "Axes") -> None:
        variances = self.scales.variances[:, : 2 * (self.dimension or 5) + 6]
        directions = np.arange(1, variances.shape[1] + 1)
        chosen = variances[self.scales.neighbours == self.neighbours][0]
        axes.semilogy(directions, variances.T, color="0.75", lw=1)[0].set_label("other scales")
        axes.semilogy(directions, chosen, "o-", color="C1", label=f"radius {self.radius:.3g}")
        if self.dimension is not None:
            axes.axvline(self.dimension + 0.5, color="0.3", ls=":")
        # Without noise the tail is rounding error, which would flatten everything else.
        axes.set_ylim(
            max(np.nanmin(variances), 1e-3 * variances[0, 0]) / 2, 2 * np.nanmax(variances)
        )
        axes.set(xlabel="principal direction", ylabel="local variance")
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        axes.legend(frameon=False)


def _plain_log_ticks(axes: "Axes") -> None:
    """Radii often span less than a decade, where the default labels run into each other."""
    low, high = axes.get_xlim()
    ticks = [float(f"{tick:.2g}") for tick in np.geomspace(low, high, 9)[1::2]]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_xticks([], minor=True)
