"""Data types and the functions on them.

An Array's dtype is a `numpy.dtype`. The names here are NumPy's scalar types, which compare equal to
those: the float64 dtype object also equals None, which misleads code that tests `dtype == float64`.
"""

from __future__ import annotations

import builtins
from typing import Any, NamedTuple

import numpy as np

from ._array import Array, ArrayLike, check_device, storage, unwrap_all, wrap
from ._typing import Device, DType, DTypeLike

__all__ = [
    "astype", "bool", "can_cast", "complex64", "complex128", "finfo", "float16", "float32",
    "float64", "iinfo", "int8", "int16", "int32", "int64", "isdtype", "result_type", "uint8",
    "uint16", "uint32", "uint64",
]  # fmt: skip

bool = np.bool
int8 = np.int8
int16 = np.int16
int32 = np.int32
int64 = np.int64
uint8 = np.uint8
uint16 = np.uint16
uint32 = np.uint32
uint64 = np.uint64
float16 = np.float16
float32 = np.float32
float64 = np.float64
complex64 = np.complex64
complex128 = np.complex128


class FloatInfo(NamedTuple):
    """The limits of a floating type as Python numbers; those after `dtype` are NumPy's extras."""

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType
    tiny: float
    smallest_subnormal: float
    resolution: float
    precision: int
    nmant: int
    minexp: int
    maxexp: int


def astype(
    x: ArrayLike, dtype: DTypeLike, /, *, copy: builtins.bool = True, device: Device | None = None
) -> Array:
    """`x` cast to `dtype`. With `copy=False`, `x` itself if it has that dtype."""
    check_device(device)
    array = storage(x).astype(dtype, copy=copy)
    return x if type(x) is Array and array is x._array else wrap(array)


def can_cast(from_: DTypeLike | Array, to: DTypeLike, /) -> builtins.bool:
    """Whether the promotion rules allow a cast from one dtype to another."""
    return np.can_cast(unwrap_all(from_), to)


def finfo(type: DTypeLike | Array, /) -> FloatInfo:
    """The limits of a floating type, or of the parts of a complex one."""
    limits = np.finfo(np.result_type(unwrap_all(type)))
    fields = (getattr(limits, name) for name in FloatInfo._fields)
    return FloatInfo._make(x.item() if isinstance(x, np.generic) else x for x in fields)


def iinfo(type: DTypeLike | Array, /) -> np.iinfo[Any]:
    """The limits of an integer type."""
    return np.iinfo(np.result_type(unwrap_all(type)))


def isdtype(dtype: DType | type[Any], kind: DTypeLike | tuple[DTypeLike, ...]) -> builtins.bool:
    """Whether `dtype` is of a kind, such as "integral" or "real floating", or of any of several."""
    return np.isdtype(dtype, kind)


def result_type(*arrays_and_dtypes: ArrayLike | DTypeLike) -> DType:
    """The dtype that the given arrays, scalars and dtypes promote to."""
    return np.result_type(*unwrap_all(arrays_and_dtypes))
