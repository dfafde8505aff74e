"""What the results of all verbs have in common."""

import dataclasses
import math
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.figure import Figure

BULK = {"bulk": True}
"""`field(metadata=BULK)` keeps a field that is as large as the data out of `to_dict`."""

_WIDTH = 96


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(ABC):
    """A verb's answer. `notes` say how the data were read and what limits the answer."""

    notes: tuple[str, ...] = ()

    @abstractmethod
    def headline(self) -> str:
        """The answer in one line."""

    @abstractmethod
    def details(self) -> dict[str, str]:
        """Short names and values, printed under the headline."""

    @abstractmethod
    def to_xarray(self) -> "xr.Dataset":
        """The result as a dataset that NetCDF can hold."""

    @abstractmethod
    def draw(self, figure: "Figure") -> None:
        """Draw the result on an empty figure."""

    def plot(self, figure: "Figure | None" = None) -> "Figure":
        """Draw the result on the given figure, or on a new one from pyplot."""
        if figure is None:
            import matplotlib.pyplot as plt

            figure = plt.figure(figsize=(9, 3.8), layout="constrained")
        self.draw(figure)
        return figure

    def draw_headline(self, figure: "Figure") -> None:
        """The plot of a result with nothing to show. A label's dollar signs are no formula."""
        text = textwrap.fill(self.headline(), 90)
        figure.text(0.5, 0.5, text, ha="center", va="center", parse_math=False)

    def to_dict(self) -> dict[str, Any]:
        """The fields as strict JSON values: NaN and infinity become None."""
        return _plain(self)

    def attributes(self) -> dict[str, Any]:
        """The headline, the notes and the scalar fields, as NetCDF attributes."""
        scalars = {
            name: int(value) if isinstance(value, bool) else value
            for name, value in self.to_dict().items()
            if isinstance(value, int | float | str)
        }
        return {"summary": self.headline(), **scalars, "notes": "\n".join(self.notes)}

    def __repr__(self) -> str:
        details = self.details()
        width = max(map(len, details), default=0)
        lines = [textwrap.fill(self.headline(), _WIDTH)]
        lines += [_hanging(f"  {name:<{width}}  ", value) for name, value in details.items()]
        lines += [_hanging("Note: ", note) for note in self.notes]
        return "\n".join(lines)


def label_coordinate(labels: NDArray[Any]) -> NDArray[Any]:
    """The points' labels in a type that NetCDF can hold."""
    return np.array([str(label) for label in labels]) if labels.dtype == object else labels


def _hanging(lead: str, text: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead))


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if dataclasses.is_dataclass(value):
        fields = [field for field in dataclasses.fields(value) if "bulk" not in field.metadata]
        fields.sort(key=lambda field: field.name == "notes")
        return {field.name: _plain(getattr(value, field.name)) for field in fields}
    if isinstance(value, Enum):
        return value.name.lower()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)
