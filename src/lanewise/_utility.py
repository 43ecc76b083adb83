"""Utility functions.

Reductions pass any `extra` keywords on to NumPy, because xarray sends some, such as `out=None`.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ._array import Array, ArrayLike, storage, wrap
from ._typing import Axes

__all__ = ["all", "any", "diff"]


def all(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, **extra: Any
) -> Array:
    """Whether every element is nonzero."""
    return wrap(storage(x).all(axis, keepdims=keepdims, **extra))


def any(
    x: ArrayLike, /, *, axis: Axes | None = None, keepdims: bool = False, **extra: Any
) -> Array:
    """Whether some element is nonzero."""
    return wrap(storage(x).any(axis, keepdims=keepdims, **extra))


def diff(
    x: ArrayLike,
    /,
    *,
    axis: int = -1,
    n: int = 1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Array:
    """The `n`-th forward difference along an axis, after extending its ends."""
    ends = {"prepend": prepend, "append": append}
    given = {name: storage(end) for name, end in ends.items() if end is not None}
    return wrap(np.diff(storage(x), n, axis, **given))
