"""A user's own files, and the verbs to run on them. The options are those of docs/own-data.md."""

from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
)

from lowdim.config.base import Probability, Section, Slug


class Reading(Section):
    """How to read the file. What is left out is found from it."""

    id_column: str | None = None
    """Rows that share a value in this column are replicates."""
    features: list[str] | None = Field(default=None, min_length=1)
    """The columns to use."""
    variable: str | None = None
    """The array to use in an NPZ or NetCDF file."""
    separator: str | None = None
    """One character, `tab` or `space`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark."""
    header_line: NonNegativeInt | None = None
    """The line that names the columns, from 1; 0 if there is none."""
    encoding: str | None = None
    """The text's encoding; UTF-8 if left out."""


class Denoise(Section):
    noise_sd: NonNegativeFloat | list[NonNegativeFloat] | None = None
    """The known noise of one view: a standard deviation, or one for each feature."""


class Estimate(Denoise):
    pointwise: bool | None = None
    """Whether to give each point's dimension too."""


class Certify(Section):
    anchor: NonNegativeInt | Annotated[list[NonNegativeInt], Field(min_length=1)]
    """The position of a point from 0, or a list of them."""
    curvature: NonNegativeFloat
    """The bound K on the curvature within the radius."""
    radius: PositiveFloat | None = None
    """How far the bounds hold; if left out, it is chosen on rows set aside."""
    risk: Probability | None = None
    """The error probability, shared among the anchors."""
    noise_sd: NonNegativeFloat | None = None
    """A known bound on one view's noise in every direction."""
    density_slope: NonNegativeFloat | None = None
    """The bound on the density's relative change per unit distance."""
    seed: NonNegativeInt | None = None
    """Fixes the rows set aside."""


class Correlation(Section):
    radii: tuple[PositiveFloat, PositiveFloat] | None = None
    """The fine and the coarse radius of the slope."""
    risk: Probability | None = None
    """The probability that the interval misses."""
    noise_sd: NonNegativeFloat | None = None
    """The known noise of one view."""
    embedding: PositiveInt | None = None
    """For a time series, the delayed copies in a point."""
    delay: PositiveInt | None = None
    """The steps between those copies."""
    theiler_window: NonNegativeInt | None = None
    """Pairs at most so many steps apart are left out."""
    seed: NonNegativeInt | None = None
    """Fixes the rows set aside and the sampled pairs."""


class Dataset(Section):
    """One file. A verb runs if its key is there, even empty; `false` turns it off."""

    name: Slug
    """The results go to `results/<run>/datasets/<name>/`."""
    path: str = Field(min_length=1)
    """The file, absolute or from the checkout's root."""
    read: Reading = Reading()
    """How to read it."""
    estimate: Estimate | None = Estimate()
    """Options of `estimate`, which runs unless this is `false`."""
    certify: Certify | None = None
    """Options of `certify`."""
    correlation: Correlation | None = None
    """Options of `correlation`."""
    denoise: Denoise | None = None
    """Options of `denoise`."""

    @field_validator("estimate", "certify", "correlation", "denoise", mode="before")
    @classmethod
    def _switch(cls, value: Any) -> Any:
        return None if value is False else {} if value is True or value is None else value

    def verbs(self) -> dict[str, dict[str, Any]]:
        """Each verb to run, with the options that were given for it."""
        return self.model_dump(exclude={"name", "path", "read"}, exclude_none=True)


def _distinct(datasets: list[Dataset]) -> list[Dataset]:
    if len({dataset.name.lower() for dataset in datasets}) < len(datasets):
        raise ValueError("two datasets have the same name")
    return datasets


DatasetsConfig = Annotated[list[Dataset], AfterValidator(_distinct)]
