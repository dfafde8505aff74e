"""The examples in docs/msim.md, which carry their own assertions."""

import re
from pathlib import Path


def test_the_examples_run_in_order():
    page = (Path(__file__).parents[2] / "docs" / "msim.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, flags=re.DOTALL)
    assert examples
    namespace = {}
    for example in examples:
        exec(example, namespace)
