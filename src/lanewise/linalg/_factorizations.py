"""LU, Cholesky and QR, and what they solve."""

from typing import Any, Literal, NamedTuple

from .._backend import native
from ._arguments import Operand

QR_MODES = {"reduced": 0, "complete": 1, "r": 2}


class QRResult(NamedTuple):
    Q: Any
    R: Any


class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any


def cholesky(x: Operand, /, *, upper: bool = False) -> Any:
    """The lower triangular L with x = L Lᴴ, or with `upper` Lᴴ. Reads only x's lower triangle.

    Fails if x is not positive definite.
    """
    return native.cholesky(x, 1 if upper else 0)


def solve(x1: Operand, x2: Operand, /) -> Any:
    """The X with x1 @ X = x2. Only a 1-D x2 is a vector; a stack of them is `x2[..., None]`.

    Fails if x1 is singular, or so nearly that X would be rounding noise. Unless it is small, a
    triangular x1 is not factored, and one that is broadcast is factored once.
    """
    return native.solve(x1, x2, 0)


def inv(x: Operand, /) -> Any:
    """The inverse. Fails as `solve` does."""
    return native.inv(x, 0)


def det(x: Operand, /) -> Any:
    """The determinant. It overflows or underflows only if its true value does."""
    return native.det(x, 0)


def slogdet(x: Operand, /) -> SlogdetResult:
    """The sign (or phase) and the log of the modulus of the determinant; (0, -inf) if singular."""
    return tuple.__new__(SlogdetResult, native.slogdet(x, 0))


def qr(x: Operand, /, *, mode: Literal["reduced", "complete", "r"] = "reduced") -> Any:
    """(Q, R) with x = Q R, Q orthonormal, and R upper triangular with a non-negative diagonal.

    Q has min(M, N) columns, or with mode "complete" M. Mode "r" returns R alone.
    """
    if mode not in QR_MODES:
        raise ValueError(f"qr: mode must be 'reduced', 'complete' or 'r', not {mode!r}")
    factors = native.qr(x, QR_MODES[mode])
    return factors if mode == "r" else tuple.__new__(QRResult, factors)
