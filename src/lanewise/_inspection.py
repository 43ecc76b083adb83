"""Inspection: what the namespace can do, which is what its NumPy storage can."""

import numpy as np

from ._typing import Device, DType

_NUMPY = np.__array_namespace_info__()


class Info:
    """The capabilities, devices and dtypes of the namespace."""

    def capabilities(self) -> dict[str, object]:
        """The optional features of the standard that are present."""
        return dict(_NUMPY.capabilities())

    def default_device(self) -> Device:
        """The only device."""
        return "cpu"

    def devices(self) -> tuple[Device, ...]:
        """Every device."""
        return ("cpu",)

    def default_dtypes(self, *, device: Device | None = None) -> dict[str, DType]:
        """The dtype that each kind of value gets when none is named."""
        return dict(_NUMPY.default_dtypes(device=device))  # type: ignore[arg-type]

    def dtypes(
        self, *, device: Device | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        """The standard's dtypes by name: all, or those of the given kinds."""
        return dict(_NUMPY.dtypes(device=device, kind=kind))  # type: ignore[arg-type]


def __array_namespace_info__() -> Info:
    """An object that describes the namespace."""
    return Info()
