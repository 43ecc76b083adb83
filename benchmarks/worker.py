"""The process that holds one library, and checks and times its calls on request."""

import contextlib
import importlib
import io
import math
import pickle
import signal
import sys
import time
import timeit
import warnings
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import threadpoolctl

from benchmarks import checks
from benchmarks.cells import Cell
from benchmarks.libraries import LIBRARIES, form
from benchmarks.operations import PROGRAMS, load_program

ROUND_SECONDS = 0.02
SAMPLE_SECONDS = 2e-4  # shorter calls are looped, so that reading the clock does not count
LONG_SECONDS = 0.2  # a first call this long owes little to cold caches, and counts as a round


class Worker:
    def __init__(self, name: str) -> None:
        self.name = name
        self.library = LIBRARIES[name]()
        self.context: Any = contextlib.nullcontext
        self.timer = timeit.Timer()

    def describe(self) -> str:
        """The version, and the kernels that the library chose."""
        if self.name in ("lanewise", "bare"):
            with contextlib.redirect_stdout(io.StringIO()) as configuration:
                self.library.xp.show_config()
            return "; ".join(" ".join(s.split()) for s in configuration.getvalue().splitlines())
        self.library.names["la"].inv(self.library.convert(np.eye(200)))  # loads LAPACK
        kernels = {
            " ".join(str(pool[key]) for key in ("internal_api", "architecture") if key in pool)
            + f" on {pool['num_threads']} threads"
            for pool in threadpoolctl.threadpool_info()
            if self.name == "numpy" or "numpy.libs" not in pool["filepath"]  # all load NumPy's
        }
        if self.name == "torch":
            kernels.add(f"ATen {self.library.xp.backends.cpu.get_cpu_capability()}")
        return f"{self.library.version()} ({', '.join(sorted(kernels))})"

    def peak(self) -> dict[str, float]:
        """The FMA peak of all our threads, in GFLOP/s."""
        native = importlib.import_module("lanewise._backend").native
        return {
            name: max(native.fma_peak(single) for _ in range(2)) * native.get_num_threads()
            for name, single in (("single", True), ("double", False))
        }

    def start(self, cell: Cell, inputs: Path) -> tuple[float, int]:
        """Set a cell up and check its result. Returns the first round's time and bytes moved."""
        operands, expected = pickle.loads(inputs.read_bytes())
        operands = cell.arrange([np.array(a) for a in operands])  # in memory that NumPy allocated
        names = self.names(cell, operands)
        setup, _, call = str(form(self.name, cell)).rpartition("; ")
        with self.context():
            exec(setup, names)
            call = self.library.compile(call, names)
            began = time.perf_counter()
            result = eval(call, names)
            first = time.perf_counter() - began
        several = isinstance(result, tuple | list)
        results = [self.library.to_numpy(part) for part in (result if several else [result])]
        if self.name == "bare":
            error = checks.product(results[0], *operands[:2])
        else:
            error = cell.operation.check(results if several else results[0], *operands, *expected)
        if not error <= checks.tolerance(cell.dtype):
            raise ArithmeticError(f"wrong result (error {error:.1e})")
        moved = sum(a.nbytes for a in (*operands, *results))
        del result, results
        self.timer = timeit.Timer(call, globals=names)
        return (
            first if first > LONG_SECONDS and cell.function not in PROGRAMS else self.time(),
            moved,
        )

    def names(self, cell: Cell, operands: list[checks.Array]) -> dict[str, Any]:
        """What the cell's form may refer to. Also chooses the context in which it runs."""
        names, convert = dict(self.library.names), self.library.convert
        is_program = cell.function in PROGRAMS
        self.context = contextlib.nullcontext
        if self.name == "lanewise" and cell.interface == "patch_numpy":
            self.context = self.library.xp.patch_numpy
            names.update(la=np.linalg, xp=np if is_program else np.linalg)
        elif self.name == "lanewise" and (is_program or cell.interface != "ndarray"):
            convert = self.library.xp.asarray
        names["operands"] = [convert(a) for a in operands]
        names.update(zip("abc", names["operands"], strict=False))
        if is_program:
            names["program"] = load_program(cell.function)[0]
        return names

    def time(self) -> float:
        """One round: the least time of a call."""
        best, calls = math.inf, 1
        with self.context():
            end = time.perf_counter() + ROUND_SECONDS
            while best == math.inf or time.perf_counter() < end:
                best = min(best, self.timer.timeit(calls) / calls)
                calls = math.ceil(SAMPLE_SECONDS / best)
        return best


def serve(name: str, connection: Connection) -> None:
    """Answer each (method, arguments) with (True, result) or (False, what went wrong)."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends us
    warnings.simplefilter("ignore")
    worker = Worker(name)
    with contextlib.suppress(EOFError):
        while True:
            method, arguments = connection.recv()
            try:
                connection.send((True, getattr(worker, method)(*arguments)))
            except Exception as error:
                connection.send((False, f"{type(error).__name__}: {error}".splitlines()[0]))


if __name__ == "__main__":
    serve(sys.argv[1], Connection(int(sys.argv[2])))
