"""Norms and condition numbers."""

from math import inf, nan
from typing import Any, Literal

from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .._backend import native
from .._typing import Axes, NDArray
from ._arguments import Operand, as_numbers, deliver, is_chunked
from ._products import _merged

MatrixOrder = int | float | Literal["fro", "nuc"]

# As ops::Norm in ext/ops/ops.hpp.
_ORDERS: dict[Any, int] = {
    order: i for i, order in enumerate(("fro", 1, -1, inf, -inf, 2, -2, "nuc"))
}


def _variant(function: str, name: str, order: Any) -> int:
    try:
        return _ORDERS[order]
    except (KeyError, TypeError):
        raise ValueError(
            f"{function}: {name} must be one of {tuple(_ORDERS)}, not {order!r}"
        ) from None


def matrix_norm(x: Operand, /, *, keepdims: bool = False, ord: MatrixOrder | None = "fro") -> Any:
    """A norm of each matrix.

    `ord` is "fro" (Frobenius), "nuc" (sum of singular values), 1 or -1 (largest or smallest column
    sum), inf or -inf (row sum), 2 or -2 (singular value).
    """
    norm = native.matrix_norm(x, _variant("matrix_norm", "ord", "fro" if ord is None else ord))
    return norm[..., None, None] if keepdims else norm


def cond(x: Operand, /, p: MatrixOrder | None = None) -> Any:
    """The condition number ‖x‖ ‖x⁻¹‖ in any `ord` of `matrix_norm`; inf if x is singular.

    `p` defaults to 2. Only 2 and -2 take rectangular matrices.
    """
    return native.cond(x, _variant("cond", "p", 2 if p is None else p))


def vector_norm(
    x: Operand, /, *, axis: Axes | None = None, keepdims: bool = False, ord: int | float = 2
) -> Any:
    """(Σ |x|^ord)^(1/ord) over `axis`, which defaults to all of them.

    `ord` inf or -inf gives the largest or smallest modulus, and 0 counts the entries that are not
    zero. The norm overflows or underflows only if its true value does.
    """
    p = None if ord == 2 else _power(ord)
    if not keepdims and (p is None or p >= 0):
        if axis == -1:
            return native.vector_norm(x, p, 1)
        ndim = getattr(x, "ndim", 0)
        if (axis is None and ndim in (1, 2)) or (ndim == 1 and axis == 0):
            return native.vector_norm(x, p, ndim)

    array = as_numbers("vector_norm", "x", x, lazy=True)
    if type(axis) is int:
        axes: tuple[int, ...] = (normalize_axis_index(axis, array.ndim, "axis"),)
    else:
        axes = normalize_axis_tuple(range(array.ndim) if axis is None else axis, array.ndim, "axis")
    norm = _norm_over(array, axes, p)
    if p is not None and p < 0 and 0 in [array.shape[i] for i in axes]:
        if p == -inf:
            raise ValueError(f"vector_norm: an empty axis of shape {array.shape} has no minimum")
        norm = norm + inf
    if keepdims:
        norm = norm.reshape([1 if i in axes else n for i, n in enumerate(array.shape)])
    return deliver(norm, x)


def _power(order: Any) -> float:
    try:
        power = nan if isinstance(order, str) else float(order)
    except TypeError:
        power = nan
    if power != power:
        raise ValueError(f"vector_norm: ord must be a real number, not {order!r}")
    # So large a power gives the same bits as infinity, and may not fit in single precision.
    return power if abs(power) < 1e30 else power * inf


def _norm_over(array: NDArray, axes: tuple[int, ...], p: float | None) -> Any:
    """Nothing is copied: axes are merged where their strides allow, and the kernel takes two at a
    time. Any more are reduced in turn, since a norm is the norm of its parts' norms."""
    if len(axes) == 1 and axes[0] >= array.ndim - 2:
        return native.vector_norm(array.swapaxes(axes[0], -1), p, 1)
    kept = [i for i in range(array.ndim) if i not in axes]
    if len(axes) == 1:
        return native.vector_norm(array.transpose(*kept, *axes), p, 1)
    if is_chunked(array):
        norm = array.transpose(*kept, *axes) if axes else array[..., None]
    else:
        inward = sorted(axes, key=lambda i: -abs(array.strides[i]))
        lengths = _merged([array.shape[i] for i in inward], [array.strides[i] for i in inward])
        norm = array.transpose(kept + inward).reshape([array.shape[i] for i in kept] + lengths)
    while norm.ndim > len(kept):
        norm = native.vector_norm(norm, p, min(norm.ndim - len(kept), 2))
        p = 1 if p == 0 else p
    return norm
