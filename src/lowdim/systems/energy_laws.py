"""Latent laws whose Gaussian correlation energy E(r) of (123) has a closed form."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Array = NDArray[np.float64]


class EnergyLaw(Protocol):
    """A law on R^q that can be sampled and whose energy is known."""

    def sample(self, count: int, rng: np.random.Generator) -> Array: ...

    def energy(self, radii: ArrayLike) -> Array: ...


@dataclass(frozen=True)
class Cube:
    """Uniform on a centred unit cube in the first `dimension` axes: a segment, a square..."""

    dimension: int = 1
    ambient: int = 3

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return _embed(rng.uniform(-0.5, 0.5, (count, self.dimension)), self.ambient)

    def energy(self, radii: ArrayLike) -> Array:
        """A power of the segment's √(2π) r erf(1/(√2 r)) - 2r² (1 - exp(-1/2r²))."""
        scale = np.sqrt(2) * np.ravel(radii)
        segment = np.sqrt(np.pi) * scale * special.erf(1 / scale)
        return (segment + scale**2 * np.expm1(-1 / scale**2)) ** self.dimension


@dataclass(frozen=True)
class Ring:
    """Uniform on the unit circle in the first two axes."""

    ambient: int = 3

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        angles = rng.uniform(0, 2 * np.pi, count)
        return _embed(np.column_stack([np.cos(angles), np.sin(angles)]), self.ambient)

    def energy(self, radii: ArrayLike) -> Array:
        """exp(-1/r²) I₀(1/r²), as the squared chord is 2 - 2 cos θ."""
        return special.i0e(1 / np.ravel(radii) ** 2)


@dataclass(frozen=True)
class Mixture:
    """Gaussian blobs in the first `dimension` axes, centred along the first; sd 0 is an atom."""

    weights: tuple[float, ...]
    centres: tuple[float, ...]
    sds: tuple[float, ...]
    dimension: int = 1
    ambient: int = 3

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        blobs = rng.choice(len(self.weights), count, p=self.weights)
        points = np.take(self.sds, blobs)[:, None] * rng.standard_normal((count, self.dimension))
        points[:, 0] += np.take(self.centres, blobs)
        return _embed(points, self.ambient)

    def energy(self, radii: ArrayLike) -> Array:
        """A sum over pairs of blobs, whose differences are Gaussian."""
        squared = np.ravel(radii)[:, None, None] ** 2
        blurred = squared + np.add.outer(np.square(self.sds), np.square(self.sds))
        gaps = np.subtract.outer(self.centres, self.centres)
        pairs = (squared / blurred) ** (self.dimension / 2) * np.exp(-0.5 * gaps**2 / blurred)
        return pairs @ self.weights @ self.weights


def _embed(points: Array, ambient: int) -> Array:
    return np.pad(points, [(0, 0), (0, ambient - points.shape[1])])
