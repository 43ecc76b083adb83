"""Statistical functions. Without an `axis`, a reduction covers the whole array.

Reductions pass any `extra` keywords on to NumPy, because xarray sends some, such as `out=None`.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ._array import Array, ArrayLike, storage, wrap
from ._typing import Axes, DTypeLike

__all__ = ["cumulative_prod", "cumulative_sum", "max", "mean", "min", "prod", "std", "sum", "var"]


def sum(
    x: ArrayLike,
    /,
    *,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
    **extra: Any,
) -> Array:
    """The sum. Small integer types are widened unless `dtype` is given."""
    return wrap(storage(x).sum(axis, dtype, keepdims=keepdims, **extra))


def prod(
    x: ArrayLike,
    /,
    *,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
    **extra: Any,
) -> Array:
    """The product. Small integer types are widened unless `dtype` is given."""
    return wrap(storage(x).prod(axis, dtype, keepdims=keepdims, **extra))


def max(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, **extra: Any
) -> Array:
    """The greatest element, or NaN if there is one."""
    return wrap(storage(x).max(axis, keepdims=keepdims, **extra))


def min(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, **extra: Any
) -> Array:
    """The least element, or NaN if there is one."""
    return wrap(storage(x).min(axis, keepdims=keepdims, **extra))


def mean(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, **extra: Any
) -> Array:
    """The arithmetic mean."""
    return wrap(storage(x).mean(axis, keepdims=keepdims, **extra))


def var(
    x: ArrayLike,
    /,
    *,
    axis: Axes | None = None,
    correction: float = 0.0,
    keepdims: bool = False,
    **extra: Any,
) -> Array:
    """The variance, with divisor N − `correction`."""
    extra.setdefault("ddof", correction)
    return wrap(storage(x).var(axis, keepdims=keepdims, **extra))


def std(
    x: ArrayLike,
    /,
    *,
    axis: Axes | None = None,
    correction: float = 0.0,
    keepdims: bool = False,
    **extra: Any,
) -> Array:
    """The standard deviation, with divisor N − `correction`."""
    extra.setdefault("ddof", correction)
    return wrap(storage(x).std(axis, keepdims=keepdims, **extra))


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """The running sum along an axis, after a leading 0 if `include_initial`."""
    return wrap(
        np.cumulative_sum(storage(x), axis=axis, dtype=dtype, include_initial=include_initial)
    )


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """The running product along an axis, after a leading 1 if `include_initial`."""
    return wrap(
        np.cumulative_prod(storage(x), axis=axis, dtype=dtype, include_initial=include_initial)
    )
