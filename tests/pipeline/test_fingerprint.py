import pytest

from lowdim.pipeline import fingerprint as module
from lowdim.pipeline.errors import PipelineError

FILES = {
    "__init__.py": "",
    "__init__.pyi": "from .lazy import export as export",
    "lazy.py": "def export(): return 1",
    "pipeline/__init__.py": "",
    "pipeline/runner.py": "import json",
    "deep.py": "import scipy.special\nSCALE = 1",
    "library.py": 'def f():\n    """Doc."""\n    from .deep import SCALE\n    return SCALE',
    "other.py": "import numba\ndef g(): return 2",
    "typed.py": "T = int",
    "study.py": """
from typing import TYPE_CHECKING
from lowdim import export, other
from lowdim.library import f
if TYPE_CHECKING:
    from lowdim.typed import T
def _helper(): return f() + 10  # note
def first(): return _helper() + export()
def second(): return other.g() + 20
""",
}


@pytest.fixture
def digests(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "SOURCE_ROOT", tmp_path)

    def clear():
        for function in vars(module).values():
            getattr(function, "cache_clear", lambda: None)()

    def compute(file="", old="", new=""):
        assert old in FILES.get(file, "")
        for name, text in FILES.items():
            path = tmp_path / "lowdim" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text.replace(old, new) if name == file else text)
        clear()
        return {name: module.fingerprint(f"lowdim.study:{name}") for name in ("first", "second")}

    yield compute
    clear()


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("study.py", "# note", "# another note", set()),
        ("library.py", "Doc.", "Other words.", set()),
        ("study.py", "f() + 10", "(f()\n + 10)", set()),
        ("typed.py", "int", "float", set()),
        ("study.py", "10", "11", {"first"}),
        ("study.py", "20", "21", {"second"}),
        ("deep.py", "SCALE = 1", "SCALE = 1.0", {"first"}),
        ("lazy.py", "1", "2", {"first"}),
        ("other.py", "2", "3", {"second"}),
        ("pipeline/runner.py", "json", "os", {"first", "second"}),
    ],
)
def test_an_edit_changes_the_stages_that_reach_it(digests, file, old, new, changed):
    before, after = digests(), digests(file, old, new)
    assert {name for name in before if before[name].code != after[name].code} == changed


def test_libraries_follow_the_imports(digests):
    found = digests()
    assert found["first"].libraries == ("scipy",)
    assert found["second"].libraries == ("llvmlite", "numba")


def test_a_missing_stage_is_named(digests):
    digests()
    with pytest.raises(PipelineError, match="no stage called third"):
        module.fingerprint("lowdim.study:third")
