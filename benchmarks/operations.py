"""What can be timed: each function's operands, check and nominal count of flops."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from benchmarks import checks
from benchmarks.checks import Array

Shape = tuple[int, ...]
Generator = Callable[[np.random.Generator, Shape, str], Array]


def general(rng: np.random.Generator, shape: Shape, dtype: str) -> Array:
    """Independent entries, uniform on (−1, 1) or over small integers."""
    if dtype == "bfloat16":
        return general(rng, shape, "float32").astype(importlib.import_module("ml_dtypes").bfloat16)
    kind = np.dtype(dtype).kind
    if kind == "b":  # sparse, or every sum would saturate at its first terms
        return rng.random(shape) < 0.05
    if kind in "iu":
        return rng.integers(-100, 100, shape, np.int8).astype(dtype)
    if kind == "c":
        return general(rng, (*shape, 2), np.finfo(dtype).dtype.name).view(dtype)[..., 0]
    a = rng.random(shape, np.float64 if dtype == "float64" else np.float32)
    a *= 2
    a -= 1
    return a.astype(dtype, copy=False)


def hermitian(rng: np.random.Generator, shape: Shape, dtype: str) -> Array:
    a = general(rng, shape, dtype)
    return np.ascontiguousarray(a + checks.adjoint(a))


def definite(rng: np.random.Generator, shape: Shape, dtype: str) -> Array:
    """Hermitian and diagonally dominant, with a diagonal near one."""
    a = hermitian(rng, shape, dtype)
    a /= 3 * shape[-1]
    np.einsum("...ii->...i", a)[...] += 1
    return a


def triangular(rng: np.random.Generator, shape: Shape, dtype: str) -> Array:
    return np.tril(definite(rng, shape, dtype))


def shuffled(rng: np.random.Generator, shape: Shape, dtype: str) -> Array:
    """Needs pivoting, yet has a well-conditioned determinant that cannot overflow."""
    order = rng.random(shape[:-1]).argsort()
    return np.take_along_axis(definite(rng, shape, dtype), order[..., None], axis=-2)


@dataclass(frozen=True)
class Operation:
    family: str
    check: Callable[..., float]
    # Real flops for one m × n matrix (m ≥ n, except in products) and k columns on its right.
    flops: Callable[[int, int, int], float] | None = None
    operands: tuple[Generator, ...] = (general,)
    # The shape of the second operand, from that of the first, when none is given.
    second: Callable[[Shape], Shape] | None = None
    # If set, its result is computed once and given to the check after the operands.
    reference: Callable[..., Any] | None = None
    square: bool = False


def square(family: str, check: Any, cubes: float, kind: Generator, **more: Any) -> Operation:
    """A function of one square matrix that takes `cubes` · n³ flops."""
    return Operation(family, check, lambda m, n, k: cubes * n**3, (kind,), square=True, **more)


def solver(squares: int, kind: Generator) -> Operation:
    """A solve with a factor in hand that takes `squares` · n² flops a column."""
    return Operation(
        "solver", checks.solution, lambda m, n, k: squares * n * n * k, (kind, general), column,
        square=True,
    )  # fmt: skip


def product(family: str, check: Any, operands: int = 2) -> Operation:
    return Operation(
        family, check, lambda m, n, k: 2 * m * n * k, (general,) * operands,
        lambda shape: (*shape[:-2], shape[-1], shape[-1]),
    )  # fmt: skip


def vectors(reference: Callable[..., Any], operands: int, family: str = "vector") -> Operation:
    return Operation(family, checks.agreement, None, (general,) * operands, same, reference)


def other(reference: Callable[..., Any], operands: int = 1, **options: Any) -> Operation:
    return vectors(in_double(partial(reference, **options)), operands, "other")


def column(shape: Shape) -> Shape:
    return (*shape[:-1], 1)


def vector_or_columns(shape: Shape) -> Shape:
    return shape[:1] if len(shape) == 2 else column(shape)


def same(shape: Shape) -> Shape:
    return shape


def svd_flops(m: int, n: int, k: int) -> float:
    return 6 * m * n**2 + 10 / 3 * n**3


def svdvals_flops(m: int, n: int, k: int) -> float:
    return min(4 * m * n**2 - 4 / 3 * n**3, 2 * m * n**2 + 2 * n**3)


def in_double(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: function(*(a.astype(checks.wide(a)) for a in operands))


def from_singular_values(check: Any, reference: Any = np.linalg.svdvals) -> Operation:
    return Operation("spectral", check, svdvals_flops, reference=reference)


# Each example's module, the function in it, and the type and default size of its data.
PROGRAMS = {
    "kalman_bank": ("filter_tracks", "float64", 3000),
    "point_alignment": ("align", "float64", 10000),
    "diffusion_tensors": ("fractional_anisotropy", "float64", 10000),
    "mimo_equaliser": ("equalise", "complex64", 13200),
    "gaussian_process": ("predict", "float64", 1500),
    "attention": ("self_attention", "float32", 300),
    "sklearn_pipeline": ("class_probabilities", "float64", 20000),
}


def load_program(name: str) -> tuple[Callable[..., Any], Callable[[int], tuple[Array, ...]]]:
    """An example's function, and the maker of its data."""
    module = importlib.import_module(f"examples.{name}")
    return getattr(module, PROGRAMS[name][0]), module.sample_data


