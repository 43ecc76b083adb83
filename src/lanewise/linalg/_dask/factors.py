"""Factors that meet Dask arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import prod
from typing import Any

import numpy as np

from .._factorizations import SlogdetResult
from .stacks import map_stack


@dataclass(frozen=True)
class LazyFactor:
    """The factors of a chunked stack. As with any lazy value, each computation finds them anew."""

    _factor: Callable[[Any], Any]
    _matrices: Any

    def __post_init__(self) -> None:
        self.det()  # refuses a bad shape or chunking now

    @property
    def shape(self) -> Any:
        return self._matrices.shape

    @property
    def dtype(self) -> Any:
        return self.det().dtype

    def solve(self, b: Any) -> Any:
        return self._map("solve", b)

    def inv(self) -> Any:
        return self._map("inv")

    def det(self) -> Any:
        return self._map("det")

    def slogdet(self) -> SlogdetResult:
        return SlogdetResult(*self._map("slogdet"))

    def _map(self, method: str, *others: Any) -> Any:
        function = partial(_factor_and_call, self._factor, method)
        return map_stack(self._factor.__name__, function, [self._matrices, *others], (2, 2))


def _factor_and_call(factor: Callable[[Any], Any], method: str, a: Any, *others: Any) -> Any:
    return getattr(factor(a), method)(*others)


def solve_with(factor: Any, b: Any) -> Any:
    """A factor in memory against chunked right-hand sides."""
    stack = factor.shape[:-2]
    members = np.arange(prod(stack)).reshape(stack)
    return map_stack("solve", partial(_solve_members, factor), [members, b], (0, 2))


def _solve_members(factor: Any, members: Any, b: Any) -> Any:
    return factor._take(members).solve(b)
