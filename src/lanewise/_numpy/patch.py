"""Send `numpy.linalg` calls on plain ndarrays to our kernels, for as long as the user asks."""

import functools
import threading
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy import ndarray

from .linalg import FUNCTIONS

_OUR_DTYPES = "?" + np.typecodes["AllInteger"] + "efdFD"
_PYTHON_ATOMS = frozenset({bool, int, float, complex, str, type(None)})


class NumPyPatch:
    """One request to patch NumPy. NumPy stays patched until every request is undone."""

    def undo(self) -> None:
        """Withdraw this request. Doing so twice is harmless."""
        with _lock:
            _requests.discard(self)
            if not _requests:
                vars(np.linalg).update(_displaced)
                _displaced.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.undo()


_lock = threading.Lock()
_requests: set[NumPyPatch] = set()
_displaced: dict[str, Callable[..., Any]] = {}


def patch_numpy() -> NumPyPatch:
    """Make `numpy.linalg` compute on our kernels, from now on and in every thread.

    Use the result in a `with` statement, or call its `undo` method, to give NumPy its own
    functions back. Names that were imported from `numpy.linalg` earlier, `numpy.dot` and `@`
    between ndarrays are out of its reach.
    """
    request = NumPyPatch()
    with _lock:
        if not _requests:
            for name, ours in FUNCTIONS.items():
                _displaced[name] = getattr(np.linalg, name)
                setattr(np.linalg, name, _stand_in(_displaced[name], ours))
        _requests.add(request)
    return request


def _stand_in(original: Callable[..., Any], ours: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def patched(*args: Any, **kwargs: Any) -> Any:
        # A name imported under the patch outlives it, and must then mean NumPy's function again.
        if not _requests:
            return original(*args, **kwargs)
        for x in (*args, *kwargs.values()) if kwargs else args:
            if not (x.dtype.char in _OUR_DTYPES if type(x) is ndarray else _is_plain(x)):
                return original(*args, **kwargs)
        return ours(*args, **kwargs)

    return patched


def _is_plain(x: Any) -> bool:
    """Whether NumPy would treat an argument as bare numbers, of a type that our kernels have.

    Anything else (a masked, Dask or object array, a quantity with units) has behaviour that only
    NumPy's own function keeps. That function also sends an Array back to us.
    """
    kind = type(x)
    if kind is ndarray or kind is np.memmap or isinstance(x, np.generic):
        return x.dtype.char in _OUR_DTYPES
    if kind is list or kind is tuple:
        return all(map(_is_plain, x))
    if kind in _PYTHON_ATOMS:
        return True
    if hasattr(kind, "__array_function__") or hasattr(kind, "__array_wrap__"):
        return False
    return _is_plain(np.asarray(x))
