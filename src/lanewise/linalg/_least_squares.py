"""Least squares, and the second look at problems that seem to have lost rank."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._array import Array, unwrap_all, wrap_all
from .._backend import native
from .._options import picked_from, settings
from .._typing import DType, NDArray
from ._arguments import Operand, as_floating, deliver, doubled, is_chunked
from ._products import matmul
from ._spectral import relative_cutoff

# Columns whose sizes are within this factor count as being in the same units.
_SAME_UNITS = 8
# A matrix of fewer entries is factored in every lane faster than its stack can be rearranged.
_WORTH_SHARING = 100
_REFINED = 1  # the variant, as in ext/ops/lstsq.cpp


class LstsqResult(NamedTuple):
    solution: Any
    residuals: Any
    rank: Any
    singular_values: Any


def lstsq(a: Operand, b: Operand, rcond: Any = None) -> LstsqResult:
    """The shortest x that minimises ‖a x − b‖, with the squared residuals and a's rank and
    singular values. Only a 1-D b is a vector.

    Singular values up to `rcond` times the largest count as zero. By default, or if `rcond` is
    negative, rank is lost only to rounding, whatever the units of the columns.

    As in NumPy, `residuals` is empty unless a is tall and, if it is one matrix, has full rank.
    """
    if rcond is not None:
        negative = isinstance(rcond, int | float | np.number) and rcond < 0
        rcond = None if negative else relative_cutoff("lstsq", "rcond", rcond)
    if getattr(b, "ndim", 0) > 2 and _is_shared(a, b, rcond):
        return _with_shared_matrix(a, b, rcond)
    results = native.lstsq(a, b, rcond, 0)
    as_array = type(results[0]) is Array
    x, residuals, rank, values = unwrap_all(results) if as_array else results
    order = values.shape[-1]
    if is_chunked(x) or (order and (rank.min(initial=order) if rank.ndim else rank) == order):
        return tuple.__new__(LstsqResult, results)

    rank = np.asarray(rank)
    with np.errstate(all="ignore"), picked_from(rank.size):
        matrices, sides = as_floating("lstsq", a, b)
        columns = x if sides.ndim > 1 else x[..., None]
        sides = sides if sides.ndim > 1 else sides[:, None]
        if not order:
            residuals += (abs(sides) ** 2).sum(-2)[..., : residuals.shape[-1]]
        elif rcond is None:
            _look_again(matrices, sides, LstsqResult(columns, residuals, rank, values))
    if not rank.ndim and 0 <= rank < order:
        residuals = residuals[:0]
    result = LstsqResult(x, residuals, rank[()], values)
    return wrap_all(result) if as_array else result


def with_residuals(a: Any, b: Any, rcond: Any) -> LstsqResult:
    """`lstsq` with shapes that do not depend on the rank, as a lazy result needs."""
    result = lstsq(a, b, rcond)
    if np.ndim(result.rank) or result.residuals.size:
        return result
    return LstsqResult(*(part[0] for part in lstsq(a[None], b, rcond)))


def from_triangle(shape: tuple[int, int], dtype: DType, rcond: Any, r: NDArray) -> LstsqResult:
    """The results for an a of that shape and dtype, from the R of [a b] in double precision."""
    a, b = r[..., : shape[1]], r[..., shape[1] :]
    cutoff = _noise_in_double(shape, dtype) if rcond is None else rcond
    found = [np.asarray(part) for part in with_residuals(a, b, cutoff)]
    with np.errstate(all="ignore"):
        if rcond is None and r.ndim == 2 and 0 <= found[2] < shape[1]:
            _regain_rank(a[None], b[None], [part[None] for part in found], cutoff)
        real = np.finfo(dtype).dtype
        x, residuals, rank, values = found
        return LstsqResult(x.astype(dtype), residuals.astype(real), rank, values.astype(real))


def _is_shared(a: Any, b: Any, rcond: Any) -> bool:
    """Whether one matrix, too large to be worth repeating across lanes, meets a stack."""
    if is_chunked(a) or is_chunked(b) or np.ndim(rcond) or getattr(a, "ndim", 0) != 2:
        return False
    fits = a.size > _WORTH_SHARING and b.size and b.shape[-2] == a.shape[0]
    return bool(fits and np.isfinite(as_floating("lstsq", a)[0]).all())


def _with_shared_matrix(a: Any, b: Any, rcond: Any) -> LstsqResult:
    """The stack becomes more columns, so that a is factored once."""
    matrix, sides = as_floating("lstsq", a, b)
    *stack, rows, columns = sides.shape
    x, residuals, rank, values = lstsq(
        matrix[None], np.moveaxis(sides, -2, 0).reshape(rows, -1), rcond
    )
    results = (
        np.moveaxis(x.reshape(-1, *stack, columns), 0, -2).copy(),
        residuals.reshape(*stack, columns if residuals.size else 0),
        np.tile(rank[0], stack),
        np.tile(values[0], (*stack, 1)),
    )
    return LstsqResult(*(deliver(part, a, b) for part in results))


def _look_again(a: NDArray, b: NDArray, result: LstsqResult) -> None:
    """Mend, in place, the answers where rank was lost to single precision or to units."""
    x, residuals, rank, values = result
    doubtful = np.asarray((rank >= 0) & (rank < values.shape[-1]))
    wide, cutoff = doubled(a.dtype), _noise_in_double(a.shape[-2:], a.dtype)
    was_single = a.dtype != wide and not settings().in_double
    a, b = (
        np.broadcast_to(y, rank.shape + y.shape[-2:])[doubtful].astype(wide, copy=False)
        for y in (a, b)
    )
    found = native.lstsq(a, b, cutoff, 0) if was_single else [y[doubtful] for y in result]
    _regain_rank(a, b, found, cutoff)
    x[doubtful], residuals[doubtful], rank[doubtful], values[doubtful] = found


def _noise_in_double(shape: tuple[int, ...], dtype: DType) -> float:
    """The default cutoff for a matrix of this dtype, once it is factored in double precision."""
    if np.finfo(dtype).bits == 64 or settings().in_double:
        return math.ulp(1) * max(shape)
    # Only the rounding of the entries is left, which is far below M·ε.
    return float(np.finfo(dtype).eps) * (2 + math.sqrt(min(shape)))


def _regain_rank(a: NDArray, b: NDArray, found: Sequence[NDArray], cutoff: float) -> None:
    """Replace the results `found` for a stack wherever equal units show a higher rank."""
    order = min(a.shape[-2:])
    sizes = abs(a).max(-2, keepdims=True)
    largest = sizes.max(-1, keepdims=True)
    sizes = np.where(sizes > 0, sizes, largest)
    mixed = np.flatnonzero((found[2] < order) & (sizes < largest / _SAME_UNITS).any((-2, -1)))
    if mixed.size:
        units = np.ldexp(1.0, (np.frexp(sizes[mixed])[1] - 1).clip(-1022, None))
        a, b = a[mixed] * (1 / units), b[mixed]
        y, errors, ranks, _ = native.lstsq(a, b, cutoff, _REFINED)
        y = y * (1 / units.mT)
        gained = ranks > found[2][mixed]
        for kept in np.unique(ranks[gained & (ranks < a.shape[-1])]):
            same = gained & (ranks == kept)
            y[same] = _shortest_solution(a[same], b[same], units[same], kept, cutoff)
        for old, new in zip(found, (y, errors, ranks), strict=False):
            old[mixed[gained]] = new[gained]


def _shortest_solution(a: NDArray, b: NDArray, units: NDArray, rank: int, cutoff: Any) -> Any:
    """The shortest x that minimises ‖a (units · x) − b‖, for a stack of matrices of one rank.

    The truncated SVD leaves Vᴴ(units · x) = Σ⁻¹Uᴴb. Reflections would mix columns of all sizes, so
    Gauss–Jordan elimination with complete pivoting turns that into Wx = h, where W = [I F] is well
    conditioned, and x = Wᴴ(WWᴴ)⁻¹h (Peters and Wilkinson).
    """
    u, values, vh = native.svd(a, 0)
    w = vh[:, :rank]
    h = matmul(u[..., :rank].mT.conj(), b) / values[:, :rank, None]
    # An entry this small is an exact zero, rounded: large units must not make a pivot of it.
    noise = np.minimum(cutoff * values[:, :1, None] / values[:, rank - 1, None, None], cutoff**0.5)
    each, pivot_units = np.arange(len(a)), np.empty((len(a), rank, 1))
    for k in range(rank):
        pending = w[:, k:]
        pending[abs(pending) <= noise] = 0
        best = (abs(pending) * units).reshape(len(a), -1).argmax(-1)
        i, j = k + best // a.shape[-1], best % a.shape[-1]
        pivot, pivot_units[:, k, 0] = w[each, i, j, None], units[each, 0, j]
        multipliers = w[each, :, j]
        multipliers[each, i] = multipliers[:, k]
        for rows in (w, h):
            pivot_row = rows[each, i] / pivot
            rows[each, i] = rows[:, k]
            rows -= multipliers[..., None] * pivot_row[:, None]
            rows[:, k] = pivot_row
    w = np.where(abs(w) <= noise, 0, w * (units / pivot_units))
    gram = matmul(w, w.mT.conj())
    return matmul(w.mT.conj(), native.solve(gram, h / pivot_units, 0))
