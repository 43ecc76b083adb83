"""eigh(a, b) and eigvalsh(a, b)."""

import checks
import numpy as np
import pytest
from checks import adjoint, assert_close, assert_same_bits, norm1, product, ratio, wide
from matrices import DTYPES, ROUTES, gaussian, hard, hermitian, ordinary

import lanewise
from lanewise.linalg import LinAlgError, eigh, eigvalsh

every_dtype = pytest.mark.parametrize("dtype", DTYPES)
every_route = pytest.mark.parametrize(("stack", "n"), ROUTES)


def pair(stack, n, dtype):
    return hermitian(gaussian((*stack, n, n), dtype)), ordinary((*stack, n, n), dtype, 1)


@every_dtype
@every_route
def test_residual_and_orthogonality(stack, n, dtype):
    a, b = pair(stack, n, dtype)
    if stack:
        a = hard(np.random.default_rng(n), *stack, n, n, dtype, symmetric=True)[0]
    w, v = eigh(a, b)
    assert v.dtype == a.dtype and w.dtype == a.real.dtype and (np.diff(w) >= 0).all()
    av, bv = product(wide(a), wide(v)), product(wide(b), wide(v))
    size = np.maximum(norm1(wide(a)), np.finfo(dtype).tiny * 8)
    checks.assert_small(
        {
            "residual": ratio(a, norm1(av - bv * w[..., None, :]), size),
            "orthogonality": ratio(a, norm1(product(adjoint(wide(v)), bv) - np.eye(n))),
            "values alone": ratio(a, abs(wide(w) - eigvalsh(a, b)).max(-1), size),
        }
    )
    assert (np.where(v.imag == 0, v.real, 0).max(-2) >= abs(v).max(-2)).all()


def test_vibrating_string():
    """Linear finite elements, whose stiffness and mass matrices share the sine vectors."""
    n = 40
    beside, cosines = np.eye(n, k=-1, dtype=int), np.cos(np.pi * np.arange(1, n + 1) / (n + 1))
    stiffness, mass = 2 * np.eye(n, dtype=int) - beside, 4 * np.eye(n, dtype=int) + beside
    assert_close(eigvalsh(stiffness.tolist(), b=mass), (1 - cosines) / (2 + cosines))


@every_dtype
@every_route
def test_units_and_scale_change_nothing(stack, n, dtype):
    a, b = pair(stack, n, dtype)
    w, info = eigvalsh(a, b), np.finfo(dtype)
    d = (2 ** np.linspace(-0.4 * info.maxexp, 0.4 * info.maxexp, n).round()).astype(info.dtype)
    assert_close(eigvalsh(d[:, None] * a * d, d[:, None] * b * d), w)
    for scale in (2.0 ** (info.maxexp - 6), 2.0 ** (info.minexp + 20)):
        assert_close(eigvalsh(a * scale, b * scale), w)
        assert_close(eigvalsh(a * scale, b), w * scale)


def test_vectors_survive_eigenvalues_beyond_the_range():
    a, b = pair((), 5, "complex128")
    w, v = eigh(a * 2.0**-1000, b * 2.0**1000)
    assert not w.any()
    assert_close(v * 2.0**500, eigh(a, b).eigenvectors)


def test_stacks_broadcast_and_types_promote():
    a, b = pair((3, 1), 4, "float32")[0], pair((9,), 4, "complex128")[1]
    assert_same_bits(eigh(a, b), eigh(*(x.astype(complex) for x in np.broadcast_arrays(a, b))))
    assert type(eigvalsh(a, lanewise.asarray(b))) is lanewise.Array
    assert [x.shape for x in eigh(np.ones((2, 0, 0)), np.ones((0, 0)))] == [(2, 0), (2, 0, 0)]


@every_route
def test_only_lower_triangles_are_read(stack, n):
    a, b = pair(stack, n, "complex64")
    spoiled = (np.where(np.tri(n), x + 1j * np.eye(n, dtype="f"), np.nan) for x in (a, b))
    assert_same_bits(eigh(*spoiled), eigh(a, b))


@every_dtype
@every_route
@pytest.mark.parametrize(
    ("which", "value", "message"),
    [
        (0, np.nan, "x.* holds NaN"),
        (0, np.inf, "x.* holds NaN"),
        (1, np.nan, "b.* holds NaN"),
        (1, np.inf, "b.* holds NaN"),
        (1, 0, "b.* is not positive definite"),
        (1, -1, "b.* is not positive definite"),
    ],
)
def test_a_failure_is_named_and_confined(which, value, message, stack, n, dtype):
    operands = pair(stack, n, dtype)
    healthy = eigh(*operands)
    bad = np.asarray(np.arange(np.prod(stack)).reshape(stack) == (2 if stack else 0))
    operands[which][bad, 1, 1] = value
    with pytest.raises(LinAlgError, match=f"^eigvalsh: {message}") as caught:
        eigvalsh(*operands)
    assert_same_bits(caught.value.failed, bad)
    with lanewise.options(on_failure="nan"):
        for got, want in zip(eigh(*operands), healthy, strict=True):
            assert np.isnan(got[bad]).all()
            assert_same_bits(got[~bad], want[~bad])


def test_single_precision_is_redone_in_double():
    b = np.float32([[1, 1 + 2**-23], [1 + 2**-23, 1 + 3 * 2**-23]])
    b = np.stack(
        [b, np.float32([[4097, 4096], [4096, 4095 + 2**-11]]), np.float32([[3, 1], [1, 1 / 3]])]
    )
    a = np.eye(2, dtype="f")
    assert (eigvalsh(a, b) > 0).all()
    with lanewise.options(working_precision="double"):
        assert_same_bits(eigvalsh(a, b), eigvalsh(a, b.astype(float)).astype("f"))


def test_refusals():
    with pytest.raises(ValueError, match=r"same order.*\(2, 2\).*\(3, 3\)"):
        eigh(np.eye(2), np.eye(3))
    with pytest.raises(ValueError, match="'jacobi' takes no b"):
        eigh(np.eye(2), np.eye(2), method="jacobi")
