"""What runs on a worker: one of our functions, under the options of the call that asked for it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np

from ..._backend import native
from ..._options import Settings, options, settings
from .._errors import LinAlgError

# A longer mask could exhaust a worker's memory, and so hide the error that it belongs to.
_LONGEST_MASK = 10**8


def run_kernel(name: str, variant: int, *arrays: Any) -> Any:
    return getattr(native, name)(*arrays, variant)


@dataclass(frozen=True)
class Task:
    function: Callable[..., Any]
    chosen: Settings = field(default_factory=settings)

    def __call__(self, *chunks: Any) -> Any:
        # Dask gives each core a task of its own.
        with options(
            threads=self.chosen.threads or 1,
            on_failure=self.chosen.on_failure,
            working_precision=self.chosen.working_precision,
        ):
            return self.function(*map(_only_chunk, chunks))


def _only_chunk(chunk: Any) -> Any:
    """Dask passes a list of chunks for each axis that the result lacks."""
    while type(chunk) is list:
        (chunk,) = chunk
    return chunk


def run_in_stack(task: Task, stack: tuple[int, ...], *starts_and_chunks: Any) -> Any:
    """The task on a chunk that starts at some index of a stack, where a failure is then placed."""
    try:
        return task(*starts_and_chunks[len(stack) :])
    except LinAlgError as error:
        if not stack or error.failed is None:
            raise
        start = [int(first[0]) for first in starts_and_chunks[: len(stack)]]
        indices = np.argwhere(error.failed) + start
        message = re.sub(r"index \(.*?\)", f"index {tuple(indices[0].tolist())}", str(error))
        failed = None
        if prod(stack) <= _LONGEST_MASK:
            failed = np.zeros(stack, bool)
            failed[tuple(indices.T)] = True
        raise LinAlgError(message.replace(" failed)", " failed in its chunk)"), failed) from None
