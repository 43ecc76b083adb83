"""Settings that are local to a thread or task."""

import operator
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple, get_args

OnFailure = Literal["raise", "nan", "ignore"]
WorkingPrecision = Literal["input", "double"]


class Settings(NamedTuple):
    threads: int = 0  # 0 stands for the process-wide limit
    on_failure: OnFailure = "raise"
    working_precision: WorkingPrecision = "input"
    whole_stack: int = 0  # see `picked_from`

    @property
    def in_double(self) -> bool:
        return self.working_precision == "double"


# The bindings read this on every call; None spares them the fields.
CURRENT: ContextVar[Settings | None] = ContextVar("lanewise.options", default=None)
_DEFAULTS = Settings()


def settings() -> Settings:
    return CURRENT.get() or _DEFAULTS


@contextmanager
def options(
    *,
    threads: int | None = None,
    on_failure: OnFailure | None = None,
    working_precision: WorkingPrecision | None = None,
) -> Iterator[None]:
    """Change settings within a `with` block, for this thread or task alone.

    A setting that is not given keeps its present value.

    threads
        The most threads that a call may use. Results do not depend on it.
    on_failure
        What a matrix with no answer does: "raise" a `LinAlgError` (the default), get "nan" for
        its results, or "ignore" the failure and keep whatever the arithmetic gave.
    working_precision
        "input" (the default) computes in the input's precision; "double" factors
        single-precision input in double and rounds the result.
    """
    chosen = settings()
    if threads is not None:
        if operator.index(threads) < 1:
            raise ValueError(f"options: threads must be at least 1, not {threads}")
        chosen = chosen._replace(threads=min(operator.index(threads), 2**30))
    if on_failure is not None:
        _check_choice("on_failure", on_failure, get_args(OnFailure))
        chosen = chosen._replace(on_failure=on_failure)
    if working_precision is not None:
        _check_choice("working_precision", working_precision, get_args(WorkingPrecision))
        chosen = chosen._replace(working_precision=working_precision)
    with _in_force(chosen):
        yield


def picked_from(count: int) -> AbstractContextManager[None]:
    """For a second look at some of a stack of `count` matrices. The kernels take the route that
    they would for all of them, so that no result depends on how many others were picked."""
    return _in_force(settings()._replace(whole_stack=count))


@contextmanager
def _in_force(chosen: Settings) -> Iterator[None]:
    token = CURRENT.set(chosen)
    try:
        yield
    finally:
        CURRENT.reset(token)


def _check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"options: {name} must be one of {choices}, not {value!r}")
