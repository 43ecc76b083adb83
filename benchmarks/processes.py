"""One process for each library, suspended except while it is being asked for something."""

import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

THREAD_VARIABLES = ("LANEWISE", "OMP", "OPENBLAS", "MKL")
# For each variable that caps a library's instructions, its value under `avx2` and `baseline`.
ISA_CAPS = {
    "OPENBLAS_CORETYPE": ("Haswell", "Nehalem"),
    "MKL_ENABLE_INSTRUCTIONS": ("AVX2", "SSE4_2"),
    "ATEN_CPU_CAPABILITY": ("avx2", "default"),
    "ONEDNN_MAX_CPU_ISA": ("AVX2", "SSE41"),
    "XLA_FLAGS": ("--xla_cpu_max_isa=AVX2", "--xla_cpu_max_isa=SSE4_2"),
    "NPY_DISABLE_CPU_FEATURES": (
        "X86_V4 AVX512_ICL AVX512_SPR",
        "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    ),
}


class CallError(Exception):
    """A library refused a call, or got it wrong."""


class CrashError(CallError):
    """A library took its process down."""


def environment(threads: int, isa: str | None) -> dict[str, str]:
    """Our own environment, less whatever would hold a peer back, plus the limits asked for."""
    dropped = {*ISA_CAPS, "OPENBLAS_L2_SIZE"}
    env = {name: value for name, value in os.environ.items() if name not in dropped}
    env |= {f"{prefix}_NUM_THREADS": str(threads) for prefix in THREAD_VARIABLES}
    env["JAX_PLATFORMS"] = "cpu"
    if isa:
        env["LANEWISE_ISA"] = isa
    if isa in ("avx2", "baseline"):
        env |= {name: values[isa == "baseline"] for name, values in ISA_CAPS.items()}
    return env


class Processes:
    """Starts a library's process when it is first needed, and again after a crash."""

    def __init__(self, threads: int, isa: str | None) -> None:
        self.environment = environment(threads, isa)
        self.running: dict[str, tuple[subprocess.Popen[bytes], Any]] = {}
        self.descriptions: dict[str, str] = {}
        # The children inherit this. It is the only limit that JAX's own pool obeys.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])

    def ask(self, library: str, method: str, *arguments: Any) -> Any:
        if library not in self.running:
            self.launch(library)
        process, connection = self.running[library]
        process.send_signal(signal.SIGCONT)
        try:
            connection.send((method, arguments))
            succeeded, answer = connection.recv()
        except (EOFError, ConnectionError):
            del self.running[library]
            raise CrashError(f"the process ended with status {process.wait()}") from None
        process.send_signal(signal.SIGSTOP)
        if not succeeded:
            raise CallError(answer)
        return answer

    def launch(self, library: str) -> None:
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            command = [sys.executable, "-m", "benchmarks.worker", library, str(theirs.fileno())]
            process = subprocess.Popen(
                command,
                cwd=Path(__file__).parents[1],
                env=self.environment,
                pass_fds=[theirs.fileno()],
            )
        self.running[library] = process, ours
        try:
            self.descriptions[library] = self.ask(library, "describe")
        except CallError as error:
            sys.exit(f"{library} did not start ({error}). To leave a peer out, use --peers.")

    def close(self) -> None:
        for process, _ in self.running.values():
            process.kill()
            process.wait()
