"""First and second moments of a point set, and its principal axes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def as_points(points: ArrayLike, name: str, ambient: int | None = None) -> Array:
    """Return finite points of shape (count, ambient), or say what is wrong with them."""
    points = np.asarray(points, dtype=float)
    if points.ndim != 2 or points.shape[1] == 0:
        raise ValueError(f"{name} must have shape (points, features); got {points.shape}.")
    if ambient is not None and points.shape[1] != ambient:
        raise ValueError(f"{name} must have the pilot's {ambient} features; got {points.shape[1]}.")
    if not np.isfinite(points).all():
        raise ValueError(f"{name} must be finite: drop rows with missing values.")
    return points


@dataclass(frozen=True)
class PrincipalAxes:
    """The eigen-decomposition of the raw (1/n) covariance of `count` points."""

    count: int
    mean: Array  # (q,)
    variances: Array  # (q,), decreasing
    axes: Array  # (q, at most q): orthonormal columns; those left out have zero variance


@dataclass(frozen=True)
class Moments:
    """Count, mean and scatter Σ (x - mean)(x - mean)ᵀ of a set of points.

    Moments of disjoint sets add, so a pilot can be read in chunks. Those of a subset subtract, so
    a ball that holds most of the pilot costs only the few points outside it.
    """

    count: int
    mean: Array
    scatter: Array

    @classmethod
    def of(cls, points: ArrayLike) -> "Moments":
        """The moments of (n, q) points; n may be zero."""
        points = as_points(points, "points")
        mean = points.sum(axis=0) / max(len(points), 1)
        centred = points - mean
        return cls(len(points), mean, centred.T @ centred)

    def __add__(self, other: "Moments") -> "Moments":
        count = self.count + other.count
        if count == 0:
            return Moments(0, np.zeros_like(self.mean), np.zeros_like(self.scatter))
        shift, share = other.mean - self.mean, other.count / count
        between = np.outer(shift, self.count * share * shift)
        return Moments(count, self.mean + share * shift, self.scatter + other.scatter + between)

    def __sub__(self, subset: "Moments") -> "Moments":
        if subset.count > self.count:
            raise ValueError(f"Cannot remove {subset.count} points from {self.count}.")
        return self + Moments(-subset.count, subset.mean, -subset.scatter)

    def principal_axes(self) -> PrincipalAxes:
        variances, axes = np.linalg.eigh(self.scatter / max(self.count, 1))
        return PrincipalAxes(self.count, self.mean, np.maximum(variances[::-1], 0), axes[:, ::-1])


def principal_axes(points: ArrayLike) -> PrincipalAxes:
    """Principal axes of (n, q) points, through the n × n dual Gram matrix when n < q."""
    points = as_points(points, "points")
    count, ambient = points.shape
    if not 0 < count < ambient:
        return Moments.of(points).principal_axes()
    mean = points.mean(axis=0)
    centred = points - mean
    values, vectors = np.linalg.eigh(centred @ centred.T)
    values, vectors = values[::-1], vectors[:, ::-1]
    # An axis is recovered by dividing by its singular value, which rounding must not dominate.
    kept = np.count_nonzero(values > ambient * np.finfo(float).eps * values[0])
    variances = np.zeros(ambient)
    variances[:kept] = values[:kept] / count
    axes = centred.T @ (vectors[:, :kept] / np.sqrt(values[:kept]))
    return PrincipalAxes(count, mean, variances, axes)
