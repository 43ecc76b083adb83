"""Measures of error that the tests share. None of them is computed by our own kernels.

A ratio is error / (n · eps · size of the data), worked out in a wider type than the one under test,
with one value for each matrix of a stack. The functions named after an operation run it from
`linalg`, which is lanewise's or NumPy's, and return its ratios by name.
"""

import numpy as np

LIMIT = 30


def wide(x):
    """Single precision as double, and double as long double."""
    x = np.asarray(x)
    return x.astype(np.result_type(x, np.float64 if x.dtype.char in "fF" else np.longdouble))


def adjoint(x):
    return x.mT.conj()


def modulus(x):
    # Long double has room for the squares, and its hypot is slow.
    return np.sqrt(x.real**2 + x.imag**2) if x.dtype == np.clongdouble else abs(x)


def norm1(x):
    return modulus(x).sum(-2).max(-1, initial=0)


def normalized(x, axis=(-2, -1)):
    """(x / unit, unit), where the power of two `unit` brings the largest entry to about 1."""
    largest = np.maximum(abs(x.real), abs(x.imag)).max(axis, keepdims=True, initial=0)
    unit = np.ldexp(largest.dtype.type(1), np.frexp(largest)[1])
    return x * (1 / unit), unit


def as_double(x):
    return x.astype(np.complex128 if x.dtype.kind == "c" else np.float64)


def product(a, b):
    """a @ b for wide operands.

    Long double has no BLAS. So each operand is split into 20 leading bits, whose product is exact
    in double precision, and a remainder, whose rounding errors are 2⁻²⁰ of the usual ones.
    """
    if np.result_type(a, b).char not in "gG" or min(*a.shape[-2:], b.shape[-1]) < 12:
        return a @ b

    def split(x, axis):
        x, unit = normalized(x, axis)
        head = np.rint(as_double(x) * 2**20) / 2**20
        return head, as_double(x - head), unit

    (a1, a2, row_units), (b1, b2, column_units) = split(a, -1), split(b, -2)
    return (wide(a1 @ b1) + (a1 @ b2 + a2 @ (b1 + b2))) * (row_units * column_units)


def ratio(a, error, size=1):
    """error / (n · eps · size) for the matrices `a`, allowing for gradual underflow."""
    info, n = np.finfo(a.dtype), max(*a.shape[-2:], 1)
    unit = np.maximum(np.longdouble(info.eps) * size, info.smallest_subnormal)
    return (error / unit / n).astype(np.float64)


def orthogonality(a, q):
    q = wide(q)
    return ratio(a, norm1(product(adjoint(q), q) - np.eye(q.shape[-1])))


def assert_small(ratios, context=""):
    for name, values in ratios.items():
        if not (np.asarray(values) < LIMIT).all():
            worst = np.argmax(values)
            raise AssertionError(f"{name}: {np.max(values):.3g} at member {worst} {context}")


def parts(result):
    return tuple(map(np.asarray, result if isinstance(result, tuple) else (result,)))


def assert_same_bits(got, want):
    """Equal in type, shape and every bit, except that all NaNs are alike."""

    def bits(x):
        reals = np.ascontiguousarray(x).reshape(-1).view(x.real.dtype)
        return (
            np.where(reals != reals, np.nan, reals).astype(reals.dtype).view(f"u{reals.itemsize}")
        )

    for x, y in zip(parts(got), parts(want), strict=True):
        assert (x.dtype, x.shape) == (y.dtype, y.shape)
        assert np.array_equal(bits(x), bits(y)), f"differ by {np.max(abs(x - y))}"


def assert_close(got, want):
    """Equal in type and shape, and but for a few roundings of the largest entry."""
    for x, y in zip(parts(got), parts(want), strict=True):
        rounding = np.spacing(abs(y).max(initial=0))
        np.testing.assert_allclose(x, y, rtol=0, atol=LIMIT * rounding, strict=True)


def singular_values(a):
    """LAPACK's, in double precision, returned in the wide type."""
    scaled, unit = normalized(wide(a))
    return np.linalg.svdvals(as_double(scaled)) * unit[..., 0]


def excusing_singular(a, x, ratios):
    """No solution is owed if the matrix is within rounding of singular, or it is out of range."""
    refused = ~np.isfinite(x).all((-2, -1))
    if not refused.any():
        return ratios
    s, info = singular_values(a), np.finfo(a.dtype)
    nearness = ratio(a, s[..., -1], s[..., 0])
    excused = (nearness < LIMIT) | (s[..., -1] < LIMIT * a.shape[-1] / info.max)
    return np.where(refused, np.where(excused, 0, np.inf), ratios)


