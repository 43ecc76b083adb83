"""Searching functions."""

from __future__ import annotations

from typing import Literal

import numpy as np

from ._array import Array, ArrayLike, operand, storage, wrap
from ._typing import Axes

__all__ = ["argmax", "argmin", "count_nonzero", "nonzero", "searchsorted", "where"]


def argmax(x: ArrayLike, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The index of the first greatest element."""
    return wrap(np.argmax(storage(x), axis, keepdims=keepdims))


def argmin(x: ArrayLike, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The index of the first least element."""
    return wrap(np.argmin(storage(x), axis, keepdims=keepdims))


def count_nonzero(x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    """The number of nonzero elements."""
    return wrap(np.count_nonzero(storage(x), axis, keepdims=keepdims))


def nonzero(x: ArrayLike, /) -> tuple[Array, ...]:
    """The indices of the nonzero elements, one array for each axis."""
    return tuple(map(wrap, storage(x).nonzero()))


def searchsorted(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    *,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> Array:
    """The places in the ascending vector `x1` where `x2` would go."""
    return wrap(storage(x1).searchsorted(operand(x2), side, operand(sorter)))


def where(condition: ArrayLike, x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1` where the condition holds, and `x2` elsewhere."""
    return wrap(np.where(storage(condition), operand(x1), operand(x2)))
