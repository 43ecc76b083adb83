"""`einsum` as a chain of matrix products, in the order that NumPy's path optimiser chooses."""

import functools
import math
import string
import sys
from typing import Any, NamedTuple

import numpy as np

from .. import linalg
from .._array import storage
from .._typing import NDArray
from .products import into

_LABELS = string.ascii_uppercase + string.ascii_lowercase  # As NumPy numbers them.


class _Term(NamedTuple):
    labels: str
    array: NDArray


def einsum(
    *operands: Any,
    out: NDArray | None = None,
    optimize: Any = False,
    dtype: Any = None,
    order: Any = "K",
    casting: Any = "safe",
) -> Any:
    subscripts, arrays = _split_arguments(operands)
    if len(arrays) < 2:  # No product: NumPy's loop, which returns a view where it can.
        return np.einsum(subscripts, *arrays, out=out, dtype=dtype, order=order, casting=casting)

    if optimize is None or isinstance(optimize, bool):
        # Under a memory limit the optimiser would give up on some pairs, which we form anyway.
        optimize = ("greedy", sys.maxsize)
    elif isinstance(optimize, list):
        optimize = tuple(step if isinstance(step, str) else tuple(step) for step in optimize)
    inputs, output, path = _plan(subscripts, tuple(a.shape for a in arrays), optimize)

    if dtype is None:
        dtype = np.result_type(*arrays, *([] if out is None else [out]))
    terms = [
        _Term(labels, a.astype(dtype, casting=casting, copy=False))
        for labels, a in zip(inputs, arrays, strict=True)
    ]
    for step in path:
        waiting = [terms.pop(i) for i in sorted(step, reverse=True)]
        term = waiting.pop()
        while waiting:
            other = waiting.pop()
            term = _contract(term, other, output + "".join(t.labels for t in terms + waiting))
        terms.append(term)
    return into(np.asarray(_relabel(terms[0], output), order=order), out, casting)


def _split_arguments(operands: tuple[Any, ...]) -> tuple[str, list[NDArray]]:
    """The subscripts and the arrays, from either of einsum's two calling forms."""
    if not operands:
        raise ValueError("einsum expects subscripts and at least one array")
    if isinstance(operands[0], str):
        return operands[0].replace(" ", ""), [storage(a) for a in operands[1:]]

    def spell(numbers: Any) -> str:
        if any(n is not ... and not 0 <= n < len(_LABELS) for n in numbers):
            raise ValueError(f"einsum subscripts must be in [0, {len(_LABELS)}), not {numbers}")
        return "".join("..." if n is ... else _LABELS[n] for n in numbers)

    output = "->" + spell(operands[-1]) if len(operands) % 2 else ""
    return ",".join(map(spell, operands[1::2])) + output, [storage(a) for a in operands[:-1:2]]


@functools.lru_cache(maxsize=256)
def _plan(
    subscripts: str, shapes: tuple[tuple[int, ...], ...], optimize: Any
) -> tuple[list[str], str, list[tuple[int, ...]]]:
    """A label for every axis of the inputs and the output, and the order of the contractions."""
    stand_ins = [np.broadcast_to(0.0, shape) for shape in shapes]
    if optimize[0] == "einsum_path":
        optimize = list(optimize)  # It was a tuple only to be a key of the cache.
    path = np.einsum_path(subscripts, *stand_ins, optimize=optimize)[0][1:]  # It validates, too.

    left, arrow, output = subscripts.partition("->")
    if not arrow:
        output = "..." + "".join(label for label in _LABELS if left.count(label) == 1)
    inputs = left.split(",")
    hidden = [len(s) - len(t.replace("...", "")) for s, t in zip(shapes, inputs, strict=True)]
    spare = "".join(label for label in _LABELS if label not in subscripts)[: max(hidden)]
    inputs = [
        t.replace("...", spare[len(spare) - n :]) for t, n in zip(inputs, hidden, strict=True)
    ]
    return inputs, output.replace("...", spare), path


def _contract(a: _Term, b: _Term, needed: str) -> _Term:
    """The product of two terms, summed over every label that is not `needed` later."""
    a, b = _without_broadcast(a, b), _without_broadcast(b, a)
    size = dict(zip(a.labels + b.labels, a.array.shape + b.array.shape, strict=True))
    shared = [label for label in size if label in a.labels and label in b.labels]
    stack = "".join(label for label in shared if label in needed)
    summed = "".join(label for label in shared if label not in needed)
    rows = "".join(label for label in size if label not in b.labels and label in needed)
    columns = "".join(label for label in size if label not in a.labels and label in needed)

    def matrices(term: _Term, first: str, second: str) -> NDArray:
        shape = [math.prod(size[label] for label in group) for group in (*stack, first, second)]
        return _relabel(term, stack + first + second).reshape(shape)

    multiply = linalg.matmul if summed else np.multiply
    product = multiply(matrices(a, rows, summed), matrices(b, summed, columns))
    labels = stack + rows + columns
    return _Term(labels, product.reshape([size[label] for label in labels]))


def _without_broadcast(term: _Term, other: _Term) -> _Term:
    """`term` without the axes of length one that `other` stretches."""
    stretched = {label for label, n in zip(other.labels, other.array.shape, strict=True) if n != 1}
    axes = zip(term.labels, term.array.shape, strict=True)
    kept = [(label, n) for label, n in axes if n != 1 or label not in stretched]
    return _Term("".join(label for label, _ in kept), term.array.reshape([n for _, n in kept]))


def _relabel(term: _Term, labels: str) -> NDArray:
    """The term's array with its axes in the order of `labels`, after diagonals and plain sums."""
    return np.asarray(np.einsum(f"{term.labels}->{labels}", term.array))
