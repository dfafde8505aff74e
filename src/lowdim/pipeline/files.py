"""Atomic writes, and the receipt that says what each output was made from."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

PARTIAL = ".partial-"


def digest(path: Path) -> str:
    """SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name that becomes `path` on success.

    Nobody sees a torn file, and a reader that holds the old one open keeps it.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL}{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield partial
        with partial.open("rb") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@dataclass(frozen=True)
class Receipt:
    """The recipe `key` that an output was made from, and the `sha256` of what came out."""

    key: str
    sha256: str

    @staticmethod
    def location(root: Path, output: Path) -> Path:
        return root / ".state" / "receipts" / f"{output.relative_to(root)}.json"

    @classmethod
    def read(cls, root: Path, output: Path) -> "Receipt | None":
        """None if there is no usable receipt, in which case the output is rebuilt."""
        try:
            return cls(**json.loads(cls.location(root, output).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def write(self, root: Path, output: Path) -> None:
        with replacing(self.location(root, output)) as partial:
            partial.write_text(json.dumps(asdict(self)))
