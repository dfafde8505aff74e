"""Prints docs/config.md from the models: ``python -m lowdim.config.reference``."""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel

from lowdim.config.run import Run

OPENING = """# Config

`config/config.yaml` holds the papers' scale, whose values stand below. An overlay file changes \
only the keys that it names; a list is replaced whole. An unknown key or an impossible value \
stops the run at once. [workflow.md](workflow.md) shows how to pass overlays.

This page is generated: `./run python -m lowdim.config.reference > docs/config.md`.
"""
LONGEST_VALUE = 70


def page(values: dict[str, Any]) -> str:
    """The page, given the paper-scale config."""
    lines = [OPENING]
    sections = {name: _model(field.annotation) for name, field in Run.model_fields.items()}
    header = ["| Key | Paper's scale | Meaning |", "|---|---|---|"]
    for name, model in sections.items():
        if model:
            lines += ["", f"## `{name}`", "", " ".join((inspect.getdoc(model) or "").split()), ""]
        if model or len(lines) == 1:
            lines += header
        lines += _rows(Run, name, values, "")
    return "\n".join(lines) + "\n"


def _model(annotation: Any) -> type[BaseModel] | None:
    """The model that an annotation names, also within a list, mapping or union."""
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model, get_args(annotation))), None)


def _rows(owner: type[BaseModel], name: str, values: dict[str, Any], prefix: str) -> Iterator[str]:
    field = owner.model_fields[name]
    model = _model(field.annotation)
    is_section = model is field.annotation
    if not is_section:
        text = json.dumps(values[name], ensure_ascii=False) if name in values else ""
        shown = "see the file" if len(text) > LONGEST_VALUE else text and f"`{text}`"
        meaning = " ".join((field.description or "").split()).replace("|", r"\|")
        yield f"| `{prefix}{name}` | {shown} | {meaning} |"
    if model:
        inner, joint = (values.get(name, {}), ".") if is_section else ({}, "[…].")
        for key in model.model_fields:
            yield from _rows(model, key, inner, prefix + name + joint)


if __name__ == "__main__":
    print(page(yaml.safe_load(Path("config/config.yaml").read_bytes())), end="")
