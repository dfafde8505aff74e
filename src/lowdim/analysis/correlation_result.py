"""What `correlation` returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lowdim.analysis.results import Result

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Slope:
    """The slope of log E against log r between two radii, and bounds on it if there are any."""

    value: float
    radii: tuple[float, float]
    interval: tuple[float, float] | None

    @property
    def width(self) -> float:
        return self.interval[1] - self.interval[0] if self.interval else np.inf

    @property
    def span(self) -> str:
        return "between radii {:.3g} and {:.3g}".format(*self.radii)

    @property
    def ends(self) -> str:
        """The interval, rounded outward."""
        lower, upper = 100 * np.array(self.interval)
        return f"[{np.floor(lower) / 100:.2f}, {np.ceil(upper) / 100:.2f}]"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Correlation(Result):
    """A correlation dimension at a finite scale.

    Attributes:
        slope: the answer, or None with a `reason`. Its parts are `dimension`, `radii` and
            `interval`.
        coarser: where that interval says little, the steepest slope that is well bounded. The
            two intervals hold together.
        no_interval: why there is no interval.
        grid, energies: the radii, and E(r) where enough pairs measure it; else NaN.
        energy_bounds: (2, radii) lower and upper bounds on E(r).
    """

    n_points: int
    n_features: int
    risk: float
    slope: Slope | None = None
    coarser: Slope | None = None
    reason: str | None = None
    no_interval: str | None = None
    noise_sd: float | None = None
    noise_source: str | None = None
    embedding: int | None = None
    delay: int | None = None
    theiler_window: int | None = None
    grid: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    energies: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    energy_bounds: NDArray[np.float64] | None = None

    @property
    def dimension(self) -> float | None:
        return self.slope.value if self.slope else None

    @property
    def radii(self) -> tuple[float, float] | None:
        return self.slope.radii if self.slope else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return self.slope.interval if self.slope else None

    def headline(self) -> str:
        if self.slope is None:
            return f"No correlation dimension. {self.reason}"
        return f"Correlation dimension {self.slope.value:.2f} {self.slope.span}"

    def details(self) -> dict[str, str]:
        lines = {}
        if self.slope and self.interval:
            lines["interval"] = (
                f"{self.slope.ends} with risk {self.risk:g}, for the slope between these radii, "
                "not for its limit"
            )
        elif self.slope:
            lines["interval"] = f"none. {self.no_interval or 'The bounds allow no slope.'}"
        if self.coarser:
            lines["coarser"] = (
                f"{self.coarser.value:.2f} in {self.coarser.ends} {self.coarser.span}"
            )
        if self.noise_source == "none found":
            lines["noise"] = "none found, so this describes the points as they were observed"
        elif self.noise_source:
            lines["noise"] = f"standard deviation {self.noise_sd:.3g}, from {self.noise_source}"
        if self.theiler_window is not None:
            copies = f"embedding {self.embedding}, delay {self.delay}, " if self.embedding else ""
            lines["series"] = f"{copies}Theiler window {self.theiler_window}"
        return lines | {"data": f"{self.n_points:,} points, {self.n_features:,} features"}

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict()
        slope = fields.pop("slope") or dict.fromkeys(["value", "radii", "interval"])
        return {"dimension": slope.pop("value"), **slope, **fields}

    def to_xarray(self) -> "xr.Dataset":
        import xarray as xr

        lower, upper = self._bounds()
        variables = {
            "energy": ("radius", self.energies, {"long_name": "correlation sum E(r)"}),
            "energy_lower": ("radius", lower, {"long_name": "lower bound on E(r)"}),
            "energy_upper": ("radius", upper, {"long_name": "upper bound on E(r)"}),
            "dimension": ((), self.slope.value if self.slope else np.nan, {"long_name": "slope"}),
            "radii": ("end", list(self.radii or [np.nan] * 2), {"long_name": "radii of the slope"}),
            "interval": ("end", list(self.interval or [np.nan] * 2), {"long_name": "its bounds"}),
        }
        return xr.Dataset(
            variables, {"radius": self.grid, "end": ["low", "high"]}, self.attributes()
        )

    def _bounds(self) -> NDArray[np.float64]:
        missing = np.full((2, len(self.grid)), np.nan)
        return missing if self.energy_bounds is None else self.energy_bounds

    def draw(self, figure: "Figure") -> None:
        from matplotlib.ticker import LogLocator, NullFormatter

        if self.slope is None:
            self.draw_headline(figure)
            return
        left, right = figure.subplots(1, 2, sharex=True)
        shown = np.isfinite(self.energies)
        radii, energies = self.grid[shown], self.energies[shown]
        left.loglog(radii, energies, "o-", markersize=3, label="estimate")
        left.set_ylim(energies.min() / 3, 1.5)
        if self.energy_bounds is not None:
            label = f"bounds, risk {self.risk:g}"
            left.fill_between(radii, *self.energy_bounds[:, shown], alpha=0.2, label=label)
        left.set(xlabel="radius $r$", ylabel="correlation sum $E(r)$")

        slopes = np.diff(np.log(energies)) / np.diff(np.log(radii))
        right.plot(np.sqrt(radii[1:] * radii[:-1]), slopes, "o-", markersize=3, label="local slope")
        for slope, colour, name in [
            (self.slope, "C1", "reported"),
            (self.coarser, "C2", "coarser"),
        ]:
            if slope:
                right.plot(slope.radii, [slope.value] * 2, color=colour, linewidth=2, label=name)
            if slope and slope.interval:
                right.fill_between(slope.radii, *slope.interval, color=colour, alpha=0.2, lw=0)
        right.set(xlabel="radius $r$", ylabel="slope", ylim=(0, 1.6 * max(*slopes, 0.1)))
        for axis, values in [(right.xaxis, radii), (left.yaxis, energies)]:
            few_decades = values.max() < 100 * values.min()
            axis.set_major_locator(LogLocator(subs=(1, 2, 5) if few_decades else (1,)))
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())
        left.legend(frameon=False, loc="upper left")
        right.legend(loc="upper right")
        figure.suptitle(self.headline())
