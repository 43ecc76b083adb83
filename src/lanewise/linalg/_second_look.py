"""The second look at matrices that a kernel gave up on: in double precision, balanced, or by QR."""

from functools import partial
from typing import Any

import numpy as np

from .._backend import native
from .._options import options, picked_from, settings
from .._typing import NDArray
from ._arguments import doubled
from ._balancing import Attempt, balanced
from ._failures import Arrays, Cause, report
from ._products import matmul

_NOISE_MARGIN = 20  # as in ext/ops/noise.hpp


def resolve(function: str, inputs: Arrays, variant: int, outputs: Arrays, causes: NDArray) -> None:
    """Mend `outputs` in place, then do with the remaining failures as `on_failure` says."""
    with np.errstate(all="ignore"), picked_from(causes.size):
        if function == "cho_solve":
            _judge_cholesky_solutions(inputs[0], inputs[1], variant, outputs[0], causes)
        else:
            _look_again(function, inputs, variant, outputs, causes)
    report(function, inputs, outputs, causes)


def _look_again(
    function: str, inputs: Arrays, variant: int, outputs: Arrays, causes: NDArray
) -> None:
    def replace(mask: NDArray, results: Arrays, new_causes: Any) -> None:
        members = _members(mask)
        for output, result in zip(outputs, results, strict=True):
            output[members] = result
        causes[members] = new_causes

    if settings().on_failure != "ignore" and inputs[0].dtype in (np.float32, np.complex64):
        mask = np.asarray((causes != 0) & (causes != Cause.NOT_FINITE))
        if mask.any():
            matrices, *others = _select(function, inputs, mask)
            wide = matrices.astype(doubled(matrices.dtype))
            replace(mask, *_attempt(variant, function, wide, *others))
    mask = np.asarray(causes == Cause.UNBALANCED)
    if mask.any():
        replace(
            mask, *balanced(partial(_attempt, variant), function, *_select(function, inputs, mask))
        )
    mask = np.asarray(causes == Cause.PIVOT_GROWTH)
    if mask.any():
        # Reflections would lose small rows. But a condition number is that of A as it is.
        by_qr = partial(_by_qr, variant)
        redo = by_qr if function == "cond" else partial(balanced, by_qr)
        with options(on_failure="ignore"):
            replace(mask, *redo(function, *_select(function, inputs, mask)))


def _attempt(variant: int, function: str, *inputs: Any) -> Attempt:
    """The results, and the causes of the failures that no second look mends."""
    results, causes = native.attempt(function, inputs, variant)
    if causes.any():
        _look_again(function, inputs, variant, results, causes)
    return results, causes


def solve_again(slots: NDArray, kept: NDArray, b: NDArray, x: NDArray, causes: NDArray) -> None:
    """The second look at a factored solve. `slots` has each matrix's place in `kept`, or −1."""
    if b.ndim == 1:
        b, x = b[:, None], x[..., None]
    if not causes.ndim:
        x, causes = x[None], causes[None]
    failed = _members(causes != 0)
    slots = np.broadcast_to(slots, causes.shape)[failed]
    failed, slots = tuple(index[slots >= 0] for index in failed), slots[slots >= 0]
    a, b = kept[slots] if len(kept) > 1 else kept, np.broadcast_to(b, x.shape)[failed]
    again = causes[failed] != Cause.NEARLY_SINGULAR
    again |= _is_swamped(matmul(abs(a), abs(x[failed])), b.astype(x.dtype))
    causes[failed] = 0
    if again.any():
        failed = tuple(index[again] for index in failed)
        dtype = x.dtype if settings().on_failure == "ignore" else doubled(x.dtype)
        inputs = (a[again] if len(a) > 1 else a).astype(dtype, copy=False), b[again].astype(dtype)
        with picked_from(causes.size):
            (x[failed],), causes[failed] = _attempt(0, "solve", *inputs)


def _judge_cholesky_solutions(
    factor: NDArray, b: NDArray, upper: int, x: NDArray, causes: NDArray
) -> None:
    """Clear those that the kernel suspected wrongly. |L||Lᴴ| stands in for |A|. Double precision
    would not help the rest, since the noise is in the factor."""
    if b.ndim == 1:
        b, x = b[:, None], x[..., None]
    mask = np.asarray(causes == Cause.NEARLY_SINGULAR)
    factor, b = _select("solve", (factor, b), mask)
    moduli = np.tril(abs(factor.mT if upper else factor))
    swamped = _is_swamped(matmul(moduli, matmul(moduli.mT, abs(x[mask]))), b)
    causes[mask] *= swamped & np.isfinite(moduli).all((-2, -1))


def _is_swamped(products: NDArray, b: NDArray) -> Any:
    """Whether rounding in |A||x| swamps a column of b, as in ext/ops/noise.hpp."""
    rounding, sizes = np.finfo(products.dtype).eps * products.max(-2), abs(b).max(-2)
    return (np.isfinite(sizes) & ~(rounding <= sizes / _NOISE_MARGIN)).any(-1)


def _members(mask: NDArray) -> Any:
    """An index that picks what the mask does, without a pass over a long stack at each use."""
    return np.unravel_index(np.flatnonzero(mask), mask.shape) if mask.ndim else mask


def _select(function: str, inputs: Arrays, mask: NDArray) -> list[Any]:
    """The inputs of the masked members of the stack. One that they all share is not repeated."""

    def select(position: int, x: NDArray | None) -> Any:
        is_cutoff = position == len(inputs) - 1 and function in ("pinv", "matrix_rank", "lstsq")
        core = 0 if is_cutoff else 2
        if x is None or x.ndim <= core:
            return x
        stack = np.broadcast_to(x, mask.shape + x.shape[x.ndim - core :])
        shared = not any(stack.strides[: mask.ndim])
        return stack[(0,) * mask.ndim][None] if shared else stack[_members(mask)]

    return [select(position, x) for position, x in enumerate(inputs)]


def _by_qr(variant: int, function: str, a: NDArray, b: NDArray | None = None) -> Attempt:
    """Redo an elimination by A = QR, in which nothing can grow."""
    q, r = native.qr(a, 0)
    diagonal = np.diagonal(r, axis1=-2, axis2=-1).real
    if function in ("det", "slogdet"):
        # Qᴴ is unitary, and so far from the matrices whose elimination overflows.
        (sign, _), _ = native.attempt("slogdet", (q.mT.conj(),), 0)
        causes = np.where(np.isfinite(sign), 0, Cause.NO_CONVERGENCE)
        sign, log = sign.conj() * diagonal.all(-1), np.log(diagonal).sum(-1)
        return ((sign, log) if function == "slogdet" else (sign * np.exp(log),)), causes

    sides = np.eye(a.shape[-1], dtype=a.dtype) if b is None else b
    x = native.solve(r, matmul(q.mT.conj(), sides), 0)
    singular = ~diagonal.all(-1)
    if function == "cond":
        product = native.matrix_norm(a, variant) * native.matrix_norm(x, variant)
        return (np.where(singular, np.inf, product),), 0
    # The two tests of ext/ops/noise.hpp, with R's diagonal for the pivots.
    eps = np.finfo(a.dtype).eps
    cancelled = (diagonal <= np.sqrt(eps) * abs(r).sum(-2)).any(-1)
    swamped = _is_swamped(matmul(abs(a), abs(x)), sides)
    causes = np.where(singular, Cause.SINGULAR, (cancelled & swamped) * Cause.NEARLY_SINGULAR)
    return (x,), causes