def program(name: str) -> Operation:
    def check(result: Any, *operands_and_expected: Any) -> float:
        expected = operands_and_expected[-1]
        pairs = (
            zip(result, expected, strict=True) if type(expected) is tuple else [(result, expected)]
        )
        return checks.worst(*(checks.agreement(*pair) for pair in pairs))

    return Operation("program", check, reference=lambda *data: load_program(name)[0](np, *data))


OPERATIONS = {
    "cholesky": square("factor", checks.cholesky, 1 / 3, definite),
    "solve": Operation(
        "factor", checks.solution, lambda m, n, k: 2 / 3 * n**3 + 2 * n * n * k,
        (general, general), vector_or_columns, square=True,
    ),
    "inv": square("factor", checks.inverse, 2, general),
    "det": square("factor", checks.agreement, 2 / 3, shuffled, reference=np.linalg.det),
    "slogdet": square("factor", checks.slogdet, 2 / 3, shuffled, reference=np.linalg.slogdet),
    "qr": Operation("factor", checks.qr, lambda m, n, k: 4 * m * n**2 - 4 / 3 * n**3),
    "eigh": square("spectral", checks.eigh, 14 / 3, hermitian),
    "eigvalsh": square("spectral", checks.eigenvalues, 4 / 3, hermitian),
    "svd": Operation("spectral", checks.svd, svd_flops),
    "svdvals": Operation("spectral", checks.singular_values, svdvals_flops),
    "pinv": Operation("spectral", checks.pseudoinverse, svd_flops),
    "matrix_rank": from_singular_values(checks.rank),
    "cond": from_singular_values(checks.cond),
    "spectral_norm": from_singular_values(
        checks.agreement, lambda a: np.linalg.matrix_norm(a, ord=2)
    ),
    "eigh_generalised": Operation(
        "spectral", checks.eigh_generalised, lambda m, n, k: 7 * n**3, (hermitian, definite), same,
        square=True,
    ),
    "eig": square("eig", checks.eig, 25, general),
    "eigvals": square("eig", checks.eigenvalues, 10, general),
    "lstsq": Operation(
        "solver", checks.least_squares,
        lambda m, n, k: 2 * m * n**2 - 2 / 3 * n**3 + 4 * m * n * k, (general, general), column,
    ),
    "solve_triangular": solver(1, triangular),
    "lu_solve": solver(2, general),
    "cho_solve": solver(2, definite),
    "svd_jacobi": Operation("jacobi", checks.svd),
    "eigh_jacobi": Operation("jacobi", checks.eigh, operands=(hermitian,), square=True),
    "matmul": product("product", checks.product),
    "tensordot": product("product", checks.product),
    "gemm_int32": product("product", checks.widened_product),
    "gram": Operation("product", checks.gram, lambda m, n, k: m * n * n),
    "gemm_relu": product("epilogue", checks.bias_relu, operands=3),
    "packed_matmul": product("pack", checks.product),
    "vector_norm": vectors(in_double(lambda a: np.linalg.vector_norm(a, axis=-1)), 1),
    "matrix_norm": vectors(in_double(np.linalg.matrix_norm), 1),
    "vecdot": vectors(in_double(np.vecdot), 2),
    "cross": vectors(np.cross, 2),
    "qr_r": Operation("other", checks.triangle_of_qr, lambda m, n, k: 2 * m * n**2),
    "qr_complete": Operation("other", checks.qr, lambda m, n, k: 4 * m**2 * n),
    "svd_full": Operation("other", checks.svd, lambda m, n, k: 4 * m**2 * n + 6 * n**3),
    "lu": Operation("other", checks.lu, lambda m, n, k: m * n**2 - n**3 / 3),
    "lu_factor": square("other", checks.packed_lu, 2 / 3, general),
    "cho_factor": square("other", checks.cholesky, 1 / 3, definite),
    "cond_1": square(
        "other", checks.agreement, 2, shuffled, reference=partial(np.linalg.cond, p=1)
    ),
    "matrix_power": square(
        "other", checks.agreement, 6, definite, reference=partial(np.linalg.matrix_power, n=5)
    ),
    "matrix_norm_1": other(np.linalg.matrix_norm, ord=1),
    "vector_norm_1": other(np.linalg.vector_norm, ord=1),
    "vector_norm_inf": other(np.linalg.vector_norm, axis=0, ord=np.inf),
    "outer": other(np.linalg.outer, 2),
    "trace": other(np.linalg.trace),
    "diagonal": other(np.linalg.diagonal),
    "matrix_transpose": other(np.linalg.matrix_transpose),
    **{name: program(name) for name in PROGRAMS},
}  # fmt: skip
