"""Elementwise functions where NumPy departs from the standard at infinities, NaN or signed zero.

Each takes ndarrays or scalars, screens for the rare entries in one pass, and gives NumPy's own
value for every other entry.
"""

import math
from typing import Any

import numpy as np

from ._typing import NDArray

_REALS = (float, np.floating)


def floor_divide(x1: Any, x2: Any) -> Any:
    """⌊x1 / x2⌋. With an infinite operand that is x1 / x2, where NumPy gives NaN or −1."""
    if not (_has_infinity(x1) or _has_infinity(x2)):
        return np.floor_divide(x1, x2)
    infinite = np.isinf(x1) | np.isinf(x2)
    result = np.empty(infinite.shape, np.result_type(x1, x2))
    np.floor_divide(x1, x2, out=result, where=~infinite)
    return np.divide(x1, x2, out=result, where=infinite)


def power(x1: Any, x2: Any) -> Any:
    """x1 to the power x2. NumPy takes √x1 for an exponent of ½, which is wrong at −∞ and −0."""
    if _has_half(x2) and _is_real(x1) and _any(np.signbit(x1)):
        x1 = np.asarray(x1, np.result_type(x1, x2))
        x1 = np.where((x2 == 0.5) & ((x1 == -np.inf) | (x1 == 0)), abs(x1), x1)
    return x1**x2


def expm1(x: NDArray) -> Any:
    """eˣ − 1. NumPy's formula for complex x meets ∞ · 0, and keeps the sign of a real part −0."""
    if x.dtype.kind != "c":
        return np.expm1(x)
    special = ~np.isfinite(x) | (x == 0)
    if not _any(special):
        return np.expm1(x)
    result = np.expm1(x, out=np.empty_like(x), where=~special)
    result[special] = np.exp(x[special]) - 1
    return result


def tanh(x: NDArray) -> Any:
    """tanh x. At ±∞ + ib the imaginary zero takes the sign of b, not that of sin 2b as in C."""
    if x.dtype.kind != "c" or not _has_infinity(x):
        return np.tanh(x)
    result = np.tanh(x, out=np.empty_like(x))
    np.copysign(0, x.imag, out=result.imag, where=np.isinf(x.real))
    return result


def sign(x: NDArray) -> Any:
    """x / |x|. A NaN in either part gives NaN + NaN i, even beside an infinity."""
    if x.dtype.kind != "c" or not _has_infinity(x):
        return np.sign(x)
    return np.where(np.isnan(x), complex(np.nan, np.nan), np.sign(x))


def _any(mask: Any) -> bool:
    return 1 in mask.tobytes()  # A tenth of the fixed cost of mask.any(), and as fast in bulk.


def _has_infinity(x: Any) -> bool:
    if type(x) is np.ndarray:
        return x.dtype.kind in "fc" and _any(np.isinf(x))
    return isinstance(x, _REALS) and math.isinf(x)


def _has_half(x: Any) -> bool:
    if type(x) is np.ndarray:
        return x.dtype.kind == "f" and _any(x == 0.5)
    return isinstance(x, _REALS) and bool(x == 0.5)


def _is_real(x: Any) -> bool:
    return x.dtype.kind == "f" if type(x) is np.ndarray else isinstance(x, _REALS)
