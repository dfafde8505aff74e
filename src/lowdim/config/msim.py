"""Settings of the two studies of the multiscale single-index model."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, model_validator

from lowdim.config.base import Increasing, Probability, Section


def _distinct(values: list) -> list:
    keys = [getattr(value, "key", value) for value in values]
    if len(set(keys)) < len(keys):
        raise ValueError("a case is repeated")
    return values


Depth = Annotated[int, Field(ge=2)]
Width = Annotated[int, Field(ge=3)]
Repeats = Annotated[int, Field(ge=2)]
Shift = Annotated[float, Field(ge=-1.25, le=1.25)]
Objective = Literal["linear", "correlation", "squared"]
Depths = Increasing[Depth]
Widths = Annotated[Increasing[Width], Field(min_length=2)]
Shifts = Annotated[list[Shift], Field(min_length=1), AfterValidator(_distinct)]
Cases = (Field(min_length=1), AfterValidator(_distinct))


class Sizes(Section):
    """The widths at which one depth is run."""

    depth: Depth
    """K."""
    widths: Widths
    """The values of d."""
    repeats: Repeats
    """Independent teachers at each width, with one run each."""

    @property
    def key(self) -> tuple:
        return (self.depth,)


class Sweep(Section):
    """A population quantity at one depth, as the width grows."""

    shifts: Shifts
    """The links, tanh(x + shift)."""
    sizes: Sizes
    """Depth, widths and teachers."""


class Stein(Section):
    """The Stein tensor's distance from its spike, and its Edgeworth levels."""

    shifts: Shifts
    """The links, tanh(x + shift)."""
    sizes: Annotated[list[Sizes], *Cases]
    """Depths, widths and teachers."""


class Spectral(Stein):
    """The sample size that the unfolding estimator needs."""

    smallest_ratio: PositiveFloat
    """The first sample size, over d^(K/2)."""
    half_octaves: PositiveInt
    """How many times it is multiplied by the square root of 2."""
    target: Probability
    """The absolute overlap that every layer must reach."""


class Chaos(Sizes):
    """One chaos whose singular values are followed."""

    shift: Shift
    """The link, tanh(x + shift)."""
    order: int = Field(ge=2, le=6)
    """R."""

    @property
    def key(self) -> tuple:
        return (self.shift, self.depth, self.order)

    @model_validator(mode="after")
    def _exists(self) -> Self:
        if self.shift == 0 and self.order % 2 == 0:
            raise ValueError("an odd link has no even chaos; change the shift or the order")
        return self


class Energies(Sweep):
    """Chaos energies against their Gaussian limit."""

    order: int = Field(ge=2, le=12)
    """The highest R."""


class Proxy(Sweep):
    """The correlation and its drift against the Gaussian proxy."""

    overlap: Probability
    """Every m_j, where the correlation is compared. The drift is compared at d^(-1/2)."""


class FlowSizes(Sizes):
    """The sizes at which one objective's gradient flow is run."""

    objective: Literal["linear", "correlation"]
    """What the flow ascends."""

    @property
    def key(self) -> tuple:
        return (self.objective, self.depth)


class Flows(Section):
    """Gradient flows from overlaps d^(-1/2)."""

    shifts: Shifts
    """The links, tanh(x + shift)."""
    sizes: Annotated[list[FlowSizes], *Cases]
    """Objectives, depths, widths and teachers."""
    target: float = Field(ge=0.6, lt=1)
    """The overlap at which the hitting time is read."""


class Variant(Section):
    """An objective with a link."""

    objective: Objective
    """What SGD optimises."""
    shift: Shift
    """The link, tanh(x + shift)."""

    @property
    def key(self) -> tuple:
        return (self.objective, self.shift)


class Protocol(Section):
    """What every SGD shard does."""

    base_step: float = Field(gt=0, le=1)
    """eta_0."""
    target: float = Field(ge=0.6, lt=1)
    """The overlap at which the hitting time is read."""
    patience: float = Field(ge=1)
    """A run from overlaps d^(-1/2) is censored after this multiple of the ODE's hitting time."""
    records: int = Field(ge=4)
    """States kept along each run."""
    tracking_overlap: float = Field(gt=0, lt=0.6)
    """The start of the runs that are compared with the ODE."""
    tracking_runs: Repeats
    """How many of those there are."""
    settling_time: PositiveFloat
    """How long they continue past the ODE's hitting time, in units of eta times steps."""


class SgdVariant(Variant):
    """A variant, and where it is run."""

    depths: Depths
    """The entries of `sizes` to use."""


class Sgd(Section):
    """Online SGD, with one job for each variant, depth and width."""

    variants: Annotated[list[SgdVariant], *Cases]
    """Objectives and links."""
    sizes: Annotated[list[Sizes], *Cases]
    """Depths, widths and runs."""
    protocol: Protocol
    """Step size, starts and stopping rules."""

    @model_validator(mode="after")
    def _depths_have_sizes(self) -> Self:
        known = {sizes.depth for sizes in self.sizes}
        if missing := {depth for variant in self.variants for depth in variant.depths} - known:
            raise ValueError(f"a variant uses depth {min(missing)}, which `sizes` lacks")
        return self


class Starts(Section):
    """SGD from uniform starts and from the spectral estimate."""

    variants: Annotated[list[Variant], *Cases]
    """Objectives and links."""
    depth: Depth
    """K."""
    width: Width
    """d."""
    runs: Repeats
    """Runs of each variant from each kind of start."""
    base_step: float = Field(gt=0, le=1)
    """eta_0."""
    duration: PositiveFloat
    """eta times the number of steps."""
    target: Probability
    """The overlap that counts as recovery."""
    spectral_ratio: float = Field(ge=1)
    """Samples for the spectral start, over d^(K/2)."""


class Phase(Section):
    """A stretch of SGD at one step size."""

    base_step: float = Field(gt=0, le=1)
    """eta_0."""
    steps: PositiveInt
    """Its length."""


class Separation(Section):
    """One hidden layer against the deep student, on a teacher of depth 2."""

    shift: Shift
    """The link, tanh(x + shift)."""
    width: int = Field(ge=3, le=80)
    """d. The bound uses the chaoses 2 to 4, and the last has d^4 entries."""
    neurons: Increasing[PositiveInt]
    """Sizes M of the shallow network."""
    batches: PositiveInt
    """Its Adam steps."""
    batch_size: PositiveInt
    """Samples in each."""
    test_points: Repeats
    """Inputs on which every error is measured."""
    deep_runs: Repeats
    """Deep students for each nonlinear objective."""
    schedule: list[Phase] = Field(min_length=1)
    """Their step sizes."""
    bound_widths: Widths
    """The values of d at which the bound for d/4 neurons is computed."""
    bound_teachers: Repeats
    """Teachers at each of them."""

    @model_validator(mode="after")
    def _not_odd(self) -> Self:
        if self.shift == 0:
            raise ValueError("the bound needs chaos 2, which an odd link lacks; change the shift")
        return self


class MsimConfig(Section):
    """The multiscale single-index model. Each experiment has its own section."""

    stein: Stein
    """The spike and the Edgeworth levels."""
    spectral: Spectral
    """The spectral threshold."""
    staircase: Annotated[list[Chaos], *Cases]
    """The singular values of higher chaoses."""
    energies: Energies
    """Chaos energies."""
    proxy: Proxy
    """The Gaussian proxy."""
    flows: Flows
    """Gradient flows."""
    sgd: Sgd
    """Hitting times, tracking, floors and mixed moments."""
    starts: Starts
    """Uniform and spectral starts."""
    separation: Separation
    """Depth separation."""
