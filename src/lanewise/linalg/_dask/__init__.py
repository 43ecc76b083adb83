"""Lazy results for Dask arrays. Nothing imports this until one is passed.

A binding that meets a Dask array hands its name and arguments to `defer`.
"""

import functools
from collections.abc import Callable
from typing import Any

from . import factors, products, tall
from .stacks import map_kernel

# Those that can do more than map a kernel over the stack.
_RULES: dict[str, Callable[..., Any]] = {
    "matmul": products.matmul,
    "tensordot": products.tensordot,
    "vecdot": products.vecdot,
    "vector_norm": products.vector_norm,
    "matrix_norm": products.matrix_norm,
    "qr": tall.qr,
    "svd": tall.svd,
    "svdvals": tall.svdvals,
    "lstsq": tall.lstsq,
    "factor": factors.LazyFactor,
    "solve_with": factors.solve_with,
}


def defer(operation: str, *arguments: Any) -> Any:
    return _RULES.get(operation, functools.partial(map_kernel, operation))(*arguments)
