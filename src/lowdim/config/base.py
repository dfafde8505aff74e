"""What every config model shares."""

from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

Probability = Annotated[float, Field(gt=0, lt=1)]
# A name that becomes part of a path.
Slug = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=80)]

_Value = TypeVar("_Value")


def _ordered(*, reverse: bool) -> AfterValidator:
    def check(values: list) -> list:
        # Not a `min_length`, which would override a greater one on the field.
        if not values:
            raise ValueError("give at least one value")
        if values != sorted(set(values), reverse=reverse):
            raise ValueError(f"the values must strictly {'decrease' if reverse else 'increase'}")
        return values

    return AfterValidator(check)


# The values that a study sweeps, as in ``Increasing[PositiveInt]``: at least one, each once.
Increasing = Annotated[list[_Value], _ordered(reverse=False)]
Decreasing = Annotated[list[_Value], _ordered(reverse=True)]


class Section(BaseModel):
    """A part of the config: frozen, finite and closed to unknown keys.

    The docstring under a field is its description in docs/config.md.
    """

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )
