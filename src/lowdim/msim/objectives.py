"""What a student can optimise."""

from typing import Literal, get_args

Objective = Literal["linear", "correlation", "squared"]
"""With label y: maximise y <X, w_1 x ... x w_K>, maximise y f_w(X), minimise (y - f_w(X))^2 / 2."""


def check_objective(objective: str) -> None:
    """Raise ValueError unless this names an objective."""
    if objective not in get_args(Objective):
        raise ValueError(f"The objective is one of {get_args(Objective)}, not {objective!r}.")
