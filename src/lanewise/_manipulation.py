"""Manipulation functions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from ._array import Array, ArrayLike, operand, storage, wrap
from ._typing import Axes, Shape

__all__ = [
    "broadcast_arrays", "broadcast_shapes", "broadcast_to", "concat", "expand_dims", "flip",
    "moveaxis", "permute_dims", "repeat", "reshape", "roll", "squeeze", "stack", "tile", "unstack",
]  # fmt: skip


def broadcast_arrays(*arrays: ArrayLike) -> tuple[Array, ...]:
    """Views of the arrays with one common shape."""
    return tuple(map(wrap, np.broadcast_arrays(*map(storage, arrays))))


def broadcast_shapes(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    """The shape that arrays of the given shapes broadcast to."""
    return np.broadcast_shapes(*shapes)


def broadcast_to(x: ArrayLike, /, shape: Shape) -> Array:
    """A read-only view of `x` repeated to fill `shape`."""
    return wrap(np.broadcast_to(storage(x), shape))


def concat(arrays: Iterable[ArrayLike], /, *, axis: int | None = 0) -> Array:
    """The arrays joined along an existing axis, or flattened and joined if `axis` is None."""
    return wrap(np.concatenate([storage(x) for x in arrays], axis))


def expand_dims(x: ArrayLike, /, axis: Axes = 0) -> Array:
    """A view with new axes of length one at the given places in the result."""
    return wrap(np.expand_dims(storage(x), axis))


def flip(x: ArrayLike, /, *, axis: Axes | None = None) -> Array:
    """A view in reverse order along the given axes, or along all."""
    return wrap(np.flip(storage(x), axis))


def moveaxis(x: ArrayLike, source: Axes, destination: Axes, /) -> Array:
    """A view with some axes moved and the rest left in order."""
    return wrap(np.moveaxis(storage(x), source, destination))


def permute_dims(x: ArrayLike, /, axes: Sequence[int]) -> Array:
    """A view whose axis i is axis `axes[i]` of `x`."""
    return wrap(storage(x).transpose(axes))


def repeat(x: ArrayLike, repeats: ArrayLike, /, *, axis: int | None = None) -> Array:
    """Each element repeated along an axis, or in the flattened array."""
    counts = storage(repeats)
    if counts.dtype == np.uint64:  # NumPy will not narrow it to an index by itself.
        counts = counts.astype(np.intp)
    return wrap(storage(x).repeat(counts, axis))


def reshape(x: ArrayLike, /, shape: Shape, *, copy: bool | None = None) -> Array:
    """The same elements in a new shape, as a view if possible. One length may be −1."""
    return wrap(storage(x).reshape(shape, copy=copy))


def roll(x: ArrayLike, /, shift: int | tuple[int, ...], *, axis: Axes | None = None) -> Array:
    """The elements shifted cyclically along the given axes, or in the flattened array."""
    return wrap(np.roll(storage(x), operand(shift), axis))


def squeeze(x: ArrayLike, /, axis: Axes | None = None) -> Array:
    """A view without the given axes of length one, or without any."""
    return wrap(storage(x).squeeze(axis))


def stack(arrays: Iterable[ArrayLike], /, *, axis: int = 0) -> Array:
    """Arrays of one shape joined along a new axis."""
    return wrap(np.stack([storage(x) for x in arrays], axis))


def tile(x: ArrayLike, repetitions: tuple[int, ...], /) -> Array:
    """The whole array repeated along each axis."""
    return wrap(np.tile(storage(x), repetitions))


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Array, ...]:
    """The slices of `x` along an axis."""
    return tuple(map(wrap, np.unstack(storage(x), axis=axis)))
