"""Turns what users pass into ndarrays that the kernels can read."""

from typing import Any, cast

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike

from .._array import Array, storage, wrap
from .._typing import DType, NDArray

Operand = Array | ArrayLike

# Where the arguments are not x, or x1 and x2.
_NAMES = {
    "lstsq": ("a", "b"),
    "solve_triangular": ("a", "b"),
    "lu_solve": ("the factor", "b"),
    "cho_solve": ("l", "b"),
    "eigh": ("x", "b"),
    "eigvalsh": ("x", "b"),
}


class Chunked(TypeError):
    """An argument is a Dask array. The bindings catch this and return `defer`'s results instead."""

    @staticmethod
    def defer(operation: str, *arguments: Any) -> Any:
        from . import _dask  # Only now, since Dask is optional and slow to import.

        return _dask.defer(operation, *arguments)


def is_chunked(x: Any) -> bool:
    kind = type(x)
    return kind is not ndarray and kind is not Array and kind.__module__.startswith("dask.array")


def is_ready(x: Any) -> bool:
    """Whether x is in memory, and of a dtype that the kernels compute in."""
    array = x._array if type(x) is Array else x
    return type(array) is ndarray and array.dtype.char in "fdFD"


def as_numbers(function: str, name: str, x: Any, *, lazy: bool = False) -> NDArray:
    """`x` as an ndarray of booleans, integers, or floating-point numbers up to double precision.

    A Dask array is never gathered. With `lazy` it comes back as it is, for a caller that needs only
    what it has in common with an ndarray.
    """
    array = x._array if type(x) is Array else x
    if type(array) is not ndarray:
        array = _as_array(function, name, x, lazy)
    dtype = array.dtype
    if dtype.char in "fdFD":
        return array
    if (dtype.kind not in "biufc" and dtype.name != "bfloat16") or dtype.char in "gG":
        raise TypeError(
            f"{function}: {name} has dtype {dtype}, but only booleans, integers, and real or "
            "complex numbers up to double precision are supported"
        )
    return array


def _as_array(function: str, name: str, x: Any, lazy: bool) -> NDArray:
    if is_chunked(x):
        if not lazy:
            raise Chunked(f"{function}: {name} cannot be a Dask array; gather it with .compute()")
        return cast(NDArray, x)
    if hasattr(type(x), "__dask_graph__") and x.__dask_graph__() is not None:
        raise TypeError(
            f"{function}: {name} is a lazy {type(x).__name__}; pass the Dask array that it holds, "
            "or gather it with .compute()"
        )
    try:
        return storage(x)
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{function}: {name}: {error}") from None


def as_matrices(function: str, x: Any, *, square: bool = False) -> NDArray:
    """`x` as numbers with at least two axes. It may be a Dask array."""
    array = as_numbers(function, "x", x, lazy=True)
    if array.ndim < 2 or (square and array.shape[-1] != array.shape[-2]):
        expected = "square matrices" if square else "matrices, with at least two axes"
        raise ValueError(f"{function}: expected {expected}, but x has shape {array.shape}")
    return array


def as_arrays(function: str, *arguments: Any, lazy: bool = False) -> list[NDArray]:
    if len(arguments) == 1:
        return [as_numbers(function, "x", arguments[0], lazy=lazy)]
    named = zip(_NAMES.get(function, ("x1", "x2")), arguments, strict=True)
    return [as_numbers(function, name, x, lazy=lazy) for name, x in named]


def floating_dtype(dtype: DType) -> DType:
    """The dtype in which such numbers are factored."""
    if dtype.kind in "biu":
        return np.dtype(np.float64)
    return np.dtype(np.float32) if dtype.itemsize == 2 else dtype.newbyteorder("=")


def doubled(dtype: DType) -> DType:
    """The double-precision dtype of the same kind, real or complex."""
    return np.promote_types(dtype, np.float64)


def addressable(array: NDArray, dtype: DType) -> NDArray:
    """`array` in that dtype, aligned, and with strides that are whole entries.

    A broadcast axis stays one: its entries are converted once.
    """
    whole_entries = not any(stride % array.itemsize for stride in array.strides)
    if array.dtype == dtype and array.flags.aligned and whole_entries:
        return array
    if all(array.strides):
        return array.astype(dtype)
    distinct = array[tuple(slice(None if stride else 1) for stride in array.strides)]
    return np.broadcast_to(distinct.astype(dtype), array.shape)


def as_floating(function: str, *arguments: Any) -> tuple[NDArray, ...]:
    """The arguments in their common floating dtype. The bindings call this for any that is not."""
    arrays = as_arrays(function.removeprefix("generalized_"), *arguments)
    dtype = np.result_type(*(floating_dtype(array.dtype) for array in arrays))
    return tuple(addressable(array, dtype) for array in arrays)


def deliver(result: Any, *arguments: Any) -> Any:
    """The result as an Array if any argument is one; else as it is, or as a scalar if it is 0-d."""
    for argument in arguments:
        if type(argument) is Array and not is_chunked(result):
            return wrap(result)
    return result[()] if result.ndim == 0 else result
