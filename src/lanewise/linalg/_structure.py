"""Functions that only pick out entries of matrices."""

from typing import Any

import numpy as np

from .._options import settings
from .._typing import DTypeLike, NDArray
from ._arguments import Operand, as_numbers, deliver


def _matrices(function: str, x: Operand) -> NDArray:
    array = as_numbers(function, "x", x, lazy=True)
    if array.ndim < 2:
        raise ValueError(
            f"{function}: expected matrices, with at least two axes, but x has shape {array.shape}"
        )
    return array


def matrix_transpose(x: Operand, /) -> Any:
    """A view with the last two axes swapped."""
    return deliver(_matrices("matrix_transpose", x).swapaxes(-2, -1), x)


def diagonal(x: Operand, /, *, offset: int = 0) -> Any:
    """A read-only view of a diagonal of each matrix; a positive `offset` is above the main one."""
    return deliver(np.diagonal(_matrices("diagonal", x), offset, -2, -1), x)


def trace(x: Operand, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Any:
    """The sum along a diagonal of each matrix."""
    a = _matrices("trace", x)
    if dtype is None and settings().in_double and a.dtype.kind in "fc":
        wide = np.promote_types(a.dtype, np.float64)
        return deliver(np.trace(a, offset, -2, -1, wide).astype(a.dtype.type), x)
    return deliver(np.trace(a, offset, -2, -1, dtype), x)
