"""The config of a whole run."""

import importlib
import pkgutil
from pathlib import Path
from typing import Any

from pydantic import Field, NonNegativeInt, ValidationError, create_model

from lowdim.config.base import Section, Slug


class Run(Section):
    name: Slug
    """The run writes to `results/<name>/`."""
    seed: NonNegativeInt
    """The root of every random stream."""
    banner: str = Field(max_length=500)
    """Plain text for a box on the manuscript's first page; empty for none."""
    studies: list[str] | None = Field(min_length=1)
    """The studies to run and to report; `null` for all."""


_sections: dict[str, Any] = {}
for _module in pkgutil.iter_modules([str(Path(__file__).parent)]):
    _name = _module.name.title().replace("_", "") + "Config"
    if _model := getattr(
        importlib.import_module(f"lowdim.config.{_module.name}") if _module.name != "run" else None,
        _name,
        None,
    ):
        _sections[_module.name] = (_model, ...)
RunConfig = create_model("RunConfig", __base__=Run, **_sections)


class ConfigError(ValueError):
    """The config has an unknown key or an impossible value."""


def validate(raw: dict[str, Any]) -> Run:
    """Check a merged config, and name every offending key."""
    try:
        return RunConfig.model_validate(raw)
    except ValidationError as error:
        lines = []
        for problem in error.errors():
            key = ".".join(map(str, problem["loc"]))
            if problem["type"] == "extra_forbidden":
                lines.append(f"  {key}: unknown key; docs/config.md lists the keys")
            elif isinstance(problem["input"], dict):
                lines.append(f"  {key}: {problem['msg'].removeprefix('Value error, ')}")
            else:
                lines.append(f"  {key}: {problem['msg']}, but it is {problem['input']!r}")
        raise ConfigError("\n".join(["The config is not valid:", *lines])) from None


def departures(settings: Run, paper: Run) -> dict[str, str]:
    """The keys that bear on a study's values and differ from the paper's, with their values."""
    cosmetic = {"name", "seed", "banner", "studies", "datasets"}
    ours, theirs = (
        _flat(run.model_dump(mode="json", exclude=cosmetic)) for run in (settings, paper)
    )
    return {
        key: str(value)
        for key, value in ours.items()
        if value != theirs.get(key) and "shard" not in key
    }


def _flat(section: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in section.items():
        flat |= (
            _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat
