"""The examples in the manual run, and on our kernels."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.one_isa

ROOT = Path(__file__).parents[1]
EXAMPLES = {
    page.name: re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


@pytest.mark.parametrize("page", [page for page in EXAMPLES if EXAMPLES[page]])
def test_examples_run_on_our_kernels(page, on_our_kernels):
    names = {}
    for example in EXAMPLES[page]:
        with on_our_kernels():
            exec(example, names)
