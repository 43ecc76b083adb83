"""The signatures, defaults and result types of `numpy.linalg`, over `lanewise.linalg`.

Messages keep the phrases of NumPy's that callers are known to match.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .. import linalg
from .._array import storage
from .._options import options
from .._typing import NDArray
from . import products

_NOT_GIVEN: Any = object()
_NARROWS_SPECTRA = np.lib.NumpyVersion(np.__version__) < "2.5.0.dev0"  # since then, always complex
_NEARLY_SINGULAR_IN_SINGLE = 2.0**18  # a condition number: 1 / (32 eps)


def _matrices(function: str, a: Any, *, square: bool = False) -> NDArray:
    """`a` as a stack of matrices. NumPy reports any other shape as a LinAlgError."""
    array = a if type(a) is np.ndarray else storage(a)
    if array.ndim < 2 or (square and array.shape[-1] != array.shape[-2]):
        expected = "square matrices" if square else "matrices"
        raise linalg.LinAlgError(f"{function}: expected {expected}, not shape {array.shape}")
    return array


def _hermitian(function: str, a: Any, triangle: str) -> NDArray:
    """`a` with the named triangle in the lower place, which is the one our kernels read."""
    if triangle.upper() not in ("L", "U"):
        raise ValueError(f"{function}: UPLO must be 'L' or 'U', not {triangle!r}")
    array = _matrices(function, a, square=True)
    return array if triangle.upper() == "L" else array.mT.conj()


def solve(a: Any, b: Any) -> Any:
    return linalg.solve(_matrices("solve", a, square=True), b)


def inv(a: Any) -> Any:
    return linalg.inv(_matrices("inv", a, square=True))


def det(a: Any) -> Any:
    return linalg.det(_matrices("det", a, square=True))


def slogdet(a: Any) -> Any:
    return linalg.slogdet(_matrices("slogdet", a, square=True))


def matrix_power(a: Any, n: int) -> Any:
    return linalg.matrix_power(_matrices("matrix_power", a, square=True), n)


def cholesky(a: Any, /, *, upper: bool = False) -> Any:
    return linalg.cholesky(_hermitian("cholesky", a, "U" if upper else "L"), upper=upper)


def qr(a: Any, mode: Any = "reduced") -> Any:
    return linalg.qr(_matrices("qr", a), mode=mode)


def eigh(a: Any, UPLO: str = "L") -> Any:
    return linalg.eigh(_hermitian("eigh", a, UPLO))


def eigvalsh(a: Any, UPLO: str = "L") -> Any:
    return linalg.eigvalsh(_hermitian("eigvalsh", a, UPLO))


def eig(a: Any) -> Any:
    a = _matrices("eig", a, square=True)
    result = linalg.eig(a)
    if _is_real_spectrum(a, result.eigenvalues):
        return linalg.EigResult(*(part.real.copy() for part in result))
    return result


def eigvals(a: Any) -> Any:
    a = _matrices("eigvals", a, square=True)
    values = linalg.eigvals(a)
    return values.real.copy() if _is_real_spectrum(a, values) else values


def _is_real_spectrum(a: NDArray, values: Any) -> bool:
    return _NARROWS_SPECTRA and a.dtype.kind != "c" and not values.imag.any()


def svd(
    a: Any, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    if hermitian:
        return _hermitian_svd(a) if compute_uv else np.sort(abs(eigvalsh(a)))[..., ::-1]
    a = _matrices("svd", a)
    return linalg.svd(a, full_matrices=full_matrices) if compute_uv else linalg.svdvals(a)


def _hermitian_svd(a: Any) -> Any:
    """A = V Λ Vᴴ = (V sign Λ) |Λ| Vᴴ, sorted. A zero counts as positive, to keep U unitary."""
    values, vectors = eigh(a)
    order = np.argsort(-abs(values), stable=True)
    values = np.take_along_axis(values, order, -1)
    vectors = np.take_along_axis(vectors, order[..., None, :], -1)
    left = np.where(values[..., None, :] < 0, -vectors, vectors)
    return linalg.SVDResult(left, abs(values), vectors.mT.conj())


def svdvals(x: Any, /) -> Any:
    return svd(x, compute_uv=False)


def pinv(a: Any, rcond: Any = None, hermitian: bool = False, *, rtol: Any = _NOT_GIVEN) -> Any:
    if rtol is _NOT_GIVEN:
        rtol = 1e-15 if rcond is None else rcond
    elif rcond is not None:
        raise ValueError("pinv: `rtol` and `rcond` can't be both set.")
    a = _matrices("pinv", a)
    if a.dtype.char not in "efF" or not a.size:
        return _pinv(a, rtol, hermitian)
    # NumPy's cutoffs suit the double precision that it works in. Single would invert its own noise.
    with np.errstate(all="ignore"):
        inverse = _pinv(a, rtol, hermitian)
        sound = linalg.matrix_norm(a) * linalg.matrix_norm(inverse) <= _NEARLY_SINGULAR_IN_SINGLE
    if sound.all():
        return inverse
    with options(working_precision="double"):
        return np.where(sound[..., None, None], inverse, _pinv(a, rtol, hermitian))


def _pinv(a: NDArray, rtol: Any, hermitian: bool) -> Any:
    if not hermitian:
        return linalg.pinv(a, rtol=rtol)
    u, values, vh = _hermitian_svd(a)
    reciprocals = 1 / np.where(values > _cutoff(values, rtol), values, np.inf)
    return linalg.matmul(vh.mT.conj() * reciprocals[..., None, :], u.mT.conj())


def matrix_rank(A: Any, tol: Any = None, hermitian: bool = False, *, rtol: Any = None) -> Any:
    if tol is not None and rtol is not None:
        raise ValueError("matrix_rank: `tol` and `rtol` can't be both set.")
    a = storage(A)
    if a.ndim < 2:
        return int(a.any())
    if tol is None and not hermitian:
        return linalg.matrix_rank(a, rtol=rtol)
    values = svd(a, compute_uv=False, hermitian=hermitian)
    cutoff = _cutoff(values, rtol) if tol is None else np.asarray(tol)[..., None]
    return np.count_nonzero(values > cutoff, axis=-1)


def _cutoff(values: NDArray, rtol: Any) -> Any:
    """The size up to which the descending singular values of a square matrix count as zero."""
    if rtol is None:
        rtol = values.shape[-1] * np.finfo(values.dtype).eps
    return np.asarray(rtol)[..., None] * values[..., :1]


def cond(x: Any, p: Any = None) -> Any:
    x = _matrices("cond", x, square=p not in (None, 2, -2))
    if 0 in x.shape[-2:]:
        raise linalg.LinAlgError(f"cond: not defined for empty matrices, of shape {x.shape}")
    ratio = linalg.cond(x, p)
    if not (np.isnan(ratio).any() if ratio.ndim else ratio != ratio):
        return ratio
    # To NumPy, only NaN gives NaN: an infinite entry makes the ratio infinite.
    return np.where(np.isnan(ratio) & ~np.isnan(x).any((-2, -1)), np.inf, ratio)[()]


def lstsq(a: Any, b: Any, rcond: float | None = None) -> Any:
    a, b = _matrices("lstsq", a), storage(b)
    if a.ndim != 2 or b.ndim not in (1, 2) or len(a) != len(b):
        raise linalg.LinAlgError(
            f"lstsq: Incompatible dimensions {a.shape} and {b.shape}; "
            "expected (M, N) with (M,) or (M, K)"
        )
    if rcond is not None and rcond < 0:  # To NumPy, the unit roundoff of double precision.
        rcond = 2.0**-53
    return tuple(linalg.lstsq(a, b, rcond=rcond))


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x = storage(x)
    if x.dtype == np.float16:  # Our kernels answer in single precision, NumPy in half.
        return norm(x.astype(np.float32), ord, axis, keepdims).astype(np.float16)
    if axis is None and ord is None:
        return linalg.vector_norm(x, keepdims=keepdims)
    axes = tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(axis, x.ndim)
    if len(axes) == 1:
        if isinstance(ord, str):
            raise ValueError(f"norm: ord {ord!r} is for matrices, not vectors")
        return linalg.vector_norm(x, axis=axes[0], keepdims=keepdims, ord=2 if ord is None else ord)
    if len(axes) != 2:
        raise ValueError(f"norm: expected one or two axes, not {axes} of shape {x.shape}")
    matrices = np.moveaxis(x, axes, (-2, -1))
    result = linalg.matrix_norm(matrices, ord="fro" if ord in (None, "f") else ord)
    return np.expand_dims(result, axes) if keepdims else result


def cross(x1: Any, x2: Any, /, *, axis: int = -1) -> Any:
    a, b = storage(x1), storage(x2)
    if a.shape[axis] != 3 or b.shape[axis] != 3:
        raise ValueError(  # NumPy's wording, which callers match
            "cross: both input arrays must be (arrays of) 3-dimensional vectors, "
            f"not shapes {a.shape} and {b.shape}"
        )
    return linalg.cross(a, b, axis=axis)


def outer(x1: Any, x2: Any, /) -> Any:
    a, b = storage(x1), storage(x2)
    if a.ndim != 1 or b.ndim != 1:
        raise ValueError(  # NumPy's wording again
            f"outer: Input arrays must be one-dimensional, not shapes {a.shape} and {b.shape}"
        )
    return linalg.outer(a, b)


def tensorsolve(a: Any, b: Any, axes: Sequence[int] | None = None) -> Any:
    a, b = storage(a), storage(b)
    if axes is not None:
        a = np.moveaxis(a, axes, range(-len(axes), 0))
    return linalg.solve(_unfolded("tensorsolve", a, b.ndim), b.ravel()).reshape(a.shape[b.ndim :])


def tensorinv(a: Any, ind: int = 2) -> Any:
    if ind <= 0:
        raise ValueError(f"tensorinv: ind must be positive, not {ind}")
    a = storage(a)
    return linalg.inv(_unfolded("tensorinv", a, ind)).reshape(a.shape[ind:] + a.shape[:ind])


def _unfolded(function: str, a: NDArray, row_axes: int) -> NDArray:
    """The square matrix whose rows are indexed by the first axes of `a`."""
    shape = math.prod(a.shape[:row_axes]), math.prod(a.shape[row_axes:])
    return _matrices(function, a.reshape(shape), square=True)


# Every function of numpy.linalg that does arithmetic. The others only make views.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (
        cholesky, cond, cross, det, eig, eigh, eigvals, eigvalsh, inv, lstsq, matrix_power,
        matrix_rank, norm, pinv, qr, slogdet, solve, svd, svdvals, tensorinv, tensorsolve,
        products.multi_dot, products.tensordot, linalg.matmul, linalg.matrix_norm, linalg.vecdot,
        linalg.vector_norm, outer, linalg.trace,
    )
}  # fmt: skip
