"""A constant right-hand factor, laid out once for the kernels."""

from typing import Any, final

import numpy as np

from .._backend import native
from .._typing import DType, NDArray
from ._arguments import Operand, as_numbers


@final
class Packed:
    """A matrix that `pack` has prepared for `x @ packed`, `matmul` and `gemm`. It never changes."""

    __module__ = "lanewise"
    __slots__ = ("_matrix", "_panels")
    __array_ufunc__ = None  # so that `ndarray @ packed` comes to __rmatmul__

    def __init__(self, b: Operand, /) -> None:
        matrix = as_numbers("pack", "b", b)
        if matrix.ndim != 2:
            raise ValueError(f"pack: expected one matrix, but b has shape {matrix.shape}")
        # The plain copy serves a product that promotes it, or whose route reads no panels.
        self._matrix = matrix.astype(matrix.dtype.newbyteorder("="), order="C")
        self._matrix.flags.writeable = False
        self._panels = native.pack(self._matrix)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._matrix.shape

    @property
    def dtype(self) -> DType:
        return self._matrix.dtype

    def __rmatmul__(self, x: Operand, /) -> Any:
        return native.matmul(x, self._matrix, self._panels, None)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray:
        return np.asarray(self._matrix.view(), dtype, copy=copy)

    def __reduce__(self) -> tuple[type["Packed"], tuple[NDArray]]:
        return Packed, (self._matrix,)  # The panels suit this CPU alone.

    def __repr__(self) -> str:
        return f"Packed(shape={self.shape}, dtype={self.dtype})"


def pack(b: Operand, /) -> Packed:
    """A copy of the matrix b, laid out for repeated use as the right-hand factor of a product."""
    return Packed(b)
