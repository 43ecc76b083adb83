"""Scaling rows and columns by powers of two, which is exact, around an elimination."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._typing import NDArray
from ._failures import Arrays

Attempt = tuple[Arrays, Any]  # the results, and each matrix's Cause
_EXPONENT_OF_ZERO = -(2**20)


def balanced(
    redo: Callable[..., Attempt], function: str, a: NDArray, b: NDArray | None = None
) -> Attempt:
    """`solve`, `inv`, `det` or `slogdet`, by redo(function, *inputs) on 2⁻ʳ A 2⁻ᶜ, whose every row
    and column has an entry near 1.

    Rows may be scaled first or columns. The wrong order leaves smaller entries, which spoil the
    choice of pivots or underflow. Both are tried, so that systems which share A can still differ.
    """
    if b is not None and b.ndim == 1:
        (x,), causes = balanced(redo, function, a, b[:, None])
        return (x[..., 0],), causes
    exponents = _exponents(a)
    rows, cols = _largest(exponents, -1), _largest(exponents, -2)
    orders = (rows, _largest(exponents - rows, -2)), (_largest(exponents - cols, -1), cols)
    first, second = (_in_units(redo, function, a, b, *units) for units in orders)
    spreads = [
        _spread(exponents - r - c) + (0 if b is None else _spread(_exponents(b) - r))
        for r, c in orders
    ]
    wins = spreads[0] <= spreads[1]
    results = tuple(
        np.where(wins.reshape(wins.shape + (1,) * (x.ndim - wins.ndim)), x, y)
        for x, y in zip(first[0], second[0], strict=True)
    )
    return results, np.where(wins, first[1], second[1])


def _in_units(
    redo: Callable[..., Attempt],
    function: str,
    a: NDArray,
    b: NDArray | None,
    rows: NDArray,
    cols: NDArray,
) -> Attempt:
    top = cols.max(-1, keepdims=True)
    rows, cols = rows + top, cols - top
    a = times_power_of_two(a, -rows - cols)
    if function == "inv":
        (x,), causes = redo("inv", a)
        return (times_power_of_two(x, -(rows + cols).mT),), causes
    if b is not None:
        # Only ever upward: a column that overflows here belongs to a solution that does.
        lift = -np.minimum(_largest(_exponents(b) - rows, -2), 0)
        (x,), causes = redo("solve", a, times_power_of_two(b.astype(a.dtype), lift - rows))
        return (times_power_of_two(x, -lift - cols.mT),), causes

    shift = rows.sum((-2, -1)) + cols.sum((-2, -1))
    (sign, log), causes = redo("slogdet", a)
    log = log + shift * np.log(2)
    if function == "slogdet":
        return (sign, log), causes
    (det,), _ = redo("det", a)
    is_normal = np.isfinite(det) & (abs(det) >= np.finfo(det.dtype).tiny)
    return (np.where(is_normal, times_power_of_two(det, shift), sign * np.exp(log)),), causes


def times_power_of_two(x: Any, exponents: Any) -> NDArray:
    """`numpy.ldexp`, for complex numbers too."""
    result = np.array(np.broadcast_arrays(x, exponents)[0])
    for part in (result.real, result.imag) if result.dtype.kind == "c" else (result,):
        np.ldexp(part, exponents, out=part)
    return result


def _spread(exponents: NDArray) -> Any:
    """For each matrix, how far an entry other than zero lies below its column's largest."""
    below = _largest(exponents, -2) - exponents
    return below.max((-2, -1), initial=0, where=exponents > _EXPONENT_OF_ZERO // 2)


def _exponents(x: NDArray) -> NDArray:
    return np.where(x == 0, _EXPONENT_OF_ZERO, np.frexp(np.maximum(abs(x.real), abs(x.imag)))[1])


def _largest(exponents: NDArray, axis: int) -> NDArray:
    """The largest exponent in each line, or 0 for a line of zeros."""
    largest = exponents.max(axis, keepdims=True)
    return np.where(largest < _EXPONENT_OF_ZERO // 2, 0, largest)
