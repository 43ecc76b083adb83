"""NumPy's products, each reduced to `matmul`, `tensordot` or `vecdot`."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import linalg
from .._array import storage
from .._typing import NDArray


def into(result: Any, out: NDArray | None, casting: Any = "same_kind") -> Any:
    """`result`, copied into `out` if there is one."""
    if out is None:
        return result
    if out.shape != result.shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {result.shape}")
    np.copyto(out, result, casting)
    return out


def dot(a: Any, b: Any, out: NDArray | None = None) -> Any:
    a, b = storage(a), storage(b)
    if a.ndim == 0 or b.ndim == 0:
        return into(a * b, out)
    if b.ndim <= 2:
        return into(linalg.matmul(a, b), out)
    return into(tensordot(a, b, ([-1], [-2])), out)


def inner(a: Any, b: Any, /) -> Any:
    a, b = storage(a), storage(b)
    return dot(a, b.mT if a.ndim and b.ndim > 1 else b)


def vdot(a: Any, b: Any, /) -> Any:
    return linalg.vecdot(storage(a).ravel(), storage(b).ravel())


def tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    if type(axes) is not int and np.iterable(axes):
        axes = tuple(np.atleast_1d(side).tolist() for side in axes)
    return linalg.tensordot(a, b, axes=axes)


def multi_dot(arrays: Sequence[Any], *, out: NDArray | None = None) -> Any:
    """A₁ A₂ ⋯ Aₙ, bracketed for the fewest multiplications by the matrix-chain recurrence."""
    factors = [storage(a) for a in arrays]
    if len(factors) < 2:
        raise ValueError(f"multi_dot expects at least two arrays, not {len(factors)}")
    if len(factors) == 2:
        return dot(factors[0], factors[1], out)
    for i, a in enumerate(factors):
        if a.ndim != 2 and not (a.ndim == 1 and i in (0, len(factors) - 1)):
            raise linalg.LinAlgError(
                f"multi_dot: array {i} has shape {a.shape}; expected a matrix, "
                "or a vector at either end"
            )
    # Factor i is sizes[i] × sizes[i + 1]; a vector is a row on the left and a column on the right.
    sizes = [len(a) for a in factors] + [factors[-1].shape[1] if factors[-1].ndim == 2 else 1]
    if factors[0].ndim == 1:
        sizes[0] = 1

    @functools.cache
    def cheapest(i: int, j: int) -> tuple[int, int]:
        """The cost of factors[i:j], and where to split them."""
        if j == i + 1:
            return 0, i
        return min(
            (cheapest(i, k)[0] + cheapest(k, j)[0] + sizes[i] * sizes[k] * sizes[j], k)
            for k in range(i + 1, j)
        )

    def product(i: int, j: int) -> Any:
        split = cheapest(i, j)[1]
        return factors[i] if j == i + 1 else linalg.matmul(product(i, split), product(split, j))

    return into(product(0, len(factors)), out)


def matvec(x1: NDArray, x2: NDArray) -> Any:
    return linalg.matmul(x1, x2[..., None])[..., 0]


def vecmat(x1: NDArray, x2: NDArray) -> Any:
    return linalg.matmul(x1.conj()[..., None, :], x2)[..., 0, :]


def as_ufunc(product: Callable[[NDArray, NDArray], Any]) -> Callable[..., Any]:
    """A product over the last axes, with the keywords of a generalised ufunc."""

    def ufunc(
        x1: Any,
        x2: Any,
        /,
        *,
        out: tuple[NDArray | None] = (None,),
        dtype: Any = None,
        casting: Any = "same_kind",
        order: Any = "K",
        subok: bool = True,
        axes: Sequence[Any] = (),
        axis: int | None = None,
        keepdims: bool = False,
    ) -> Any:
        x1, x2 = storage(x1), storage(x2)
        if dtype is not None:
            x1, x2 = (x.astype(dtype, casting=casting, copy=False) for x in (x1, x2))
        if axis is not None:
            axes = [axis, axis, axis if keepdims else ()]
        if axes:
            x1, x2 = (
                np.moveaxis(x1, axes[0], _last(axes[0])),
                np.moveaxis(x2, axes[1], _last(axes[1])),
            )
        result = np.asarray(product(x1, x2), order=order)
        if keepdims:
            result = result[..., None]
        if len(axes) == 3:
            result = np.moveaxis(result, _last(axes[2]), axes[2])
        return into(result, out[0], casting)

    return ufunc


def _last(axes: Any) -> range:
    return range(-np.size(axes), 0)
