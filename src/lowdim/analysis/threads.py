"""Keep the verbs on one BLAS thread."""

from collections.abc import Callable
from functools import cache, wraps
from typing import ParamSpec, TypeVar

import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, and only loaded ones can be limited.
from threadpoolctl import ThreadpoolController

P = ParamSpec("P")
R = TypeVar("R")

_controller = cache(ThreadpoolController)  # finding the libraries takes milliseconds


def one_blas_thread(verb: Callable[P, R]) -> Callable[P, R]:
    """Limit BLAS while `verb` runs: on small matrices, threads mostly wait for each other."""

    @wraps(verb)
    def limited(*args: P.args, **kwargs: P.kwargs) -> R:
        with _controller().limit(limits=1, user_api="blas"):
            return verb(*args, **kwargs)

    return limited
