"""NumPy's own functions on our kernels: called on an Array, and under patch_numpy."""

import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lanewise as xp

rng = np.random.default_rng(0)
REAL = rng.normal(size=(4, 4))
COMPLEX = REAL + 1j * rng.normal(size=(4, 4))


def definite(a):
    """Positive definite whichever triangle is read, though the two differ."""
    return a - np.diag(np.diag(a)) + 9 * np.eye(4)


def magnitudes(parts):
    """Factors without their signs, where our convention is not LAPACK's."""
    return tuple(abs(part) for part in parts)


def cube(a):
    return np.stack([a, a.T, a * a])


LINALG = [
    lambda a: np.linalg.solve(a, a[0]),
    lambda a: np.linalg.inv(a=a),
    lambda a: np.linalg.det(a),
    lambda a: np.linalg.slogdet(cube(a)),
    lambda a: np.linalg.matrix_power(a, -3),
    lambda a: np.linalg.cholesky(definite(a)),
    lambda a: np.linalg.cholesky(definite(a), upper=True),
    lambda a: magnitudes(np.linalg.qr(a[:, :3], "complete")),
    lambda a: abs(np.linalg.qr(a[:, :3], mode="r")),
    lambda a: magnitudes(np.linalg.eigh(a, UPLO="U")),
    lambda a: np.linalg.eigvalsh(a, "u"),
    lambda a: np.sort(np.linalg.eigvals(a).round(11)),
    lambda a: np.sort(np.linalg.eig(a + a.T.conj()).eigenvalues),
    lambda a: magnitudes(np.linalg.svd(a[:3], False)),
    lambda a: magnitudes(np.linalg.svd(a, hermitian=True)),
    lambda a: np.linalg.svd(a, compute_uv=False, hermitian=True),
    lambda a: np.linalg.svdvals(a),
    lambda a: np.linalg.pinv(a[:3], 0.5),
    lambda a: np.linalg.pinv(a, hermitian=True, rtol=None),
    lambda a: np.linalg.matrix_rank(cube(a), [0.1, 1, 2]),
    lambda a: np.linalg.matrix_rank(a, hermitian=True, rtol=0.3),
    lambda a: np.linalg.cond(a, p=1).real,
    lambda a: np.linalg.lstsq(a[:, :2], a[:, 3])[:2],
    lambda a: np.linalg.norm(cube(a)),
    lambda a: np.linalg.norm(a, "nuc"),
    lambda a: np.linalg.norm(cube(a), 2, (2, 0), True),
    lambda a: np.linalg.norm(a, axis=0),
    lambda a: np.linalg.multi_dot([a[0], a[:, :2], a[:2], a, a[1]]),
    lambda a: np.linalg.tensorinv(a.reshape(4, 2, 2), 1),
    lambda a: np.linalg.tensorsolve(a.reshape(2, 4, 2), a[0], axes=(0, 2)),
    lambda a: np.linalg.tensordot(a, a, axes=(0, 1)),
    lambda a: np.linalg.matmul(a, a),
]

PRODUCTS = [
    lambda a: REAL @ a,
    lambda a: np.dot(a[0], a[1]),
    lambda a: np.dot(cube(a), cube(a)),
    lambda a: np.inner(a[:2], cube(a)),
    lambda a: np.vdot(a, a.T),
    lambda a: np.tensordot(cube(a), a, ([1, 2], [1, 0])),
    lambda a: np.matmul(cube(a), a, axes=[(0, 2), (1, 0), (2, 0)]),
    lambda a: np.matmul(a, a, dtype=complex, out=np.empty_like(a, complex)),
    lambda a: np.vecdot(a, a.T, axis=0, keepdims=True),
    lambda a: np.matvec(cube(a), a[0]),
    lambda a: np.vecmat(a[0], cube(a)),
    lambda a: np.cov(a, aweights=[1, 2, 3, 4]),
    lambda a: np.corrcoef(a),
    lambda a: np.polyfit(np.arange(4), a[0], 1, cov=True),
    lambda a: np.sort(np.roots(a[0]).round(11)),
    lambda a: np.poly(a),
    lambda a: np.einsum(a, [0, 30], cube(a), [..., 30, 1]),
    lambda a: np.einsum("ij,jk,kl", a, a, a, optimize=["einsum_path", (1, 2), (0, 1)]),
    lambda a: np.einsum("ij,jk,kl->li", a, a, a, optimize=["einsum_path", (0, 1, 2)]),
]


def assert_same(result, expected, wrapped):
    if isinstance(expected, tuple):
        assert getattr(result, "_fields", None) == getattr(expected, "_fields", None)
        for part, expected_part in zip(result, expected, strict=True):
            assert_same(part, expected_part, wrapped)
    else:
        assert type(result) is (xp.Array if wrapped else type(expected))
        assert_allclose(np.asarray(result), np.asarray(expected), atol=1e-10, strict=True)


