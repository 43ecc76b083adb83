"""Products of matrices and tensors."""

import math
import operator
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._backend import native
from .._options import settings
from .._typing import DTypeLike, NDArray
from ._arguments import Chunked, Operand, as_matrices, as_numbers, deliver, doubled
from ._packed import Packed
from ._product_arguments import as_requantisation, common_dtype


def matmul(x1: Operand, x2: Operand | Packed, /, *, out: Any = None) -> Any:
    """The matrix product. A 1-D x1 is a row and a 1-D x2 a column, whose axis the result lacks.

    `out` must have the result's shape and dtype, and overlap neither input.
    """
    if type(x2) is Packed:
        return native.matmul(x1, x2._matrix, x2._panels, out)
    return native.matmul(x1, x2, None, out)


def gemm(
    a: Operand,
    b: Operand | Packed,
    *,
    out: Any = None,
    alpha: complex = 1,
    beta: complex = 0,
    bias: Operand | None = None,
    activation: Literal["relu", "leaky_relu"] | None = None,
    negative_slope: float = 0.01,
    out_dtype: DTypeLike | None = None,
    scale: Operand | None = None,
    zero_point: int = 0,
) -> Any:
    """activation(alpha · a @ b + beta · out + bias), in one pass over the result.

    out
        Receives the result, as in `matmul`. It is read only if `beta` is not 0.
    bias
        Broadcasts against each matrix of the result: shape (n,) for one term a column, (m, 1) for
        one a row.
    activation
        "relu" replaces negative entries by 0; "leaky_relu" multiplies them by `negative_slope`.
    out_dtype
        A wider type in which to sum and return the product, such as int32 for int8 operands.
    scale, zero_point
        Requantise the int32 sums x of 8-bit operands to `out_dtype`, int8 or uint8, as
        clip(round(scale · x) + zero_point). `scale` broadcasts as `bias` does.
    """
    if activation is None:
        slope = None
    elif activation == "relu":
        slope = 0.0
    elif activation == "leaky_relu":
        slope = float(negative_slope)
    else:
        raise ValueError(
            f"gemm: activation must be 'relu', 'leaky_relu' or None, not {activation!r}"
        )
    if scale is not None or zero_point:
        scale = as_requantisation(scale, zero_point, out_dtype, beta)
    b, panels = (b._matrix, b._panels) if type(b) is Packed else (b, None)
    return native.gemm(a, b, panels, out, alpha, beta, bias, slope, out_dtype, scale, zero_point)


def tensordot(
    x1: Operand, x2: Operand, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2
) -> Any:
    """Contract the last `axes` axes of x1 with the first of x2, or the two lists of axes given."""
    try:
        a, b = as_numbers("tensordot", "x1", x1), as_numbers("tensordot", "x2", x2)
    except Chunked:
        return Chunked.defer("tensordot", x1, x2, axes)
    if type(axes) is not int and isinstance(axes, Sequence | np.ndarray):
        left, right = axes
        a, b, count = _summed_axes_inside(a, b, left, right)
    elif not 0 <= (count := operator.index(axes)) <= min(a.ndim, b.ndim):
        raise ValueError(
            f"tensordot: cannot contract {axes} axes of shapes {a.shape} and {b.shape}"
        )
    if count == 1 and b.ndim <= 2 and a.shape[-1] == len(b):
        return deliver(native.matmul(a, b, None, None), x1, x2)
    free = a.ndim - count
    rows, summed, cols = a.shape[:free], a.shape[free:], b.shape[count:]
    if summed != b.shape[:count]:
        raise ValueError(
            f"tensordot: the summed axes have lengths {summed} in x1, but {b.shape[:count]} in x2"
        )
    depth = math.prod(summed)
    if a.flags.c_contiguous and b.flags.c_contiguous:
        product = matmul(a.reshape(math.prod(rows), depth), b.reshape(depth, math.prod(cols)))
    else:
        m, n = _merged(rows, a.strides[:free]), _merged(cols, b.strides[count:])
        product = _contract(a.reshape(*m, depth), b.reshape(depth, *n))
    return deliver(product.reshape(rows + cols), x1, x2)


def _summed_axes_inside(
    a: NDArray, b: NDArray, left: Any, right: Any
) -> tuple[NDArray, NDArray, int]:
    """Views with those axes last in a and first in b, and their number."""
    left, right = normalize_axis_tuple(left, a.ndim), normalize_axis_tuple(right, b.ndim)
    if len(left) != len(right):
        raise ValueError(f"tensordot: cannot pair axes {left} of x1 with axes {right} of x2")
    # In the larger operand's order in memory, they have the best chance of merging without a copy.
    larger, side = (a, 0) if a.size >= b.size else (b, 1)
    pairs = sorted(zip(left, right, strict=True), key=lambda p: -abs(larger.strides[p[side]]))
    return (
        a.transpose([i for i in range(a.ndim) if i not in left] + [i for i, _ in pairs]),
        b.transpose([j for _, j in pairs] + [j for j in range(b.ndim) if j not in right]),
        len(pairs),
    )


def _merged(shape: Sequence[int], strides: Sequence[int]) -> list[int]:
    """The shape with the fewest axes, but at least one, that a view can take."""
    merged, outer_stride = [1], 0
    for length, stride in zip(shape, strides, strict=True):
        if length == 1:
            continue
        if merged[-1] != 1 and outer_stride != length * stride:
            merged.append(1)
        merged[-1] *= length
        outer_stride = stride
    return merged


def _contract(a: NDArray, b: NDArray) -> Any:
    """The last axis of a with the first of b. The longest other axis of each is a side of the
    matrices, and the rest are a stack.
    """
    if a.ndim == b.ndim == 2:
        return matmul(a, b)
    result = np.empty(a.shape[:-1] + b.shape[1:], common_dtype(a.dtype, b.dtype))
    a = a.reshape(a.shape[:-1] + (1,) * (b.ndim - 1) + a.shape[-1:])
    free = result.ndim - (b.ndim - 1)
    row = max(range(free), key=result.shape.__getitem__)
    col = max(range(free, result.ndim), key=result.shape.__getitem__)
    stack = [i for i in range(result.ndim) if i not in (row, col)]
    b = np.moveaxis(b, 0, -1)[(None,) * free]
    matmul(
        a.transpose(col, *stack, row, -1)[0],
        b.transpose(row, *stack, -1, col)[0],
        out=result.transpose(*stack, row, col),
    )
    return result


def matrix_power(x: Operand, n: int, /) -> Any:
    """x multiplied by itself n times, by repeated squaring; for n < 0, its inverse -n times."""
    a, n = as_matrices("matrix_power", x, square=True), operator.index(n)
    if n == 0:
        return deliver(np.zeros_like(a) + np.eye(a.shape[-1], dtype=a.dtype), x)
    if settings().in_double and a.dtype in (np.float32, np.complex64):  # to round only once
        return deliver(matrix_power(a.astype(doubled(a.dtype)), n).astype(a.dtype), x)
    base = native.inv(a, 0) if n < 0 else a
    power = base.copy() if n == 1 else base
    for bit in bin(abs(n))[3:]:
        power = native.matmul(power, power, None, None)
        if bit == "1":
            power = native.matmul(power, base, None, None)
    return deliver(power, x)
