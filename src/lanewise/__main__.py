"""`python -m lanewise`: the configuration, then eight functions checked and timed beside NumPy."""

import sys
import time
import timeit
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import lanewise

Matrix = NDArray[np.float64]

RESIDUAL_LIMIT = 30  # in units of n · eps, as in LAPACK's tests
TIMING_SECONDS = 0.05
SPIN_SECONDS = 0.2  # OpenBLAS keeps its threads busy for a while after it is loaded


class Demonstration(NamedTuple):
    function: str
    operands: tuple[Matrix, ...]
    error: Callable[..., float]  # relative, from the result and the operands


def norm(a: Any) -> float:
    return float(np.sqrt(np.sum(np.square(a))))


def distance(got: Any, expected: Any) -> float:
    return norm(got - expected) / norm(expected)


def demonstrations(large: int, small: int) -> list[Demonstration]:
    rng = np.random.default_rng(0)
    a, b = rng.uniform(-1, 1, (2, large, large))
    c = rng.uniform(-1, 1, (small, small))
    rank = small // 2
    deficient = np.tile(c[:, :rank], 2)
    # A Householder reflection with its columns scaled has those scales as its singular values.
    reflection = np.eye(small) - 2 * np.outer(c[0], c[0]) / np.sum(c[0] ** 2)
    cond = 10.0
    return [
        Demonstration("matmul", (a, b), lambda p, a, b: distance(p @ b[0], a @ (b @ b[0]))),
        Demonstration("solve", (a, b[0]), lambda x, a, b: norm(a @ x - b) / (norm(a) * norm(x))),
        Demonstration(
            "cholesky", (a + a.T + 2 * large * np.eye(large),), lambda f, a: distance(f @ f.T, a)
        ),
        Demonstration("eigh", (c + c.T,), lambda r, a: distance(r[1] * r[0] @ r[1].T, a)),
        Demonstration("svd", (c,), lambda r, a: distance(r[0] * r[1] @ r[2], a)),
        Demonstration("pinv", (deficient,), lambda x, a: distance(a @ x @ a, a)),
        Demonstration("matrix_rank", (deficient,), lambda r, _: distance(r, rank)),
        Demonstration(
            "cond", (reflection * np.linspace(1, cond, small),), lambda k, _: distance(k, cond)
        ),
    ]


def best_time(namespace: Any, demonstration: Demonstration) -> float:
    function = getattr(namespace, demonstration.function)
    timer = timeit.Timer(lambda: function(*demonstration.operands))
    repeats = max(3, int(TIMING_SECONDS / timer.timeit(1)))
    return min(timer.repeat(repeats, 1))


def main() -> int:
    lanewise.show_config()
    cases = demonstrations(large=1000, small=100)
    # All of ours before any of NumPy's, whose idle threads would compete for the cores.
    time.sleep(SPIN_SECONDS)
    our_times = [best_time(lanewise.linalg, case) for case in cases]
    numpy_times = [best_time(np.linalg, case) for case in cases]

    print(f"\n{'float64':<12}{'n':>5}{'residual':>10}{'lanewise':>12}{'NumPy':>12}{'speed-up':>10}")
    wrong = []
    for case, ours, numpys in zip(cases, our_times, numpy_times, strict=True):
        result = getattr(lanewise.linalg, case.function)(*case.operands)
        n = len(case.operands[0])
        residual = case.error(result, *case.operands) / (n * sys.float_info.epsilon)
        times = f"{1e3 * ours:>9.3f} ms{1e3 * numpys:>9.3f} ms{numpys / ours:>9.2f}x"
        print(f"{case.function:<12}{n:>5}{residual:>10.2g}{times}")
        if not residual < RESIDUAL_LIMIT:
            wrong.append(case.function)
    print(f"\nA residual is a relative error over n * eps, and must be under {RESIDUAL_LIMIT}.")
    if wrong:
        print(f"Wrong results from: {', '.join(wrong)}", file=sys.stderr)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
