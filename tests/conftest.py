import contextlib
import os

import every_isa
import pytest
from threadpoolctl import ThreadpoolController

from lanewise._backend import native

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads it once, on import.

pytest.register_assert_rewrite("accuracy", "checks")


def pytest_configure(config):
    every_isa.register(config)
    # NumPy only checks small results here, and its idle workers would spin against ours.
    ThreadpoolController().select(internal_api="openblas").limit(limits=1)


@pytest.fixture
def on_our_kernels():
    """A context manager that fails unless a kernel is called inside it."""

    @contextlib.contextmanager
    def watch():
        before = native.call_count()
        yield
        assert native.call_count() > before, "no kernel ran"

    return watch
