"""Names for the argument types that recur across the namespace."""

from typing import Any, Literal, TypeAlias

import numpy as np

NDArray: TypeAlias = np.ndarray[tuple[Any, ...], np.dtype[Any]]
DType: TypeAlias = np.dtype[Any]
DTypeLike: TypeAlias = DType | type[Any] | str
Device: TypeAlias = Literal["cpu"]
Shape: TypeAlias = int | tuple[int, ...]
Axes: TypeAlias = int | tuple[int, ...]
