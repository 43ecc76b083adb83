"""How each library spells each function, in its fastest public form.

A form is Python source, which `timeit` compiles into its loop, so that no wrapper is timed. The
operands are `a`, `b` and `c`; `xp` is the library's namespace and `la` its linear algebra. What
comes before a semicolon is done once, outside the timing.
"""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.cells import Cell
from benchmarks.checks import Array
from benchmarks.operations import PROGRAMS

UNARY = "cholesky inv det slogdet qr eigh eigvalsh svdvals pinv matrix_rank cond eig eigvals"
STANDARD = {
    **{name: f"la.{name}(a)" for name in f"{UNARY} trace diagonal matrix_transpose".split()},
    "solve": "la.solve(a, b)",
    "svd": "la.svd(a, full_matrices=False)",
    "spectral_norm": "la.matrix_norm(a, ord=2)",
    "matmul": "xp.matmul(a, b)",
    "gram": "xp.matmul(a.mT, a)",
    "tensordot": "xp.tensordot(a, b, axes=1)",
    "vector_norm": "la.vector_norm(a, axis=-1)",
    "matrix_norm": "la.matrix_norm(a)",
    "vecdot": "la.vecdot(a, b)",
    "cross": "la.cross(a, b)",
    "qr_r": "la.qr(a, mode='r')",
    "qr_complete": "la.qr(a, mode='complete')",
    "svd_full": "la.svd(a)",
    "cond_1": "la.cond(a, 1)",
    "matrix_power": "la.matrix_power(a, 5)",
    "matrix_norm_1": "la.matrix_norm(a, ord=1)",
    "vector_norm_1": "la.vector_norm(a, ord=1)",
    "vector_norm_inf": "la.vector_norm(a, axis=0, ord=np.inf)",
    "outer": "la.outer(a, b)",
}
OPERATORS = {"matmul": "a @ b", "gram": "a.mT @ a", "packed_matmul": "f = xp.pack(b); a @ f"}
NUMPY = {
    **STANDARD,
    **dict.fromkeys(PROGRAMS, "program(xp, *operands)"),
    "lstsq": "la.lstsq(a, b)[0]",
}
FORMS = {
    "lanewise": {
        **NUMPY,
        "eigh_generalised": "la.eigh(a, b)",
        "solve_triangular": "la.solve_triangular(a, b, lower=True)",
        "lu_solve": "f = la.lu_factor(a); f.solve(b)",
        "cho_solve": "f = la.cho_factor(a); f.solve(b)",
        "lu": "la.lu(a)",
        "lu_factor": "la.lu_factor(a).lu",
        "cho_factor": "la.cho_factor(a).lower",
        "svd_jacobi": "la.svd(a, full_matrices=False, method='jacobi')",
        "eigh_jacobi": "la.eigh(a, method='jacobi')",
        "gemm_int32": "xp.gemm(a, b, out_dtype=np.int32)",
        "gemm_relu": "xp.gemm(a, b, bias=c, activation='relu')",
        "packed_matmul": "f = xp.pack(b); xp.matmul(a, f)",
    },
    "bare": dict.fromkeys(["gemm_relu", "packed_matmul"], STANDARD["matmul"]),
    "numpy": {**NUMPY, "matmul": "a @ b", "gram": "a.mT @ a", "cho_factor": "la.cholesky(a)"},
    "scipy": {
        **{
            name: f"la.{name}(a, check_finite=False)"
            for name in ("det", "svdvals", "pinv", "eig", "eigvals")
        },
        "cholesky": "la.cholesky(a, lower=True, check_finite=False)",
        "solve": "la.solve(a, b, assume_a='general', check_finite=False)",
        "inv": "la.inv(a, assume_a='general', check_finite=False)",
        "qr": "la.qr(a, mode='economic', check_finite=False)",
        "eigh": "la.eigh(a, driver='evd', check_finite=False)",
        "eigvalsh": "la.eigvalsh(a, driver='evd', check_finite=False)",
        "eigh_generalised": "la.eigh(a, b, driver='gvd', check_finite=False)",
        "svd": "la.svd(a, full_matrices=False, check_finite=False)",
        "lstsq": "la.lstsq(a, b, lapack_driver='gelsy', check_finite=False)[0]",
        "solve_triangular": "la.solve_triangular(a, b, lower=True, check_finite=False)",
        "lu_solve": "f = la.lu_factor(a); la.lu_solve(f, b, check_finite=False)",
        "cho_solve": "f = la.cho_factor(a)[0]; la.cho_solve((f, False), b, check_finite=False)",
        "qr_complete": "la.qr(a, check_finite=False)",
        "svd_full": "la.svd(a, check_finite=False)",
        "lu": "la.lu(a, check_finite=False)",
        "lu_factor": "la.lu_factor(a, check_finite=False)[0]",
        "svd_jacobi": "f = la.get_lapack_funcs('gejsv', [a]); from_gejsv(*f(a, joba=0))",
    },
    "torch": {
        **STANDARD,
        "cholesky": "la.cholesky_ex(a)[0]",
        "solve": "la.solve_ex(a, b)[0]",
        "inv": "la.inv_ex(a)[0]",
        "tensordot": "xp.tensordot(a, b, dims=1)",
        "vector_norm": "la.vector_norm(a, dim=-1)",
        "lstsq": "la.lstsq(a, b, driver='gelsy')[0]",
        "solve_triangular": "la.solve_triangular(a, b, upper=False)",
        "lu_solve": "f = la.lu_factor(a); la.lu_solve(*f, b)",
        "cho_solve": "f = la.cholesky(a); xp.cholesky_solve(b, f)",
        "gemm_int32": "xp._int_mm(a, b)",
        "qr_r": "la.qr(a, mode='r')[1]",
        "lu": "la.lu(a)",
        "lu_factor": "la.lu_factor_ex(a)[0]",
        "cho_factor": "la.cholesky_ex(a)[0]",
        "vector_norm_inf": "la.vector_norm(a, dim=0, ord=np.inf)",
        "outer": "xp.outer(a, b)",
        "trace": "la.diagonal(a).sum(-1)",
        "matrix_transpose": "a.mT",
    },
    "jax": {
        **STANDARD,
        "cholesky": "la.cholesky(a, symmetrize_input=False)",
        "eigh": "la.eigh(a, symmetrize_input=False)",
        "eigvalsh": "la.eigvalsh(a, symmetrize_input=False)",
        "lstsq": "(la.lstsq if a.ndim == 2 else vmap(la.lstsq))(a, b)[0]",
        "solve_triangular": "sla.solve_triangular(a, b, lower=True)",
        "lu_solve": "f = sla.lu_factor(a); sla.lu_solve(f, b)",
        "cho_solve": "f = la.cholesky(a); sla.cho_solve((f, True), b)",
        "lu": "sla.lu(a)",
        "lu_factor": "sla.lu_factor(a)[0]",
        "cho_factor": "la.cholesky(a, symmetrize_input=False)",
        "gemm_int32": "xp.matmul(a, b, preferred_element_type=np.int32)",
    },
}


