"""Eigenvalues, singular values, and what is read off them."""

from typing import Any, NamedTuple

from .._array import Array, wrap
from .._backend import native
from ._arguments import Operand, as_numbers


class EighResult(NamedTuple):
    eigenvalues: Any
    eigenvectors: Any


class SVDResult(NamedTuple):
    U: Any
    S: Any
    Vh: Any


def eigh(x: Operand, /) -> EighResult:
    """Ascending eigenvalues and orthonormal eigenvectors (as columns) of a Hermitian matrix.

    Reads only the lower triangle. The largest entry of each vector is real and positive.
    """
    return tuple.__new__(EighResult, native.eigh(x, 0))


def eigvalsh(x: Operand, /) -> Any:
    """The ascending eigenvalues of a Hermitian matrix. Reads only the lower triangle."""
    return native.eigvalsh(x, 0)


def svd(x: Operand, /, *, full_matrices: bool = True) -> SVDResult:
    """(U, S, Vh) with x = U diag(S) Vh and S descending.

    U and Vh are square, or without `full_matrices` have min(M, N) columns and rows. The largest
    entry of each row of Vh is real and positive.
    """
    return tuple.__new__(SVDResult, native.svd(x, 1 if full_matrices else 0))


def svdvals(x: Operand, /) -> Any:
    """The singular values, descending."""
    return native.svdvals(x, 0)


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
    cutoff = as_numbers(function, name, value)
    if cutoff.dtype.kind == "c":
        raise TypeError(f"{function}: {name} must be real, not {cutoff.dtype}")
    if (cutoff != cutoff).any():
        raise ValueError(f"{function}: {name} must not be NaN")
    cutoff = cutoff.clip(0, None)  # no cutoff lets a zero be inverted
    return wrap(cutoff) if type(value) is Array else cutoff
