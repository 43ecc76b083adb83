"""A function of matrices, mapped over the chunks of a stack."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from .._arguments import as_arrays, is_chunked
from .tasks import Task, run_in_stack, run_kernel

# The axes of each argument that belong to one member of the stack, if they are not two. A 1-D
# right-hand side has only its one.
_CORE_AXES = {"pinv": (2, 0), "matrix_rank": (2, 0), "vecdot": (1, 1), "cross": (1, 1)}


def as_chunked(name: str, *arguments: Any) -> list[Any]:
    """The arguments as Dask arrays, whose chunks have known shapes."""
    arrays = []
    for x in as_arrays(name, *arguments, lazy=True):
        array: Any = x if is_chunked(x) else da.from_array(x, chunks=-1)
        if np.isnan(array.shape).any():
            raise ValueError(
                f"{name}: the shape {array.shape} is not known; call .compute_chunk_sizes() first"
            )
        arrays.append(array)
    return arrays


def map_kernel(name: str, *arguments: Any) -> Any:
    """The binding `name`, whose last argument is its variant."""
    *inputs, variant = arguments
    cores = _CORE_AXES.get(name, (2,) * len(inputs))
    return map_stack(name, partial(run_kernel, name, variant), inputs, cores)


def map_stack(
    name: str, function: Callable[..., Any], inputs: Sequence[Any], cores: Sequence[int]
) -> Any:
    """function(*inputs), lazily. The last `cores` axes of the inputs must each be one chunk, and
    the others broadcast. The last input may be None."""
    absent = [None] if inputs[-1] is None else []
    arrays = [as_chunked(name, x)[0] for x in inputs if x is not None]
    if arrays[0].ndim < cores[0]:
        raise ValueError(f"{name}: expected at least {cores[0]} axes, not shape {arrays[0].shape}")
    cores = [min(core, x.ndim) for x, core in zip(arrays, cores, strict=False)]
    samples = _sample_results(function, arrays, cores, absent)
    for x, core in zip(arrays, cores, strict=True):
        if split := [i for i in range(-core, 0) if x.numblocks[i] > 1]:
            remedy = dict.fromkeys(split, -1) | ({0: "auto"} if x.ndim > core else {})
            raise ValueError(
                f"{name}: each {'matrix' if core == 2 else 'vector'} must lie within one chunk, "
                f"but an array of shape {x.shape} has chunks of {x.chunksize}; "
                f"use .rechunk({remedy})"
            )

    stack = _stack_shape(name, arrays, cores)
    axes = tuple(f"stack{i}" for i in range(len(stack)))
    labelled = []
    for k, (x, core) in enumerate(zip(arrays, cores, strict=True)):
        labelled += [x, axes[len(axes) - x.ndim + core :] + tuple(f"{k}:{i}" for i in range(core))]
    chunks, arrays = da.unify_chunks(*labelled)
    labelled[::2] = arrays
    starts = []
    for axis in axes:
        starts += [da.from_array(np.cumsum((0, *chunks[axis][:-1])), chunks=1), (axis,)]
    results = da.blockwise(
        partial(run_in_stack, Task(function), stack),
        axes,
        *starts,
        *labelled,
        *absent * 2,
        token=name,
        align_arrays=False,
        adjust_chunks={axis: chunks[axis] for axis in axes},
        meta=np.empty((0,) * len(axes), object),
    )

    def part(pick: Callable[[Any], Any], sample: Any) -> Any:
        core = {f"core{i}": length for i, length in enumerate(sample.shape[1:])}
        meta = np.empty((0,) * (len(axes) + len(core)), sample.dtype)
        return da.blockwise(pick, (*axes, *core), results, axes, new_axes=core, meta=meta)

    if isinstance(samples, tuple):
        return tuple(part(operator.itemgetter(k), sample) for k, sample in enumerate(samples))
    return part(np.asarray, samples)


def _sample_results(
    function: Callable[..., Any], arrays: list[Any], cores: Sequence[int], absent: list[None]
) -> Any:
    """The results for a stack of length 0, which have the real ones' dtypes and core shapes."""

    def stand_in(x: Any, shape: tuple[int, ...]) -> Any:
        return np.broadcast_to(np.zeros((), x.dtype), shape)

    samples = [stand_in(x, x.shape[x.ndim - core :]) for x, core in zip(arrays, cores, strict=True)]
    samples[0] = np.broadcast_to(samples[0], (0, *samples[0].shape))
    try:
        return function(*samples, *absent)
    except ValueError:
        pass
    # The same complaint, about the shapes that the caller knows.
    return function(*(stand_in(x, x.shape) for x in arrays), *absent)


def _stack_shape(name: str, arrays: list[Any], cores: Sequence[int]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(
            *(x.shape[: x.ndim - core] for x, core in zip(arrays, cores, strict=True))
        )
    except ValueError:
        shapes = " and ".join(str(x.shape) for x in arrays)
        raise ValueError(f"{name}: expected stacks that broadcast together, not {shapes}") from None
