"""A report of what the kernels run on."""

from ._backend import ISA, native, runnable_isas
from ._options import settings


def show_config() -> None:
    """Print the instruction set, threads and cache blocking in use."""
    kernels = native.configuration()
    caches = (f"L{level} {size >> 10} KiB" for level, size in enumerate(kernels["caches"], 1))
    facts = {
        "instruction set": f"{ISA}, {8 * kernels['vector_bytes']}-bit vectors",
        "available": ", ".join(runnable_isas()),
        "threads": settings().threads or native.get_num_threads(),
        "caches": ", ".join(caches),
        "float64 GEMM": "{} x {} register tile, {} x {} packed block".format(
            *kernels["tile"], *kernels["block"]
        ),
    }
    for name, fact in facts.items():
        print(f"{name + ':':17}{fact}")
