"""The array type, and the one place where calls cross between it and its NumPy storage."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Collection, Iterator
from types import ModuleType
from typing import Any, TypeAlias, final

import numpy as np
import numpy.typing as npt
from numpy import ndarray

import lanewise  # An array knows its namespace; the name is only used once the import is over.

from . import _special_cases
from ._backend import native
from ._typing import Device, DType, NDArray

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

# NumPy's functions and ufuncs that would reach BLAS or LAPACK, each with its stand-in on our
# kernels, which takes and returns what NumPy's does. `_numpy.routes` fills it.
ROUTES: dict[Callable[..., Any], Callable[..., Any]] = {}

_PYTHON_SCALARS = frozenset({bool, int, float, complex})
_NUMPY_TYPES = frozenset({ndarray, *np.sctypeDict.values()})
_allocate = object.__new__


def wrap(value: Any) -> Array:
    """An Array over an ndarray, or a 0-d one holding a scalar."""
    array: Array = _allocate(Array)
    array._array = value if type(value) is ndarray else np.asarray(value)
    return array


def storage(x: Any, dtype: Any = None, copy: bool | None = None) -> NDArray:
    """The ndarray behind `x`, which may be anything that converts to one without losing meaning."""
    if type(x) is Array:
        if dtype is None and not copy:
            return x._array
        x = x._array
    elif type(x) is not ndarray:
        if isinstance(x, ndarray) and np.ma.isMaskedArray(x):
            raise TypeError("masked arrays are not supported; fill the gaps with .filled(value)")
        if type(x).__module__.startswith("scipy.sparse"):
            raise TypeError("sparse arrays are not supported; make a dense one with .toarray()")
    array = np.asarray(x, dtype, copy=copy)
    if array.dtype.kind == "O":
        raise TypeError(
            f"expected numbers, but this {type(x).__name__} converts to dtype object; "
            "convert it with asarray(..., dtype=...)"
        )
    return array


def operand(x: Any) -> Any:
    """Like `storage`, but a Python scalar stays one, and so adopts the other operand's dtype."""
    if type(x) is Array:
        return x._array
    return x if x is None or type(x) in _PYTHON_SCALARS else storage(x)


def unwrap_all(value: Any) -> Any:
    """`value` with each Array in it, at any depth of lists and tuples, replaced by its ndarray."""
    kind = type(value)
    if kind is Array:
        return value._array
    if kind is tuple or kind is list:
        return kind([unwrap_all(item) for item in value])
    return value


def wrap_all(value: Any) -> Any:
    """`value` with each ndarray or NumPy scalar in it wrapped. Other libraries' types are kept."""
    if type(value) in _NUMPY_TYPES:
        return wrap(value)
    if isinstance(value, tuple | list):
        rebuild = getattr(value, "_make", type(value))
        return rebuild([wrap_all(item) for item in value])
    return value


