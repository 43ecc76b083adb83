"""Sorting functions. A descending sort runs backwards over the data, so that ties keep order."""

from __future__ import annotations

import numpy as np

from ._array import Array, ArrayLike, storage, wrap

__all__ = ["argsort", "sort"]


def argsort(
    x: ArrayLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Array:
    """The indices that sort `x` along an axis."""
    array = storage(x)
    if not descending:
        return wrap(array.argsort(axis, stable=stable))
    from_the_end = np.flip(array, axis).argsort(axis, stable=stable)
    return wrap(array.shape[axis] - 1 - np.flip(from_the_end, axis))


def sort(
    x: ArrayLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Array:
    """A copy of `x` sorted along an axis."""
    array = storage(x)
    # Among equal reals only ±0 can be told apart, and NumPy's unstable sort is far faster.
    stable = stable and (array.dtype.kind == "c" or (array.dtype.kind == "f" and not array.all()))
    if not descending:
        return wrap(np.sort(array, axis, stable=stable))
    return wrap(np.flip(np.sort(np.flip(array, axis), axis, stable=stable), axis))
