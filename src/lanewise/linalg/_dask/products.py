"""Sums that may run across chunks: products and norms.

Dask's own products have this shape, but call NumPy on the chunks with no place for our options.
"""

import string
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..._array import storage
from ..._options import settings
from .. import _products
from .._arguments import doubled
from .._product_arguments import common_dtype, is_half
from .stacks import as_chunked, map_kernel, map_stack
from .tasks import Task, run_kernel


def matmul(x1: Any, x2: Any, out: Any = None) -> Any:
    if out is not None:
        raise TypeError("matmul: a product of Dask arrays is lazy, so it cannot be put in out")
    a, b = as_chunked("matmul", x1, x2)
    if not a.ndim or not b.ndim or a.shape[-1] != b.shape[max(b.ndim - 2, 0)]:
        raise ValueError(
            "matmul: expected as many columns in x1 as rows in x2, "
            f"but x1 has shape {a.shape} and x2 has shape {b.shape}"
        )
    stack = string.ascii_uppercase[: len(np.broadcast_shapes(a.shape[:-2], b.shape[:-2]))]
    row, column = "i" * (a.ndim > 1), "j" * (b.ndim > 1)
    left, right = (stack + row + "k")[-a.ndim :], (stack + "k" + column)[-b.ndim :]
    return _contract(_products.matmul, (a, left), (b, right), stack + row + column, "k")


def tensordot(x1: Any, x2: Any, axes: Any) -> Any:
    a, b = as_chunked("tensordot", x1, x2)
    pair: Any = axes if np.iterable(axes) else (range(-axes, 0), range(axes))
    first, second = normalize_axis_tuple(pair[0], a.ndim), normalize_axis_tuple(pair[1], b.ndim)
    if [a.shape[i] for i in first] != [b.shape[i] for i in second]:
        raise ValueError(f"tensordot: axes {axes} do not match in shapes {a.shape} and {b.shape}")
    left, own = string.ascii_lowercase[: a.ndim], string.ascii_uppercase[: b.ndim]
    summed = "".join(left[i] for i in first)
    right = own.translate(str.maketrans("".join(own[i] for i in second), summed))
    free = "".join(label for label in left + right if label not in summed)
    product = partial(_products.tensordot, axes=(first, second))
    return _contract(product, (a, left), (b, right), free, summed)


def vecdot(x1: Any, x2: Any, variant: int) -> Any:
    a, b = as_chunked("vecdot", x1, x2)
    if a.numblocks[-1:] == b.numblocks[-1:] == (1,) or a.shape[-1:] != b.shape[-1:]:
        return map_kernel("vecdot", a, b, variant)
    return matmul(a.conj()[..., None, :], b[..., None])[..., 0, 0]


def _contract(product: Any, a: tuple[Any, str], b: tuple[Any, str], free: str, summed: str) -> Any:
    """The products of pairs of chunks, added up over the labels in `summed`."""
    dtype = common_dtype(a[0].dtype, b[0].dtype)
    terms_dtype = np.dtype(np.float32) if is_half(dtype) else dtype
    if settings().in_double and terms_dtype.kind in "fc":
        terms_dtype = doubled(terms_dtype)
    terms = da.blockwise(
        Task(partial(_term, product, terms_dtype, len(summed))),
        summed + free,
        *a,
        *b,
        token="product",
        adjust_chunks=dict.fromkeys(summed, 1),
        meta=np.empty((0,) * len(summed + free), terms_dtype),
    )
    if terms.shape[: len(summed)] == (1,) * len(summed):
        return terms[(0,) * len(summed)].astype(dtype)
    return terms.sum(tuple(range(len(summed))), terms_dtype).astype(dtype)


def _term(product: Any, dtype: Any, summed_axes: int, a: Any, b: Any) -> Any:
    return np.asarray(product(storage(a, dtype), storage(b, dtype)))[(None,) * summed_axes]


def vector_norm(x: Any, p: float | None, axes: int) -> Any:
    """A norm is the norm of its chunks' norms; a count is the sum of their counts."""
    (x,) = as_chunked("vector_norm", x)
    if x.ndim >= axes and any(count > 1 for count in x.numblocks[-axes:]):
        x = x.rechunk({i: tuple(filter(None, x.chunks[i])) or (0,) for i in range(-axes, 0)})
        norms = x.map_blocks(
            Task(partial(_norm_of_chunk, p, axes)),
            chunks=x.chunks[:-axes] + tuple((1,) * count for count in x.numblocks[-axes:]),
            meta=np.empty((0,) * x.ndim, _norm_of_chunk(p, 1, np.zeros(0, x.dtype)).dtype),
        )
        x, p = norms.rechunk(dict.fromkeys(range(-axes, 0), -1)), 1 if p == 0 else p
    return map_stack("vector_norm", partial(_norm, p, axes), [x], [axes])


def _norm(p: float | None, axes: int, x: Any) -> Any:
    return run_kernel("vector_norm", axes, x, p)


def _norm_of_chunk(p: float | None, axes: int, x: Any) -> Any:
    return np.asarray(_norm(p, axes, x))[(..., *(None,) * axes)]


def matrix_norm(x: Any, variant: int) -> Any:
    is_frobenius = variant == 0 and x.ndim >= 2
    return vector_norm(x, None, 2) if is_frobenius else map_kernel("matrix_norm", x, variant)
