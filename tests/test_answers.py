"""The one answer that each function gives, and values that are known in closed form."""

import checks
import numpy as np
import pytest
from calls import CALLS
from checks import assert_close, assert_same_bits, parts
from matrices import DTYPES, ROUTES, gaussian, hard, ordinary
from numpy.testing import assert_allclose

from lanewise import linalg

every_dtype = pytest.mark.parametrize("dtype", DTYPES)
ORDERS = ["fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf]


def assert_largest_is_positive(rows):
    """Some entry of the largest modulus is real and positive, so that ties may fall either way."""
    positive = np.where(rows.imag == 0, rows.real, 0).max(-1)
    assert (positive >= abs(rows).max(-1)).all()


@every_dtype
@pytest.mark.parametrize(("stack", "n"), ROUTES, ids=str)
def test_signs_and_phases_are_fixed(stack, n, dtype):
    rng, count = np.random.default_rng(n), np.prod(stack, dtype=int)
    a = hard(rng, count, n, n, dtype, symmetric=True)[0]
    assert_largest_is_positive(linalg.eigh(a).eigenvectors.mT)
    for shape in [(n, n), (n + 2, n), (n, n + 2), (3 * n, n // 2)]:
        a = hard(rng, count, *shape, dtype)[0]
        assert_largest_is_positive(linalg.svd(a).Vh)
        r = linalg.qr(a).R
        diagonal = np.diagonal(r, 0, -2, -1)
        assert (diagonal.real >= 0).all() and not diagonal.imag.any()
        assert_same_bits(linalg.qr(a, mode="r"), r)


@every_dtype
def test_inverses_of_every_order(dtype):
    """The last block of columns may have any width, down to one."""
    for n in range(1, 131):
        checks.assert_small(checks.inv(linalg, gaussian((n, n), dtype)), f"of order {n}")


@every_dtype
@pytest.mark.parametrize(("stack", "n"), ROUTES, ids=str)
def test_spectra_of_the_second_difference(stack, n, dtype):
    a = np.tile(2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1), (*stack, 1, 1)).astype(dtype)
    want = 4 * np.sin(np.arange(1, n + 1, dtype=np.longdouble) * np.pi / (2 * n + 2)) ** 2
    checks.assert_small(
        {
            "eigvalsh": checks.ratio(a, abs(linalg.eigvalsh(a) - want), 4),
            "svdvals": checks.ratio(a, abs(linalg.svdvals(a) - want[::-1]), 4),
            "det": checks.ratio(a, abs(linalg.det(a) - (n + 1)), n * (n + 1)),
        }
    )


@every_dtype
@pytest.mark.parametrize(("stack", "n"), ROUTES, ids=str)
def test_determinants_of_singular_and_badly_scaled_matrices(stack, n, dtype):
    a = ordinary((*stack, n, n), dtype)
    a[..., n // 2] = 0
    sign, log = linalg.slogdet(a)
    assert (linalg.det(a) == 0).all() and (sign == 0).all() and (log == -np.inf).all()
    large = 2.0 ** (np.finfo(dtype).maxexp // 2)
    scales = np.r_[[large] * (n // 2), [1 / large] * (n // 2), [1] * (n % 2)]
    a = np.tile(np.diag(scales)[::-1], (*stack, 1, 1)).astype(dtype)
    assert (linalg.det(a) == (-1) ** (n // 2)).all()


@every_dtype
@pytest.mark.parametrize("p", ORDERS)
def test_condition_numbers(p, dtype):
    for stack, n in ROUTES[:-1]:
        a = ordinary((*stack, n, n), dtype) + gaussian((*stack, n, n), dtype) / n
        inverse = np.linalg.inv(checks.as_double(a))
        want = checks.norms(a)[p] * checks.norms(inverse)[p]
        for scale in (1, np.finfo(dtype).tiny * 2**12, np.finfo(dtype).max / 2**12):
            error = abs(linalg.cond(a * scale, p) - want)
            checks.assert_small({"cond": checks.ratio(a, error, want)})
    assert linalg.cond(np.zeros((3, 3), dtype), p) == np.inf


@every_dtype
@pytest.mark.parametrize(("stack", "n"), ROUTES, ids=str)
def test_pseudo_inverse_of_half_rank_meets_the_penrose_conditions(stack, n, dtype):
    rank = n // 2
    tall = ordinary((*stack, n + 3, rank), dtype) @ ordinary((*stack, rank, n), dtype, 1)
    for a in (tall, tall.mT):
        assert (linalg.matrix_rank(a) == rank).all()
        x, a_wide = checks.wide(linalg.pinv(a)), checks.wide(a)
        ax, xa = checks.product(a_wide, x), checks.product(x, a_wide)
        norm = checks.norm1
        checks.assert_small(
            {
                "AXA": checks.ratio(a, norm(checks.product(ax, a_wide) - a), norm(a)),
                "XAX": checks.ratio(a, norm(checks.product(xa, x) - x), norm(x)),
                "AX": checks.ratio(a, norm(ax - checks.adjoint(ax))),
                "XA": checks.ratio(a, norm(xa - checks.adjoint(xa))),
            }
        )


def test_the_cutoff_broadcasts_against_the_stack():
    a, rtol = np.diag([1, 1e-3, 1e-6, 0]), np.array([1e-2, 1e-5, 1e-8, 0])
    assert linalg.matrix_rank(a, rtol=rtol).tolist() == [1, 2, 3, 3]
    assert_allclose(linalg.trace(linalg.pinv(a, rtol=rtol)), [1, 1001, 1001001, 1001001])


@every_dtype
@pytest.mark.parametrize("order", [0, 1, 2, 3, 0.5, -1, np.inf, -np.inf])
@pytest.mark.parametrize("axis", [None, 0, -1, (0, 2)])
def test_vector_norms(axis, order, dtype):
    x = gaussian((5, 6, 7), dtype)
    want = np.linalg.vector_norm(checks.wide(x), axis=axis, ord=order, keepdims=True)
    got = linalg.vector_norm(x, axis=axis, ord=order, keepdims=True)
    assert_close(got, want.astype(x.real.dtype))


@every_dtype
def test_small_functions_agree_with_numpy(dtype):
    a, b = gaussian((2, 4, 3, 3), dtype)
    for name, operands, keywords in [
        ("cross", (a, b), {"axis": -2}),
        ("vecdot", (a, b[0]), {"axis": -2}),
        ("outer", (a[0, 0], b[:, 0, 0]), {}),
        ("tensordot", (a, b), {"axes": ([0, 2], [0, 1])}),
        ("trace", (a,), {"offset": 1}),
        ("diagonal", (a,), {"offset": -1}),
        ("matrix_transpose", (a,), {}),
        ("matrix_norm", (a,), {"keepdims": True}),
        *(("matrix_power", (ordinary((4, 3, 3), dtype), n), {}) for n in (-2, 0, 1, 5)),
    ]:
        ours, numpys = getattr(linalg, name), getattr(np.linalg, name)
        assert_close(ours(*operands, **keywords), numpys(*operands, **keywords))


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_our_kernels_compute_in_the_precision_of_the_input(call, monkeypatch):
    stacks = [ordinary((2, 5, 5), dtype) for dtype in DTYPES]
    monkeypatch.delattr(np.linalg._linalg, "_umath_linalg")
    for name in ("matmul", "dot", "vecdot", "einsum"):
        monkeypatch.delattr(np, name)
    for a in stacks:
        for part in parts(call(a)):
            assert part.dtype.kind == "i" or part.real.dtype == a.real.dtype
