"""threadpoolctl lists and limits our pool, and importing us stays light."""

import subprocess
import sys

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import lanewise
from lanewise._backend import native


def output_of(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).strip()


def test_the_pool_is_listed():
    (pool,) = (pool for pool in threadpool_info() if pool["internal_api"] == "lanewise")
    assert pool["num_threads"] == native.get_num_threads()
    assert pool["version"] == lanewise.__version__


@pytest.mark.parametrize("user_api", [None, "blas"])
def test_limits_apply_and_are_lifted(user_api):
    before = native.get_num_threads()
    with threadpool_limits(1, user_api=user_api):
        assert native.get_num_threads() == 1
    assert native.get_num_threads() == before


def test_threadpoolctl_may_be_in_use_before_we_are_imported():
    code = (
        "import numpy, threadpoolctl; threadpoolctl.threadpool_info(); import lanewise;"
        "print([pool['internal_api'] for pool in threadpoolctl.threadpool_info()])"
    )
    assert output_of(code).count("lanewise") == 1


def test_importing_us_leaves_out_the_slow_parts_of_numpy():
    code = "import lanewise, sys; print(*sys.modules)"
    slow = {"numpy.ma", "numpy.random", "numpy.testing", "importlib.metadata"}
    assert not slow & set(output_of(code).split())
