"""The generated accuracy suite: hard families × functions × types × routes.

The tests run a seeded part. As a script it runs any number of matrices, and prints the worst ratio
of each kind and how many exceeded the limit.
"""

import argparse
import sys
from collections import defaultdict
from types import SimpleNamespace

import checks
import matrices
import numpy as np
from threadpoolctl import ThreadpoolController

import lanewise


def run_solve(linalg, a, rng):
    x = matrices.gaussian((a.shape[-1], rng.choice([1, 2, 3, 9, 40])), a.dtype, rng)
    return checks.solve(linalg, a, a @ (x / a.shape[-1]))


def run_lstsq(linalg, a, rng):
    b = matrices.gaussian((a.shape[-2], rng.choice([1, 2, 9])), a.dtype, rng)
    return checks.lstsq(linalg, a, b * (abs(a).max((-2, -1), keepdims=True) / 4))


def run_matmul(linalg, a, rng):
    b = matrices.gaussian(
        (*a.shape[:-2], a.shape[-1], rng.integers(1, 2 * a.shape[-2])), a.dtype, rng
    )
    return checks.matmul(linalg, a, b / a.shape[-1])


def run_pair(linalg, a, rng):
    return checks.generalized_eigh(linalg, a, matrices.ordinary(a.shape, a.dtype, rng) / 8)


def solving_by(name, solve, part=np.asarray):
    def run(linalg, a, rng):
        return {name: run_solve(SimpleNamespace(solve=solve), part(a), rng)["solve"]}

    return run


def by_lu_factor(a, b):
    return lanewise.linalg.lu_factor(a).solve(b)


def by_cho_factor(a, b):
    return lanewise.linalg.cho_factor(a).solve(b)


def by_jacobi(check):
    def run(linalg, a, rng):
        return {f"{name}, Jacobi": x for name, x in check(linalg, a, method="jacobi").items()}

    return run


# The matrices that each takes, and how it is run with a random choice of its options.
OPERATIONS = {
    "cholesky": ("definite", lambda linalg, a, rng: checks.cholesky(linalg, a, rng.random() < 0.5)),
    "solve": ("square", run_solve),
    "inv": ("square", lambda linalg, a, rng: checks.inv(linalg, a)),
    "det": ("square", lambda linalg, a, rng: checks.det(linalg, a)),
    "qr": ("any", lambda linalg, a, rng: checks.qr(linalg, a, rng.choice(["reduced", "complete"]))),
    "eigh": ("hermitian", lambda linalg, a, rng: checks.eigh(linalg, a)),
    "eig": ("square", lambda linalg, a, rng: checks.eig(linalg, a)),
    "lstsq": ("any", run_lstsq),
    "svd": ("any", lambda linalg, a, rng: checks.svd(linalg, a, rng.random() < 0.5)),
    "pinv": ("any", lambda linalg, a, rng: checks.pinv(linalg, a)),
    "matrix_norm": ("any", lambda linalg, a, rng: checks.matrix_norm(linalg, a)),
    "matmul": ("any", run_matmul),
}
IN_NUMPY = list(OPERATIONS)
OPERATIONS |= {
    "lu": ("any", lambda linalg, a, rng: checks.lu(linalg, a)),
    "lu_factor": ("square", solving_by("lu_factor", by_lu_factor)),
    "cho_factor": ("definite", solving_by("cho_factor", by_cho_factor)),
    "triangular": (
        "square",
        solving_by("solve_triangular", lanewise.linalg.solve_triangular, np.triu),
    ),
    "generalized_eigh": ("hermitian", run_pair),
    "jacobi_eigh": ("hermitian", by_jacobi(checks.eigh)),
    "jacobi_svd": ("any", by_jacobi(checks.svd)),
}


def draw(operation, dtype, count, n, rng):
    """A hard stack whose smaller dimension is n, and its families."""
    kind = OPERATIONS[operation][0]
    shape = [n, n]
    if kind == "any":
        shape[rng.integers(2)] += rng.choice([0, 1, n // 2, 3 * n if n < 50 else 7])
    a, families = matrices.hard(rng, count, *shape, dtype, symmetric=kind == "hermitian")
    return matrices.definite(a) if kind == "definite" else a, families


def measure(linalg, operation, a, seed):
    with lanewise.options(on_failure="nan"), np.errstate(all="ignore"):
        return OPERATIONS[operation][1](linalg, a, np.random.default_rng(seed))


def assert_accurate(operation, dtype, count, n, seed=0):
    a, families = draw(operation, dtype, count, n, np.random.default_rng([seed, count, n]))
    for name, ratios in measure(lanewise.linalg, operation, a, [seed, n]).items():
        worst = np.argmax(ratios)
        assert ratios[worst] < checks.LIMIT, f"{name} of {families[worst]}, {worst} in {a.shape}"


def measure_numpy(operation, a, seed):
    """One matrix at a time if the stack fails. A matrix that gets no answer is not counted."""
    try:
        yield measure(np.linalg, operation, a, seed)
    except (np.linalg.LinAlgError, AssertionError):
        for member in a if a.ndim > 2 else []:
            yield from measure_numpy(operation, member, seed)


def random_stack(rng, largest):
    """(count, n): mostly long stacks of tiny matrices, and now and then one large matrix."""
    n = int(largest ** rng.random() + 1.5 * rng.random())
    return max(int(150_000 / (n + 12) ** 2 * rng.random() ** 2), 1), n


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10**6, help="matrices in all")
    parser.add_argument("--largest", type=int, default=100, help="the largest order")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--dtypes", nargs="+", choices=matrices.DTYPES, default=matrices.DTYPES)
    parser.add_argument("--only", nargs="+", choices=OPERATIONS, default=list(OPERATIONS))
    parser.add_argument("--numpy", action="store_true", help="measure NumPy on the same matrices")
    args = parser.parse_args()
    ThreadpoolController().select(internal_api="openblas").limit(limits=1)

    found, done, step = defaultdict(lambda: defaultdict(list)), 0, 0
    while done < args.count:
        step += 1
        rng = np.random.default_rng([args.seed, step])
        operation, dtype = args.only[step % len(args.only)], rng.choice(args.dtypes)
        a, families = draw(operation, dtype, *random_stack(rng, args.largest), rng)
        for name, ratios in measure(lanewise.linalg, operation, a, step).items():
            found[name]["lanewise"].append(ratios)
            if not ratios[worst := np.argmax(ratios)] < checks.LIMIT:
                where = f"{families[worst]}, {worst} in {dtype} {a.shape}"
                print(f"step {step}: {name} is {ratios[worst]:.3g} for {where}", flush=True)
        for measured in (
            measure_numpy(operation, a, step) if args.numpy and operation in IN_NUMPY else []
        ):
            for name, ratios in measured.items():
                found[name]["NumPy"].append(np.ravel(ratios))
        done += len(a)

    print(f"{done} matrices: the worst ratio, and how many are not under {checks.LIMIT}")
    failed = False
    for name, libraries in sorted(found.items()):
        print(f"{name:28}", end="")
        for library, pieces in libraries.items():
            ratios = np.concatenate(pieces)
            over = np.count_nonzero(~(ratios < checks.LIMIT))
            failed |= library == "lanewise" and over > 0
            print(f"{library:>12}{np.nanmax(ratios):9.3g}{over:6}", end="")
        print()
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
