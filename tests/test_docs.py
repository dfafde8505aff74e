"""The manual names only what exists."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", ["api.md", "theorems.md"])
def test_the_named_functions_and_tests_exist(page):
    files = [*(ROOT / "src").rglob("*.py"), *(ROOT / "tests").rglob("*.py")]
    known = {part for path in files for part in path.with_suffix("").parts}
    for path in files:
        definition = r"^ *(?:def |class |(?=\w+(?::| =)))(\w+)"
        known.update(re.findall(definition, path.read_text(encoding="utf-8"), re.MULTILINE))
    names = set()
    for line in (ROOT / "docs" / page).read_text(encoding="utf-8").splitlines():
        cells = line.split("|")[1:2] if page == "api.md" else line.split("|")[2:]
        for code in re.findall(r"`([^`]+)`", "".join(cells)):
            names.update(re.findall(r"\w+", code.replace(".py", "")))
    assert len(names) > 100
    assert names - known == set()


def test_the_api_example_runs():
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    namespace = {}
    exec(example, namespace)
    assert abs(namespace["final"].mean()) < 1e-10 < namespace["final"].std()
