"""The standard's Fourier transform extension, computed by `numpy.fft`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from ._array import Array, ArrayLike, storage, wrap
from ._typing import Axes, Device, DTypeLike

__all__ = [
    "fft", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifftn", "ifftshift", "ihfft", "irfft",
    "irfftn", "rfft", "rfftfreq", "rfftn",
]  # fmt: skip

_Norm: TypeAlias = Literal["backward", "ortho", "forward"]


def fft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> Array:
    """The discrete Fourier transform along an axis, cut or padded to length `n`."""
    return wrap(np.fft.fft(storage(x), n, axis, norm))


def ifft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> Array:
    """The inverse of `fft`."""
    return wrap(np.fft.ifft(storage(x), n, axis, norm))


def fftn(
    x: ArrayLike,
    /,
    *,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: _Norm = "backward",
) -> Array:
    """The discrete Fourier transform over several axes, cut or padded to lengths `s`."""
    return wrap(np.fft.fftn(storage(x), s, _axes_for(s, axes), norm))


def ifftn(
    x: ArrayLike,
    /,
    *,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: _Norm = "backward",
) -> Array:
    """The inverse of `fftn`."""
    return wrap(np.fft.ifftn(storage(x), s, _axes_for(s, axes), norm))


def rfft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> Array:
    """The transform of a real signal, at the non-negative frequencies."""
    return wrap(np.fft.rfft(storage(x), n, axis, norm))


def irfft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> Array:
    """The inverse of `rfft`: a real signal of length `n`."""
    return wrap(np.fft.irfft(storage(x), n, axis, norm))


def rfftn(
    x: ArrayLike,
    /,
    *,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: _Norm = "backward",
) -> Array:
    """The transform of a real signal over several axes, halved along the last."""
    return wrap(np.fft.rfftn(storage(x), s, _axes_for(s, axes), norm))


def irfftn(
    x: ArrayLike,
    /,
    *,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: _Norm = "backward",
) -> Array:
    """The inverse of `rfftn`: a real signal of lengths `s`."""
    return wrap(np.fft.irfftn(storage(x), s, _axes_for(s, axes), norm))


def hfft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> Array:
    """The real transform, of length `n`, of a Hermitian signal given by its first half."""
    return wrap(np.fft.hfft(storage(x), n, axis, norm))


def ihfft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> Array:
    """The inverse of `hfft`."""
    return wrap(np.fft.ihfft(storage(x), n, axis, norm))


def fftfreq(
    n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None, device: Device | None = None
) -> Array:
    """The frequencies of `fft` for `n` samples that are `d` apart."""
    return wrap(np.fft.fftfreq(n, d, device=device).astype(dtype, copy=False))


def rfftfreq(
    n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None, device: Device | None = None
) -> Array:
    """The frequencies of `rfft` for `n` samples that are `d` apart."""
    return wrap(np.fft.rfftfreq(n, d, device=device).astype(dtype, copy=False))


def fftshift(x: ArrayLike, /, *, axes: Axes | None = None) -> Array:
    """A spectrum rolled to put the zero frequency in the middle."""
    return wrap(np.fft.fftshift(storage(x), axes))


def ifftshift(x: ArrayLike, /, *, axes: Axes | None = None) -> Array:
    """The inverse of `fftshift`."""
    return wrap(np.fft.ifftshift(storage(x), axes))


def _axes_for(s: Sequence[int] | None, axes: Sequence[int] | None) -> Sequence[int] | None:
    """Lengths without axes mean the last axes, which NumPy wants spelled out."""
    return range(-len(s), 0) if axes is None and s is not None else axes
