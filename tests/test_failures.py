"""Failures are loud and local, and the second looks save what can be saved."""

import asyncio
import pickle
from concurrent.futures import ThreadPoolExecutor

import checks
import numpy as np
import pytest
from calls import CALLS
from checks import assert_close, assert_same_bits, parts
from matrices import DTYPES, ROUTES, gaussian, growth, ordinary

import lanewise
from lanewise import linalg
from lanewise.linalg import LinAlgError

every_dtype = pytest.mark.parametrize("dtype", DTYPES)

NO_ANSWER = [
    ("inv", 0, "is singular"),
    ("solve", 0, "is singular"),
    ("solve vector", 0, "is singular"),
    ("lu_solve", 0, "is singular"),
    ("lu_solve vector", 0, "is singular"),
    ("cho_factor", -1, "is not positive definite"),
    ("solve_triangular", 0, "is singular"),
    ("cho_solve", 0, "is singular"),
    ("cholesky", -1, "is not positive definite"),
    ("cholesky upper", 0, "is not positive definite"),
    *(
        (name, value, "holds NaN or infinity")
        for name in ("cholesky", "eigh", "eigvalsh", "svd", "svdvals", "pinv", "matrix_rank")
        for value in (np.nan, np.inf)
    ),
]


@every_dtype
@pytest.mark.parametrize(("name", "value", "cause"), NO_ANSWER)
def test_a_failure_is_reported_and_confined(name, value, cause, dtype):
    call = CALLS[name]
    for stack, n in [*ROUTES, ((4, 9), 2), ((9, 4), 5)]:
        a = ordinary((*stack, n, n), dtype)
        healthy = call(a)
        bad = np.arange(np.prod(stack, dtype=int)).reshape(stack) % 7 == (2 if stack else 0)
        a[bad, :, n // 3] = value
        with pytest.raises(np.linalg.LinAlgError, match=f"^{name.split()[0]}: .*{cause}") as caught:
            call(a)
        assert_same_bits(caught.value.failed, np.asarray(bad))
        assert not stack or str(tuple(np.argwhere(bad)[0].tolist())) in str(caught.value)
        with lanewise.options(on_failure="nan"):
            for got, want in zip(parts(call(a)), parts(healthy), strict=True):
                assert (got[bad] == -1 if name == "matrix_rank" else np.isnan(got[bad])).all()
                assert_same_bits(got[~np.asarray(bad)], want[~np.asarray(bad)])


def test_the_error_survives_pickling():
    with pytest.raises(LinAlgError) as caught:
        linalg.inv([np.eye(2), np.ones((2, 2))])
    copy = pickle.loads(pickle.dumps(caught.value))
    assert str(copy) == "inv: the matrix at stack index (1,) is singular (1 of 2 failed)"
    assert copy.failed.tolist() == [False, True]


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize(
    ("count", "columns", "n"), [(50, 1, 3), (3, 40, 3), (50, 2, 30), (2, 1, 70)]
)
def test_a_broadcast_matrix_fails_for_each_of_its_systems(dtype, count, columns, n):
    a, b = ordinary((5, 1, n, n), dtype), gaussian((count, n, columns), dtype)
    checks.assert_small(checks.solve(linalg, a, b))
    a[3, 0, 1] = 0
    for matrices, sides in [(a, b), (a[:, 0], b[:, None])]:
        with pytest.raises(LinAlgError) as caught:
            linalg.solve(matrices, sides)
        shape = np.broadcast_shapes(matrices.shape[:-2], sides.shape[:-2])
        assert_same_bits(caught.value.failed, np.broadcast_to(~matrices[..., 1, :].any(-1), shape))


@every_dtype
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize(
    "name", ["det", "slogdet", "solve", "inv", "qr", "cond", "cond 1", "matrix_norm 1", "matmul"]
)
def test_what_is_not_finite_is_passed_on(name, value, dtype):
    for stack, n in [*ROUTES[:-1], ((), 1), ((5,), 1)]:
        for base in (
            ordinary((*stack, n, n), dtype),
            np.zeros((*stack, n, n), dtype) + np.eye(n, dtype=dtype),
        ):
            for i, j in [(0, 0), (-1, 0), (0, -1), (-1, -1)]:
                a = base.copy()
                a[..., i, j] = value
                with np.errstate(invalid="ignore"):
                    finite = [
                        np.isfinite(x).reshape(*stack, -1).all(-1) for x in parts(CALLS[name](a))
                    ]
                assert not np.all(finite, 0).any(), (stack, n, i, j)


@every_dtype
def test_nan_in_a_right_hand_side_stays_in_its_column(dtype):
    for stack, n in ROUTES:
        a, b = ordinary((*stack, n, n), dtype), gaussian((*stack, n, 3), dtype)
        want = linalg.solve(a, b)
        b[..., 0, 1] = np.nan
        x = linalg.solve(a, b)
        assert np.isnan(x[..., 1]).all()
        assert_same_bits(x[..., ::2], want[..., ::2])


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize(("count", "n"), [(400, 3), (200, 12), (20, 70)])
def test_noise_is_not_passed_off_as_a_solution(count, n, dtype):
    a = gaussian((count, n, n - 1), dtype) @ gaussian((count, n - 1, n), dtype, 1)
    for name in ("solve", "inv"):
        with pytest.raises(LinAlgError, match="singular") as caught:
            CALLS[name](a)
        assert caught.value.failed.mean() >= 0.9


@pytest.mark.parametrize("n", [3, 4, 6, 11])
def test_noise_that_a_pivot_inherits_is_refused(n):
    """In sparse matrices the last pivot can be noise though nothing cancelled in its own sum."""
    rng = np.random.default_rng(n)
    a = rng.integers(-9, 10, (3000, n, n)) * (rng.random((3000, n, n)) < 0.6)
    a[:, 1] = 3 * a[:, 0]
    b = rng.normal(size=n)
    with lanewise.options(on_failure="nan"):
        assert np.isnan(linalg.inv(a)).all()
        assert np.isnan([linalg.inv(one) for one in a[:300]]).all()
        for x in (linalg.solve(a, b), linalg.lu_factor(a).solve(b)):
            assert np.isnan(x).all(-1).mean() > 0.98  # the rest have a b nearly in the range
    with pytest.raises(LinAlgError, match="singular"):
        linalg.inv([[4, -4, 0], [6, -6, 0], [-2, 4, -8]])


@every_dtype
@pytest.mark.parametrize("on_failure", ["raise", "ignore"])
@pytest.mark.parametrize(("stack", "n"), [((), 2), ((70,), 2), ((19,), 5), ((), 60)])
def test_lines_too_far_apart_for_one_scale_are_balanced(stack, n, on_failure, dtype):
    a, x = ordinary((*stack, n, n), dtype), gaussian((n,), dtype)
    units = np.ones(n, a.real.dtype)
    units[:2] = 2.0 ** (np.finfo(dtype).maxexp * 3 // 4 * np.array([1, -1]))
    rows, columns = a * units[:, None], a * units
    with lanewise.options(on_failure=on_failure):
        assert_close(
            linalg.solve(rows, (a @ x * units)[..., None])[..., 0], np.broadcast_to(x, (*stack, n))
        )
        assert_close(linalg.inv(rows) * units, linalg.inv(a))
        assert_close(linalg.inv(columns) * units[:, None], linalg.inv(a))
        assert_close(linalg.lu_factor(rows).inv() * units, linalg.inv(a))
        small = np.finfo(dtype).eps * 30 * n
        for scaled in (rows, columns):
            sign, log = linalg.slogdet(scaled)
            np.testing.assert_allclose((sign, log), linalg.slogdet(a), small, small)
            if n < 10:
                np.testing.assert_allclose(linalg.det(scaled), linalg.det(a), small)


@pytest.mark.parametrize("n", [2, 3, 6])
def test_balancing_loses_no_entry_of_a_sparse_matrix(n):
    rng = np.random.default_rng(n)
    a = rng.uniform(0.1, 1, (500, n, n)) * (rng.random((500, n, n)) < 0.4) + n * np.eye(n)
    a, x = a[:, rng.permutation(n)], np.ones((n, 1))
    units = 2.0 ** rng.choice([-700, 700], (500, n, 1))
    assert_close(linalg.solve(a * units, a @ x * units), np.ones((500, n, 1)))
    assert_close(linalg.solve(a * units.mT, a @ x) * units, np.ones((500, n, 1)))
    assert_close(linalg.inv(a * units.mT) * units, linalg.inv(a))


def test_small_rows_survive_the_second_look_at_growth():
    a = np.zeros((9, 9))
    a[2:, :7], a[2:, 7:], a[:2, 7:] = growth(7), 1, 1e-20 * np.array([[2, 1], [1, 2]])
    assert linalg.det(a) / 1e-40 == pytest.approx(3 * 2**6, rel=1e-13)
    assert_close(linalg.solve(a, a.sum(1)), np.ones(9))


def test_a_diagonal_may_span_the_whole_range():
    d = np.array([2.0**1022, 2.0**-1022])
    assert_same_bits(linalg.inv(np.diag(d)), np.diag(d[::-1]))
    assert_same_bits(linalg.solve(np.diag(d), np.ones(2)), d[::-1])
    assert linalg.det(np.diag(d)) == 1


@pytest.mark.parametrize("stack", [(), (19,)])
def test_systems_that_only_look_singular_are_solved(stack):
    points = np.linspace(0, 1, 30)
    kernel = np.exp(-((points - points[:, None]) ** 2) * 20)
    rows = np.logspace(-15, 15, 30)[:, None] * ordinary((30, 30), "float64")
    for a, b in [(np.diag([1e-20, 1]), [1, 1]), (rows, rows.sum(1)), (kernel, np.sin(3 * points))]:
        checks.assert_small(checks.solve(linalg, np.tile(a, (*stack, 1, 1)), np.c_[b]))


def test_ignoring_failure_allows_inverse_iteration():
    a = ordinary((12, 12), "float64")
    values, vectors = np.linalg.eigh(a)
    with lanewise.options(on_failure="ignore"):
        x = linalg.solve(a - values[:, None, None] * np.eye(12), np.ones(12))
    cosines = np.vecdot(x, vectors.T) / np.linalg.vector_norm(x, axis=1)
    assert_close(abs(cosines), np.ones(12))


@every_dtype
@pytest.mark.parametrize(("stack", "n"), [((), 30), ((19,), 24), ((2,), 100), ((), 200)])
def test_pivot_growth_is_redone_by_qr(stack, n, dtype):
    a = np.tile(growth(n), (*stack, 1, 1)).astype(dtype)
    a[..., -1] += gaussian((*stack, n), dtype) / 8
    b = gaussian((n, 2), dtype)
    checks.assert_small(checks.solve(linalg, a, b) | checks.inv(linalg, a))
    checks.assert_small(
        checks.solve(linalg, a, np.stack([b, -b, b * b]).reshape(3, *[1] * len(stack), n, 2))
    )
    assert_close(linalg.solve(a, b[:, 0]), linalg.solve(a, b)[..., 0])
    q, r = np.linalg.qr(a)
    want = checks.norm1(a) * checks.norm1(np.linalg.solve(r, checks.adjoint(q)))
    np.testing.assert_allclose(linalg.cond(a, 1), want, rtol=1e-3)


def test_a_determinant_survives_growth_that_cancels():
    a = growth(60)
    a[:-1, -2], a[-1, -2], a[-2, -2] = 1, 0, 2
    assert linalg.det(a) == pytest.approx(2.0**59, rel=1e-12)


def test_a_determinant_survives_growth_beyond_the_range():
    sign, log = linalg.slogdet(growth(1100))
    assert sign == 1 and log == pytest.approx(1099 * np.log(2), rel=1e-13)
    assert linalg.det(growth(140).astype("float32") / 2) == pytest.approx(0.5, rel=1e-5)


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize("stack", [(), (70,)])
def test_single_precision_is_redone_in_double_before_it_fails(stack, dtype):
    # Consecutive Fibonacci numbers: the determinant is 1, and the entries are exact.
    a = np.tile(np.array([[28657, 17711], [17711, 10946]], dtype), (*stack, 1, 1))
    inverse = linalg.inv(a)
    assert inverse.dtype == dtype
    np.testing.assert_allclose(
        inverse, np.broadcast_to([[10946, -17711], [-17711, 28657]], a.shape), rtol=1e-6
    )
    np.testing.assert_allclose(linalg.solve(a, np.ones(2, dtype)), inverse.sum(-1), rtol=1e-6)
    checks.assert_small(checks.cholesky(linalg, a))


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_working_in_double_rounds_the_double_result(name, dtype):
    operands = CALLS[name].operands(ordinary((3, 7, 7), dtype))
    single, double = (
        CALLS[name].function(*operands),
        CALLS[name].function(*map(checks.wide, operands)),
    )
    rounded = tuple(y.astype(x.dtype) for x, y in zip(parts(single), parts(double), strict=True))
    with lanewise.options(working_precision="double"):
        assert_same_bits(CALLS[name].function(*operands), rounded)


def test_working_in_double_fills_out_with_the_rounded_product():
    a, c = gaussian((30, 30), "float32"), gaussian((30, 30), "float32", 1)
    want = lanewise.gemm(checks.wide(a), a, out=checks.wide(c), beta=2, bias=a[0])
    with lanewise.options(working_precision="double"):
        assert lanewise.gemm(a, lanewise.pack(a), out=c, beta=2, bias=a[0]) is c
        with pytest.raises(TypeError, match="out has dtype float64"):
            linalg.matmul(a, a, out=want)
    assert_same_bits(c, want.astype("float32"))


def test_working_in_double_sums_a_trace_in_double():
    with lanewise.options(working_precision="double"):
        assert_same_bits(linalg.trace(np.diag(np.float32([1e10, 1, -1e10]))), np.float32(1))


def raises():
    try:
        linalg.inv(np.zeros((2, 2)))
    except LinAlgError:
        return True
    return False


def test_options_nest_and_are_restored():
    with pytest.raises(KeyError), lanewise.options(on_failure="nan"):
        with lanewise.options(threads=1):
            assert not raises()
        with lanewise.options(on_failure="raise"):
            assert raises()
        assert not raises()
        raise KeyError
    assert raises()


def test_options_are_local_to_a_thread_or_task():
    with lanewise.options(on_failure="nan"), ThreadPoolExecutor(1) as pool:
        assert pool.submit(raises).result()

    async def task(on_failure):
        with lanewise.options(on_failure=on_failure):
            await asyncio.sleep(0)
            return raises()

    async def both():
        return await asyncio.gather(task("raise"), task("nan"))

    assert asyncio.run(both()) == [True, False]


@pytest.mark.parametrize(
    "option", [{"threads": 0}, {"on_failure": "warn"}, {"working_precision": 64}]
)
def test_bad_options_are_named(option):
    with (
        pytest.raises(ValueError, match=f"options: {next(iter(option))} must be"),
        lanewise.options(**option),
    ):
        pass
