"""Least squares, against the pseudo-inverse in double precision and against exact answers."""

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matrices import DTYPES, gaussian
from numpy.testing import assert_allclose, assert_array_equal

import lanewise as xp
from lanewise.linalg import LinAlgError, lstsq


def random(shape, dtype="float64", seed=0):
    return gaussian(shape, dtype, [seed, *shape])


def check(a, b, rank):
    x, residuals, found, values = lstsq(a, b)
    assert (x.dtype, values.dtype, residuals.dtype) == (a.dtype, a.real.dtype, a.real.dtype)
    assert_array_equal(found, rank)
    tolerance = 30 * np.finfo(a.dtype).eps * max(a.shape[-2:]) ** 0.5
    a, b = a.astype(complex), b.astype(complex)
    u, s, vh = np.linalg.svd(a, full_matrices=False)
    kept = np.arange(s.shape[-1]) < found[..., None]
    weights = 1 / np.where(kept, s, np.inf)
    want = vh.mT.conj() @ (weights[..., None] * (u.mT.conj() @ b))
    sensitivity = s[..., 0] * weights.max(-1) ** 2 * abs(b).max()
    assert (abs(x - want).max((-2, -1)) <= tolerance * sensitivity).all()
    assert (abs(values - s) <= tolerance * s[..., :1]).all()
    if residuals.size:
        error = abs(residuals - (abs(a @ want - b) ** 2).sum(-2))
        assert (error <= tolerance * (abs(b) ** 2).sum(-2) * (s[..., :1] * weights).max()).all()


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(DTYPES),
    st.sampled_from([(), (3,), (70,), (2, 9)]),
    st.integers(1, 14),
    st.integers(1, 14),
    st.integers(1, 5),
)
def test_small_problems(dtype, stack, m, n, columns):
    check(random((*stack, m, n), dtype), random((*stack, m, columns), dtype, 1), min(m, n))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(70, 61), (310, 200), (200, 310), (9001, 7), (5, 3001)])
def test_large_problems_with_and_without_full_rank(dtype, shape):
    a, b = random(shape, dtype), random((shape[0], 3), dtype, 1)
    check(a, b, min(shape))
    tall = a if shape[0] > shape[1] else a.T
    tall[:, -2:] = tall[:, :2]
    check(a, b, min(shape) - 2)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (9, 3), (3, 9), (3, 40, 7), (700, 45), (2, 539)])
@pytest.mark.parametrize("count", [32, 333])
def test_many_right_hand_sides(count, shape, dtype):
    a, b = random(shape, dtype), random((*shape[:-1], count), dtype, 1)
    check(a, b, min(shape[-2:]))
    units = np.ldexp(b.real.dtype.type(1), np.resize([0, 100, -100], count))
    spoiled = b * units
    spoiled[..., 0, 0] = np.nan
    x = lstsq(a, spoiled).solution
    assert np.isnan(x[..., 0]).all()
    assert_array_equal(x[..., 1:], (lstsq(a, b).solution * units)[..., 1:])
    if shape[-2] > shape[-1] > 2:
        a[..., 1] = a[..., 0] + a[..., 1] / 4096  # ill conditioned enough to be refined
        check(a, b, shape[-1])
        a[..., 1] = a[..., 0]
        check(a, b, shape[-1] - 1)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(7, 4), (4, 7)])
def test_deficient_members_change_no_bit_of_the_others(dtype, shape):
    a, b = random((41, *shape), dtype), random((41, shape[0], 2), dtype, 1)
    before = lstsq(a, b)
    a[3], a[20] = 0, 1
    check(a, b, [{3: 0, 20: 1}.get(i, 4) for i in range(41)])
    for old, new in zip(before, lstsq(a, b), strict=True):
        assert_array_equal(np.delete(old, [3, 20], 0), np.delete(new, [3, 20], 0))


@pytest.mark.parametrize("m, n", [(5, 3), (3, 3), (3, 5), (0, 3), (3, 0), (0, 0)])
@pytest.mark.parametrize("columns", [(), (2,), (0,)])
@pytest.mark.parametrize("make", [random, np.ones])
def test_results_are_numpys(m, n, columns, make):
    a, b = make((m, n)), random((m, *columns), seed=1)
    for got, want in zip(lstsq(a, b), np.linalg.lstsq(a, b), strict=True):
        assert np.shape(got) == np.shape(want)
        assert_allclose(got, want, atol=1e-13)


def test_a_given_cutoff_applies_to_the_matrix_as_it_stands():
    a, b = np.diag([1, 1e-3, 1e-30]), np.ones(3)
    assert_allclose(lstsq(a, b, 1e-2).solution, [1, 0, 0])
    assert_array_equal(lstsq(a, b, [1e-2, 1e-4, 0]).rank, [1, 2, 3])
    for rcond in (None, -1):
        assert_allclose(lstsq(a, b, rcond).solution, [1, 1e3, 1e30])


