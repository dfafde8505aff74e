"""Radii, replicate counts and budgets under which Theorems 2 and 3 are consistent."""

import math
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Epoch:
    """The observation design at one sample size; it has as many calibration pairs as points."""

    points: int  # N, in each block
    radius: float  # r_N

    @property
    def views(self) -> int:
        """k_N = ⌈log³(N + 1)/r²⌉, the localisation views of each point and of the anchor."""
        return math.ceil(math.log(self.points + 1) ** 3 / self.radius**2)

    @property
    def risk(self) -> float:
        """Each elementary budget, (N + 1)⁻⁴/8, which is summable over epochs."""
        return (self.points + 1) ** -4 / 8

    def measurements(self, blocks: int = 1) -> int:
        """The raw vectors behind the epoch, J N (k + 1) + k + 2N (Appendix D.6)."""
        return blocks * self.points * (self.views + 1) + self.views + 2 * self.points


def decay_limit(ambient: int, estimator: Literal["analysis", "averaged"]) -> float:
    """A radius N^(-a) is sufficient, whatever the dimension, for any a below this limit.

    It is 1/(q + 3) with one analysis view (23), and 1/q with averaged views (Theorem 3).
    """
    return 1 / (ambient + 3 if estimator == "analysis" else ambient)


def scheduled_epoch(points: int, decay: float, *, radius: float = 1.0, at: int = 1) -> Epoch:
    """The epoch with r_N = `radius` (N/`at`)^(-decay); the defaults give (23)."""
    if not (points >= 1 and decay > 0 and radius > 0):
        raise ValueError("A schedule needs at least one point, a positive decay and radius.")
    return Epoch(points, radius * (points / at) ** -decay)
