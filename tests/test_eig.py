"""eig and eigvals, against residuals and known spectra."""

import numpy as np
import pytest
from matrices import DTYPES, FAMILIES, gaussian, hard

import lanewise as xp
from lanewise.linalg import LinAlgError, eig, eigvals

every_dtype = pytest.mark.parametrize("dtype", DTYPES)


def check(a, limit=10):
    """Everything that eig promises of any matrix. Returns the eigenvalues."""
    w, v = eig(a)
    n, eps = a.shape[-1], np.finfo(a.dtype).eps
    assert w.dtype == v.dtype == np.result_type(a.dtype, np.complex64)
    unit = np.maximum(abs(a).max((-2, -1), keepdims=True), np.finfo(a.dtype).tiny).astype(float)
    b, x, values = a / unit, v.astype(complex), w[..., None, :] / unit
    grid = np.finfo(a.dtype).smallest_subnormal / unit[..., 0, 0]  # on which tiny results lie
    bound = n * np.maximum(limit * eps * abs(b).sum(-2).max(-1), grid)
    assert ((abs(b @ x - x * values).sum(-2) / abs(x).sum(-2)).max(-1) <= bound).all()
    assert (abs(values.sum((-2, -1)) - np.trace(b, 0, -2, -1)) <= bound).all()
    assert abs(np.linalg.norm(v.astype(np.clongdouble), axis=-2) - 1).max() < 10 * eps
    top = np.take_along_axis(v, abs(v).argmax(-2)[..., None, :], -2)
    assert (top.real > 0).all() and (top.imag == 0).all()
    if a.dtype.kind == "f":
        assert (v.mT[w.imag == 0].imag == 0).all()
        first, second = w.imag > 0, w.imag < 0
        assert np.array_equal(np.roll(first, 1, -1), second)
        assert np.array_equal(w[first].conj(), w[second])
        assert np.array_equal(v.mT[first].conj(), v.mT[second])
    return w


def distance(found, expected):
    gaps = abs(found[:, None] - expected)
    return max(gaps.min(0).max(), gaps.min(1).max())


@every_dtype
@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 8, 17, 33, 49, 67, 97, 131, 290])
def test_random(n, dtype):
    a = gaussian((max(600 // n**2, 1), n, n), dtype, n)
    assert np.array_equal(check(a), eigvals(a))


def structured(n, dtype):
    a, ones, steps = gaussian((n, n), dtype), np.ones((n, n)), np.arange(n)
    grades = np.finfo(dtype).eps ** (2 * steps / n)
    order = np.random.default_rng(0).permutation(n)
    nearly_triangular = np.triu(ones, 1) + np.diag(steps + 1.0)
    nearly_triangular[-1, 0] = np.finfo(dtype).eps ** 2
    companion = np.eye(n, k=-1, dtype=dtype)
    companion[0] = a[0] * grades[::-1]
    return {
        "zero": 0 * ones,
        "ones": ones,
        "jordan": np.eye(n) + np.eye(n, k=-1),
        "nilpotent": np.triu(a, 1),
        "permuted triangle": np.triu(a)[order][:, order],
        "permutation": np.eye(n)[order],
        "hermitian": a + a.conj().T,
        "skew": np.eye(n, k=1) - np.eye(n, k=-1),
        "rank two": a[:, :2] @ a[:2],
        "graded rows": grades[:, None] * a,
        "graded upwards": grades[::-1, None] * a * grades[::-1],
        "grcar": np.triu(np.tril(ones, 3)) - np.eye(n, k=-1),
        "frank": np.triu(n - np.maximum.outer(steps, steps), -1),
        "hessenberg": np.triu(a, -1),
        "sparse": a * (abs(a) > 2),
        "companion": companion,
        "nearly triangular": nearly_triangular,
        "coupled swaps": np.kron(np.eye(n // 2), [[0, 1], [1, 0]])
        + 1e-5 * np.roll(np.eye(n), 2, 0),
        "repeated rotations": np.kron(np.triu(ones[::2, ::2]), [[1, 1], [-1, 1]]),
    }


@every_dtype
@pytest.mark.parametrize("n", [4, 12, 50, 140])
def test_structured(n, dtype, subtests):
    for name, a in structured(n, dtype).items():
        with subtests.test(name):
            check(a.astype(dtype))


@every_dtype
@pytest.mark.parametrize("n", [2, 3, 4, 6, 13, 30, 90])
def test_every_family(n, dtype):
    count = len(FAMILIES) * (60 // n) or 12
    check(hard(np.random.default_rng(n), count, n, n, dtype)[0])


@every_dtype
@pytest.mark.parametrize("n", [2, 3, 4, 7])
def test_small_integer_matrices(n, dtype):
    """Many of these are defective, reducible, or fixed points of the usual shifts."""
    check(np.random.default_rng(n).integers(-1, 2, (3000, n, n)).astype(dtype))


@every_dtype
@pytest.mark.parametrize("n", [3, 10, 150])
def test_roots_of_unity(n, dtype):
    w = check(np.roll(np.eye(n, dtype=dtype), 1, 0))
    assert distance(w, np.exp(2j * np.pi * np.arange(n) / n)) < 5 * n * np.finfo(dtype).eps


@every_dtype
def test_triangular_matrix_gives_its_diagonal(dtype):
    a = np.tril(gaussian((20, 20), dtype))
    assert distance(check(a), np.diag(a)) == 0


@every_dtype
@pytest.mark.parametrize("n", [2, 9, 100])
def test_units_and_scale_do_not_matter(n, dtype):
    info = np.finfo(dtype)
    a = gaussian((n, n), dtype)
    a += a.conj().T
    expected = np.linalg.eigvalsh(a.astype(complex))
    bound = 20 * n * info.eps * abs(expected).max()
    d = 2.0 ** np.linspace(0, info.maxexp * 0.7, n).round()
    assert distance(check((d[:, None] * a / d).astype(dtype)), expected) < bound
    for scale in (float(info.max) / 256, float(info.tiny) * 256):
        assert distance(check(a * scale).astype(complex) / scale, expected) < bound


@every_dtype
def test_same_bits(dtype):
    a = gaussian((3, 210, 210), dtype)
    w, v = eig(a)
    with xp.options(threads=1):
        alone = eig(np.asfortranarray(a[1]))
    for result in (alone, eig(a[1])):
        assert np.array_equal(result.eigenvalues, w[1])
        assert np.array_equal(result.eigenvectors, v[1])


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_what_is_not_finite_fails_alone(bad):
    a = gaussian((5, 4, 4), np.float64)
    expected = eig(a)
    a[2, 0, 3] = bad
    for function in (eig, eigvals):
        with pytest.raises(LinAlgError, match=r"\(2,\) holds NaN or infinity"):
            function(a)
    with xp.options(on_failure="nan"):
        for found, clean in zip(eig(a), expected, strict=True):
            assert np.isnan(found[2]).all()
            assert np.array_equal(np.delete(found, 2, 0), np.delete(clean, 2, 0))


def test_arguments():
    assert np.array_equal(eigvals([[0, -1], [1, 0]]), [1j, -1j])
    assert type(eig(xp.eye(2)).eigenvectors) is xp.Array
    assert [x.shape for x in eig(np.zeros((3, 0, 0)))] == [(3, 0), (3, 0, 0)]
    a = gaussian((6, 6), np.float32)
    with xp.options(working_precision="double"):
        assert np.array_equal(eigvals(a), eigvals(a.astype(float)).astype(np.complex64))
    with pytest.raises(ValueError, match="square"):
        eig(np.ones((2, 3)))