def cholesky(linalg, a, upper=False):
    factor = linalg.cholesky(a, upper=upper)
    assert factor.dtype == a.dtype
    low = wide(adjoint(factor) if upper else factor)
    pivots = np.diagonal(low, 0, -2, -1)
    assert not np.triu(low, 1).any() and not pivots.imag.any() and (pivots.real > 0).all()
    roots = np.sqrt(np.diagonal(wide(a), 0, -2, -1).real)
    error = modulus(product(low, adjoint(low)) - a)
    return {"cholesky": ratio(a, error, roots[..., None] * roots[..., None, :]).max((-2, -1))}


def solve(linalg, a, b):
    x = linalg.solve(a, b)
    assert x.dtype == a.dtype
    a_wide, x_wide = wide(a), wide(x)
    error = modulus(product(a_wide, x_wide) - b).sum(-2)
    lengths = modulus(x_wide).sum(-2) + np.finfo(a.dtype).tiny
    ratios = ratio(a, error, norm1(a_wide)[..., None] * lengths).max(-1)
    return {"solve": excusing_singular(a, x, ratios)}


def inv(linalg, a):
    x = linalg.inv(a)
    assert x.dtype == a.dtype
    a_wide, x_wide = wide(a), wide(x)
    error = norm1(product(a_wide, x_wide) - np.eye(a.shape[-1]))
    size = norm1(a_wide) * (norm1(x_wide) + np.finfo(a.dtype).tiny)
    return {"inv": excusing_singular(a, x, ratio(a, error, size))}


def det(linalg, a):
    """Against |det| = Π σ and LAPACK's sign. A determinant's condition number is Σ σ₁ / σᵢ."""
    value, (sign, log) = linalg.det(a), linalg.slogdet(a)
    assert value.dtype == sign.dtype == a.dtype and log.dtype == a.real.dtype
    assert not np.isnan(sign).any() and not np.isnan(log).any()
    s, info = singular_values(a), np.finfo(a.dtype)
    true_sign = np.linalg.slogdet(as_double(normalized(wide(a))[0])).sign
    true_log, condition = np.log(s).sum(-1), (s[..., :1] / s).sum(-1)
    known = condition * info.eps * a.shape[-1] < 0.01
    in_range = known & (true_log > np.log(info.tiny)) & (true_log < np.log(info.max) - 1)
    log_error = np.maximum(abs(log - true_log), abs(sign - true_sign))
    error = abs(wide(value) * np.exp(-true_log) - true_sign)
    return {
        "slogdet": np.where(known, ratio(a, log_error, condition + abs(true_log)), 0),
        "det": np.where(in_range, ratio(a, error, condition + abs(true_log)), 0),
    }


def lu(linalg, a):
    """Against |L||U|, since growth is the method's and not the kernel's."""
    p, low, up = linalg.lu(a)
    assert (abs(low) <= 2).all() and not np.triu(low, 1).any() and not np.tril(up, -1).any()
    low, up = wide(low), wide(up)
    size = norm1(product(modulus(low), modulus(up)))
    error = norm1(product(low, up) - p.mT @ a)
    return {"lu": np.where(np.isinf(modulus(up)).any((-2, -1)), 0, ratio(a, error, size))}


def qr(linalg, a, mode="reduced"):
    q, r = linalg.qr(a, mode=mode)
    assert q.dtype == r.dtype == a.dtype and not np.tril(r, -1).any()
    assert q.shape[-1] == (a.shape[-2] if mode == "complete" else min(a.shape[-2:]))
    error = modulus(product(wide(q), wide(r)) - a).sum(-2)
    return {
        "qr": ratio(a, error, modulus(wide(a)).sum(-2)).max(-1),
        "qr orthogonality": orthogonality(a, q),
    }


def eigh(linalg, a, **method):
    (w, v), alone = linalg.eigh(a, **method), linalg.eigvalsh(a, **method)
    assert v.dtype == a.dtype and w.dtype == alone.dtype == a.real.dtype
    assert (w[..., 1:] >= w[..., :-1]).all() and (alone[..., 1:] >= alone[..., :-1]).all()
    a_wide, v_wide = wide(a), wide(v)
    size = norm1(a_wide)
    return {
        "eigh": ratio(a, norm1(product(a_wide, v_wide) - v_wide * w[..., None, :]), size),
        "eigh orthogonality": orthogonality(a, v),
        "eigvalsh": ratio(a, abs(wide(w) - alone).max(-1), size),
    }


def generalized_eigh(linalg, a, b):
    """For a well-conditioned b."""
    w, v = linalg.eigh(a, b)
    a_wide, v = wide(a), wide(v)
    bv = product(wide(b), v)
    error = norm1(product(a_wide, v) - bv * w[..., None, :])
    return {
        "eigh(a, b)": ratio(a, error / norm1(v), norm1(a_wide)),
        "eigh(a, b) orthogonality": ratio(a, norm1(product(adjoint(v), bv) - np.eye(a.shape[-1]))),
    }


