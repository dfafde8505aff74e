# Shared by the other files here: the checked `settings`, the `plan` and a few helpers.
import csv
import gc
import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

from snakemake.common.configfile import load_configfile
from snakemake.settings.types import DeploymentMethod

# Fingerprints hold many syntax trees, which the collector would scan again and again.
gc.set_threshold(200_000)

# Jobs run this checkout's code, on this interpreter unless conda gives them another.
sys.path.insert(0, str(Path("src").resolve()))
os.environ.update(PATH=os.pathsep.join([str(Path(sys.executable).parent), os.getenv("PATH", "")]))

from lowdim.config.run import ConfigError, departures, validate
from lowdim.pipeline.errors import PipelineError
from lowdim.pipeline.fingerprint import summary
from lowdim.pipeline.freshness import Freshness
from lowdim.pipeline.jobs import SourceFile
from lowdim.pipeline.plan import Plan, describe

CONDA_ENVIRONMENT = "workflow/envs/lowdim.yaml"


@contextmanager
def user_errors():
    """Stop with the message alone: a traceback would bury it."""
    try:
        yield
    except (ConfigError, PipelineError) as error:
        stop(str(error))
    except OSError as error:
        where = error.filename or Path("results")
        stop(f"Cannot use {where}: {error.strerror}. Check its disk and rights, and run again.")


def stop(message):
    print(f"error: {message}", file=sys.stderr, flush=True)
    os._exit(1)  # Snakemake wraps any exception, SystemExit too, in a traceback


def output_paths(jobs):
    return [str(job.output) for job in jobs]


def job_inputs(job):
    """A job's inputs; see lowdim.pipeline.freshness. A cluster node is told what to run."""
    with user_errors():
        triggers = freshness.triggers(job) if workflow.is_main_process else []
    return triggers + [ancient(path) for path in output_paths(job.parents) if path not in triggers]


def declared_output(spec):
    """A rule's output, flagged for `snakemake --report` if the rule has a category."""
    if not spec.category:
        return spec.pattern()
    return report(
        spec.pattern(),
        caption="../report/caption.rst",
        category=spec.category,
        labels={"name": "{job}", "format": spec.suffix[1:]},
    )


def require_latex(job):
    """Find out before any computing that the last job would fail."""
    if freshness.will_run(job) and not shutil.which("latexmk"):
        raise PipelineError("latexmk is missing. Start with ./run snakemake, which sees to TeX.")


with user_errors():
    settings = validate(config)
    paper = validate(load_configfile("config/config.yaml"))

with open("reference/published.csv", encoding="utf-8-sig", newline="") as table:
    published = list(csv.DictReader(table, restval=""))
uses_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
plan = Plan(
    root=Path("results", settings.name),
    seed=settings.seed,
    published=published,
    environment=SourceFile(CONDA_ENVIRONMENT).sha256 if uses_conda else "",
)
freshness = Freshness(plan.root)