@pytest.mark.parametrize("a", [REAL, COMPLEX], ids=["real", "complex"])
@pytest.mark.parametrize("call", LINALG + PRODUCTS)
def test_numpy_functions_on_an_array(call, a, on_our_kernels):
    with on_our_kernels():
        result = call(xp.asarray(a))
    assert_same(result, call(a), wrapped=True)


@pytest.mark.parametrize("a", [REAL, COMPLEX], ids=["real", "complex"])
@pytest.mark.parametrize("call", LINALG)
def test_numpy_linalg_under_the_patch(call, a, on_our_kernels):
    with xp.patch_numpy(), on_our_kernels():
        result = call(a)
    assert_same(result, call(a), wrapped=False)


def test_hermitian_factors_rebuild_the_matrix():
    a = COMPLEX + COMPLEX.T.conj()
    w, v = np.linalg.eigh(xp.asarray(np.triu(a)), "U")
    assert_allclose((v * w) @ v.T.conj(), a, atol=1e-13)
    u, s, vh = np.linalg.svd(xp.asarray(np.tril(a)), hermitian=True)
    assert_allclose((u * s) @ vh, a, atol=1e-13)


@pytest.mark.parametrize("dtype", [bool, np.int8, np.float64])
def test_einsum_agrees_with_numpy_on_random_expressions(dtype):
    rng = np.random.default_rng(1)
    for _ in range(150):
        size = dict(zip("abcdE", rng.choice(4, 5, p=[0.04, 0.16, 0.4, 0.4]), strict=True))
        terms, arrays = [], []
        for _ in range(rng.integers(1, 5)):
            labels = "".join(rng.choice(list(size), rng.integers(4)))
            own = {label: 1 if rng.random() < 0.15 else n for label, n in size.items()}
            stack = [(), (3,), (2, 1)][rng.integers(3)]
            terms.append("..." * bool(stack) + labels)
            arrays.append(rng.integers(-9, 9, (*stack, *map(own.get, labels))).astype(dtype))
        subscripts = ",".join(terms)
        if rng.random() < 0.7:
            used = [label for label in size if label in subscripts]
            subscripts += "->" + "".join(rng.permutation(used)[: rng.integers(3)]) + "..."
        expected = np.asarray(np.einsum(subscripts, *arrays))
        assert_allclose(np.asarray(xp.einsum(subscripts, *arrays)), expected, strict=True)


@pytest.mark.parametrize(
    "subscripts", ["ij,ij", "ij,jk,kl", "ijk,kl", "ij,jk->iz", "ij,jk->ii", "ii,ij"]
)
def test_einsum_refuses_what_numpy_refuses(subscripts):
    for einsum in (np.einsum, xp.einsum):
        with pytest.raises(ValueError):
            einsum(subscripts, np.ones((2, 3)), np.ones((3, 2)))


def test_the_patch_lasts_until_every_request_is_undone(on_our_kernels):
    original = np.linalg.inv
    first = xp.patch_numpy()
    with pytest.raises(np.linalg.LinAlgError), xp.patch_numpy():
        first.undo()
        imported = np.linalg.inv
        assert pickle.loads(pickle.dumps(imported)) is imported
        with on_our_kernels():
            imported(pd.DataFrame(REAL))
        imported(np.zeros((2, 2)))
    first.undo()
    assert np.linalg.inv is original
    with pytest.raises(np.linalg.LinAlgError) as failure:
        imported(np.zeros((2, 2)))
    assert not isinstance(failure.value, xp.linalg.LinAlgError)


@pytest.mark.parametrize(
    "a",
    [REAL.view(np.matrix), REAL.astype(np.longdouble), [[Fraction(1, 3)]], xp.asarray(REAL)],
    ids=["matrix", "long double", "objects", "Array"],
)
def test_the_patch_keeps_the_behaviour_of_other_array_types(a):
    expected = np.linalg.matrix_power(a, 2)
    with xp.patch_numpy():
        result = np.linalg.matrix_power(a, 2)
    assert (type(result), result.dtype) == (type(expected), expected.dtype)
    assert (result == expected).all()


@pytest.mark.parametrize("hermitian", [False, True])
@pytest.mark.parametrize("scale", [1, 2.0**-115])
def test_single_precision_pinv_does_not_invert_its_own_noise(scale, hermitian):
    a = np.stack([np.ones((3, 3)), 2 * np.eye(3)]).astype("float32")
    with xp.patch_numpy():
        inverse = np.linalg.pinv(a * scale, hermitian=hermitian) * scale
    assert inverse.dtype == a.dtype
    np.testing.assert_allclose(inverse, [a[0] / 9, a[1] / 4], atol=1e-6)


def test_an_infinite_entry_gives_an_infinite_condition_number():
    a = np.stack([np.eye(2), np.diag([1, np.inf]), np.diag([1, np.nan])])
    with xp.patch_numpy():
        assert_allclose(np.linalg.cond(a), [1, np.inf, np.nan])
