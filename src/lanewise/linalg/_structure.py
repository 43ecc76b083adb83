"""Functions that only pick out entries of matrices."""

import operator
from typing import Any

import numpy as np

from .._array import Array, wrap
from .._backend import native
from .._options import settings
from .._typing import DTypeLike
from ._arguments import Operand, as_matrices, deliver, doubled, is_ready


def matrix_transpose(x: Operand, /) -> Any:
    """A view with the last two axes swapped."""
    if type(x) is Array and x._array.ndim > 1:
        return wrap(x._array.mT)
    return deliver(as_matrices("matrix_transpose", x).swapaxes(-2, -1), x)


def diagonal(x: Operand, /, *, offset: int = 0) -> Any:
    """A read-only view of a diagonal of each matrix; a positive `offset` is above the main one."""
    if type(x) is Array and x._array.ndim > 1:
        return wrap(x._array.diagonal(offset, -2, -1))
    a = as_matrices("diagonal", x)
    return deliver(
        a.diagonal(offset, -2, -1) if type(a) is np.ndarray else np.diagonal(a, offset, -2, -1), x
    )


def trace(x: Operand, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Any:
    """The sum along a diagonal of each matrix."""
    offset = operator.index(offset)
    if dtype is None and is_ready(x) and abs(offset) < 2**31:
        return native.trace(x, offset)
    a = as_matrices("trace", x)
    if dtype is None and settings().in_double and a.dtype.kind in "fc":
        return deliver(np.trace(a, offset, -2, -1, doubled(a.dtype)).astype(a.dtype.type), x)
    return deliver(np.trace(a, offset, -2, -1, dtype), x)
