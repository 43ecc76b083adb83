"""Cheap checks that a result is the answer, so that its time may count.

Each returns an error relative to the data, for the worst matrix of the stack. Identities between
products are tried on one random vector (Freivalds), which costs O(n²). Nothing here calls BLAS,
whose threads would go on spinning during the timing that follows.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = Sequence[Array]


def tolerance(dtype: str) -> float:
    """Far above rounding and far below a wrong answer; accuracy itself is the tests' job."""
    half, single = 2e-2, 1e-3
    limits = {"float16": half, "bfloat16": half, "float32": single, "complex64": single}
    return limits.get(dtype, 1e-9)


def worst(*errors: Any) -> float:
    """The largest of the errors, or NaN if there is one."""
    return float(np.max([np.max(error) for error in errors]))


def adjoint(a: Array) -> Array:
    return a.conj().mT


def squared_norm(a: Array) -> Array:
    return np.asarray(np.einsum("...ij,...ij->...", a.conj(), a, dtype=wide(a)).real)


def wide(a: Array) -> type:
    return np.complex128 if a.dtype.kind == "c" else np.float64


def mismatch(left: Arrays, right: Arrays) -> float:
    """‖L₁L₂…p − R₁R₂…p‖ for a random p, over the size that such products typically have."""
    probe = np.random.default_rng(0).choice([-1.0, 1.0], (left[-1].shape[-1], 1))
    images, scale = [], 0.0
    for factors in (left, right):
        image, size = probe, np.sqrt(probe.size)
        for factor in reversed(factors):
            image = np.einsum("...ij,...jk->...ik", factor, image)
            size = size * np.sqrt(squared_norm(factor) / factor.shape[-1])
        images.append(image)
        scale = scale + size
    return worst(np.sqrt(squared_norm(images[0] - images[1])) / scale)


def orthogonality(q: Array) -> float:
    return mismatch([adjoint(q), q], [])


def agreement(result: Array, *operands_and_expected: Array) -> float:
    """Largest difference from the reference result, over its largest entry."""
    expected = operands_and_expected[-1]
    if result.shape != expected.shape:
        return np.inf
    return worst(abs(result - expected) / abs(expected).max())


def as_matrices(c: Array, a: Array, b: Array) -> tuple[Array, Array, Array]:
    """Undo the promotion of 1-D operands in c = a b."""
    if b.ndim == 1:
        c, b = c[..., None], b[:, None]
    if a.ndim == 1:
        c, a = c[..., None, :], a[None]
    return c, a, b


def product(c: Array, a: Array, b: Array) -> float:
    c, a, b = as_matrices(c, a, b)
    if a.dtype.kind in "biu":  # wrapping and saturating sums: compare a few rows exactly
        rows = some_rows(a)
        exact = a[..., rows, :].astype(c.dtype) @ b.astype(c.dtype)
        return float(not np.array_equal(c[..., rows, :], exact))
    c, a, b = (x.astype(np.float32) if x.itemsize == 2 else x for x in (c, a, b))
    return mismatch([a, b], [c])


def some_rows(a: Array) -> Array:
    return np.linspace(0, a.shape[-2] - 1, 4).astype(int)


def widened_product(c: Array, a: Array, b: Array) -> float:
    return product(c, a, b) if c.dtype == np.int32 else np.inf


def gram(c: Array, a: Array) -> float:
    return product(c, a.mT, a)


def bias_relu(c: Array, a: Array, b: Array, bias: Array) -> float:
    rows = some_rows(a)
    linear = np.einsum("...ij,...jk->...ik", a[..., rows, :], b, dtype=np.float64) + bias
    return agreement(c[..., rows, :], np.maximum(linear, 0))


def as_columns(x: Array, b: Array) -> tuple[Array, Array]:
    return (x[..., None], b[:, None]) if b.ndim == 1 else (x, b)


def solution(x: Array, a: Array, b: Array) -> float:
    x, b = as_columns(x, b)
    return mismatch([a, x], [b])


def least_squares(x: Array, a: Array, b: Array) -> float:
    x, b = as_columns(x, b)
    return mismatch([adjoint(a), a, x], [adjoint(a), b])


def inverse(x: Array, a: Array) -> float:
    return mismatch([a, x], [])


def pseudoinverse(x: Array, a: Array) -> float:
    return mismatch([a, x, a], [a])


def cholesky(factor: Array, a: Array) -> float:
    return mismatch([np.tril(factor), adjoint(factor)], [a])


def qr(result: Arrays, a: Array) -> float:
    q, r = result
    return worst(mismatch([q, np.triu(r)], [a]), orthogonality(q))


def triangle_of_qr(r: Array, a: Array) -> float:
    return mismatch([adjoint(r), np.triu(r)], [adjoint(a), a])


def lu(result: Arrays, a: Array) -> float:
    p, lower, upper = result
    return mismatch([p, np.tril(lower), np.triu(upper)], [a])


def packed_lu(packed: Array, a: Array) -> float:
    """The sums along the rows of LU are those of A, in some order."""
    lower, upper = np.tril(packed, -1) + np.eye(a.shape[-1]), np.triu(packed)
    p = np.einsum("...ij,...j->...i", lower, upper.sum(-1))[..., None]
    return worst(abs(squared_norm(p) - squared_norm(a.sum(-1)[..., None])) / squared_norm(a))


def eig(result: Arrays, a: Array) -> float:
    w, v = result
    return mismatch([a, v], [v * w[..., None, :]])


def eigh(result: Arrays, a: Array) -> float:
    return worst(eig(result, a), orthogonality(result[1]))


def eigh_generalised(result: Arrays, a: Array, b: Array) -> float:
    w, v = result
    return worst(mismatch([a, v], [b, v * w[..., None, :]]), mismatch([adjoint(v), b, v], []))


def svd(result: Arrays, a: Array) -> float:
    u, s, vh = result
    rank = s.shape[-1]
    rebuilt = mismatch([u[..., :rank] * s[..., None, :], vh[..., :rank, :]], [a])
    return worst(rebuilt, orthogonality(u), orthogonality(adjoint(vh)))


def eigenvalues(w: Array, a: Array) -> float:
    """Σλ = tr A and Σλ² = tr A²."""
    w, size = w.astype(wide(w)), squared_norm(a)
    first = w.sum(-1) - np.einsum("...ii->...", a, dtype=wide(a))
    second = (w * w).sum(-1) - np.einsum("...ij,...ji->...", a, a, dtype=wide(a))
    return worst(abs(first) / np.sqrt(size), abs(second) / size)


def singular_values(s: Array, a: Array) -> float:
    """Σσ² = ‖A‖², in descending order."""
    return worst(abs(squared_norm(s[..., None]) / squared_norm(a) - 1), np.any(np.diff(s) > 0))


def slogdet(result: Arrays, a: Array, expected: Arrays) -> float:
    return worst(*(abs(got - want) for got, want in zip(result, expected, strict=True)))


def rank(result: Array, a: Array, s: Array) -> float:
    """A singular value within a factor of ten of the cut-off may count or not."""
    cutoff = s[..., :1] * max(a.shape[-2:]) * np.finfo(a.dtype).eps
    return worst(result < (s > cutoff * 10).sum(-1), result > (s > cutoff / 10).sum(-1))


def cond(result: Array, a: Array, s: Array) -> float:
    """The relative error of κ itself grows like κ."""
    kappa = s[..., 0] / s[..., -1]
    return worst(abs(kappa / result - 1) / (1 + kappa / 100))
