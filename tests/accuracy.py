"""The generated accuracy suite: hard families × functions × types × routes.

The tests run a seeded part. As a script it runs any number of matrices, and prints the worst ratios
of lanewise beside those of NumPy.
"""

import checks
import matrices
import numpy as np

import lanewise


def run_solve(linalg, a, rng):
    x = matrices.gaussian((a.shape[-1], rng.choice([1, 2, 3, 9, 40])), a.dtype, rng)
    return checks.solve(linalg, a, a @ (x / a.shape[-1]))


def run_matmul(linalg, a, rng):
    b = matrices.gaussian(
        (*a.shape[:-2], a.shape[-1], rng.integers(1, 2 * a.shape[-2])), a.dtype, rng
    )
    return checks.matmul(linalg, a, b / a.shape[-1])


# The matrices that each takes, and how it is run with a random choice of its options.
OPERATIONS = {
    "cholesky": ("definite", lambda linalg, a, rng: checks.cholesky(linalg, a, rng.random() < 0.5)),
    "solve": ("square", run_solve),
    "inv": ("square", lambda linalg, a, rng: checks.inv(linalg, a)),
    "det": ("square", lambda linalg, a, rng: checks.det(linalg, a)),
    "qr": ("any", lambda linalg, a, rng: checks.qr(linalg, a, rng.choice(["reduced", "complete"]))),
    "eigh": ("hermitian", lambda linalg, a, rng: checks.eigh(linalg, a)),
    "svd": ("any", lambda linalg, a, rng: checks.svd(linalg, a, rng.random() < 0.5)),
    "pinv": ("any", lambda linalg, a, rng: checks.pinv(linalg, a)),
    "matrix_norm": ("any", lambda linalg, a, rng: checks.matrix_norm(linalg, a)),
    "matmul": ("any", run_matmul),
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
