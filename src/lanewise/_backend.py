"""Chooses the kernel module for this CPU, and its thread limit."""

import importlib
import importlib.util
import os
from typing import Any


def runnable_isas() -> list[str]:
    """The instruction sets that this CPU runs and this build has, best first."""
    supported = importlib.import_module("lanewise._probe").supported()
    return [isa for isa in supported if importlib.util.find_spec(f"lanewise._kernels_{isa}")]


def _choose_isa() -> str:
    runnable = runnable_isas()
    if not runnable:
        raise ImportError("this build of lanewise has no kernels that this CPU runs")
    isa = os.environ.get("LANEWISE_ISA") or runnable[0]
    if isa not in runnable:
        raise ImportError(
            f"LANEWISE_ISA is {isa!r}, but this CPU and build offer only {', '.join(runnable)}"
        )
    return isa


def _choose_threads(cores: int) -> int:
    if own := os.environ.get("LANEWISE_NUM_THREADS", "").strip():
        if not own.isdecimal() or int(own) < 1:
            raise ImportError(f"LANEWISE_NUM_THREADS must be a positive integer, not {own!r}")
        return int(own)
    # Not ours to refuse. OpenMP allows a list, with one count for each level of nesting.
    shared = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(int(shared) or cores, cores) if shared.isdecimal() else cores


ISA = _choose_isa()
native: Any = importlib.import_module(f"lanewise._kernels_{ISA}")
native.set_num_threads(min(_choose_threads(native.get_num_threads()), 2**30))
