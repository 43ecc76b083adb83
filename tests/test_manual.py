"""The examples in the manual run, and on our kernels."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.one_isa

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.parametrize(
    "page",
    [
        "accuracy.md",
        "array-api.md",
        "dask.md",
        "eigenproblems.md",
        "jacobi.md",
        "numpy.md",
        "products.md",
        "scikit-learn.md",
        "solvers.md",
    ],
)
def test_examples_run_on_our_kernels(page, on_our_kernels):
    examples = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert examples
    names = {}
    for example in examples:
        with on_our_kernels():
            exec(example, names)
