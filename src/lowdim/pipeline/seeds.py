"""Named random streams, all derived from one root seed."""

import hashlib
import json
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
import xarray as xr

Name = str | int | float | np.integer | np.floating


def _entropy(*names: Name) -> str:
    """Hash a path of names. Equal numbers are the same name, whatever their type."""
    plain = [
        int(name) if isinstance(name, Integral) or _is_whole(name) else str(name) for name in names
    ]
    return hashlib.sha256(json.dumps(plain).encode()).hexdigest()


def _is_whole(name: Name) -> bool:
    return isinstance(name, Real) and float(name).is_integer()


@dataclass(frozen=True)
class Streams:
    """The random streams of one study.

    A stream depends on the root seed, the study and its own name alone, never on which
    other streams were drawn. So results do not depend on cores, shards or other studies.
    """

    entropy: str

    @classmethod
    def of(cls, seed: int, study: str) -> "Streams":
        return cls(_entropy(seed, study))

    def generator(self, *names: Name) -> np.random.Generator:
        """The stream with this name, such as ``generator("circle", "noise", trial)``."""
        return np.random.default_rng(int(_entropy(self.entropy, *names), 16))


def table(seed: int, study: str) -> xr.Dataset:
    """The study's row of the seed table."""
    entropy = [Streams.of(seed, study).entropy]
    return xr.Dataset(
        {"entropy": ("study", entropy, {"long_name": "root of the study's named streams"})},
        coords={"study": [study]},
    )
