"""Eigenvalues, singular values, and what is read off them."""

from typing import Any, Literal, NamedTuple

from .._array import Array, wrap
from .._backend import native
from ._arguments import Operand, as_numbers

Method = Literal["auto", "jacobi"]
_JACOBI = 2  # a bit of the variant, as in ext/python/functions.cpp


class EighResult(NamedTuple):
    eigenvalues: Any
    eigenvectors: Any


class SVDResult(NamedTuple):
    U: Any
    S: Any
    Vh: Any


def eigh(x: Operand, /, b: Operand | None = None, *, method: Method = "auto") -> EighResult:
    """Ascending eigenvalues and orthonormal eigenvectors (as columns) of a Hermitian matrix.

    Reads only the lower triangle. The largest entry of each vector is real and positive.

    With a positive definite `b`, solves x v = λ b v, and the vectors satisfy Vᴴ b V = I. Method
    "jacobi" is slower, but finds even the tiny eigenvalues of a badly scaled positive definite x to
    nearly full relative accuracy.
    """
    if b is None and method == "auto":
        return tuple.__new__(EighResult, native.eigh(x, 0))
    variant = _variant("eigh", method, b)
    result = native.eigh(x, variant) if b is None else native.generalized_eigh(x, b, variant)
    return tuple.__new__(EighResult, result)


def eigvalsh(x: Operand, /, b: Operand | None = None, *, method: Method = "auto") -> Any:
    """The ascending eigenvalues of a Hermitian matrix. The arguments are as in `eigh`."""
    if b is None and method == "auto":
        return native.eigvalsh(x, 0)
    variant = _variant("eigvalsh", method, b)
    return native.eigvalsh(x, variant) if b is None else native.generalized_eigvalsh(x, b, variant)


def svd(x: Operand, /, *, full_matrices: bool = True, method: Method = "auto") -> SVDResult:
    """(U, S, Vh) with x = U diag(S) Vh and S descending.

    U and Vh are square, or without `full_matrices` have min(M, N) columns and rows. The largest
    entry of each row of Vh is real and positive.

    Method "jacobi" is slower, but finds even the tiny singular values to nearly full relative
    accuracy if x is a well-conditioned matrix with badly scaled columns or rows.
    """
    variant = 0 if method == "auto" else _variant("svd", method)
    return tuple.__new__(SVDResult, native.svd(x, variant + 1 if full_matrices else variant))


def svdvals(x: Operand, /, *, method: Method = "auto") -> Any:
    """The singular values, descending. `method` is as in `svd`."""
    return native.svdvals(x, 0 if method == "auto" else _variant("svdvals", method))


def _variant(function: str, method: Method, b: Operand | None = None) -> int:
    if method not in ("auto", "jacobi"):
        raise ValueError(f"{function}: method must be 'auto' or 'jacobi', not {method!r}")
    if method == "jacobi" and b is not None:
        raise ValueError(
            f"{function}: method 'jacobi' takes no b, since reducing the pair to one matrix would "
            "lose the relative accuracy"
        )
    return _JACOBI if method == "jacobi" else 0


def pinv(x: Operand, /, *, rtol: Operand | None = None) -> Any:
    """The Moore–Penrose pseudo-inverse.

    Singular values up to `rtol` times the largest count as zero. `rtol` broadcasts against the
    stack, and defaults to max(M, N) · eps.
    """
    return native.pinv(x, None if rtol is None else relative_cutoff("pinv", "rtol", rtol), 0)


def matrix_rank(x: Operand, /, *, rtol: Operand | None = None) -> Any:
    """The number of singular values above `rtol` times the largest. `rtol` is as in `pinv`."""
    cutoff = None if rtol is None else relative_cutoff("matrix_rank", "rtol", rtol)
    return native.matrix_rank(x, cutoff, 0)


def relative_cutoff(function: str, name: str, value: Operand) -> Any:
    if type(value) is float and value >= 0:
        return value
    cutoff = as_numbers(function, name, value)
    if cutoff.dtype.kind == "c":
        raise TypeError(f"{function}: {name} must be real, not {cutoff.dtype}")
    if (cutoff != cutoff).any():
        raise ValueError(f"{function}: {name} must not be NaN")
    cutoff = cutoff.clip(0, None)  # no cutoff lets a zero be inverted
    return wrap(cutoff) if type(value) is Array else cutoff
