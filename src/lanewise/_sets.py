"""Set functions. Unique values come in ascending order, and no NaN equals another."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ._array import Array, ArrayLike, operand, storage, wrap

__all__ = ["isin", "unique_all", "unique_counts", "unique_inverse", "unique_values"]


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def isin(x1: ArrayLike, x2: ArrayLike, /, *, invert: bool = False) -> Array:
    """Whether each element of `x1` occurs in `x2`."""
    return wrap(np.isin(operand(x1), operand(x2), invert=invert))


def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """The unique values, where each first occurs, the indices that rebuild `x`, and the counts."""
    parts = np.unique(
        storage(x), return_index=True, return_inverse=True, return_counts=True, equal_nan=False
    )
    return UniqueAllResult._make(map(wrap, parts))


def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """The unique values, and how often each occurs."""
    parts = np.unique(storage(x), return_counts=True, equal_nan=False)
    return UniqueCountsResult._make(map(wrap, parts))


def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """The unique values, and the indices into them that rebuild `x`."""
    parts = np.unique(storage(x), return_inverse=True, equal_nan=False)
    return UniqueInverseResult._make(map(wrap, parts))


def unique_values(x: ArrayLike, /) -> Array:
    """The unique values."""
    return wrap(np.unique(storage(x), equal_nan=False))
