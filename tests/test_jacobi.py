"""method="jacobi": all that the default method promises, and relative accuracy besides."""

from functools import partial
from itertools import product
from types import SimpleNamespace

import checks
import numpy as np
import pytest
from matrices import DTYPES, FAMILIES, gaussian, hard, hermitian, ordinary

from benchmarks import jacobi as graded
from lanewise import linalg

every_dtype = pytest.mark.parametrize("dtype", DTYPES)
NAMES = ["eigh", "eigvalsh", "svd", "svdvals"]
JACOBI = SimpleNamespace(**{f: partial(getattr(linalg, f), method="jacobi") for f in NAMES})


@every_dtype
@pytest.mark.parametrize("n", [1, 2, 3, 5, 16, 32, 33, 49, 131])
def test_eigh_of_every_family(n, dtype):
    count = max(len(FAMILIES) * min(60 // n, 4), 12 if n < 100 else 4)
    a, _ = hard(np.random.default_rng(n), count, n, n, dtype, symmetric=True)
    checks.assert_small(checks.eigh(JACOBI, a))


@every_dtype
@pytest.mark.parametrize(
    ("m", "n"), [(1, 1), (1, 4), (2, 2), (3, 3), (9, 4), (7, 17), (32, 32), (90, 41), (130, 131)]
)
def test_svd_of_every_family(m, n, dtype):
    count = max(len(FAMILIES) * min(60 // n, 4), 4)
    a, _ = hard(np.random.default_rng(n), count, m, n, dtype)
    checks.assert_small(checks.svd(JACOBI, a, full_matrices=n % 2 == 1))


@every_dtype
@pytest.mark.parametrize(("kind", "extent"), [*product(graded.KINDS, [0.33, 0.45]), ("A·D", 0.9)])
def test_every_value_is_accurate(kind, extent, dtype):
    """D spans this share of the exponent range. Only columns may span more than half."""
    info = np.finfo(dtype)
    decades = np.log10(info.max) * extent
    a = graded.matrix(kind, 7, decades, dtype)
    values = JACOBI.eigvalsh(a) if kind == "D·A·D" else JACOBI.svdvals(a)
    assert graded.worst_error(values, graded.exact_values(kind, a)) < 10 * info.eps


@every_dtype
@pytest.mark.parametrize("n", [40, 140])
def test_determinant_of_a_large_graded_matrix(n, dtype):
    """Scaling by powers of two leaves it known, and every value counts equally in it."""
    info, rng = np.finfo(dtype), np.random.default_rng(n)
    a = ordinary((n, n), dtype) / 8
    powers = rng.integers(-info.maxexp // 3, info.maxexp // 3, n)
    d = np.ldexp(info.dtype.type(1), powers)
    want = np.linalg.slogdet(checks.as_double(a)).logabsdet
    for values, times in [
        (JACOBI.eigh(d[:, None] * a * d).eigenvalues, 2),
        (JACOBI.svd(a * d).S, 1),
        (JACOBI.svd(d[:, None] * a).S, 1),
    ]:
        unscaled = np.ldexp(np.sort(values), -times * np.sort(powers))
        assert abs(np.log(checks.wide(unscaled)).sum() - want) < 2 * n * info.eps


@every_dtype
def test_both_methods_give_the_one_answer(dtype):
    a = gaussian((4, 6, 5), dtype)
    for name, x in [("eigh", hermitian(a[:, :5])), ("svd", a[:, :5])]:
        for got, want in zip(getattr(JACOBI, name)(x), getattr(linalg, name)(x), strict=True):
            np.testing.assert_allclose(got, want, atol=200 * np.finfo(dtype).eps, strict=True)


def test_eigh_reads_only_the_lower_triangle():
    a = ordinary((6, 6), "complex128")
    spoiled = np.where(np.tri(6), a + 1j * np.eye(6), np.nan)
    checks.assert_same_bits(JACOBI.eigh(spoiled), JACOBI.eigh(a))


@pytest.mark.parametrize("name", NAMES)
def test_refusals(name):
    with pytest.raises(ValueError, match=f"^{name}: method must be 'auto' or 'jacobi', not 'qr'"):
        getattr(linalg, name)(np.eye(2), method="qr")
    with pytest.raises(linalg.LinAlgError, match=rf"^{name}: .*\(1,\) holds NaN or infinity"):
        getattr(JACOBI, name)([np.eye(2), [[1, 0], [np.inf, 1]]])
