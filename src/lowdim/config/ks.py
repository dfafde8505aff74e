"""The Kuramoto-Sivashinsky studies."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from lowdim.config.base import Probability, Section

Points = Annotated[int, Field(ge=4, multiple_of=2)]
Window = tuple[NonNegativeFloat, NonNegativeFloat]
# For each role (test, design or pilot), the first rollout and the one past the last.
Shard = dict[str, tuple[int, int]]


class Case(Section):
    """One box, with its grid and its sensors."""

    dimension: int
    length: float
    points: int
    sensors: int

    @property
    def label(self) -> str:
        return f"{self.dimension}d_L{self.length:g}"


class Grid(Section):
    """The boxes of one spatial dimension."""

    lengths: list[PositiveFloat] = Field(min_length=1)
    """Sides L of the periodic box. Each is a case."""
    points: Points
    """Grid points a side."""
    sensors: int = Field(ge=2)
    """Sensors a side, on an even lattice. It must divide `points`."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.points % self.sensors:
            raise ValueError(f"sensors ({self.sensors}) must divide points ({self.points})")
        if len(set(self.lengths)) < len(self.lengths):
            raise ValueError("lengths has a repeated value")
        return self


class Experiment(Section):
    """What the ensemble and the single trajectories share: the boxes, the noise and the ball."""

    plane: Grid
    """The cases in two spatial dimensions."""
    volume: Grid
    """The cases in three spatial dimensions."""
    dt: PositiveFloat
    """Time step of ETDRK4."""
    initial_rms: PositiveFloat
    """RMS of an initial field, which is white noise on the kept modes."""
    noise_sd: NonNegativeFloat
    """Standard deviation of the noise of one view at one sensor."""
    views: PositiveInt
    """Views k that an observation averages."""
    calibration_pairs: PositiveInt
    """Pairs of single views that bound the noise."""
    radius_multiplier: PositiveFloat
    """The radius of a ball over the median distance between two design states."""
    risk: Probability
    """Failure budget, shared equally by calibration, localisation and the spectral gate."""

    @property
    def cases(self) -> list[Case]:
        return [
            Case(dimension=dimension, length=length, points=grid.points, sensors=grid.sensors)
            for dimension, grid in ((2, self.plane), (3, self.volume))
            for length in grid.lengths
        ]


class Ensemble(Experiment):
    """Endpoints of independent rollouts."""

    t_end: PositiveFloat
    """Time T of the endpoints."""
    pilot: int = Field(ge=2)
    """Pilot rollouts of each case."""
    prefixes: list[Annotated[int, Field(ge=2)]]
    """Pilot sizes N to fit besides the whole pilot. Those above `pilot` are left out."""
    test: int = Field(ge=2)
    """Held-out rollouts of each case, which are projected and scored."""
    design: int = Field(ge=2)
    """Rollouts of each case that fix the radius."""
    shard_size: PositiveInt
    """Pilot rollouts that one job integrates."""

    @property
    def pilot_sizes(self) -> list[int]:
        return sorted({min(size, self.pilot) for size in [*self.prefixes, self.pilot]})

    @property
    def shards(self) -> list[Shard]:
        """The first also holds the test and design rollouts. A larger pilot keeps full shards."""
        shards = [
            {"pilot": (start, min(start + self.shard_size, self.pilot))}
            for start in range(0, self.pilot, self.shard_size)
        ]
        shards[0] |= {"test": (0, self.test), "design": (0, self.design)}
        return shards


class Trajectory(Experiment):
    """States along one trajectory, which depend on each other."""

    design_window: Window
    """Times of the states that fix the radius, without the last."""
    pilot_window: Window
    """First and last time of the pilot states."""
    anchor_window: Window
    """First and last time of the states that are projected and scored."""
    spacing: PositiveFloat
    """Time between two design or pilot states. Times are rounded to whole steps."""
    anchors: int = Field(ge=2)
    """States to project."""
    starts: int = Field(ge=2)
    """Independent repeats of the experiment. The figures show the first."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        times = [*self.design_window, *self.pilot_window, *self.anchor_window]
        if times != sorted(times):
            raise ValueError("design_window, pilot_window and anchor_window must follow each other")
        if self.spacing < self.dt:
            raise ValueError("spacing must be at least dt")
        if min(times[1] - times[0], times[3] - times[2]) < 2 * self.spacing:
            raise ValueError("design_window and pilot_window must each span twice the spacing")
        return self


class Refinement(Section):
    """The ensemble's endpoints under half the time step, and on a finer grid."""

    starts: int = Field(ge=2)
    """Initial fields of each case."""
    grid_factor: float = Field(gt=1)
    """Points a side of the finer grid over the ensemble's, rounded up to an even number."""
    smooth_points: Points
    """The check is repeated from smoother fields, drawn on a grid of so many points a side."""


class KsConfig(Section):
    """The Kuramoto-Sivashinsky equation on periodic boxes."""

    ensemble: Ensemble
    """Independent rollouts (the paper's Section 4.5)."""
    trajectory: Trajectory
    """Single trajectories (the paper's Section 4.4)."""
    refinement: Refinement
    """The check of the ensemble's time step and grid."""
