"""Why a matrix has no result, and what becomes of it."""

from enum import IntEnum

import numpy as np

from .._options import settings
from .._typing import NDArray
from ._errors import LinAlgError

Arrays = tuple[NDArray, ...]


class Cause(IntEnum):
    """As in ext/stack/call.hpp; 0 is success."""

    SINGULAR = 1
    NEARLY_SINGULAR = 2
    NOT_POSITIVE_DEFINITE = 3
    NOT_FINITE = 4
    NO_CONVERGENCE = 5
    PIVOT_GROWTH = 6
    UNBALANCED = 7


_DESCRIPTIONS = {
    Cause.SINGULAR: "is singular",
    Cause.NEARLY_SINGULAR: "is singular to working precision",
    Cause.NOT_POSITIVE_DEFINITE: "is not positive definite",
    Cause.NOT_FINITE: "holds NaN or infinity",
    Cause.NO_CONVERGENCE: "did not let the iteration converge",
}


def report(function: str, inputs: Arrays, outputs: Arrays, causes: NDArray) -> None:
    on_failure = settings().on_failure
    failed = np.asarray(causes != 0)
    if not failed.any():
        return
    if on_failure == "raise":
        raise failure(function, inputs, causes)
    # An iteration never starts on what is not finite, so there is no arithmetic to return.
    blank = failed if on_failure == "nan" else causes == Cause.NOT_FINITE
    for output in outputs:
        output[blank] = -1 if output.dtype.kind == "i" else np.nan


def failure(function: str, inputs: Arrays, causes: NDArray) -> LinAlgError:
    failed = np.asarray(causes != 0)
    first = tuple(map(int, np.unravel_index(np.argmax(failed), failed.shape)))
    cause = Cause(causes[first])
    subject = "the matrix"
    if function.startswith("generalized_"):
        function = function.removeprefix("generalized_")
        subject = "b" if cause is Cause.NOT_POSITIVE_DEFINITE else "x"
    if cause is Cause.NOT_POSITIVE_DEFINITE:
        matrix = np.broadcast_to(inputs[-1], failed.shape + inputs[-1].shape[-2:])[first]
        cause = cause if np.isfinite(np.tril(matrix)).all() else Cause.NOT_FINITE
    if not first:
        return LinAlgError(f"{function}: {subject} {_DESCRIPTIONS[cause]}", failed)
    return LinAlgError(
        f"{function}: {subject} at stack index {first} {_DESCRIPTIONS[cause]} "
        f"({np.count_nonzero(failed)} of {failed.size} failed)",
        failed,
    )
