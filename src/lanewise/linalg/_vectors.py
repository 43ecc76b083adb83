"""Products of vectors."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .._backend import native
from .._typing import DType, NDArray
from ._arguments import Operand, as_arrays, deliver, floating_dtype, is_ready
from ._products import matmul


def vecdot(x1: Operand, x2: Operand, /, *, axis: int = -1) -> Any:
    """Σ conj(x1) x2 along `axis`."""
    if axis == -1 and is_ready(x1) and is_ready(x2):
        return native.vecdot(x1, x2, 0)
    a, b, dtype = _vectors_last("vecdot", x1, x2, axis)
    if dtype.kind in "biu":
        dots = matmul(a[..., None, :], b[..., None])[..., 0, 0]
    else:
        dots = native.vecdot(a, b, 0).astype(dtype, copy=False)
    return deliver(dots, x1, x2)


def cross(x1: Operand, x2: Operand, /, *, axis: int = -1) -> Any:
    """The cross product of 3-vectors along `axis`."""
    if axis == -1 and is_ready(x1) and is_ready(x2):
        return native.cross(x1, x2, 0)
    a, b, dtype = _vectors_last("cross", x1, x2, axis, 3)
    if dtype.kind == "b":
        raise TypeError("cross: x1 and x2 both have dtype bool, which has no subtraction")
    if dtype.kind in "iu":
        ahead, behind = [1, 2, 0], [2, 0, 1]
        product = a[..., ahead] * b[..., behind] - a[..., behind] * b[..., ahead]
    else:
        product = native.cross(a, b, 0).astype(dtype, copy=False)
    return deliver(np.moveaxis(product, -1, axis), x1, x2)


def _vectors_last(
    function: str, x1: Operand, x2: Operand, axis: int, length: int | None = None
) -> tuple[NDArray, NDArray, DType]:
    """Both with `axis` last and, unless integers, fit for the kernels; and the result's dtype."""
    arrays = as_arrays(function, x1, x2, lazy=True)
    dtype = np.result_type(*(x.dtype for x in arrays))
    a, b = (_moved_last(x, normalize_axis_index(axis, x.ndim, function)) for x in arrays)
    if a.shape[-1] != b.shape[-1] or length not in (None, a.shape[-1]):
        expected = f"length {length}" if length else "the same length"
        raise ValueError(
            f"{function}: expected vectors of {expected} along axis {axis}, but x1 has shape "
            f"{arrays[0].shape} and x2 has shape {arrays[1].shape}"
        )
    if dtype.kind not in "biu":
        a, b = (x.astype(floating_dtype(dtype), copy=False) for x in (a, b))
    return a, b, dtype


def _moved_last(x: NDArray, axis: int) -> NDArray:
    return x.transpose(*range(axis), *range(axis + 1, x.ndim), axis)


def outer(x1: Operand, x2: Operand, /) -> Any:
    """The matrix of all products x1[i] x2[j]."""
    if is_ready(x1) and is_ready(x2):
        return native.outer(x1, x2, 0)
    a, b = as_arrays("outer", x1, x2, lazy=True)
    if a.ndim != 1 or b.ndim != 1:
        raise ValueError(
            f"outer: expected 1-D arrays, but x1 has shape {a.shape} and x2 has shape {b.shape}"
        )
    return deliver(a[:, None] * b, x1, x2)
