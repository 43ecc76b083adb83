"""Products of vectors."""

from typing import Any

import numpy as np

from ._arguments import Operand, as_arrays, deliver
from ._products import matmul


def vecdot(x1: Operand, x2: Operand, /, *, axis: int = -1) -> Any:
    """Σ conj(x1) x2 along `axis`."""
    a, b = (np.moveaxis(x, axis, -1) for x in as_arrays("vecdot", x1, x2))
    return deliver(matmul(a.conj()[..., None, :], b[..., None])[..., 0, 0], x1, x2)


def cross(x1: Operand, x2: Operand, /, *, axis: int = -1) -> Any:
    """The cross product of 3-vectors along `axis`."""
    return deliver(np.linalg.cross(*as_arrays("cross", x1, x2), axis=axis), x1, x2)


def outer(x1: Operand, x2: Operand, /) -> Any:
    """The matrix of all products x1[i] x2[j]."""
    a, b = as_arrays("outer", x1, x2)
    if a.ndim != 1 or b.ndim != 1:
        raise ValueError(
            f"outer: expected 1-D arrays, but x1 has shape {a.shape} and x2 has shape {b.shape}"
        )
    return deliver(a[:, None] * b, x1, x2)
