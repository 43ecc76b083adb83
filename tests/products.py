"""Operands in many layouts, and the plain triple loop that products are held against."""

import ml_dtypes
import numpy as np

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
FLOATS = [np.dtype(t) for t in ("float32", "float64", "complex64", "complex128")]
HALVES = [np.dtype("float16"), BFLOAT16]
INTEGERS = [np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)]
BOOL = np.dtype(bool)
EVERY_TYPE = [*FLOATS, *HALVES, *INTEGERS, BOOL]

LAYOUTS = {
    "rows": np.ascontiguousarray,
    "columns": lambda x: np.ascontiguousarray(x.mT).mT,
    "gapped": lambda x: np.repeat(x, 2, axis=-1)[..., ::2],
    "reversed": lambda x: x[..., ::-1, ::-1].copy()[..., ::-1, ::-1],
    "padded": lambda x: np.concatenate([x, x[..., :3]], axis=-1)[..., : x.shape[-1]],
}


def draw(rng, shape, dtype):
    """Random entries; integers cover their whole range, so that sums wrap."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < 0.15
    if dtype.kind in "iu":
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    x = rng.random(shape) - 0.5
    return (x + 1j * (rng.random(shape) - 0.5) if dtype.kind == "c" else x).astype(dtype)


def any_layout(rng, x):
    return LAYOUTS[rng.choice(list(LAYOUTS))](x)


def wider(x):
    """In more precision; integers stay as they are, since their arithmetic is exact."""
    x = np.asarray(x)
    if x.dtype.kind in "biu":
        return x
    if x.dtype.kind == "c":
        return x.astype(np.clongdouble if x.itemsize == 16 else np.complex128)
    return x.astype(np.longdouble if x.itemsize == 8 else np.float64)


def triple_loop(a, b):
    return np.einsum("...ik,...kj->...ij", a, b)  # which calls no BLAS unless asked to optimise


def assert_product(c, a, b, alpha=1, addend=0):
    """That c is alpha·ab + addend: exactly for integers, else within the rounding of its sums."""
    if c.dtype.kind in "biu":
        expected = triple_loop(a.astype(c.dtype), b.astype(c.dtype))
        expected = (
            expected if c.dtype == bool else expected * np.array(alpha).astype(c.dtype) + addend
        )
        np.testing.assert_array_equal(c, expected, strict=True)
        return
    a, b = wider(a), wider(b)
    expected = alpha * triple_loop(a, b) + addend
    assert c.shape == expected.shape
    # Cauchy–Schwarz bounds Σ|a||b|; rounding errors of random sign grow like √k.
    norms = [np.sqrt((abs(x) ** 2).sum(axis, keepdims=True)) for x, axis in ((a, -1), (b, -2))]
    size = abs(alpha) * norms[0] * norms[1] + abs(addend)
    sums = np.finfo(np.float32 if c.itemsize == 2 else c.dtype)
    bound = (2 + np.sqrt(a.shape[-1]) / 4) * sums.eps * size
    if c.itemsize == 2:  # rounded once more, and only once
        half = ml_dtypes.finfo(c.dtype)
        bound = bound + (abs(expected) * float(half.eps) + float(half.smallest_subnormal)) / 2
    assert (abs(wider(c) - expected) <= bound).all()


def assert_large_product(c, a, b, alpha=1, addend=0):
    """The same for a few whole rows and columns, first and last among them."""
    rows, cols = (np.unique(np.linspace(0, side - 1, 7).astype(int)) for side in c.shape)
    addend = np.broadcast_to(addend, c.shape).astype(wider(c[:0]).dtype)
    assert_product(c[rows], a[rows], b, alpha, addend[rows])
    if len(c) > len(rows):
        assert_product(c[:, cols], a, b[:, cols], alpha, addend[:, cols])
