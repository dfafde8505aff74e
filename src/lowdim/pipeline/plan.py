"""The jobs of one run, as the files in workflow/rules/ declare them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from lowdim.pipeline.errors import PipelineError
from lowdim.pipeline.fingerprint import fingerprint
from lowdim.pipeline.jobs import Job


@dataclass(eq=False)
class Rule:
    """A Snakemake rule: its resources, where it writes, and its jobs by output name."""

    plan: "Plan" = field(repr=False)
    name: str
    entry: str
    folder: str
    suffix: str = ".nc"
    mem_mb: int = 500
    minutes: int = 5
    local: bool = False
    category: str = ""  # where `snakemake --report` shows the outputs, if at all
    jobs: dict[str, Job] = field(default_factory=dict, repr=False)

    def job(self, /, *labels: str | int | float, **arguments: Any) -> Job:
        """Declare one call of the rule's stage. The labels name its output."""
        return self.add("_".join(map(str, labels)) or self.name, self.entry, arguments)

    def add(self, name: str, entry: str, arguments: dict[str, Any]) -> Job:
        if name in self.jobs:
            raise PipelineError(
                f"Rule {self.name} has two jobs called {name}: is a value repeated?"
            )
        root = self.plan.root
        output = root / self.folder / f"{name}{self.suffix}"
        self.jobs[name] = Job(
            self.name, f"lowdim.{entry}", root, output, arguments, environment=self.plan.environment
        )
        return self.jobs[name]

    def pattern(self) -> str:
        return str(self.plan.root / self.folder / f"{{job}}{self.suffix}")

    def names(self) -> str:
        """A regular expression for the jobs' names, which keeps rules unambiguous."""
        return "|".join(map(re.escape, self.jobs))


@dataclass(eq=False)
class Study:
    """One experiment: what it declares ends in figures and a report, or in other `products`."""

    plan: "Plan" = field(repr=False)
    name: str
    figures: dict[str, Job] = field(default_factory=dict)
    reports: list[Job] = field(default_factory=list)
    products: list[Job] = field(default_factory=list)

    @cached_property
    def streams(self) -> Job:
        """The study's seeds. A stage receives them as `Streams`."""
        job = self.plan.seeds.job(self.name, seed=self.plan.seed, study=self.name)
        job.seed = self.plan.seed
        return job

    def rule(self, name: str, entry: str, **options: Any) -> Rule:
        """Declare a rule that calls ``lowdim.<entry>``; the options are `Rule`'s fields."""
        return self.plan.rule(name, entry, **{"folder": f"data/{name}", **options})

    def figure(self, name: str, entry: str, /, **arguments: Any) -> None:
        self.figures[name] = self.plan.figures.add(name, entry, arguments)

    def report(self, entry: str, /, **arguments: Any) -> None:
        """Declare the job that makes the study's tables, macros and claims."""
        published = [row for row in self.plan.published if row["id"].split(".")[0] == self.name]
        blank = {"study": self.name, "published": published}
        self.reports.append(self.plan.reports.add(self.name, entry, {"report": blank, **arguments}))

    def targets(self) -> list[Job]:
        return [*self.figures.values(), *self.reports, *self.products]


class Plan:
    """Every rule and study of the run that writes to `root`.

    `published` holds the rows of the published values; only reports receive them.
    `environment` identifies the jobs' software, where it is not this interpreter's.
    """

    def __init__(
        self, root: Path, seed: int, published: list[dict[str, str]], environment: str = ""
    ) -> None:
        self.root, self.seed, self.published, self.environment = root, seed, published, environment
        self.rules: dict[str, Rule] = {}
        self.studies: dict[str, Study] = {}
        self.seeds = self.rule("seeds", "pipeline.seeds:table", folder="seeds", local=True)
        self.figures = self.rule(
            "figure",
            "",
            folder="figures",
            suffix=".pdf",
            mem_mb=700,
            local=True,
            category="Figures",
        )
        self.reports = self.rule("tabulate", "", folder="reports", suffix=".json", local=True)

    def rule(self, name: str, entry: str, **options: Any) -> Rule:
        if name in self.rules:
            raise PipelineError(f"Two rules are called {name}.")
        self.rules[name] = Rule(self, name, entry, **options)
        return self.rules[name]

    def study(self, name: str) -> Study:
        return self.studies.setdefault(name, Study(self, name))

    def select(self, names: Iterable[str] | None) -> list[Study]:
        """The named studies, or all of them, in the order of their declaration."""
        wanted = set(self.studies if names is None else names)
        if unknown := sorted(wanted - set(self.studies)):
            known = ", ".join(self.studies)
            raise PipelineError(f"studies: there is no {unknown[0]!r}. Choose from {known}.")
        return [study for name, study in self.studies.items() if name in wanted]


def describe(targets: Iterable[Job]) -> dict[str, Any]:
    """How the targets and all that they need are made, by output, parents first."""
    found: dict[str, Any] = {}

    def visit(job: Job) -> None:
        if job.name not in found:
            for parent in job.parents:
                visit(parent)
            found[job.name] = {
                "rule": job.rule,
                "stage": job.entry,
                "key": job.key,
                "code": job.provenance["code"],
                "files": fingerprint(job.entry).files,
                "libraries": job.provenance["libraries"],
                "inputs": [parent.name for parent in job.parents],
                "parameters": job.parameters,
            }

    for target in targets:
        visit(target)
    return found
