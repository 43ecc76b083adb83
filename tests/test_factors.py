"""Explicit and reusable factors, and triangular solves."""

import io
import itertools
import pickle

import checks
import numpy as np
import pytest
import scipy.linalg
from checks import adjoint, assert_close, assert_same_bits
from matrices import DTYPES, ROUTES, gaussian, growth, ordinary
from numpy.testing import assert_allclose, assert_array_equal

import lanewise
from lanewise import linalg
from lanewise.linalg import LinAlgError, cho_factor, cho_solve, lu_factor, solve_triangular

every_dtype = pytest.mark.parametrize("dtype", DTYPES)
both_factors = pytest.mark.parametrize("factor", [lu_factor, cho_factor])


def assert_solves(a, x, b):
    assert x.dtype == a.dtype
    residual = checks.norm1(checks.wide(a) @ checks.wide(x) - b)
    checks.assert_small({"solve": checks.ratio(a, residual, checks.norm1(a) * checks.norm1(x))})


@every_dtype
def test_explicit_factors(dtype):
    for stack, n in [*ROUTES, ((5,), 1)]:
        for shape in [(n, n), (n + 3, n), (n, n + 2)]:
            a = gaussian((*stack, *shape), dtype)
            p, low, up = linalg.lu(a)
            assert (p.dtype, low.dtype, up.dtype) == (a.real.dtype, dtype, dtype)
            assert np.isin(p, [0, 1]).all() and (p.sum(-1) == 1).all() and (p.sum(-2) == 1).all()
            assert_array_equal(np.triu(low), np.broadcast_to(np.eye(*low.shape[-2:]), low.shape))
            assert not np.tril(up, -1).any() and abs(low).max() <= 1.42
            error = checks.norm1(p @ checks.wide(low) @ checks.wide(up) - a)
            checks.assert_small({"lu": checks.ratio(a, error, checks.norm1(a))})


@every_dtype
def test_triangular_solves_read_one_triangle(dtype):
    for (stack, n), lower, unit in itertools.product(ROUTES, *[(False, True)] * 2):
        full, b = ordinary((*stack, n, n), dtype) / 4, gaussian((*stack, n, 3 - 2 * unit), dtype)
        full = full * np.exp(1j).astype(dtype) if full.dtype.kind == "c" else full
        read = np.tri(n, k=-unit, dtype=bool) if lower else ~np.tri(n, k=unit - 1, dtype=bool)
        a = np.where(read, full, np.eye(n, dtype=dtype) * unit)
        for trans, matrix in [(0, a), ("T", a.mT), (2, adjoint(a))]:
            x = solve_triangular(np.where(read, full, np.nan), b, trans, lower, unit)
            assert_solves(matrix, x, b)


@every_dtype
def test_factored_solves_inverses_and_determinants(dtype):
    for stack, n in [*ROUTES, ((), 1), ((70,), 1)]:
        b = gaussian((*stack, n, 4), dtype, 1)
        definite = ordinary((*stack, n, n), dtype) / 8
        shuffled = np.roll(definite, 1, -2)
        for a, f in [(shuffled, lu_factor(shuffled)), (definite, cho_factor(np.tril(definite)))]:
            assert (f.shape, f.dtype) == (a.shape, a.dtype)
            assert_solves(a, f.solve(b), b)
            assert_solves(a, f.inv(), np.eye(n))
            assert_solves(a, f.solve(np.ones(n, dtype))[..., None], np.ones((n, 1)))
            tolerance = 30 * n * np.finfo(dtype).eps
            assert f.det().dtype == f.slogdet().sign.dtype == dtype
            assert_allclose(f.det(), np.linalg.det(a), rtol=tolerance)
            assert_allclose(f.slogdet(), np.linalg.slogdet(a), atol=tolerance)
        for upper in (False, True):
            triangle = linalg.cholesky(definite, upper=upper)
            triangle[triangle == 0] = np.nan
            assert_solves(definite, cho_solve(triangle, b, upper=upper), b)


@both_factors
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((4, 4), (900, 4, 1)),
        ((70, 70), (5, 3, 70, 2)),
        ((19, 1, 3, 3), (50, 3, 1)),
        ((9, 3, 3), (3, 40)),
    ],
)
def test_factors_broadcast(factor, left, right):
    a, b = ordinary(left, "float64"), gaussian(right, "float64")
    assert_solves(a, factor(a).solve(b), b)
    assert_solves(np.triu(a), solve_triangular(a, b), b)
    assert_close(factor(a).solve(1j * b), 1j * factor(a).solve(b))


