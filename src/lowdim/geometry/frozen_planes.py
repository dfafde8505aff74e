"""Orthogonal projectors that are fixed before the points they are tested on are seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Projector:
    """The projector onto the span of `basis` (q, k), or with `complement` onto what is left.

    Only the k orthonormal columns are stored, so the residual of a plane in R^q costs qk a point.
    """

    basis: NDArray[np.float64]
    complement: bool = False

    def __post_init__(self) -> None:
        basis = np.asarray(self.basis, dtype=float)
        if basis.ndim != 2 or not np.all(np.abs(basis.T @ basis - np.eye(basis.shape[1])) < 1e-9):
            raise ValueError(
                "A projector needs a (features, k) basis with orthonormal columns; "
                "numpy.linalg.qr gives one."
            )
        object.__setattr__(self, "basis", basis)

    @property
    def ambient(self) -> int:
        return self.basis.shape[0]

    @property
    def rank(self) -> int:
        return self.ambient - self.basis.shape[1] if self.complement else self.basis.shape[1]

    def orthogonal(self) -> "Projector":
        """I - Q."""
        return Projector(self.basis, not self.complement)

    def coordinates(self, vectors: NDArray[np.float64]) -> NDArray[np.float64]:
        """A linear image of `vectors` (..., q) in which each has the length |Qv|."""
        along = vectors @ self.basis
        return vectors - along @ self.basis.T if self.complement else along

    def squared_norms(self, vectors: NDArray[np.float64]) -> NDArray[np.float64]:
        """|Qv|² for `vectors` (..., q)."""
        image = self.coordinates(vectors)
        return np.einsum("...i,...i->...", image, image)

    def scatter(self, points: NDArray[np.float64]) -> float:
        """Σ |Q(xᵢ - x̄)|² over `points` (n, q)."""
        return float(self.squared_norms(points - points.mean(axis=0)).sum())

    def trace(self, covariance: NDArray[np.float64]) -> float:
        """tr(QΣ): the residual (7) of a law with this covariance."""
        along = np.vdot(self.basis, covariance @ self.basis)
        return float(np.trace(covariance) - along if self.complement else along)


def checked_radii(radii: ArrayLike) -> NDArray[np.float64]:
    """The radii of a ladder, largest first, or a clear error."""
    radii = np.atleast_1d(np.asarray(radii, dtype=float))
    ordered = radii.ndim == 1 and radii.size > 0 and np.all(radii[1:] < radii[:-1])
    if not (ordered and radii[-1] > 0 and radii[0] < np.inf):
        raise ValueError(f"The radii must be positive and strictly decreasing; got {radii}.")
    return radii


def frozen_queries(
    radii: ArrayLike, projectors: Projector | Sequence[Projector], ambient: int
) -> tuple[NDArray[np.float64], Sequence[Projector]]:
    """Check a ladder of queries, and give each radius its projector."""
    radii = checked_radii(radii)
    if isinstance(projectors, Projector):
        projectors = [projectors] * len(radii)
    if len(projectors) != len(radii):
        raise ValueError("Give one projector for the whole ladder, or one for each radius.")
    rank = projectors[0].rank
    if rank < 1 or any((each.ambient, each.rank) != (ambient, rank) for each in projectors):
        raise ValueError(
            f"The projectors of a ladder must act on {ambient} features and share one positive "
            "rank."
        )
    return radii, projectors
