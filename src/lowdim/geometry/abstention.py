"""The answer of a method whose premises the data do not meet."""

from dataclasses import dataclass
from enum import IntEnum


class Reason(IntEnum):
    """Why a method gave no answer. Datasets store these codes, so they never change."""

    NONE = 0  # an answer was given
    UNRESOLVED = 1  # the localisation margin is as large as the radius
    TOO_FEW_POINTS = 2
    TIED_SPECTRUM = 3
    NO_MARGIN = 4  # the error bound exceeds the gap that it would have to protect
    SEVERAL_CANDIDATES = 5
    NO_CANDIDATE = 6  # the data refute every candidate, and so the declared class
    NOT_POSITIVE = 7  # a logarithm or ratio needs a positive estimate
    INCOMPATIBLE = 8  # intervals that must overlap do not
    PREMISE_REFUTED = 9  # the data contradict the observation model
    NO_SOLUTION = 10  # a numerical prerequisite failed


@dataclass(frozen=True)
class Abstention:
    """No answer: a code for datasets and a sentence for people."""

    reason: Reason
    detail: str
