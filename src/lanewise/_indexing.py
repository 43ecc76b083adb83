"""Indexing functions."""

from __future__ import annotations

import numpy as np

from ._array import Array, ArrayLike, storage, unwrap_all, wrap

__all__ = ["take", "take_along_axis"]


def take(x: ArrayLike, indices: ArrayLike, /, *, axis: int | None = None) -> Array:
    """The slices of `x` at `indices` along an axis."""
    return wrap(storage(x).take(unwrap_all(indices), axis))


def take_along_axis(x: ArrayLike, indices: ArrayLike, /, *, axis: int = -1) -> Array:
    """From each vector along an axis, the elements that the matching vector of `indices` names."""
    return wrap(np.take_along_axis(storage(x), storage(indices), axis))
