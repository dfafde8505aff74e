"""What both dimension certificates share: the declared class, and the form of the answer."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lowdim.geometry.abstention import Abstention, Reason


@dataclass(frozen=True)
class LocalClass:
    """Bounds, declared before the data are seen, on the law near the anchor (Appendix D.1).

    Within the declared radius the law is a density f on one graph u ↦ x + Uu + g(u) over the
    tangent space, with |Dg(u)| ≤ K|u| and |f/f(x) - 1| ≤ ℓ|u|^α.
    """

    curvature: float  # K
    holder_constant: float = 0.0  # ℓ; zero declares a constant density
    holder_exponent: float = 1.0  # α

    def __post_init__(self) -> None:
        for name in ("curvature", "holder_constant"):
            if not 0 <= (value := getattr(self, name)) < np.inf:
                raise ValueError(f"{name} must be finite and at least 0; got {value}.")
        if not 0 < self.holder_exponent <= 1:
            raise ValueError(f"holder_exponent must lie in (0, 1]; got {self.holder_exponent}.")

    def density_drift(self, radius: float) -> float:
        """The largest relative change of the density within `radius`, ℓ r^α."""
        return self.holder_constant * radius**self.holder_exponent


@dataclass(frozen=True)
class DimensionCertificate:
    """The candidates that the data do not refute; a confidence set for the dimension."""

    retained: tuple[int, ...]
    abstention: Abstention | None  # None exactly when a dimension is emitted

    @property
    def dimension(self) -> int | None:
        return None if self.abstention else self.retained[0]

    @property
    def reason(self) -> Reason:
        return self.abstention.reason if self.abstention else Reason.NONE


def candidate_array(candidates: Iterable[int] | None, ambient: int) -> NDArray[np.int64]:
    """The declared candidates in increasing order; every dimension from 1 to q by default."""
    allowed = range(1, ambient + 1)
    declared = list(allowed if candidates is None else candidates)
    if not declared or not all(candidate in allowed for candidate in declared):
        raise ValueError(f"Candidates must be whole numbers from 1 to {ambient}; got {declared}.")
    return np.array(sorted(set(declared)), dtype=np.int64)


def unless_unique(retained: tuple[int, ...]) -> Abstention | None:
    """The emission rule: abstain unless exactly one candidate is retained."""
    if not retained:
        return Abstention(
            Reason.NO_CANDIDATE,
            "The data refute every candidate dimension, so the declared curvature, density bound "
            "or noise level is probably wrong at this radius.",
        )
    if len(retained) == 1:
        return None
    names = [str(candidate) for candidate in retained]
    if len(names) > 6:
        names[4:-1] = ["..."]
    return Abstention(Reason.SEVERAL_CANDIDATES, f"Dimensions {', '.join(names)} remain possible.")
