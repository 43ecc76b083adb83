"""eigh and the SVD of one matrix: divide and conquer, each reduction, and the routes through QR."""

import checks
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matrices import DTYPES, gaussian, ordinary

import lanewise
from lanewise import linalg

REAL = DTYPES[:2]
TIGHT = 5  # in units of n · eps · ‖A‖


def assert_tight(ratios):
    assert all(np.max(value) < TIGHT for value in ratios.values()), ratios


def assert_values(got, want):
    assert abs(got - want).max() <= TIGHT * len(want) ** 0.5 * np.finfo(got.dtype).eps * max(
        abs(want)
    )


def bidiagonal(d, e, dtype="float64"):
    return (np.diag(d) + np.diag(e, 1)).astype(dtype)


def tridiagonal(d, e, dtype="float64"):
    return (bidiagonal(d, e) + np.diag(e, -1)).astype(dtype)


def check_both_forms(d, e, dtype):
    assert_tight(checks.eigh(linalg, tridiagonal(d, e, dtype)))
    assert_tight(checks.svd(linalg, bidiagonal(d, e, dtype)))


@pytest.mark.parametrize("dtype", REAL)
@pytest.mark.parametrize("n", [11, 64, 333])
def test_closed_forms(n, dtype):
    k = np.arange(1, n + 1)
    laplacian = tridiagonal(np.full(n, 2), np.full(n - 1, -1), dtype)
    for w in (linalg.eigvalsh(laplacian), linalg.eigh(laplacian)[0]):
        assert_values(w, 2 - 2 * np.cos(k * np.pi / (n + 1)))
    ones = bidiagonal(np.ones(n), np.ones(n - 1), dtype)
    for s in (linalg.svdvals(ones), linalg.svd(ones)[1]):
        assert_values(s, 2 * np.cos(k * np.pi / (2 * n + 1)))


@pytest.mark.parametrize("dtype", REAL)
@pytest.mark.parametrize("glue", [1e-14, 1e-7, 1e-3, 1e4])
def test_clusters_stay_orthogonal(glue, dtype):
    d, e = np.tile(abs(np.arange(-10.0, 11)), 9), np.tile([1] * 20 + [glue], 9)[:-1]
    check_both_forms(d, e, dtype)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(st.integers(11, 90), st.sampled_from(REAL), st.integers(0, 2**32), st.data())
def test_any_mixture_of_ties_zeros_and_scales(n, dtype, seed, data):
    rng, eps = np.random.default_rng(seed), float(np.finfo(dtype).eps)
    sizes = st.lists(
        st.sampled_from([0, eps**2, eps, 9 * eps, eps**0.5, 1]), min_size=1, max_size=3
    )
    d, e = (
        data.draw(st.sampled_from([0, 1])) + rng.choice(data.draw(sizes), k) * rng.normal(size=k)
        for k in (n, n - 1)
    )
    check_both_forms(d, e * data.draw(st.sampled_from([1, eps**0.5, 20 * eps])), dtype)


@pytest.mark.parametrize("dtype", REAL)
@pytest.mark.parametrize("n", [3, 4, 7])
def test_short_bidiagonals_of_mixed_scales_converge(n, dtype):
    rng, info = np.random.default_rng(n), np.finfo(dtype)
    sizes = [0, info.tiny, info.tiny**0.5, info.eps**2, info.eps, info.eps**0.5, 1, 1, 2**0.5, 3]
    a = (rng.choice(sizes, (20_000, n, n)) * (np.eye(n) + np.eye(n, k=1))).astype(dtype)
    checks.assert_small(checks.svd(linalg, a))
    for one in a[:200]:
        checks.assert_small(checks.svd(linalg, one))


@pytest.mark.parametrize(
    ("d", "e"), [([1e-8, 3, 3 * 2**0.5], [3, 1e-9]), ([1, 1e-300, 1e-300], [0, 1e-30])]
)
def test_bidiagonals_that_stall_a_careless_shift(d, e):
    assert_tight(checks.svd(linalg, bidiagonal(d, e)))


@pytest.mark.parametrize("shape", [(1200, 400), (2000, 130), (9000, 40)], ids=str)
def test_equal_columns_whose_rounding_errors_all_point_one_way(shape):
    a = np.ones(shape, "float32")
    checks.assert_small(checks.svd(linalg, a) | checks.qr(linalg, a))


def test_tall_columns_keep_their_own_scales():
    a = gaussian((9000, 7), "float32") * np.logspace(35, -35, 7, dtype="float32")
    checks.assert_small(checks.qr(linalg, a))


@pytest.mark.parametrize("dtype", DTYPES)
def test_diagonal_input_keeps_its_tiny_values(dtype):
    d = np.random.default_rng(0).permutation(np.r_[0, np.geomspace(1e-30, 1, 149)]).astype(dtype)
    want = np.sort(d.real)
    assert np.array_equal(linalg.eigvalsh(np.diag(d)), want)
    assert np.array_equal(linalg.svdvals(np.diag(d))[::-1], want)


