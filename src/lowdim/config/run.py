"""The config of a whole run."""

from typing import Any

from pydantic import Field, NonNegativeInt, ValidationError

from lowdim.config.analysis_view import AnalysisViewConfig
from lowdim.config.base import Section, Slug
from lowdim.config.cantor import CantorConfig
from lowdim.config.circle import CircleConfig
from lowdim.config.covariance import CovarianceConfig
from lowdim.config.datasets import DatasetsConfig
from lowdim.config.digits import DigitsConfig
from lowdim.config.flows import FlowsConfig
from lowdim.config.ks import KsConfig
from lowdim.config.learned import LearnedConfig
from lowdim.config.mass import MassConfig
from lowdim.config.msim import MsimConfig
from lowdim.config.residual import ResidualConfig
from lowdim.config.sharp_denoise import SharpDenoiseConfig
from lowdim.config.sharp_energy import SharpEnergyConfig
from lowdim.config.sharp_mass import SharpMassConfig
from lowdim.config.sharp_residual import SharpResidualConfig
from lowdim.config.single_view import SingleViewConfig
from lowdim.config.surfaces import SurfacesConfig


class Run(Section):
    name: Slug
    """The run writes to `results/<name>/`."""
    seed: NonNegativeInt
    """The root of every random stream."""
    banner: str = Field(max_length=500)
    """Plain text for a box on the manuscript's first page; empty for none."""
    studies: list[str] | None = Field(min_length=1)
    """The studies to run and to report; `null` for all."""
    covariance: CovarianceConfig
    analysis_view: AnalysisViewConfig
    mass: MassConfig
    sharp_mass: SharpMassConfig
    residual: ResidualConfig
    learned: LearnedConfig
    sharp_residual: SharpResidualConfig
    cantor: CantorConfig
    single_view: SingleViewConfig
    sharp_energy: SharpEnergyConfig
    circle: CircleConfig
    surfaces: SurfacesConfig
    flows: FlowsConfig
    digits: DigitsConfig
    sharp_denoise: SharpDenoiseConfig
    ks: KsConfig
    msim: MsimConfig
    datasets: DatasetsConfig
    """Your own files and the verbs to run on them; see [own-data.md](own-data.md)."""


class ConfigError(ValueError):
    """The config has an unknown key or an impossible value."""


def validate(raw: dict[str, Any]) -> Run:
    """Check a merged config, and name every offending key."""
    try:
        return Run.model_validate(raw)
    except ValidationError as error:
        lines = []
        for problem in error.errors():
            key = ".".join(map(str, problem["loc"]))
            message = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                lines.append(f"  {key}: unknown key; docs/config.md lists the keys")
            elif isinstance(problem["input"], dict):
                lines.append(f"  {key}: {message}")
            else:
                lines.append(f"  {key}: {message}, but it is {problem['input']!r}")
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
    flat: dict[str, Any] = {}
    for key, value in section.items():
        flat |= (
            _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat
