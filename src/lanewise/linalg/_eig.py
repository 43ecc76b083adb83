"""The general eigenproblem."""

from typing import Any, NamedTuple

from .._backend import native
from ._arguments import Operand


class EigResult(NamedTuple):
    eigenvalues: Any
    eigenvectors: Any


def eig(x: Operand, /) -> EigResult:
    """The eigenvalues, in no particular order, and right eigenvectors (as columns), both complex.

    Each vector has unit length, and its largest entry is real and positive. If x is real, a real
    eigenvalue and its vector have no imaginary part at all, and the others come in adjacent,
    exactly conjugate pairs, with the positive imaginary part first.
    """
    return tuple.__new__(EigResult, native.eig(x, 0))


def eigvals(x: Operand, /) -> Any:
    """The eigenvalues of a square matrix, complex and in no particular order, as in `eig`."""
    return native.eigvals(x, 0)
