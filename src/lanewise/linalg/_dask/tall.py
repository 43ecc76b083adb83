"""One tall matrix in chunks of rows, by TSQR: each chunk is factored, and then its R with others'.

Dask's `tsqr` is the same algorithm, but it calls `numpy.linalg` by name, and so can take neither
our kernels and options nor our conventions for signs.
"""

import operator
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from ..._options import settings
from .. import _factorizations, _least_squares, _products
from .._arguments import doubled, floating_dtype
from . import products
from .stacks import as_chunked, map_kernel, map_stack
from .tasks import Task

# Triangles that are factored together.
_FAN_IN = 8
_COMPLETE_QR, _ONLY_R = (_factorizations.QR_MODES[mode] for mode in ("complete", "r"))
_FULL_SVD = 1  # a bit of the variant, as in ext/python/functions.cpp


def qr(x: Any, variant: int) -> Any:
    if not _is_split_by_rows("qr", x) or variant == _COMPLETE_QR:
        return map_kernel("qr", x, variant)
    dtype, working = _dtypes(x)
    q, r = _tsqr(as_chunked("qr", x)[0].astype(working), variant != _ONLY_R)
    return r.astype(dtype) if q is None else (q.astype(dtype), r.astype(dtype))


def svd(x: Any, variant: int) -> Any:
    if not _is_split_by_rows("svd", x):
        return map_kernel("svd", x, variant)
    if variant & _FULL_SVD:
        raise ValueError(
            f"svd: a matrix of shape {x.shape} in chunks of {x.chunksize} has no chunked square U; "
            "pass full_matrices=False, or use .rechunk(-1)"
        )
    dtype, working = _dtypes(x)
    q, r = _tsqr(as_chunked("svd", x)[0].astype(working), True)
    u, values, vh = map_kernel("svd", r, variant)
    return (
        products.matmul(q, u).astype(dtype),
        values.astype(np.finfo(dtype).dtype),
        vh.astype(dtype),
    )


def svdvals(x: Any, variant: int) -> Any:
    if not _is_split_by_rows("svdvals", x):
        return map_kernel("svdvals", x, variant)
    dtype, working = _dtypes(x)
    _, r = _tsqr(as_chunked("svdvals", x)[0].astype(working), False)
    return map_kernel("svdvals", r, variant).astype(np.finfo(dtype).dtype)


def lstsq(x1: Any, x2: Any, rcond: Any, _: int) -> Any:
    a, b = as_chunked("lstsq", x1, x2)
    is_one_problem = a.ndim == 2 and b.ndim in (1, 2) and len(a) == len(b) and not np.ndim(rcond)
    if not is_one_problem or a.numblocks[0] * b.numblocks[0] == 1 or a.shape[0] <= a.shape[1]:
        return map_stack("lstsq", _least_squares.with_residuals, [a, b, rcond], (2, 2, 0))
    # [A B] = Q[R S] leaves a small problem with the same answers. It is found in double precision,
    # where rounding over any number of rows cannot pass for rank.
    dtype, _ = _dtypes(a, b)
    sides = b if b.ndim == 2 else b[:, None]
    both = da.concatenate([a, sides], axis=1).rechunk({1: -1})
    _, r = _tsqr(both.astype(doubled(dtype)), False)
    fit = partial(_least_squares.from_triangle, a.shape, dtype, rcond)
    x, *others = map_stack("lstsq", fit, [r], [2])
    return x if b.ndim == 2 else x[:, 0], *others


def _is_split_by_rows(name: str, x: Any) -> bool:
    if x.ndim != 2 or x.numblocks[0] == 1:
        return False
    if x.numblocks[1] > 1:
        raise ValueError(
            f"{name}: expected a matrix chunked by rows alone, but one of shape {x.shape} has "
            f"chunks of {x.chunksize}; use .rechunk({{0: 'auto', 1: -1}})"
        )
    return True


def _dtypes(*arrays: Any) -> tuple[Any, Any]:
    """Those of the results, and of the work."""
    dtype = np.result_type(*(floating_dtype(x.dtype) for x in arrays))
    return dtype, doubled(dtype) if settings().in_double else dtype


def _tsqr(x: Any, wants_q: bool) -> tuple[Any, Any]:
    """Q, or None, and R."""
    if x.numblocks[0] == 1:
        return map_kernel("qr", x, 0) if wants_q else (None, map_kernel("qr", x, _ONLY_R))
    heights = tuple(min(rows, x.shape[1]) for rows in x.chunks[0])
    factor = Task(partial(_factorizations.qr, mode="reduced" if wants_q else "r"))
    meta = np.empty((0, 0), x.dtype)
    factors = x.map_blocks(factor, token="qr", meta=meta)
    triangles = factors.map_blocks(
        operator.itemgetter(1) if wants_q else np.asarray,
        chunks=(heights, x.chunks[1]),
        meta=meta,
    )
    groups = tuple(sum(heights[i : i + _FAN_IN]) for i in range(0, len(heights), _FAN_IN))
    above, r = _tsqr(triangles.rechunk({0: groups}), wants_q)
    if not wants_q:
        return None, r
    q = da.map_blocks(
        Task(_times_q),
        factors,
        above.rechunk({0: heights}),
        chunks=(x.chunks[0], above.chunks[1]),
        meta=meta,
    )
    return q, r


def _times_q(factors: Any, share: Any) -> Any:
    return _products.matmul(factors.Q, share)
