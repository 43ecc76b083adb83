"""Converts or refuses the arguments of products. The bindings call this for any not ready."""

import functools
import operator
from typing import Any, NoReturn

import numpy as np

from .._array import storage
from .._typing import DType, NDArray
from ._arguments import addressable, as_numbers, doubled

NAMES = {"matmul": ("x1", "x2"), "gemm": ("a", "b")}
BYTES = (np.dtype(np.int8), np.dtype(np.uint8))


def is_half(dtype: DType) -> bool:
    return dtype.name in ("float16", "bfloat16")


def common_dtype(a: DType, b: DType) -> DType:
    """NumPy's promotion, in which bfloat16 counts as float32 beside any other type."""
    if a != b:
        a, b = (np.dtype(np.float32) if x.name == "bfloat16" else x for x in (a, b))
    return np.promote_types(a, b)


@functools.cache
def product_dtypes(a: DType, b: DType, out: Any, requantises: bool) -> tuple[DType, DType, DType]:
    """The dtypes in which the kernels read a and b, and write the result."""
    common = common_dtype(a, b)
    if requantises:
        if a not in BYTES or b not in BYTES or out is None or np.dtype(out) not in BYTES:
            raise TypeError(
                "gemm: scale needs a, b and out_dtype to be int8 or uint8, "
                f"but they are {a}, {b} and {out and np.dtype(out)}"
            )
        return a, b, np.dtype(out)
    out = common if out is None else as_numbers("gemm", "the result", np.empty(0, out)).dtype
    if not out.isnative or not np.can_cast(common, out):
        raise TypeError(
            f"gemm: out_dtype must be a native type that holds every {common}, but it is {out}; "
            "to requantise integers, give a scale"
        )
    # The kernels widen these by themselves.
    if out == np.int32 and a in BYTES and b in BYTES:
        return a, b, out
    if (out == np.int32 and common == np.int16) or (out == np.float32 and is_half(common)):
        return common, common, out
    return out, out, out


def in_double(a: NDArray, b: NDArray, dtype: DType) -> tuple[NDArray, NDArray, DType]:
    wide = doubled(dtype)
    return addressable(a, wide), addressable(b, wide), wide


def as_coefficient(name: str, value: Any, dtype: DType) -> int | float | complex:
    """alpha or beta, as the kind of Python number that suits a result of this dtype."""
    array = as_numbers("gemm", name, value)
    if array.ndim:
        raise ValueError(f"gemm: {name} must be one number, but it has shape {array.shape}")
    number = array.item()
    if dtype.kind == "c":
        return complex(number)
    if dtype.kind not in "biu" and number.imag == 0:
        return float(number.real)
    if number.imag == 0 and float(number.real).is_integer():
        return int(number.real)
    expected = "an integer" if dtype.kind in "biu" else "real"
    raise TypeError(f"gemm: {name} must be {expected} for a {dtype} result, not {value!r}")


def as_bias(bias: Any, dtype: DType) -> NDArray:
    """The bias, in the type in which a result of this dtype is summed."""
    array = as_numbers("gemm", "bias", bias)
    if dtype.kind in "biu":
        fits, sums = array.dtype.kind in "biu", np.dtype(f"i{max(dtype.itemsize, 4)}")
    else:
        fits, sums = array.dtype.kind != "c" or dtype.kind == "c", np.promote_types(dtype, "f4")
    if not fits:
        raise TypeError(f"gemm: bias has dtype {array.dtype}, but the sums are {sums}")
    return addressable(array, sums)


def as_requantisation(scale: Any, zero_point: Any, out_dtype: Any, beta: Any) -> NDArray:
    """The scale, as contiguous float64."""
    if scale is None:
        raise ValueError("gemm: zero_point needs a scale")
    array = as_numbers("gemm", "scale", scale)
    if array.dtype.kind == "c" or not ((array > 0) & (array < np.inf)).all():
        raise ValueError(f"gemm: scale must be positive and finite, not {scale!r}")
    if beta != 0:
        raise ValueError(f"gemm: a requantised product needs beta = 0, not {beta!r}")
    if out_dtype is not None and np.dtype(out_dtype) in BYTES:
        limits = np.iinfo(out_dtype)
        if not limits.min <= operator.index(zero_point) <= limits.max:
            raise ValueError(f"gemm: zero_point must fit in {limits.dtype}, but it is {zero_point}")
    return array.astype(np.float64, order="C")


def check_epilogue(dtype: DType, scaled: bool, slope: float | None, requantises: bool) -> None:
    if dtype.kind == "b" and (scaled or slope is not None):
        raise TypeError(
            "gemm: a bool result takes no alpha, beta, bias or activation; set out_dtype"
        )
    if dtype.kind == "c" and slope is not None:
        raise TypeError(f"gemm: an activation needs a real result, not {dtype}")
    if slope and not requantises:
        raise TypeError(f"gemm: leaky_relu needs a floating result or a scale, not {dtype}")


def refuse_terms(name: str, terms: NDArray, rows: int | None, cols: int | None) -> NoReturn:
    shape = tuple(side for side in (rows, cols) if side is not None)
    raise ValueError(f"gemm: {name} has shape {terms.shape}, but it must broadcast to {shape}")


def overlaps_itself(x: NDArray) -> bool:
    """Whether two entries share memory; then two do whose indices are 0 until they differ."""
    while x.ndim and x.size:
        if np.shares_memory(x[:1], x[1:]):
            return True
        x = x[0, ...]
    return False


def as_out(function: str, out: Any, shape: tuple[int, ...], dtype: DType, *inputs: Any) -> NDArray:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"{function}: out must be an Array or an ndarray, not {type(out).__name__}")
    array = storage(out)
    if array.dtype != dtype:
        raise TypeError(
            f"{function}: out has dtype {array.dtype}, but the result has dtype {dtype}"
        )
    if array.shape != shape:
        raise ValueError(
            f"{function}: out has shape {array.shape}, but the result has shape {shape}"
        )
    if not array.flags.writeable:
        raise ValueError(f"{function}: out is read-only")
    if overlaps_itself(array):
        raise ValueError(f"{function}: out overlaps itself, with strides {array.strides}")
    for name, x in zip((*NAMES[function], "bias", "scale"), inputs, strict=True):
        if x is not None and np.shares_memory(array, x):
            raise ValueError(f"{function}: out overlaps {name}")
    return array
