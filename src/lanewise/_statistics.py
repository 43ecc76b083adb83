"""Statistical functions. Without an `axis`, a reduction covers the whole array."""

from __future__ import annotations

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
) -> Array:
    """The sum. Small integer types are widened unless `dtype` is given."""
    return wrap(storage(x).sum(axis, dtype, keepdims=keepdims))


def prod(
    x: ArrayLike,
    /,
    *,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
) -> Array:
    """The product. Small integer types are widened unless `dtype` is given."""
    return wrap(storage(x).prod(axis, dtype, keepdims=keepdims))


def max(x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    """The greatest element, or NaN if there is one."""
    return wrap(storage(x).max(axis, keepdims=keepdims))


def min(x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    """The least element, or NaN if there is one."""
    return wrap(storage(x).min(axis, keepdims=keepdims))


def mean(x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    """The arithmetic mean."""
    return wrap(storage(x).mean(axis, keepdims=keepdims))


def var(
    x: ArrayLike, /, *, axis: Axes | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """The variance, with divisor N − `correction`."""
    return wrap(storage(x).var(axis, ddof=correction, keepdims=keepdims))


def std(
    x: ArrayLike, /, *, axis: Axes | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """The standard deviation, with divisor N − `correction`."""
    return wrap(storage(x).std(axis, ddof=correction, keepdims=keepdims))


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