@both_factors
@pytest.mark.parametrize("shape", [(0, 0), (3, 0, 0), (0, 2, 2)])
def test_empty_factors(factor, shape):
    f = pickle.loads(pickle.dumps(factor(np.zeros(shape))))
    assert f.inv().shape == shape
    assert_array_equal(f.det(), np.ones(shape[:-2]))


class PublicOnly(pickle.Unpickler):
    def find_class(self, module, name):
        assert module == "lanewise.linalg" or module.startswith("numpy"), module
        return super().find_class(module, name)


@both_factors
@pytest.mark.parametrize("precision", ["input", "double"])
def test_pickles_keep_every_answer(factor, precision):
    a = ordinary((9, 2, 2), "float32")
    a[4] = [[28657, 17711], [17711, 10946]]  # its determinant is 1: only double precision can tell
    with lanewise.options(working_precision=precision):
        f = factor(a)
    copy = PublicOnly(io.BytesIO(pickle.dumps(f))).load()
    assert_same_bits((copy.inv(), copy.det()), (f.inv(), f.det()))
    assert f.inv().dtype == "float32"
    assert_allclose(f.inv()[4], [[10946, -17711], [-17711, 28657]], rtol=1e-6)
    if precision == "double":
        assert_allclose(f.det()[4], 1, rtol=1e-6)


@both_factors
def test_double_precision_sides_do_not_hide_noise_in_single_factors(factor):
    f = factor(np.float32([[28657, 17711], [17711, 10946]]))
    assert_allclose(f.solve([1, 0]), [10946, -17711], rtol=1e-6)
    with lanewise.options(working_precision="double"):
        assert_allclose(f.solve(np.float32([[[1], [0]]] * 3))[2, :, 0], [10946, -17711], rtol=1e-6)


def test_factors_pass_to_and_from_scipy():
    a, b = gaussian((6, 6), "float64"), np.arange(6)
    f = lu_factor(a)
    assert_close(scipy.linalg.lu_solve((f.lu, f.piv), b), f.solve(b))
    assert_close(linalg.LUFactor(*scipy.linalg.lu_factor(a)).solve(b), f.solve(b))
    f = cho_factor(a @ a.T)
    assert_same_bits(cho_solve(f, b), linalg.CholeskyFactor(f.lower).solve(b))
    assert_solves(a @ a.T, cho_solve(scipy.linalg.cho_factor(a @ a.T), a), a)


@both_factors
def test_factors_own_their_data_and_keep_the_array_type(factor):
    a = lanewise.asarray([[4.0, 1], [1, 3]])
    f = factor(a)
    a[...] = 0
    assert all(type(x) is lanewise.Array for x in (f.solve([5, 4]), f.inv(), f.det(), *f.slogdet()))
    assert_allclose(f.solve([5, 4]), [1, 1])


def refusals(solve, *arguments):
    with lanewise.options(on_failure="nan"):
        return np.isnan(solve(*arguments)).all((-2, -1))


@pytest.mark.parametrize("dtype", ["float64", "complex128", "float32"])
@pytest.mark.parametrize(("count", "n"), [(200, 3), (60, 12), (12, 70)])
def test_factored_solves_refuse_noise_as_solve_does(count, n, dtype):
    a, b = gaussian((count, n, n), dtype), gaussian((count, n, 1), dtype, 1)
    a[::2, :, -1] = a[::2, :, 0] * 0.3 + a[::2, :, 1] * 0.7
    a[1] = 0
    want = refusals(linalg.solve, a, b)
    assert want[1] and (dtype == "float32" or want[::2].mean() > 0.8)
    assert_array_equal(refusals(lu_factor(a).solve, b), want)
    with pytest.raises(LinAlgError, match=r"lu_solve: .* singular") as caught:
        lu_factor(a).solve(np.stack([b, 2 * b]))
    assert_array_equal(caught.value.failed, [want, want])


