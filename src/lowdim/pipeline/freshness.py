"""Decides from receipts which outputs are out of date, and guards the results folder.

Snakemake's own test rests on file ages and on its .snakemake folder, so it reruns after a
touch and can serve a stale file after a copy. Here it is told the answer instead: a fresh
job's inputs are all `ancient`, and an outdated job hangs below a marker that must be remade.
"""

import fcntl
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from lowdim.pipeline.errors import PipelineError
from lowdim.pipeline.files import PARTIAL, Receipt, digest
from lowdim.pipeline.jobs import Job


@dataclass
class Freshness:
    root: Path
    _outdated: dict[Job, bool] = field(default_factory=dict)
    _lock: IO[str] | None = None

    @property
    def state(self) -> Path:
        return self.root / ".state"

    @property
    def marker(self) -> Path:
        return self.state / "outdated"

    def is_outdated(self, job: Job) -> bool:
        if job not in self._outdated:
            self._outdated[job] = not self._is_current(job)
            if self._outdated[job]:
                self.state.mkdir(parents=True, exist_ok=True)
                self.marker.touch()
                os.utime(self.marker, (1, 1))  # older than its input, the folder it is in
        return self._outdated[job]

    def will_run(self, job: Job) -> bool:
        """Whether the targets need `job` and it is outdated."""
        return self._outdated.get(job, False)

    def triggers(self, job: Job) -> list[str]:
        """The inputs that make Snakemake run `job`: none if it is fresh."""
        if not self.is_outdated(job):
            return []
        parents = [str(parent.output) for parent in job.parents if self.is_outdated(parent)]
        return parents or [str(self.marker)]

    def _is_current(self, job: Job) -> bool:
        if not job.output.exists():
            return False
        receipt = Receipt.read(self.root, job.output)
        intact = receipt is not None and receipt.sha256 == digest(job.output)
        if not intact and job.output.suffix == ".nc":
            from lowdim.pipeline import store  # slow to import, and seldom needed

            store.read(job.output, dask=False).close()  # refuse to overwrite what is not ours
        return intact and receipt is not None and receipt.key == job.key

    def start(self) -> None:
        """Take the results folder, clear a killed run's leftovers, and write the jobs' orders.

        The system frees the lock when this process dies, so none is ever left behind.
        """
        self.state.mkdir(parents=True, exist_ok=True)
        self._lock = (self.state / "lock").open("w")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise PipelineError(
                f"Another run is writing to {self.root}. Wait for it, or choose another name."
            ) from None
        for leftover in self.root.rglob(f"{PARTIAL}*"):
            leftover.unlink(missing_ok=True)
        for job in self._outdated:  # the fresh ones too, since a user may force them
            job.order_file.parent.mkdir(parents=True, exist_ok=True)
            job.order_file.write_text(job.order())
