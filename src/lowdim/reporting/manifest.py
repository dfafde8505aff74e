"""Ties each figure and table to the rule, inputs, parameters and code that made it."""

import json
from pathlib import Path
from typing import Any

TABLE = r"\begin{tabular}"


def write(recipes: dict[str, Any], reports: list[Path], after: list[Any], output: Path) -> None:
    """The manifest. It waits for the outputs in `after`, so that it lists only what exists."""
    tables = {
        name: f"reports/{path.name}"
        for path in reports
        for name, text in json.loads(path.read_bytes())["macros"].items()
        if text.startswith(TABLE)
    }
    figures = {Path(name).stem: name for name in recipes if recipes[name]["rule"] == "figure"}
    content = {"figures": figures, "tables": tables, "outputs": recipes}
    output.write_text(json.dumps(content, indent=1) + "\n")
