"""The error for a matrix that has no answer."""

import numpy as np

from .._typing import NDArray


class LinAlgError(np.linalg.LinAlgError):
    """A matrix is singular, indefinite or not finite, or an iteration did not converge.

    `failed` is a boolean ndarray with the shape of the stack, true for each matrix that failed.
    """

    def __init__(self, message: str, failed: NDArray | None = None) -> None:
        super().__init__(message)
        self.failed = failed