def call_on_storage(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    """Call a function of ndarrays on Arrays. What was passed as `out` comes back as itself."""
    if not kwargs:
        return wrap_all(function(*map(unwrap_all, args)))
    result = function(*map(unwrap_all, args), **{k: unwrap_all(v) for k, v in kwargs.items()})
    out = kwargs.get("out")
    if out is None:
        return wrap_all(result)
    if type(out) is not tuple:
        return out
    if len(out) == 1:
        return out[0]
    return tuple(
        wrap_all(new) if old is None else old for old, new in zip(out, result, strict=True)
    )


def forward(function: Callable[..., Any]) -> Callable[..., Array]:
    """A function or method of NumPy's for Arrays, with its name, signature and docstring."""

    @functools.wraps(function)
    def forwarded(*args: Any, **kwargs: Any) -> Any:
        return call_on_storage(function, args, kwargs)

    return forwarded


def check_device(device: object) -> None:
    if device is not None and device != "cpu":
        raise ValueError(f"device must be 'cpu' or None, not {device!r}")


def _attribute(name: str) -> Any:
    return property(operator.attrgetter(f"_array.{name}"), doc=getattr(ndarray, name).__doc__)


def _view(name: str) -> Any:
    def assign(self: Array, value: ArrayLike) -> None:
        setattr(self._array, name, unwrap_all(value))

    return property(_unary(operator.attrgetter(name)), assign, doc=getattr(ndarray, name).__doc__)


def _unary(apply: Callable[[Any], Any]) -> Callable[[Array], Array]:
    def method(self: Array, /) -> Array:
        return wrap(apply(self._array))

    return method


def _binary(apply: Callable[[Any, Any], Any]) -> Callable[[Array, ArrayLike], Array]:
    def method(self: Array, other: ArrayLike, /) -> Any:
        result = apply(self._array, other._array if type(other) is Array else other)
        return wrap(result) if type(result) in _NUMPY_TYPES else result

    return method


def _arithmetic(
    apply: Callable[[Any, Any], Any], apply_in_place: Callable[[Any, Any], Any]
) -> tuple[Callable[[Array, ArrayLike], Array], ...]:
    """The plain, reflected and in-place methods of one operator."""

    def in_place(self: Array, other: ArrayLike, /) -> Array:
        apply_in_place(self._array, other._array if type(other) is Array else other)
        return self

    return _binary(apply), _binary(lambda x, other: apply(other, x)), in_place


def _mended(apply: Callable[[Any, Any], Any]) -> tuple[Callable[[Array, ArrayLike], Array], ...]:
    """The methods of an operator whose special cases need the operands intact."""
    return _arithmetic(apply, lambda x, other: np.copyto(x, apply(x, other)))


def _is_foreign(kind: type, protocol: str) -> bool:
    """Whether a type has its own say in a NumPy protocol, as Dask's and xarray's arrays do."""
    inherited = getattr(ndarray, protocol)
    return kind is not Array and getattr(kind, protocol, inherited) is not inherited


@final
class Array:
    """An array of the array API standard, held in an ndarray. Make one with `asarray`.

    It is not a subclass of ndarray, because array-API consumers send every subclass to NumPy's
    namespace, where products and decompositions would never reach our kernels.
    """

    __module__ = "lanewise"
    __slots__ = ("__weakref__", "_array")  # The C++ bindings read and set `_array` directly.
    __array_priority__ = 1.0  # Above ndarray, below the containers that may hold an Array.

    _array: NDArray

    def __init__(self, data: ArrayLike, /) -> None:
        self._array = storage(data)

    dtype: DType = _attribute("dtype")
    device: Device = _attribute("device")
    shape: tuple[int, ...] = _attribute("shape")
    ndim: int = _attribute("ndim")
    size: int = _attribute("size")
    base: Any = _attribute("base")
    flat: Any = _attribute("flat")
    flags: Any = _attribute("flags")
    strides: tuple[int, ...] = _attribute("strides")
    itemsize: int = _attribute("itemsize")
    nbytes: int = _attribute("nbytes")

    T: Array = _view("T")
    mT: Array = _view("mT")
    real: Array = _view("real")
    imag: Array = _view("imag")

    def __getitem__(self, key: Any, /) -> Array:
        if type(key) is Array:
            key = key._array
        elif type(key) is tuple:
            for part in key:
                if type(part) is Array:
                    key = tuple([k._array if type(k) is Array else k for k in key])
                    break
        return wrap(self._array[key])

    def __setitem__(self, key: Any, value: ArrayLike, /) -> None:
        # NumPy converts any Array inside a tuple by itself.
        self._array[key._array if type(key) is Array else key] = (
            value._array if type(value) is Array else value
        )

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[Array]:
        return map(wrap, self._array)

    def __contains__(self, value: object, /) -> bool:
        return unwrap_all(value) in self._array

    __abs__ = _unary(operator.abs)
    __neg__ = _unary(operator.neg)
    __pos__ = _unary(operator.pos)
    __invert__ = _unary(operator.invert)

    __eq__ = _binary(operator.eq)  # type: ignore[assignment]
    __ne__ = _binary(operator.ne)  # type: ignore[assignment]
    __lt__ = _binary(operator.lt)
    __le__ = _binary(operator.le)
    __gt__ = _binary(operator.gt)
    __ge__ = _binary(operator.ge)

    __add__, __radd__, __iadd__ = _arithmetic(operator.add, operator.iadd)
    __sub__, __rsub__, __isub__ = _arithmetic(operator.sub, operator.isub)
    __mul__, __rmul__, __imul__ = _arithmetic(operator.mul, operator.imul)
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic(operator.truediv, operator.itruediv)
    __mod__, __rmod__, __imod__ = _arithmetic(operator.mod, operator.imod)
    __pow__, __rpow__, __ipow__ = _mended(_special_cases.power)
    __and__, __rand__, __iand__ = _arithmetic(operator.and_, operator.iand)
    __or__, __ror__, __ior__ = _arithmetic(operator.or_, operator.ior)
    __xor__, __rxor__, __ixor__ = _arithmetic(operator.xor, operator.ixor)
    __lshift__, __rlshift__, __ilshift__ = _arithmetic(operator.lshift, operator.ilshift)
    __rshift__, __rrshift__, __irshift__ = _arithmetic(operator.rshift, operator.irshift)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _mended(_special_cases.floor_divide)

    def __divmod__(self, other: ArrayLike, /) -> tuple[Array, Array]:
        return self // other, self % other

    def __matmul__(self, other: ArrayLike, /) -> Array:
        if type(other) is Array:
            return native.matmul(self, other, None, None)  # type: ignore[no-any-return]
        # As with an ndarray, sparse matrices and linear operators form the product themselves.
        if getattr(other, "__array_ufunc__", None) is None and hasattr(other, "__rmatmul__"):
            return NotImplemented
        return lanewise.matmul(self, other)  # type: ignore[no-any-return]

    def __rmatmul__(self, other: ArrayLike, /) -> Array:
        return lanewise.matmul(other, self)  # type: ignore[no-any-return]

    def __imatmul__(self, other: ArrayLike, /) -> Array:
        product = storage(self @ other)
        if product.shape != self.shape:
            raise ValueError(f"@= cannot put a product of shape {product.shape} in {self.shape}")
        np.copyto(self._array, product)
        return self

    def __bool__(self) -> bool:
        return bool(self._array)

    def __int__(self) -> int:
        return int(self._array)

    def __float__(self) -> float:
        return float(self._array)

    def __complex__(self) -> complex:
        return complex(self._array)

    def __index__(self) -> int:
        return operator.index(self._array)

    def __round__(self, ndigits: int | None = None) -> Any:
        return round(self.item()) if ndigits is None else self.round(ndigits)

    def __repr__(self) -> str:
        return "A" + repr(self._array)[1:]

    def __str__(self) -> str:
        return str(self._array)

    def __format__(self, spec: str) -> str:
        return format(self._array, spec)

    def __sizeof__(self) -> int:
        return object.__sizeof__(self) + self.nbytes  # Dask budgets memory by this.

    def __reduce__(self) -> tuple[type[Array], tuple[NDArray]]:
        return Array, (self._array,)

    def __copy__(self) -> Array:
        return self.copy(order="K")

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(f"api_version must be one of {API_VERSIONS}, not {api_version!r}")
        return lanewise

    def __dlpack__(
        self,
        /,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return self._array.__dlpack__(
            stream=stream, max_version=max_version, dl_device=dl_device, copy=copy
        )

    def __dlpack_device__(self, /) -> tuple[int, int]:
        return self._array.__dlpack_device__()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray:
        return np.asarray(self._array, dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        function = ufunc if method == "__call__" else getattr(ufunc, method)
        if ufunc in ROUTES and not any(_is_foreign(type(x), "__array_ufunc__") for x in inputs):
            function = ROUTES[ufunc]
        return call_on_storage(function, inputs, kwargs)

    def __array_function__(
        self, function: Callable[..., Any], types: Collection[type], args: Any, kwargs: Any
    ) -> Any:
        if function is np.copy and not kwargs.get("subok"):
            # It promises a base ndarray, and scikit-learn relies on that before it calls SciPy.
            return function(*unwrap_all(args), **{k: unwrap_all(v) for k, v in kwargs.items()})
        if not any(_is_foreign(kind, "__array_function__") for kind in types):
            # Dispatching again would never end for an Array inside, say, a deque.
            function = ROUTES.get(function) or getattr(function, "_implementation", function)
        return call_on_storage(function, args, kwargs)

    def to_device(self, device: Device, /, *, stream: None = None) -> Array:
        """This array, which is already on the only device."""
        check_device(device)
        if stream is not None:
            raise ValueError(f"stream must be None on the CPU, not {stream!r}")
        return self

    def item(self, *index: int) -> Any:
        """One element as a Python scalar."""
        return self._array.item(*index)

    def tolist(self) -> Any:
        """The elements as nested lists of Python scalars."""
        return self._array.tolist()

    def dot(self, other: ArrayLike, /, out: Any = None) -> Array:
        """`numpy.dot` of this array and `other`, on our kernels."""
        return np.dot(self, other, out=out)  # type: ignore[no-any-return]

    all = forward(ndarray.all)
    any = forward(ndarray.any)
    argmax = forward(ndarray.argmax)
    argmin = forward(ndarray.argmin)
    argsort = forward(ndarray.argsort)
    astype = forward(ndarray.astype)
    clip = forward(ndarray.clip)
    conj = forward(ndarray.conj)
    conjugate = forward(ndarray.conjugate)
    copy = forward(ndarray.copy)
    cumprod = forward(ndarray.cumprod)
    cumsum = forward(ndarray.cumsum)
    diagonal = forward(ndarray.diagonal)
    flatten = forward(ndarray.flatten)
    max = forward(ndarray.max)
    mean = forward(ndarray.mean)
    min = forward(ndarray.min)
    prod = forward(ndarray.prod)
    ravel = forward(ndarray.ravel)
    repeat = forward(ndarray.repeat)
    reshape = forward(ndarray.reshape)
    round = forward(ndarray.round)
    searchsorted = forward(ndarray.searchsorted)
    squeeze = forward(ndarray.squeeze)
    std = forward(ndarray.std)
    sum = forward(ndarray.sum)
    swapaxes = forward(ndarray.swapaxes)
    take = forward(ndarray.take)
    trace = forward(ndarray.trace)
    transpose = forward(ndarray.transpose)
    var = forward(ndarray.var)
    view = forward(ndarray.view)
    fill: Callable[..., Any] = forward(ndarray.fill)
    nonzero: Callable[..., Any] = forward(ndarray.nonzero)
    sort: Callable[..., Any] = forward(ndarray.sort)
    tobytes: Callable[..., Any] = forward(ndarray.tobytes)


ArrayLike: TypeAlias = Array | npt.ArrayLike
