import contextlib
import os

import pytest

from lanewise._backend import native

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads it once, on import.


@pytest.fixture
def on_our_kernels():
    """A context manager that fails unless a kernel is called inside it."""

    @contextlib.contextmanager
    def watch():
        before = native.call_count()
        yield
        assert native.call_count() > before, "no kernel ran"

    return watch
