"""NumPy's functions that consumers look for in a namespace, though the standard lacks them."""

import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from ._array import ROUTES, Array, call_on_storage

__all__ = [
    "bincount", "cumprod", "cumsum", "diag", "dot", "einsum", "gradient", "isclose", "lib",
    "median", "nanargmax", "nanargmin", "nancumprod", "nancumsum", "nanmax", "nanmean", "nanmedian",
    "nanmin", "nanprod", "nanstd", "nansum", "nanvar", "pad", "transpose",
]  # fmt: skip


def _borrowed(function: Callable[..., Any]) -> Callable[..., Array]:
    """NumPy's function with its signature and docstring, returning Arrays."""

    @functools.wraps(function, assigned=("__name__", "__qualname__", "__doc__"), updated=())
    def borrowed(*args: Any, **kwargs: Any) -> Any:
        return call_on_storage(ROUTES.get(function, function), args, kwargs)

    borrowed.__module__ = __name__
    return borrowed


bincount = _borrowed(np.bincount)
cumprod = _borrowed(np.cumprod)
cumsum = _borrowed(np.cumsum)
diag = _borrowed(np.diag)
dot = _borrowed(np.dot)
einsum = _borrowed(np.einsum)
gradient = _borrowed(np.gradient)
isclose = _borrowed(np.isclose)
median = _borrowed(np.median)
nanargmax = _borrowed(np.nanargmax)
nanargmin = _borrowed(np.nanargmin)
nancumprod = _borrowed(np.nancumprod)
nancumsum = _borrowed(np.nancumsum)
nanmax = _borrowed(np.nanmax)
nanmean = _borrowed(np.nanmean)
nanmedian = _borrowed(np.nanmedian)
nanmin = _borrowed(np.nanmin)
nanprod = _borrowed(np.nanprod)
nanstd = _borrowed(np.nanstd)
nansum = _borrowed(np.nansum)
nanvar = _borrowed(np.nanvar)
pad = _borrowed(np.pad)
transpose = _borrowed(np.transpose)

# Where xarray's rolling windows look.
lib = SimpleNamespace(
    stride_tricks=SimpleNamespace(
        sliding_window_view=_borrowed(np.lib.stride_tricks.sliding_window_view)
    )
)