def eig(linalg, a):
    """Eigenvalues alone may be ill conditioned, but their sum and sum of squares are not."""
    (w, v), alone = linalg.eig(a), wide(linalg.eigvals(a))
    a_wide, v = wide(a), wide(v)
    size, lengths = norm1(a_wide), modulus(v).sum(-2)
    error = modulus(product(a_wide, v) - v * w[..., None, :]).sum(-2)
    first = abs(alone.sum(-1) - np.trace(a_wide, 0, -2, -1))
    second = abs((alone**2).sum(-1) - (a_wide * a_wide.mT).sum((-2, -1)))
    frobenius = np.sqrt((modulus(a_wide) ** 2).sum((-2, -1))) + np.finfo(a.dtype).tiny
    return {
        "eig": ratio(a, (error / lengths).max(-1), size),
        "eigvals": ratio(a, np.maximum(first, second / (2 * frobenius)), frobenius),
    }


def svd(linalg, a, full_matrices=False, **method):
    u, s, vh = linalg.svd(a, full_matrices=full_matrices, **method)
    alone = linalg.svdvals(a, **method)
    k = min(a.shape[-2:])
    assert (u.shape[-1], vh.shape[-2]) == (a.shape[-2:] if full_matrices else (k, k))
    assert u.dtype == vh.dtype == a.dtype and s.dtype == alone.dtype == a.real.dtype
    assert (np.diff(s, append=0) <= 0).all() and (np.diff(alone, append=0) <= 0).all()
    rebuilt = product(wide(u[..., :k]) * s[..., None, :], wide(vh[..., :k, :]))
    return {
        "svd": ratio(a, norm1(rebuilt - a), norm1(wide(a))),
        "svd orthogonality": np.maximum(orthogonality(a, u), orthogonality(a, adjoint(vh))),
        "svdvals": ratio(a, abs(wide(s) - alone).max(-1), s[..., 0]),
    }


def pinv(linalg, a, rtol=1e-3):
    """Against LAPACK's in double precision, wherever no singular value is close to the cutoff."""
    x, rank = linalg.pinv(a, rtol=rtol), linalg.matrix_rank(a, rtol=rtol)
    assert x.dtype == a.dtype
    scaled, unit = normalized(wide(a))
    s, info = singular_values(a), np.finfo(a.dtype)
    kept = s > rtol * s[..., :1]
    least = np.where(kept, s, np.inf).min(-1)
    clear = (kept == (s > 1.2 * rtol * s[..., :1])) & (kept == (s > 0.8 * rtol * s[..., :1]))
    known = clear.all(-1) & (least > LIMIT / info.max)
    error = modulus(x - np.linalg.pinv(as_double(scaled), rtol=rtol) / unit).max((-2, -1))
    assert np.array_equal(np.where(known, rank, 0), np.where(known, kept.sum(-1), 0))
    return {"pinv": np.where(known, ratio(a, error, s[..., 0] / least / least), 0)}


def lstsq(linalg, a, b):
    """The residual is orthogonal to the range of A, up to the singular values that were cut off."""
    x = linalg.lstsq(a, b, rcond=np.finfo(a.dtype).eps * max(a.shape[-2:]))[0]
    assert x.dtype == a.dtype
    a_wide, x = wide(a), wide(x)
    size = np.maximum(norm1(a_wide), norm1(a_wide.mT))
    gradient = product(adjoint(a_wide), product(a_wide, x) - b)
    return {"lstsq": ratio(a, norm1(gradient), size * (size * norm1(x) + norm1(wide(b))))}


def norms(a):
    """Every matrix norm, by its `ord`."""
    moduli, s = modulus(wide(a)), singular_values(a)
    columns, rows = moduli.sum(-2), moduli.sum(-1)
    return {
        "fro": np.sqrt((moduli**2).sum((-2, -1))),
        "nuc": s.sum(-1),
        1: columns.max(-1),
        -1: columns.min(-1),
        np.inf: rows.max(-1),
        -np.inf: rows.min(-1),
        2: s[..., 0],
        -2: s[..., -1],
    }


def matrix_norm(linalg, a):
    wanted, ratios = norms(a), []
    for order, want in wanted.items():
        got = linalg.matrix_norm(a, ord=order)
        assert got.dtype == a.real.dtype
        ratios.append(ratio(a, abs(got - want), wanted[2] if order == -2 else want))
    return {"matrix_norm": np.max(ratios, 0)}


def matmul(linalg, a, b):
    c = linalg.matmul(a, b)
    assert c.dtype == a.dtype
    a_wide, b_wide = wide(a), wide(b)
    error = modulus(c - product(a_wide, b_wide))
    size = modulus(a_wide).sum(-1)[..., None] * modulus(b_wide).max(-2)[..., None, :]
    return {"matmul": ratio(a, error, size).max((-2, -1))}
