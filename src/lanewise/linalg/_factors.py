"""Factor once, solve many times."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from .._array import Array, storage
from .._backend import native
from .._options import picked_from, settings
from .._typing import DTypeLike, NDArray
from . import _failures, _second_look
from ._arguments import (
    Chunked,
    Operand,
    as_floating,
    as_matrices,
    as_numbers,
    deliver,
    doubled,
    floating_dtype,
    is_chunked,
)
from ._balancing import times_power_of_two
from ._factorizations import SlogdetResult

# The bits of the variant, as in ext/ops/factored_solve.cpp.
_UPPER, _TRANSPOSED, _CONJUGATED, _UNIT_DIAGONAL = 1, 2, 4, 8
_ADJOINT = _TRANSPOSED | _CONJUGATED
_TRANS: dict[Any, int] = {
    0: 0,
    "N": 0,
    1: _TRANSPOSED,
    "T": _TRANSPOSED,
    2: _ADJOINT,
    "C": _ADJOINT,
}


class LUResult(NamedTuple):
    P: Any
    L: Any
    U: Any


def lu(a: Operand) -> LUResult:
    """(P, L, U) with a = P L U, by elimination with partial pivoting; a may be rectangular.

    P is a real permutation matrix, L is unit lower triangular, and U is upper triangular.
    """
    return tuple.__new__(LUResult, native.lu(a, 0))


def solve_triangular(
    a: Operand, b: Operand, trans: int | str = 0, lower: bool = False, unit_diagonal: bool = False
) -> Any:
    """The X with a X = b; or, for `trans` 1 or "T", aᵀ X = b; or, for 2 or "C", aᴴ X = b.

    Reads only the upper or `lower` triangle, and with `unit_diagonal` takes its diagonal to be
    ones. Fails if there is a zero on the diagonal.
    """
    try:
        flags = _TRANS[trans] | (0 if lower else _UPPER) | (_UNIT_DIAGONAL if unit_diagonal else 0)
    except (KeyError, TypeError):
        raise ValueError(
            f"solve_triangular: trans must be one of {tuple(_TRANS)}, not {trans!r}"
        ) from None
    return native.solve_triangular(a, b, flags)


def cho_solve(l: Any, b: Operand, *, upper: bool = False) -> Any:  # noqa: E741
    """The X with l lᴴ X = b, for an l from `cholesky` (called with the same `upper`) or from
    `cho_factor`, ours or SciPy's. Reads only its triangle. Fails as `solve` does.
    """
    if type(l) is not np.ndarray:
        if hasattr(type(l), "solve"):
            return l.solve(b)
        if type(l) is tuple and len(l) == 2 and np.asarray(l[1]).dtype == bool:
            return cho_solve(l[0], b, upper=not np.all(l[1]))  # a flag for each matrix, all alike
    return native.cho_solve(l, b, _UPPER | _ADJOINT if upper else 0)


def lu_factor(a: Operand) -> "LUFactor":
    """The LU factors of square matrices, for later solves. Only those fail if a is singular."""
    if is_chunked(a):
        return Chunked.defer("factor", lu_factor, a)  # type: ignore[no-any-return]
    return LUFactor._of("lu_factor", a)


def cho_factor(a: Operand) -> "CholeskyFactor":
    """The Cholesky factor, for later solves. Reads and fails as `cholesky` does."""
    if is_chunked(a):
        return Chunked.defer("factor", cho_factor, a)  # type: ignore[no-any-return]
    return CholeskyFactor._of("cho_factor", a)


def _diagonal(a: NDArray) -> NDArray:
    return a.diagonal(0, -2, -1)


class _Factor(ABC):
    """Factors cannot tell a solution from noise, nor be redone in double or by QR. So the rare
    matrices that may need that, the `doubtful` ones, are `kept` beside them."""

    _KERNEL: str
    _doubtful: Any = None
    _kept: Any = None
    _rounded_to: Any = None  # the results' dtype, if it is not the factors'

    def __init__(self, factors: Any, doubtful: Any, kept: Any, dtype: DTypeLike | None) -> None:
        self._factors = factors
        if kept is not None and len(kept):
            self._doubtful, self._kept = np.asarray(doubtful), kept
        if dtype is not None and dtype != factors.dtype:
            self._rounded_to = np.dtype(dtype)

    @classmethod
    def _of(cls, function: str, a: Operand) -> Self:
        dtype = None
        if settings().in_double:
            (matrices,) = as_floating(function, a)
            a, dtype = deliver(matrices.astype(doubled(matrices.dtype)), a), matrices.dtype
        factors, doubt = getattr(native, function)(a, 0)
        if type(doubt) is Array:
            doubt = doubt._array
        if dtype is None and not (np.count_nonzero(doubt) if doubt.ndim else doubt):
            factor = object.__new__(cls)
            factor._factors = factors
            return factor
        doubtful = doubt > 0  # a matrix that failed has −1
        kept = cls._whole(as_floating(function, a)[0][doubtful])
        return cls._assemble(factors, doubtful, kept, dtype)

    @staticmethod
    def _whole(matrices: NDArray) -> NDArray:
        """The matrices that these entries stand for."""
        return matrices

    @property
    def _array(self) -> NDArray:
        return storage(self._factors)

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the matrices."""
        return self._array.shape[:-2] + 2 * self._array.shape[-1:]

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of the results."""
        return self._array.dtype if self._rounded_to is None else np.dtype(self._rounded_to)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(shape={self.shape}, dtype={self.dtype})"

    def solve(self, b: Operand) -> Any:
        """The X with a X = b. Broadcasts and fails as `linalg.solve` does."""
        if self._kept is None and self._rounded_to is None:
            return getattr(native, self._KERNEL)(self._factors, b, 0)
        if is_chunked(b):
            return Chunked.defer("solve_with", self, b)
        sides = as_numbers(self._KERNEL, "b", b)
        dtype = np.promote_types(self.dtype, floating_dtype(sides.dtype))
        inputs = self._array, sides
        (x,), causes = native.attempt(self._KERNEL, inputs, 0)
        with np.errstate(all="ignore"):
            if self._kept is not None and x.real.itemsize > self._array.real.itemsize:
                # The kernel judged noise by its own precision, but the factors have less.
                np.copyto(causes, np.uint8(_failures.Cause.SINGULAR), where=self._doubtful)
            if self._kept is not None and causes.any():
                _second_look.solve_again(self._slots, self._kept, sides, x, causes)
            if causes.any():
                _failures.report(self._KERNEL, inputs, (x,), causes)
            return deliver(x.astype(dtype, copy=False), self._factors, b)

    def inv(self) -> Any:
        """The inverse. Fails as `linalg.inv` does."""
        return self.solve(np.eye(self.shape[-1], dtype=self.dtype))

    def det(self) -> Any:
        """The determinant. It overflows or underflows only if its true value does."""
        with np.errstate(all="ignore"):
            sign, mantissa, exponent = self._determinant()
            det = times_power_of_two(sign * mantissa, exponent)
            if self._kept is not None:
                det[self._doubtful] = self._of_kept(native.det)
            return deliver(det.astype(self.dtype), self._factors)

    def slogdet(self) -> SlogdetResult:
        """The sign (or phase) and the log of the modulus of the determinant."""
        with np.errstate(all="ignore"):
            sign, mantissa, exponent = self._determinant()
            sign, log = np.asarray(sign), np.asarray(np.log(2) * (np.log2(mantissa) + exponent))
            if self._kept is not None:
                sign[self._doubtful], log[self._doubtful] = self._of_kept(native.slogdet)
            parts = sign.astype(self.dtype), log.astype(np.finfo(self.dtype).dtype)
        return SlogdetResult(*(deliver(part, self._factors) for part in parts))

    def _of_kept(self, kernel: Any) -> Any:
        with picked_from(self._doubtful.size):
            return kernel(self._kept, 0)

    @cached_property
    def _slots(self) -> NDArray:
        """Each matrix's place among those kept, or −1."""
        places = np.cumsum(self._doubtful).reshape(self._doubtful.shape) - 1
        return np.where(self._doubtful, places, -1)

    def _take(self, members: NDArray) -> Self:
        """The factors at these places in the flattened stack."""
        factors = self._array.reshape(-1, *self._array.shape[-2:])[members]
        doubtful = kept = None
        if self._doubtful is not None:
            slots = self._slots.ravel()[members]
            doubtful, kept = slots >= 0, self._kept[slots[slots >= 0]]
        return self._assemble(factors, doubtful, kept, self.dtype)

    @classmethod
    def _assemble(cls, factors: Any, doubtful: Any, kept: Any, dtype: DTypeLike | None) -> Self:
        """From factors as the kernel reads them."""
        factor = object.__new__(cls)
        _Factor.__init__(factor, factors, doubtful, kept, dtype)
        return factor

    def _determinant(self) -> tuple[Any, Any, Any]:
        """sign · mantissa · 2^exponent, so that no partial product leaves the range."""
        terms = self._terms_of_determinant().astype(doubled(self.dtype))
        fractions, exponents = np.frexp(abs(terms))
        mantissa, exponent = np.ones(terms.shape[:-1]), exponents.sum(-1)
        for start in range(0, terms.shape[-1], 1000):  # 2⁻¹⁰⁰⁰ is still normal
            mantissa, more = np.frexp(mantissa * fractions[..., start : start + 1000].prod(-1))
            exponent = exponent + more
        return np.sign(terms).prod(-1), mantissa, exponent

    @abstractmethod
    def _terms_of_determinant(self) -> NDArray:
        """Numbers whose product, along the last axis, is the determinant."""


