"""Send NumPy's products and decompositions to our kernels when they are called on an Array."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

from .._array import ROUTES
from ..linalg import matmul, vecdot
from . import einsum, linalg, products


def _rebound(function: Any, **ours: Callable[..., Any]) -> Callable[..., Any]:
    """A copy of one of NumPy's Python functions in which some global names mean our functions.

    Such a function turns its arguments into ndarrays first, so its inner calls cannot dispatch.
    """
    original = function.__wrapped__
    copy = FunctionType(original.__code__, original.__globals__ | ours, None, original.__defaults__)
    copy.__kwdefaults__ = original.__kwdefaults__
    return copy


_cov = _rebound(np.cov, dot=products.dot)

ROUTES |= {getattr(np.linalg, name): ours for name, ours in linalg.FUNCTIONS.items()}
ROUTES |= {
    np.dot: products.dot,
    np.inner: products.inner,
    np.vdot: products.vdot,
    np.tensordot: products.tensordot,
    np.einsum: einsum.einsum,
    np.matmul: products.as_ufunc(matmul),
    np.vecdot: products.as_ufunc(vecdot),
    np.matvec: products.as_ufunc(products.matvec),
    np.vecmat: products.as_ufunc(products.vecmat),
    np.cov: _cov,
    np.corrcoef: _rebound(np.corrcoef, cov=_cov),
    np.polyfit: _rebound(np.polyfit, dot=products.dot, inv=linalg.inv, lstsq=linalg.lstsq),
    np.poly: _rebound(np.poly, eigvals=linalg.eigvals),
    np.roots: _rebound(np.roots, eigvals=linalg.eigvals),
}