def test_a_small_block_is_accurate_beside_a_large_one():
    small, a = ordinary((70, 70), "float64"), np.zeros((160, 160))
    a[:90, :90], a[90:, 90:] = ordinary((90, 90), "float64"), small * 1e-25
    assert_values(linalg.eigvalsh(a)[:70] * 1e25, np.linalg.eigvalsh(small))
    assert_values(linalg.svdvals(a)[90:] * 1e25, np.linalg.svd(small, compute_uv=False))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(330, 100), (100, 1300), (390, 190), (700, 3)], ids=str)
def test_oblong_matrices(shape, dtype):
    a = gaussian(shape, dtype)
    assert_tight(checks.svd(linalg, a) | checks.svd(linalg, a[:400, :400], full_matrices=True))
    deficient = a[:, :3] @ a[:3] / 9
    for x in (a, deficient, a * np.finfo(dtype).tiny * 1e6, a * (np.finfo(dtype).max / 1e4)):
        assert_tight(checks.pinv(linalg, x))
    assert_tight(checks.svd(linalg, deficient))


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("name", ["svd", "svdvals", "pinv", "matrix_rank"])
def test_a_tall_matrix_that_is_not_finite_fails(name, bad):
    a = gaussian((5000, 12), "float64")
    a[-1, -1] = bad
    with pytest.raises(linalg.LinAlgError):
        getattr(linalg, name)(a, **({"full_matrices": False} if name == "svd" else {}))


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_full_rank_is_not_read_off_the_diagonal(dtype):
    """A triangle with a unit diagonal, and one singular value of about 2⁻ⁿ."""
    n = 80
    a = (np.eye(n) - np.tri(n, k=-1).T).astype(dtype)
    assert linalg.matrix_rank(a) == n - 1
    assert abs(linalg.pinv(a) - np.linalg.pinv(a, rtol=1e-10)).max() < 1e-12


def circulant(n, dtype, hermitian):
    """A dense normal matrix, and its eigenvalues."""
    c = gaussian((n,), dtype)
    if hermitian:
        c = c + np.roll(c[::-1], 1).conj()
    rows = np.lib.stride_tricks.sliding_window_view(np.tile(c, 2), n)[n:0:-1]
    return rows, np.fft.fft(c.astype("complex128"))


def assert_maps(a, right, values, left):
    """A·right = left·diag(values), with orthonormal vectors, as one random vector sees it."""
    x = gaussian(values.shape, a.dtype)
    limit = TIGHT * len(x) ** 0.5 * np.finfo(a.dtype).eps * np.linalg.norm(x)
    assert np.linalg.norm(a @ (right @ x) - left @ (values * x)) < limit * abs(values).max()
    for q in (left, right):
        assert np.linalg.norm(q.conj().T @ (q @ x) - x) < limit


def on_any_threads(function, a):
    with lanewise.options(threads=3):
        result = function(a)
    checks.assert_same_bits(function(a), result)
    return result


@pytest.mark.parametrize(("n", "dtype"), [(801, "float32"), (1471, "complex128")])
def test_eigh_with_shared_sweeps(n, dtype):
    a, want = circulant(n, dtype, hermitian=True)
    w, v = on_any_threads(linalg.eigh, a)
    assert_values(w, np.sort(want.real))
    assert_maps(a, v, w, v)


@pytest.mark.parametrize(("n", "dtype"), [(801, "float32"), (1061, "complex128")])
def test_svd_with_shared_sweeps(n, dtype):
    a, want = circulant(n, dtype, hermitian=False)
    u, s, vh = on_any_threads(linalg.svd, a)
    assert_values(s, np.sort(abs(want))[::-1])
    assert_maps(a, vh.conj().T, s, u)


@pytest.mark.parametrize(("n", "dtype"), [(2113, "float64"), (1501, "complex128")])
def test_eigvalsh_through_a_band(n, dtype):
    a, want = circulant(n, dtype, hermitian=True)
    assert_values(on_any_threads(linalg.eigvalsh, a), np.sort(want.real))


@pytest.mark.parametrize(("n", "dtype"), list(zip((1361, 960, 961, 701), DTYPES, strict=True)))
def test_svdvals_through_a_band(n, dtype):
    a, want = circulant(n, dtype, hermitian=False)
    assert_values(on_any_threads(linalg.svdvals, a), np.sort(abs(want))[::-1])


def test_svd_through_a_band():
    a = gaussian((2431, 2403), "float64")
    u, s, vh = linalg.svd(a, full_matrices=False)
    assert_maps(a, vh.T, s, u)


@pytest.mark.one_isa
def test_eigh_through_a_band():
    a, want = circulant(3623, "float64", hermitian=True)
    w, v = linalg.eigh(a)
    assert_values(w, np.sort(want.real))
    assert_maps(np.ascontiguousarray(a), v, w, v)
