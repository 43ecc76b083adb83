"""Elementwise functions: a table of NumPy's ufuncs behind two signatures."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from . import _special_cases
from ._array import Array, ArrayLike, operand, storage, wrap

__all__ = [
    "abs", "acos", "acosh", "add", "asin", "asinh", "atan", "atan2", "atanh", "bitwise_and",
    "bitwise_invert", "bitwise_left_shift", "bitwise_or", "bitwise_right_shift", "bitwise_xor",
    "ceil", "clip", "conj", "copysign", "cos", "cosh", "divide", "equal", "exp", "expm1", "floor",
    "floor_divide", "greater", "greater_equal", "hypot", "imag", "isfinite", "isinf", "isnan",
    "less", "less_equal", "log", "log1p", "log2", "log10", "logaddexp", "logical_and",
    "logical_not", "logical_or", "logical_xor", "maximum", "minimum", "multiply", "negative",
    "nextafter", "not_equal", "positive", "pow", "real", "reciprocal", "remainder", "round", "sign",
    "signbit", "sin", "sinh", "sqrt", "square", "subtract", "tan", "tanh", "trunc",
]  # fmt: skip


class _Unary(Protocol):
    def __call__(self, x: ArrayLike, /) -> Array: ...


class _Binary(Protocol):
    def __call__(self, x1: ArrayLike, x2: ArrayLike, /) -> Array: ...


def _unary(name: str, apply: Callable[[Any], Any], meaning: str) -> _Unary:
    def function(x: ArrayLike, /) -> Array:
        return wrap(apply(x._array if type(x) is Array else storage(x)))

    _describe(function, name, meaning)
    return function


def _binary(name: str, apply: Callable[[Any, Any], Any], meaning: str) -> _Binary:
    def function(x1: ArrayLike, x2: ArrayLike, /) -> Array:
        return wrap(apply(operand(x1), operand(x2)))

    _describe(function, name, meaning)
    return function


def _describe(function: Callable[..., Array], name: str, meaning: str) -> None:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{meaning} Computed for each element."


abs = _unary("abs", np.abs, "|x|.")
acos = _unary("acos", np.acos, "The inverse cosine.")
acosh = _unary("acosh", np.acosh, "The inverse hyperbolic cosine.")
asin = _unary("asin", np.asin, "The inverse sine.")
asinh = _unary("asinh", np.asinh, "The inverse hyperbolic sine.")
atan = _unary("atan", np.atan, "The inverse tangent.")
atanh = _unary("atanh", np.atanh, "The inverse hyperbolic tangent.")
bitwise_invert = _unary("bitwise_invert", np.invert, "~x.")
ceil = _unary("ceil", np.ceil, "The least integer not below x.")
conj = _unary("conj", np.conj, "The complex conjugate.")
cos = _unary("cos", np.cos, "The cosine.")
cosh = _unary("cosh", np.cosh, "The hyperbolic cosine.")
exp = _unary("exp", np.exp, "eˣ.")
expm1 = _unary("expm1", _special_cases.expm1, "eˣ − 1, accurate near zero.")
floor = _unary("floor", np.floor, "The greatest integer not above x.")
imag = _unary("imag", np.imag, "The imaginary part.")
isfinite = _unary("isfinite", np.isfinite, "Whether x is neither infinite nor NaN.")
isinf = _unary("isinf", np.isinf, "Whether x is infinite.")
isnan = _unary("isnan", np.isnan, "Whether x is NaN.")
log = _unary("log", np.log, "The natural logarithm.")
log1p = _unary("log1p", np.log1p, "log(1 + x), accurate near zero.")
log2 = _unary("log2", np.log2, "The logarithm to base 2.")
log10 = _unary("log10", np.log10, "The logarithm to base 10.")
logical_not = _unary("logical_not", np.logical_not, "Whether x is false.")
negative = _unary("negative", np.negative, "−x.")
positive = _unary("positive", np.positive, "+x.")
real = _unary("real", np.real, "The real part.")
reciprocal = _unary("reciprocal", np.reciprocal, "1 / x.")
sign = _unary("sign", _special_cases.sign, "x / |x|, and 0 at 0.")
signbit = _unary("signbit", np.signbit, "Whether the sign bit is set, as it is in −0.")
sin = _unary("sin", np.sin, "The sine.")
sinh = _unary("sinh", np.sinh, "The hyperbolic sine.")
sqrt = _unary("sqrt", np.sqrt, "The principal square root.")
square = _unary("square", np.square, "x².")
tan = _unary("tan", np.tan, "The tangent.")
tanh = _unary("tanh", _special_cases.tanh, "The hyperbolic tangent.")
trunc = _unary("trunc", np.trunc, "x rounded towards zero.")

add = _binary("add", np.add, "x1 + x2.")
atan2 = _binary("atan2", np.atan2, "The angle of the point (x2, x1), in [−π, π].")
bitwise_and = _binary("bitwise_and", np.bitwise_and, "x1 & x2.")
bitwise_left_shift = _binary("bitwise_left_shift", np.left_shift, "x1 << x2.")
bitwise_or = _binary("bitwise_or", np.bitwise_or, "x1 | x2.")
bitwise_right_shift = _binary("bitwise_right_shift", np.right_shift, "x1 >> x2.")
bitwise_xor = _binary("bitwise_xor", np.bitwise_xor, "x1 ^ x2.")
copysign = _binary("copysign", np.copysign, "|x1| with the sign of x2.")
divide = _binary("divide", np.divide, "x1 / x2.")
equal = _binary("equal", np.equal, "x1 == x2.")
floor_divide = _binary("floor_divide", _special_cases.floor_divide, "⌊x1 / x2⌋.")
greater = _binary("greater", np.greater, "x1 > x2.")
greater_equal = _binary("greater_equal", np.greater_equal, "x1 >= x2.")
hypot = _binary("hypot", np.hypot, "√(x1² + x2²), without overflow on the way.")
less = _binary("less", np.less, "x1 < x2.")
less_equal = _binary("less_equal", np.less_equal, "x1 <= x2.")
logaddexp = _binary("logaddexp", np.logaddexp, "log(exp(x1) + exp(x2)), without overflow.")
logical_and = _binary("logical_and", np.logical_and, "Whether both are true.")
logical_or = _binary("logical_or", np.logical_or, "Whether either is true.")
logical_xor = _binary("logical_xor", np.logical_xor, "Whether exactly one is true.")
maximum = _binary("maximum", np.maximum, "The greater of the two, or NaN if either is.")
minimum = _binary("minimum", np.minimum, "The lesser of the two, or NaN if either is.")
multiply = _binary("multiply", np.multiply, "x1 · x2.")
nextafter = _binary("nextafter", np.nextafter, "The next number after x1 towards x2.")
not_equal = _binary("not_equal", np.not_equal, "x1 != x2.")
pow = _binary("pow", _special_cases.power, "x1 to the power x2.")
remainder = _binary("remainder", np.remainder, "x1 modulo x2, with the sign of x2.")
subtract = _binary("subtract", np.subtract, "x1 − x2.")


def round(x: ArrayLike, /, decimals: int = 0) -> Array:
    """Each element rounded to `decimals` places, with ties going to the even neighbour."""
    return wrap(storage(x).round(decimals))


def clip(x: ArrayLike, /, min: ArrayLike | None = None, max: ArrayLike | None = None) -> Array:
    """Each element moved into [min, max]. The dtype is kept, unless integers meet float bounds."""
    array = storage(x)
    clipped = array.clip(operand(min), operand(max))
    if (clipped.dtype.kind == "f") == (array.dtype.kind == "f"):
        clipped = clipped.astype(array.dtype, copy=False)
    return wrap(clipped)