@pytest.mark.parametrize("stack", [(), (19,)])
def test_cholesky_solves_refuse_noise_but_not_smooth_data(stack):
    a = np.tile([[1, 1], [1, 1 + 2.0**-51]], (*stack, 1, 1))
    low = linalg.cholesky(a)
    for solve in (
        cho_factor(a).solve,
        lambda b: cho_solve(low, b),
        lambda b: cho_solve(low.mT.copy(), b, upper=True),
    ):
        with pytest.raises(LinAlgError, match=r"cho_solve: .*singular to working precision"):
            solve([1, 0])
        assert_allclose(solve([1, 1]), np.tile([1, 0], (*stack, 1)))
    points = np.linspace(0, 1, 30)
    kernel = np.exp(-20 * (points - points[:, None]) ** 2) + 1e-14 * np.eye(30)
    a, b = np.tile(kernel, (*stack, 1, 1)), np.sin(3 * points)
    for x in (lu_factor(a).solve(b), cho_factor(a).solve(b), cho_solve(linalg.cholesky(a), b)):
        assert_solves(a, x[..., None], b[:, None])


@pytest.mark.parametrize(("stack", "n"), [((), 60), ((19,), 30)])
def test_pivot_growth_is_redone(stack, n):
    a = np.tile(growth(n), (*stack, 1, 1))
    a[..., -1] += gaussian((*stack, n), "float64") / 8
    b = gaussian((n, 2), "float64")
    assert_solves(a, lu_factor(a).solve(b), b)


@both_factors
@every_dtype
def test_extreme_scales(factor, dtype):
    info = np.finfo(dtype)
    for (stack, n), scale in itertools.product(ROUTES[:4], (info.max / 64, info.tiny / 16)):
        a = ordinary((*stack, n, n), dtype) * scale
        b, f = a[..., :2].copy(), factor(a)
        want = np.broadcast_to(np.eye(n, 2), b.shape)
        for x in (f.solve(b), solve_triangular(a, np.triu(b))):
            assert_allclose(x, want, atol=30 * info.eps)
        assert_allclose(f.slogdet()[1], linalg.slogdet(a)[1], rtol=30 * info.eps)
    powers = np.repeat([info.maxexp - 30, 30 - info.maxexp], 60)
    assert_allclose(factor(np.diag(2.0**powers).astype(dtype)).det(), 1, rtol=1e-4)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_what_is_not_finite_is_passed_on(value):
    for (stack, n), (i, j) in itertools.product(ROUTES[:-1], [(0, 0), (-1, 0), (-1, -1)]):
        a, b = np.tile(np.eye(n), (*stack, 1, 1)), np.eye(n)[1]
        a[..., i, j] = value
        f = lu_factor(a)
        for x in (
            f.solve(b),
            f.det()[..., None],
            cho_solve(a, b),
            solve_triangular(a, b, lower=True),
        ):
            assert not np.isfinite(x).all(-1).any()


def test_a_zero_on_the_diagonal_fails_alone():
    a, b = ordinary((40, 4, 4), "float32"), np.ones((4, 1), "float32")
    a[7, 2, 2] = 0
    for solve in (solve_triangular, cho_solve):
        with pytest.raises(LinAlgError, match=rf"^{solve.__name__}: .*\(7,\) is singular"):
            solve(a, b)
        assert_array_equal(np.flatnonzero(refusals(solve, a, b)), [7])
    with pytest.raises(LinAlgError, match=r"^cho_factor: .*\(7,\) is not positive definite"):
        cho_factor(a)
    assert_array_equal(np.flatnonzero(refusals(lambda: cho_factor(a).inv())), [7])
    singular = lu_factor(np.ones((3, 3)))
    assert singular.det() == 0 and singular.slogdet() == (0, -np.inf)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: solve_triangular(np.eye(2), [1, 2], trans="H"), "trans must be .*'H'"),
        (lambda: solve_triangular(np.eye(2), [1]), r"\d rows in b.*b has shape \(1,\)"),
        (lambda: lu_factor(np.ones((2, 3))), r"lu_factor: .*square.*\(2, 3\)"),
        (lambda: lu_factor(np.eye(2)).solve([1]), r"b has shape \(1,\)"),
        (lambda: linalg.LUFactor(np.eye(2), [0, 2]), "piv"),
        (lambda: linalg.LUFactor(np.eye(2), [0]), "piv"),
        (lambda: linalg.CholeskyFactor([1, 2]), "square"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
