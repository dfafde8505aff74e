"""What `certify` returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lowdim.analysis.cure import Cure
from lowdim.analysis.errors import listing
from lowdim.analysis.results import BULK, Result
from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.sharp_mass import SharpCertificate

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SHOWN_ANCHORS = 12


@dataclass(frozen=True)
class AnchorVerdict:
    """The answer at one anchor.

    Attributes:
        row, label: the anchor's position from 0, and its id in the input.
        dimension: the certified dimension, or None with a `cause` and a `reason`.
        retained: the dimensions that were not refuted. It is a confidence set, unless a premise
            was refuted: then nothing was tested and it is empty.
        smallest: lower dimensions are refuted as too small, other missing ones as too large.
        neighbours: the points that are surely within the radius.
    """

    row: int
    label: str
    dimension: int | None
    cause: Reason
    reason: str | None
    retained: tuple[int, ...] = ()
    smallest: int = 0
    neighbours: int = 0

    @classmethod
    def of(cls, row: int, label: object, found: SharpCertificate) -> "AnchorVerdict":
        reason = found.abstention.detail if found.abstention else None
        if found.reason == Reason.TOO_FEW_POINTS and found.radial_margin:
            reason = f"{reason} Noise blurs each distance by up to {found.radial_margin:.2g}."
        elif found.reason == Reason.NO_CANDIDATE:
            reason = f"{reason} An edge within it has the same effect; try a smaller radius."
        tested = (found.retained, found.smallest, found.points)
        return cls(row, str(label), found.dimension, found.reason, reason, *tested)

    @classmethod
    def refused(cls, row: int, label: object, refusal: Abstention) -> "AnchorVerdict":
        return cls(row, str(label), None, refusal.reason, refusal.detail)

    @property
    def name(self) -> str:
        return f"{self.row}" if self.label == str(self.row) else f"{self.row} ({self.label})"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Certificate(Result):
    """The verdicts at all anchors, which hold together except with probability `risk`.

    Attributes:
        radius: given, or chosen on `set_aside` points.
        noise_sd_bound: the declared or calibrated bound on one view's noise; None if nothing
            was tested.
        isotropic: False if the replicates show anisotropic noise. The bound is then that of
            the noisiest direction.
        cure: for the first anchor whose abstention more data could cure, about how much more.
    """

    anchors: tuple[AnchorVerdict, ...]
    risk: float
    radius: float | None
    curvature: float
    density_slope: float
    n_points: int
    n_features: int
    replicates: int
    set_aside: int = 0
    noise_sd_bound: float | None = None
    isotropic: bool = True
    cure: Cure | None = None
    neighbourhood: NDArray[np.float64] | None = field(default=None, metadata=BULK)

    @property
    def dimensions(self) -> tuple[int | None, ...]:
        """Each anchor's dimension, or None where it abstains."""
        return tuple(verdict.dimension for verdict in self.anchors)

    @property
    def dimension(self) -> int | None:
        """The dimension if every anchor certifies the same one; otherwise see `reason`."""
        return self.dimensions[0] if len(set(self.dimensions)) == 1 else None

    @property
    def reason(self) -> str | None:
        """Why there is no one dimension, and what would cure that."""
        if self.dimension is not None:
            return None
        silent = [verdict for verdict in self.anchors if verdict.dimension is None]
        if not silent:
            return "The anchors have different dimensions."
        shown = next((one for one in silent if self.cure and one.row == self.cure.row), silent[0])
        where = f"At point {shown.name}: " if self._tested and len(self.anchors) > 1 else ""
        uneven = "The noise is not isotropic, so its noisiest direction sets the margins."
        parts = [shown.reason, None if self.isotropic else uneven, self.cure]
        return where + " ".join(str(part) for part in parts if part)

    @property
    def _tested(self) -> bool:
        return self.noise_sd_bound is not None

    def headline(self) -> str:
        found = [dimension for dimension in self.dimensions if dimension is not None]
        if not found:
            return f"No certificate. {self.reason}"
        where = f"{len(found)} of {len(self.anchors)} anchors"
        if len(self.anchors) == 1:
            where = f"point {self.anchors[0].name}"
        values = " or ".join(map(str, sorted(set(found))))
        return f"Certified dimension {values} at {where}, with risk {self.risk:g}"

    def details(self) -> dict[str, str]:
        views = f"{self.replicates} replicates" if self.replicates > 1 else "single views"
        lines = {"data": f"{self.n_points:,} points, {views}, {self.n_features:,} features"}
        if not self._tested:
            return lines
        chosen = f", chosen on {self.set_aside:,} points set aside" if self.set_aside else ""
        density = f"density slope at most {self.density_slope:g}"
        lines["radius"] = f"{self.radius:g}{chosen}"
        lines["declared"] = (
            f"within the radius, one sheet without an edge, curvature at most {self.curvature:g}, "
            f"{density if self.density_slope else 'constant density'}"
        )
        lines["noise"] = f"standard deviation at most {self.noise_sd_bound:.3g} in one view"
        if not self.isotropic:
            lines["noise"] += ", along its noisiest direction"
        for verdict in self.anchors[:_SHOWN_ANCHORS]:
            answer = f"dimension {verdict.dimension}" if verdict.dimension else "abstains"
            lines[f"point {verdict.name}"] = f"{answer}; neighbours: {verdict.neighbours:,}"
        if len(self.anchors) > _SHOWN_ANCHORS:
            rest = self.anchors[_SHOWN_ANCHORS:]
            lines["others"] = listing([f"{one.row}: {one.dimension or 'abstains'}" for one in rest])
        if None in self.dimensions and any(self.dimensions):
            lines["abstention"] = str(self.reason)
        return lines

    def to_dict(self) -> dict[str, Any]:
        return {"dimension": self.dimension, "reason": self.reason, **super().to_dict()}

    def to_xarray(self) -> "xr.Dataset":
        import xarray as xr

        def by_anchor(values: list[Any], long_name: str) -> tuple[Any, ...]:
            return "anchor", values, {"long_name": long_name}

        verdicts, candidates = self.anchors, np.arange(1, self.n_features + 1)
        retained = [np.isin(candidates, verdict.retained) for verdict in verdicts]
        variables = {
            "dimension": by_anchor([d or np.nan for d in self.dimensions], "certified dimension"),
            "cause": by_anchor([one.cause.name.lower() for one in verdicts], "why it abstains"),
            "neighbours": by_anchor([one.neighbours for one in verdicts], "points in the radius"),
            "retained": (("anchor", "candidate"), retained, {"long_name": "not refuted"}),
        }
        coordinates = {
            "anchor": by_anchor([one.row for one in verdicts], "position of the point"),
            "label": by_anchor([one.label for one in verdicts], "id of the point"),
            "candidate": ("candidate", candidates, {"long_name": "candidate dimension"}),
        }
        return xr.Dataset(variables, coordinates, self.attributes())

    def draw(self, figure: "Figure") -> None:
        if self.neighbourhood is None:
            self.draw_headline(figure)
            return
        left, right = figure.subplots(1, 2, width_ratios=[1, 1.3])
        self._draw_neighbourhood(left, self.neighbourhood)
        self._draw_verdicts(right)
        figure.suptitle(
            self.headline() if any(self.dimensions) else "No certificate", parse_math=False
        )

    def _draw_neighbourhood(self, axes: "Axes", near: NDArray[np.float64]) -> None:
        from matplotlib.patches import Circle

        radius = self.radius or 0.0
        colours = np.where(near[:, 2] <= radius, "C0", "0.75")
        axes.scatter(near[:, 0], near[:, 1], s=8, c=colours, linewidths=0)
        axes.plot(0, 0, "*", color="C3", markersize=12)
        axes.add_patch(Circle((0, 0), radius, fill=False, linestyle="--"))
        axes.set(xlabel="first local axis", ylabel="second local axis")
        axes.set_title(
            f"Point {self.anchors[0].name} and the radius", fontsize="medium", parse_math=False
        )
        axes.set_aspect("equal", adjustable="datalim")

    def _draw_verdicts(self, axes: "Axes") -> None:
        from matplotlib.colors import ListedColormap
        from matplotlib.patches import Patch
        from matplotlib.ticker import FuncFormatter, MaxNLocator

        kinds = {"too small": "0.85", "too large": "0.6", "possible": "C1", "certified": "C0"}
        top = min(self.n_features, max(one.smallest for one in self.anchors) + 5)
        candidates = np.arange(1, top + 1)
        grid = [
            np.where(
                np.isin(candidates, one.retained),
                2 + (one.dimension is not None),
                candidates >= one.smallest,
            )
            for one in self.anchors
        ]
        edges = np.arange(top + 1) + 0.5, np.arange(len(grid) + 1) - 0.5
        colours, gap = ListedColormap(list(kinds.values())), 2 * (len(grid) <= 30)
        axes.pcolormesh(*edges, grid, cmap=colours, vmin=0, vmax=3, edgecolors="w", linewidth=gap)
        rows = {index: str(verdict.row) for index, verdict in enumerate(self.anchors)}
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda index, _: rows.get(round(index), "")))
        axes.invert_yaxis()
        axes.set(xlabel="candidate dimension", ylabel="anchor")
        handles = [Patch(color=colour, label=kind) for kind, colour in kinds.items()]
        axes.legend(handles=handles, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
