"""The worst relative error among the values of badly scaled matrices, against mpmath.

python -m benchmarks.jacobi prints that table, and with --speed the times beside LAPACK's dgejsv.
"""

import argparse
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import mpmath
import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.linalg.lapack import dgejsv

from lanewise import linalg

KINDS = ["D·A·D", "A·D", "D·A"]


def matrix(kind: str, n: int, decades: float, dtype: DTypeLike) -> NDArray[Any]:
    """A has a condition number of 10. D runs from 10^−decades to 10^decades, in random order."""
    rng = np.random.default_rng(n)
    re, im = rng.normal(size=(2, 2, n, n))
    u, v = np.linalg.qr(re + 1j * im if np.dtype(dtype).kind == "c" else re).Q
    a = (u * np.linspace(0.1, 1, n)) @ (u if kind == "D·A·D" else v).conj().T
    d = rng.permutation(np.logspace(-decades, decades, n, dtype=float))
    a = (d[:, None] if kind.startswith("D") else 1) * a * (d if kind.endswith("D") else 1)
    if kind == "D·A·D":
        a = (a + a.conj().T) / 2
    return np.asarray(a, dtype)


def exact_values(kind: str, a: NDArray[Any]) -> list[Any]:
    """Ascending. The working precision covers the whole spread of the entries."""
    with mpmath.workdps(40 + int(np.ptp(np.log10(abs(a))))):
        exact = mpmath.matrix(a.tolist())
        if kind == "D·A·D":
            return sorted(mpmath.eigh(exact, eigvals_only=True))
        return sorted(mpmath.svd(exact, compute_uv=False))


def worst_error(values: NDArray[Any], exact: list[Any]) -> Any:
    pairs = zip(sorted(values.tolist()), exact, strict=True)
    return max(abs(value - truth) / truth for value, truth in pairs)


def print_accuracy() -> None:
    print('| Matrix | dtype | n | D spans | `method="jacobi"` | `numpy.linalg` |')
    print("| --- | --- | --- | --- | --- | --- |")
    cases = [("float64", 10, 5), ("float64", 10, 100), ("float64", 40, 100)]
    cases += [("complex128", 20, 100), ("float32", 20, 15)]
    for kind in KINDS:
        name = "eigh" if kind == "D·A·D" else "svd"
        for dtype, n, decades in cases:
            a = matrix(kind, n, decades, dtype)
            exact = exact_values(kind, a)
            results = getattr(linalg, name)(a, method="jacobi"), getattr(np.linalg, name)(a)
            errors = (worst_error(result[name == "svd"], exact) for result in results)
            cells = " | ".join(mpmath.nstr(error, 2, min_fixed=0, max_fixed=0) for error in errors)
            print(f"| `{name}`, {kind} | {dtype} | {n} | 1e±{decades} | {cells} |")


def seconds(call: Callable[[], Any]) -> float:
    number = int(0.01 / timeit.timeit(call, number=1)) + 1
    return min(timeit.repeat(call, number=number, repeat=3)) / number


def print_speed() -> None:
    shapes = [(3, 3), (10, 10), (37, 37), (101, 101), (301, 301), (3001, 61)]
    cases = {}
    for m, n in shapes:
        a = np.asfortranarray(np.random.default_rng(0).normal(size=(m, n)))
        cases[f"{m} × {n} | no"] = a
        cases[f"{m} × {n} | 1e±100"] = a * np.logspace(-100, 100, n)
    # One library after the other, since idle threads spin. joba=0 asks for relative accuracy.
    ours = [
        seconds(partial(linalg.svd, a, full_matrices=False, method="jacobi"))
        for a in cases.values()
    ]
    theirs = [seconds(partial(dgejsv, a, joba=0)) for a in cases.values()]
    print("| Shape | Columns scaled | lanewise, ms | `dgejsv`, ms | Ratio |")
    print("| --- | --- | --- | --- | --- |")
    for case, own, peer in zip(cases, ours, theirs, strict=True):
        print(f"| {case} | {own * 1e3:.3g} | {peer * 1e3:.3g} | {peer / own:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speed", action="store_true")
    print_speed() if parser.parse_args().speed else print_accuracy()


if __name__ == "__main__":
    main()
