"""Products of matrices and tensors."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._array import storage
from .._backend import native
from ._arguments import Operand, as_arrays, as_numbers, deliver


def matmul(x1: Operand, x2: Operand, /, *, out: Any = None) -> Any:
    """The matrix product. A 1-D x1 is a row and a 1-D x2 a column, whose axis the result lacks."""
    a, b = as_arrays("matmul", x1, x2)
    dtype = np.result_type(a, b)
    if dtype.kind in "biu":
        product = np.matmul(a, b)
    else:
        product = native.matmul(a.astype(dtype, copy=False), b.astype(dtype, copy=False), 0)
    if out is None:
        return deliver(product.astype(dtype, copy=False), x1, x2)
    np.copyto(storage(out), product)
    return out


def tensordot(
    x1: Operand, x2: Operand, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2
) -> Any:
    """Contract the last `axes` axes of x1 with the first of x2, or the two lists of axes given."""
    a, b = as_arrays("tensordot", x1, x2)
    pair = axes if isinstance(axes, Sequence) else (range(-axes, 0), range(axes))
    left, right = normalize_axis_tuple(pair[0], a.ndim), normalize_axis_tuple(pair[1], b.ndim)
    if [a.shape[i] for i in left] != [b.shape[i] for i in right]:
        raise ValueError(f"tensordot: axes {axes} do not match in shapes {a.shape} and {b.shape}")
    a, b = np.moveaxis(a, left, range(-len(left), 0)), np.moveaxis(b, right, range(len(right)))
    rows, cols = a.shape[: a.ndim - len(left)], b.shape[len(right) :]
    depth = math.prod(b.shape[: len(right)])
    product = matmul(a.reshape(math.prod(rows), depth), b.reshape(depth, math.prod(cols)))
    return deliver(product.reshape(rows + cols), x1, x2)


def matrix_power(x: Operand, n: int, /) -> Any:
    """x multiplied by itself n times, by repeated squaring; for n < 0, its inverse -n times."""
    a, n = as_numbers("matrix_power", "x", x), operator.index(n)
    if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
        raise ValueError(f"matrix_power: expected square matrices, but x has shape {a.shape}")
    if n == 0:
        return deliver(np.broadcast_to(np.eye(a.shape[-1], dtype=a.dtype), a.shape).copy(), x)
    base = native.inv(a, 0) if n < 0 else a
    power = base.copy() if n == 1 else base
    for bit in bin(abs(n))[3:]:
        power = matmul(power, power)
        if bit == "1":
            power = matmul(power, base)
    return deliver(power, x)