@pytest.mark.parametrize("dtype", DTYPES)
def test_units_of_columns_are_not_lost_rank(dtype):
    span = np.finfo(dtype).maxexp * 0.8
    units = (2.0 ** np.linspace(-span, span, 5)).astype(dtype)
    a, b = random((9, 20, 5), dtype), random((9, 20, 2), dtype, 1)
    plain, scaled = lstsq(a, b), lstsq(a * units, b)
    assert_array_equal(scaled.rank, 5)
    tolerance = 100 * np.finfo(dtype).eps
    assert_allclose(scaled.solution * units[:, None], plain.solution, atol=tolerance)
    assert_allclose(scaled.residuals, plain.residuals, rtol=tolerance)


@pytest.mark.parametrize("seed", range(12))
def test_shortest_solution_in_mixed_units(seed):
    rng = np.random.default_rng(seed)
    left = rng.integers(-9, 10, (4 if seed % 2 else 9, 4))
    right = np.c_[np.eye(4), [1, 1, 0, 0], [0, 0, 2, 0]] * 2.0 ** (40 * rng.permutation(6) - 100)
    b = random((len(left),), seed=seed)
    with mpmath.workdps(200):
        f, g, c = (mpmath.matrix(y.tolist()) for y in (left, right, b))
        want = np.array((g.T * (g * g.T) ** -1 * (f.T * f) ** -1 * f.T * c).tolist(), float)[:, 0]
    a = left @ right
    x, _, rank, _ = lstsq(a, b)
    assert rank == 4
    assert_allclose(a @ x, a @ want, atol=1e-12)
    assert_allclose(x, want, atol=1e-12 * abs(want).max())


@pytest.mark.parametrize("stack", [(), (9,)])
@pytest.mark.parametrize(("unit", "want"), [(1, 1), (1 + 2j, 3 - 1j)])
def test_refinement_recovers_small_coefficients(stack, unit, want):
    a = np.tile(np.vander(np.arange(21.0), 6), (*stack, 1, 1)) * unit
    assert_allclose(lstsq(a, a.sum(-1, keepdims=True) * want).solution, want, rtol=1e-14)


def test_many_single_precision_rows_do_not_hide_a_small_singular_value():
    a = random((100_000, 3), np.float32)
    a[:, 2] = a[:, 1] + 1e-3 * a[:, 2]
    x, _, rank, _ = lstsq(a, a @ np.float32([1, 2, 3]))
    assert rank == 3
    assert_allclose(x, [1, 2, 3], rtol=1e-3)


@pytest.mark.parametrize("shape", [(6, 3), (3, 6), (5000, 3)])
@pytest.mark.parametrize("first, second", [(1e300, 1e300), (1e-300, 1e-300), (1e-150, 1e150)])
def test_extreme_scales(shape, first, second):
    a, b = random(shape), random(shape[:1], seed=1)
    plain, scaled = lstsq(a, b), lstsq(a * first, b * second)
    assert_allclose(scaled.solution, plain.solution * (second / first), rtol=1e-11)
    assert_allclose(scaled.singular_values, plain.singular_values * first, rtol=1e-13)


@pytest.mark.parametrize("rows", [6, 5000])
def test_entries_that_are_not_finite(rows):
    a, b = random((5, rows, 3)), random((5, rows, 2), seed=1)
    a[1, 2, 0], b[3, 4, 1] = np.nan, np.inf
    with pytest.raises(LinAlgError, match=r"lstsq.*\(1,\) holds NaN"):
        lstsq(a, b)
    with xp.options(on_failure="nan"):
        x, _, rank, _ = lstsq(a, b)
    assert_array_equal(np.isnan(x).all(1), [[0, 0], [1, 1], [0, 0], [0, 1], [0, 0]])
    assert_array_equal(rank, [3, -1, 3, 3, 3])


def test_broadcasting_lists_and_arrays():
    check(random((6, 3)), random((4, 5, 6, 2)), 3)
    check(random((40, 6)), random((4, 5, 40, 2)), 6)
    check(random((6, 40)), random((7, 6, 1)), 6)
    check(random((4, 1, 6, 3)), random((5, 6, 1)), 3)
    assert_allclose(lstsq([[1, 0], [1, 1], [1, 2]], [1, 3, 5]).solution, [1, 2])
    for a in (xp.eye(3), xp.ones((3, 3))):
        assert all(type(part) is xp.Array for part in lstsq(a, [1, 2, 3]))
    with pytest.raises(ValueError, match=r"expected \d+ rows in b"):
        lstsq(np.eye(3), np.ones(4))