def form(library: str, cell: Cell) -> str | None:
    """The source to time, or None if the library has no such call."""
    if library == "lanewise" and cell.interface == "operator":
        return OPERATORS.get(cell.function)
    if library == "lanewise" and cell.interface == "patch_numpy":
        return form("numpy", cell) and NUMPY.get(cell.function)
    # SciPy walks a stack in Python for the other functions: never the fastest, and slow to show it.
    if library == "scipy" and cell.count > 1000 and cell.function not in ("solve", "inv", "det"):
        return None
    if library == "numpy" and cell.function == "lstsq" and cell.count > 1:
        return None
    return FORMS[library].get(cell.function)


def from_gejsv(s: Array, u: Array, v: Array, work: Array, *_: Any) -> tuple[Array, Array, Array]:
    return u, s * (work[0] / work[1]), v.T


class Library:
    """A library that works on ndarrays as they are."""

    def __init__(self, namespace: str, linalg: str) -> None:
        self.xp: Any = importlib.import_module(namespace)
        la = importlib.import_module(linalg)
        self.names: dict[str, Any] = {"np": np, "xp": self.xp, "la": la, "from_gejsv": from_gejsv}

    def version(self) -> str:
        return str(importlib.import_module(self.xp.__name__.partition(".")[0]).__version__)

    def convert(self, a: Array) -> Any:
        return a

    def to_numpy(self, result: Any) -> Array:
        return np.asarray(result)

    def compile(self, call: str, names: dict[str, Any]) -> str:
        return call


class Torch(Library):
    def convert(self, a: Array) -> Any:
        if a.dtype.name == "bfloat16":
            return self.xp.from_numpy(a.view(np.int16)).view(self.xp.bfloat16)
        return self.xp.from_numpy(a)

    def to_numpy(self, result: Any) -> Array:
        result = result.float() if result.dtype == self.xp.bfloat16 else result
        return np.asarray(result.numpy(force=True))


class Jax(Library):
    def __init__(self, namespace: str, linalg: str) -> None:
        super().__init__(namespace, linalg)
        self.jax: Any = importlib.import_module("jax")
        self.jax.config.update("jax_enable_x64", True)
        self.jax.config.update("jax_cpu_enable_async_dispatch", False)  # spares a hand-off
        self.names.update(sla=importlib.import_module("jax.scipy.linalg"), vmap=self.jax.vmap)

    def convert(self, a: Array) -> Any:
        return self.jax.device_put(a)

    def compile(self, call: str, names: dict[str, Any]) -> str:
        arguments = ", ".join(name for name in "abcf" if name in names)
        names["jitted"] = self.jax.jit(eval(f"lambda {arguments}: {call}", names))
        lowered = eval(f"jitted.lower({arguments})", names)
        lowered.compile()
        if isinstance(lowered.out_info, tuple | list):
            return f"(results := jitted({arguments}), results[0].block_until_ready())[0]"
        return f"jitted({arguments}).block_until_ready()"


LIBRARIES: dict[str, Callable[[], Library]] = {
    "lanewise": lambda: Library("lanewise", "lanewise.linalg"),
    "bare": lambda: Library("lanewise", "lanewise.linalg"),
    "numpy": lambda: Library("numpy", "numpy.linalg"),
    "scipy": lambda: Library("scipy", "scipy.linalg"),
    "torch": lambda: Torch("torch", "torch.linalg"),
    "jax": lambda: Jax("jax.numpy", "jax.numpy.linalg"),
}
