"""Jobs, and the recipe key that identifies what each one makes."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from lowdim.pipeline.errors import PipelineError
from lowdim.pipeline.files import digest
from lowdim.pipeline.fingerprint import bytes_digest, fingerprint, library_version


@dataclass(frozen=True)
class SourceFile:
    """A file that no rule makes. Its bytes count, not its age or its folder."""

    path: Path | str

    @cached_property
    def sha256(self) -> str:
        try:
            return digest(Path(self.path))
        except OSError as error:
            raise PipelineError(f"Cannot read {self.path}: {error.strerror}.") from None


@dataclass(eq=False)
class Job:
    """One call of a stage. Given as an argument to another job, it stands for its output."""

    rule: str
    entry: str
    root: Path
    output: Path
    arguments: dict[str, Any] = field(repr=False)
    seed: int | None = None
    environment: str = ""

    @property
    def name(self) -> str:
        """The output's path within the results folder."""
        return str(self.output.relative_to(self.root))

    @property
    def parameters(self) -> dict[str, Any]:
        """The arguments that are not other jobs' outputs, as plain JSON values."""
        own = {name: value for name, value in self.arguments.items() if not any(_jobs_in(value))}
        return _encode(own, paths=False)

    @cached_property
    def parents(self) -> list["Job"]:
        return list(dict.fromkeys(_jobs_in(self.arguments)))

    @cached_property
    def key(self) -> str:
        """Digest of the stage, its code, libraries and parameters, and its inputs' keys."""
        recipe = {**self.provenance, "arguments": _encode(self.arguments, paths=False)}
        return hashlib.sha256(json.dumps(recipe, sort_keys=True).encode()).hexdigest()

    @cached_property
    def provenance(self) -> dict[str, Any]:
        code = fingerprint(self.entry)
        return {
            "stage": self.entry,
            "code": code.code,
            "libraries": {name: library_version(name) for name in code.libraries},
            "environment": self.environment,
            "arguments": _encode(self.arguments, paths=True),
        }

    @property
    def order_file(self) -> Path:
        return self.root / ".state" / "orders" / f"{self.name}.json"

    def order(self) -> str:
        """Everything that the runner needs, as JSON."""
        files = fingerprint(self.entry).files
        seed = next((job.seed for job in self.lineage() if job.seed is not None), None)
        return json.dumps(
            {
                "root": str(self.root),
                "output": str(self.output),
                "files": files,
                "bytes": bytes_digest(files),
                "provenance": {**self.provenance, "key": self.key, "seed": seed},
            }
        )

    def lineage(self) -> Iterator["Job"]:
        """This job and its ancestors, depth first, with repeats."""
        yield self
        for parent in self.parents:
            yield from parent.lineage()


def _jobs_in(value: Any) -> Iterator[Job]:
    if isinstance(value, Job):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _jobs_in(item)


def _encode(value: Any, *, paths: bool) -> Any:
    """Arguments as JSON values. Mappings become sorted, so their order never matters."""
    if isinstance(value, Job):
        return {"$job": value.key, "rule": value.rule, "path": value.name} if paths else value.key
    if isinstance(value, SourceFile):
        if paths:
            return {"$file": value.sha256, "path": str(value.path)}
        return {"name": Path(value.path).name, "sha256": value.sha256}
    if isinstance(value, BaseModel):
        return _encode(value.model_dump(mode="json"), paths=paths)
    if isinstance(value, dict):
        return {str(key): _encode(value[key], paths=paths) for key in sorted(value, key=str)}
    if isinstance(value, list | tuple):
        return [_encode(item, paths=paths) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"A job cannot take {value!r}; give it config models, JSON values or jobs.")
