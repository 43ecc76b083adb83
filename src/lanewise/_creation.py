"""Creation functions."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from ._array import Array, ArrayLike, check_device, operand, storage, wrap
from ._typing import Device, DTypeLike, Shape

__all__ = [
    "arange", "asarray", "empty", "empty_like", "eye", "from_dlpack", "full", "full_like",
    "linspace", "meshgrid", "ones", "ones_like", "tril", "triu", "zeros", "zeros_like",
]  # fmt: skip


def asarray(
    obj: Any,
    /,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
    copy: bool | None = None,
) -> Array:
    """`obj` as an Array, sharing its memory if it can. `copy` forces or forbids a copy."""
    check_device(device)
    array = storage(obj, dtype, copy)
    return obj if type(obj) is Array and array is obj._array else wrap(array)


def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Array:
    """An Array over the memory of another library's array."""
    return wrap(np.from_dlpack(x, device=device, copy=copy))


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Array:
    """The values from `start` up to but excluding `stop`, `step` apart; from 0 if given one end."""
    return wrap(np.arange(operand(start), operand(stop), operand(step), dtype=dtype, device=device))


def linspace(
    start: complex | Array,
    stop: complex | Array,
    /,
    num: int,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
    endpoint: bool = True,
) -> Array:
    """`num` evenly spaced values from `start` to `stop`."""
    check_device(device)
    return wrap(np.linspace(operand(start), operand(stop), num, endpoint, dtype=dtype))


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Array:
    """A matrix with ones on diagonal `k` and zeros elsewhere."""
    return wrap(np.eye(n_rows, n_cols, k, dtype=np.dtype(dtype), device=device))


def empty(shape: Shape, *, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """An array whose values are not set."""
    return wrap(np.empty(shape, dtype, device=device))


def empty_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: Device | None = None
) -> Array:
    """An array whose values are not set, with the shape and dtype of `x`."""
    return wrap(np.empty_like(storage(x), dtype, device=device))


def zeros(shape: Shape, *, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """An array of zeros."""
    return wrap(np.zeros(shape, dtype, device=device))


def zeros_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: Device | None = None
) -> Array:
    """An array of zeros, with the shape and dtype of `x`."""
    return wrap(np.zeros_like(storage(x), dtype, device=device))


def ones(shape: Shape, *, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """An array of ones."""
    return wrap(np.ones(shape, dtype, device=device))


def ones_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: Device | None = None
) -> Array:
    """An array of ones, with the shape and dtype of `x`."""
    return wrap(np.ones_like(storage(x), dtype, device=device))


def full(
    shape: Shape,
    fill_value: complex | Array,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Array:
    """An array that holds `fill_value` everywhere."""
    return wrap(np.full(shape, operand(fill_value), dtype, device=device))


def full_like(
    x: ArrayLike,
    /,
    fill_value: complex | Array,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Array:
    """An array that holds `fill_value` everywhere, with the shape and dtype of `x`."""
    return wrap(np.full_like(storage(x), operand(fill_value), dtype, device=device))


def meshgrid(*arrays: ArrayLike, indexing: Literal["xy", "ij"] = "xy") -> tuple[Array, ...]:
    """The coordinates of every point on the grid that the given vectors span."""
    return tuple(map(wrap, np.meshgrid(*map(storage, arrays), indexing=indexing)))


def tril(x: ArrayLike, /, *, k: int = 0) -> Array:
    """Each matrix with zeros above diagonal `k`."""
    return wrap(np.tril(storage(x), k))


def triu(x: ArrayLike, /, *, k: int = 0) -> Array:
    """Each matrix with zeros below diagonal `k`."""
    return wrap(np.triu(storage(x), k))
