"""For tests that change the whole process, or could crash it."""

import functools
import os
import subprocess
import sys
from pathlib import Path


def run_python(code, **environment):
    """The finished interpreter, which could import this folder's modules."""
    preamble = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
    command = [sys.executable, "-X", "faulthandler", "-c", preamble + code]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | environment
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def in_own_process(test):
    """Run the test in a fresh interpreter with four threads, which must end cleanly."""

    @functools.wraps(test)
    def launch():
        code = f"import {test.__module__} as tests; tests.{test.__name__}.__wrapped__()"
        process = run_python(code, LANEWISE_NUM_THREADS="4")
        assert process.returncode == 0, process.stderr

    return launch
