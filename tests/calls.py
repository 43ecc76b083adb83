"""A call of each function that reaches a kernel, for the promises that all of them make."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from matrices import ordinary

from lanewise import linalg


def alone(a):
    return (a,)


def tall(a):
    return (a[..., : (a.shape[-1] + 1) // 2].copy(),)


def wide(a):
    return (a[..., : (a.shape[-1] + 1) // 2, :].copy(),)


def unsymmetric(a):
    return (np.roll(a, 1, -1),)


def triples(a):
    return a.take([0, -1, 0], -1), ordinary((*a.shape[:-1], 3), a.dtype)


def twice(a):
    return a, a.copy()


def with_columns(count):
    return lambda a: (a, ordinary((*a.shape[:-1], count), a.dtype))


def with_vector(a):
    return a, ordinary((a.shape[-1], 1), a.dtype)[:, 0]


class Call(NamedTuple):
    function: Callable
    operands: Callable = alone  # from a stack of square matrices
    copies: bool = True  # works on its own copy, so that strides cannot change the rounding

    def __call__(self, a):
        return self.function(*self.operands(a))


CALLS = {
    "cholesky": Call(linalg.cholesky),
    "cholesky upper": Call(partial(linalg.cholesky, upper=True)),
    "solve": Call(linalg.solve, with_columns(5)),
    "solve vector": Call(linalg.solve, with_vector),
    "lu": Call(linalg.lu),
    "lu_solve": Call(lambda a, b: linalg.lu_factor(a).solve(b), with_columns(3)),
    "lu_solve vector": Call(lambda a, b: linalg.lu_factor(a).solve(b), with_vector),
    "cho_factor": Call(lambda a, b: linalg.cho_factor(a).solve(b), with_vector),
    "cho_solve": Call(linalg.cho_solve, with_columns(5), copies=False),
    "solve_triangular": Call(linalg.solve_triangular, with_vector, copies=False),
    "inv": Call(linalg.inv),
    "det": Call(linalg.det, lambda a: (a / 8,)),
    "slogdet": Call(linalg.slogdet),
    "qr": Call(linalg.qr),
    "qr complete": Call(partial(linalg.qr, mode="complete"), tall),
    "qr r": Call(partial(linalg.qr, mode="r"), wide),
    "eigh": Call(linalg.eigh),
    "eigvalsh": Call(linalg.eigvalsh),
    "eigh pair": Call(linalg.eigh, lambda a: (a, ordinary(a.shape[-2:], a.dtype, 1))),
    "eigh jacobi": Call(partial(linalg.eigh, method="jacobi")),
    "svd jacobi": Call(partial(linalg.svd, method="jacobi"), tall),
    "eig": Call(linalg.eig, unsymmetric),
    "eigvals": Call(linalg.eigvals, unsymmetric),
    "lstsq": Call(linalg.lstsq, lambda a: with_columns(2)(*tall(a))),
    "lstsq wide": Call(linalg.lstsq, lambda a: with_columns(1)(*wide(a))),
    "svd": Call(linalg.svd, wide),
    "svd reduced": Call(partial(linalg.svd, full_matrices=False)),
    "svdvals": Call(linalg.svdvals, tall),
    "pinv": Call(linalg.pinv, tall),
    "matrix_rank": Call(linalg.matrix_rank),
    "cond": Call(linalg.cond),
    "cond 1": Call(partial(linalg.cond, p=1)),
    "matrix_norm": Call(linalg.matrix_norm, tall, copies=False),
    "matrix_norm 1": Call(partial(linalg.matrix_norm, ord=1), copies=False),
    "matrix_norm inf": Call(partial(linalg.matrix_norm, ord=np.inf), copies=False),
    "matrix_norm nuc": Call(partial(linalg.matrix_norm, ord="nuc")),
    "vector_norm": Call(partial(linalg.vector_norm, axis=-1), copies=False),
    "vector_norm down": Call(partial(linalg.vector_norm, axis=-2), copies=False),
    "matmul": Call(linalg.matmul, twice, copies=False),
    "matmul narrow": Call(linalg.matmul, with_columns(3), copies=False),
    "matmul vector": Call(linalg.matmul, with_vector, copies=False),
    "gemm": Call(partial(linalg.gemm, alpha=2, bias=1), twice, copies=False),
    "matrix_power": Call(lambda a: linalg.matrix_power(a, -3)),
    "tensordot": Call(partial(linalg.tensordot, axes=1), with_vector, copies=False),
    "trace": Call(linalg.trace, copies=False),
    "cross": Call(linalg.cross, triples, copies=False),
    "vecdot": Call(linalg.vecdot, twice, copies=False),
}
