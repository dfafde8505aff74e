"""Gathers the manuscript's sources into a bundle that stands alone, and compiles it."""

import io
import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from gzip import GzipFile
from pathlib import Path

from lowdim.pipeline.errors import PipelineError
from lowdim.reporting import latex, ledger


def bundle(
    sources: dict[str, Path],
    figures: dict[str, Path],
    reports: list[Path],
    run: dict[str, str],
    departures: dict[str, str],
    output: Path,
) -> None:
    """The LaTeX sources, figures and generated results, as arXiv takes them."""
    macros = ledger.macros(ledger.read_claims(reports))
    for path in reports:
        report = json.loads(path.read_bytes())
        macros |= report["macros"] | {f"study.{report['study']}": "1"}
    macros |= {f"run.{key}": latex.escape(text) for key, text in run.items()}
    macros["run.has_banner"] = "1" if run["banner"].strip() else "0"
    macros["run.departs"] = "1" if departures else "0"
    macros["run.departures"] = "\n".join(
        rf"\item \texttt{{{latex.escape(key)}}}: {latex.escape(value)}"
        for key, value in departures.items()
    )
    definitions = "".join(
        rf"\defineresult{{{key}}}{{{text}}}" + "\n" for key, text in macros.items()
    )
    members = {name: path.read_bytes() for name, path in sources.items()}
    members |= {f"figures/{name}.pdf": path.read_bytes() for name, path in figures.items()}
    members["results.tex"] = definitions.encode()
    # No names, owners or times, so that equal content gives equal bytes.
    with (
        output.open("wb") as file,
        GzipFile("", "wb", 1, file, mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as archive,
    ):
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def compile_pdf(bundle: Path, output: Path) -> None:
    """The manuscript. It is compiled from the bundle alone, which proves the bundle whole."""
    with tempfile.TemporaryDirectory() as folder, tarfile.open(bundle) as archive:
        for member in archive:
            path = Path(folder, member.name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())  # type: ignore[union-attr]
        finished = subprocess.run(
            ["latexmk", "-norc", "-pdf", "-interaction=nonstopmode", "-halt-on-error",
             "-file-line-error", "-no-shell-escape", "main.tex"],
            cwd=folder,
            env=os.environ | {"max_print_line": "1000"},
            capture_output=True,
        )  # fmt: skip
        log = Path(folder, "main.log")
        text = (log.read_bytes() if log.exists() else finished.stderr).decode(errors="replace")
        if finished.returncode:
            first = re.search(r"^(\S+:\d+:|!) .*(\n.*){0,6}", text, re.MULTILINE)
            raise PipelineError(f"LaTeX failed:\n{first[0] if first else text[-2000:]}")
        for warning in re.findall(r"^(?:Overfull|LaTeX Warning).*", text, re.MULTILINE):
            print(warning)
        shutil.copyfile(Path(folder, "main.pdf"), output)
