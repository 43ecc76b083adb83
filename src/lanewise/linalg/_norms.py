"""Norms and condition numbers."""

from math import inf
from typing import Any, Literal

import numpy as np

from .._backend import native
from .._typing import Axes
from ._arguments import Operand, as_floating, deliver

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
    """(Σ |x|^ord)^(1/ord) over `axis`, which defaults to all of them."""
    size = abs(as_floating("vector_norm", x)[0])
    if ord == 0:
        norm = (size != 0).sum(axis, size.dtype, keepdims=True)
    elif ord in (inf, -inf):
        norm = (
            size.max(axis, keepdims=True, initial=0) if ord > 0 else size.min(axis, keepdims=True)
        )
    else:
        unit = size.max(axis, keepdims=True, initial=0)
        unit = np.where((unit > 0) & (unit < inf), unit, 1)
        total = ((size / unit) ** ord).sum(axis, np.float64, keepdims=True)
        norm = (total ** (1 / ord) * unit).astype(size.dtype)
    return deliver(norm if keepdims else norm.squeeze(axis), x)
