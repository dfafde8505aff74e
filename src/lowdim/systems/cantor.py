"""The middle-third Cantor measure, with its exact energy and moments (Appendices G.4, G.5)."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, NDArray

DIMENSION = float(np.log(2) / np.log(3))

# The value of eight digits 2 B_j 3^(-j), for each byte of bits B. Five bytes outlast a float64.
_BYTE_VALUES = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1) @ (
    2 * 3.0 ** -np.arange(1, 9)
)
_BYTE_SCALES = 3.0 ** (-8 * np.arange(5))


@dataclass(frozen=True)
class Cantor:
    """The law of length · (C - 1/2) on the first axis of R^q, where C = Σ 2 B_j 3^(-j)."""

    length: float = 1.0
    ambient: int = 3

    def sample(self, count: int, rng: np.random.Generator) -> NDArray[np.float64]:
        """Draw (count, q) points, each of 40 ternary digits."""
        digits = rng.integers(256, size=(count, len(_BYTE_SCALES)), dtype=np.uint8)
        points = np.zeros((count, self.ambient))
        points[:, 0] = self.length * (_BYTE_VALUES[digits] @ _BYTE_SCALES - 0.5)
        return points

    def truncated_energy(self, radii: ArrayLike, depth: int) -> NDArray[np.float64]:
        """The energy (123) of the first `depth` digits, a sum over 3^depth differences."""
        differences, weights = np.zeros(1), np.ones(1)
        for place in range(1, depth + 1):
            step = 2 * self.length * 3.0**-place
            differences = np.add.outer(differences, [-step, 0, step]).ravel()
            weights = np.outer(weights, [0.25, 0.5, 0.25]).ravel()
        return np.array(
            [np.exp(-0.5 * (differences / radius) ** 2) @ weights for radius in np.ravel(radii)]
        )

    def truncation_error(self, radii: ArrayLike, depth: int) -> NDArray[np.float64]:
        """The paper's bound (143) on the error of `truncated_energy`."""
        return self.length * 3.0**-depth / (np.ravel(radii) * np.sqrt(np.e))

    def energy(self, radii: ArrayLike) -> NDArray[np.float64]:
        """The energy (123), to within 5e-13 (length/r)².

        The digits beyond the twelfth add to a difference an independent term of mean zero and
        variance (length 3⁻¹²)²/4, and the kernel's second derivative is at most 1/r².
        """
        return self.truncated_energy(radii, depth=12)


def endpoint_moments() -> tuple[Fraction, Fraction]:
    """The second moment and the variance of C: those of any ball [0, 3^(-m)], over its radius²."""
    # A digit 2B has mean 1 and variance 1, so both moments are geometric series.
    mean, variance = (ratio / (1 - ratio) for ratio in (Fraction(1, 3), Fraction(1, 9)))
    return variance + mean**2, variance