class LUFactor(_Factor):
    """What `lu_factor` returns. It can also be made from SciPy's `lu` and `piv`.

    The other arguments restore a pickle: the kernels' `doubt` in each matrix, those matrices where
    it is not zero, and the results' dtype.
    """

    _KERNEL = "lu_solve"

    def __init__(
        self,
        lu: Operand,
        piv: Operand,
        doubt: Any = 0,
        kept: NDArray | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        factors, pivots = _square("LUFactor", lu), as_numbers("LUFactor", "piv", piv)
        n = factors.shape[-1]
        if pivots.shape != factors.shape[:-1] or pivots.dtype.kind not in "iu":
            raise ValueError(
                f"LUFactor: piv must be integers of shape {factors.shape[:-1]}, "
                f"not {pivots.dtype} of shape {pivots.shape}"
            )
        if ((pivots < np.arange(n)) | (pivots >= n)).any():
            raise ValueError(f"LUFactor: each piv[k] must be from k to {n - 1}")
        packed = np.concatenate([factors, pivots[..., None, :]], -2, dtype=factors.dtype)
        packed[..., -1, -1:] = np.asarray(doubt)[..., None]
        super().__init__(deliver(packed, lu), np.asarray(doubt) != 0, kept, dtype)

    @property
    def lu(self) -> Any:
        """U and, below the diagonal, L."""
        return deliver(self._array[..., :-1, :], self._factors)

    @property
    def piv(self) -> Any:
        """At step k, row k changed place with row piv[k]."""
        return deliver(self._pivots(), self._factors)

    def __reduce__(self) -> tuple[Any, ...]:
        doubt = self._array[..., -1, -1:].real.sum(-1)
        return LUFactor, (self.lu, self._pivots(), np.asarray(doubt), self._kept, self.dtype.name)

    def _pivots(self) -> NDArray:
        pivots = self._array[..., -1, :].real.copy()
        pivots[..., -1:] = self.shape[-1] - 1
        return pivots.astype(np.int64)

    def _terms_of_determinant(self) -> NDArray:
        diagonal = _diagonal(self._array)
        return np.where(self._pivots() == np.arange(self.shape[-1]), diagonal, -diagonal)


class CholeskyFactor(_Factor):
    """What `cho_factor` returns. It can also be made from the result of `cholesky`.

    The other arguments restore a pickle: a mask of the matrices with a cancelled pivot, those
    matrices, and the results' dtype.
    """

    _KERNEL = "cho_solve"

    def __init__(
        self,
        lower: Operand,
        doubtful: NDArray | None = None,
        kept: NDArray | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__(deliver(_square("CholeskyFactor", lower), lower), doubtful, kept, dtype)

    @property
    def lower(self) -> Any:
        """The L with a = L Lᴴ."""
        return self._factors

    def __reduce__(self) -> tuple[Any, ...]:
        return CholeskyFactor, (self._factors, self._doubtful, self._kept, self.dtype.name)

    @staticmethod
    def _whole(matrices: NDArray) -> NDArray:
        return np.where(np.tri(matrices.shape[-1], dtype=bool), matrices, matrices.mT.conj())

    def _terms_of_determinant(self) -> NDArray:
        return np.tile(_diagonal(self._array).real, 2)


def _square(function: str, x: Operand) -> NDArray:
    return as_floating(function, as_matrices(function, x, square=True))[0]


# A pickle names the class where users find it.
LUFactor.__module__ = CholeskyFactor.__module__ = "lanewise.linalg"
