"""Every route of matmul, in every type, against a triple loop in wider precision."""

import itertools
import tracemalloc

import numpy as np
import pytest
from products import (
    BFLOAT16,
    BOOL,
    EVERY_TYPE,
    FLOATS,
    HALVES,
    LAYOUTS,
    any_layout,
    assert_large_product,
    assert_product,
    draw,
)

import lanewise as xp

# m, k, n
ROUTES = {
    "dot": (1, 40_003, 1),
    "matrix-vector": (531, 301, 1),
    "vector-matrix": (1, 301, 2531),
    "few rows": (5, 203, 531),
    "more rows": (15, 203, 531),
    "few columns": (1031, 70, 3),
    "one panel": (2031, 5, 7),
    "long depth": (9, 9_001, 13),
    "long and wide": (70, 2_101, 45),
    "short depth": (301, 3, 211),
    "blocked": (131, 801, 103),
    "wide": (101, 401, 1301),
}
ONE_OF_EACH_KIND = [*FLOATS, *HALVES, BOOL, *map(np.dtype, ["i1", "u2", "i4", "u8"])]


@pytest.mark.parametrize("dtype", ONE_OF_EACH_KIND, ids=str)
@pytest.mark.parametrize("route", ROUTES)
def test_route_is_accurate_and_keeps_its_bits_on_any_threads(route, dtype):
    m, k, n = ROUTES[route]
    rng = np.random.default_rng(0)
    a, b = draw(rng, (m, k), dtype), draw(rng, (k, n), dtype)
    for first, second in itertools.product(["rows", "columns"], repeat=2):
        x, y = LAYOUTS[first](a), LAYOUTS[second](b)
        with xp.options(threads=1):
            alone = xp.matmul(x, y)
        assert alone.dtype == dtype
        assert_large_product(alone, a, b)
        with xp.options(threads=5):
            assert xp.matmul(x, y).tobytes() == alone.tobytes()


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_alignment_changes_no_bits_of_a_streamed_product(dtype):
    rng = np.random.default_rng(8)
    a, b = draw(rng, (9, 150), dtype), draw(rng, (150, 320), dtype)
    expected = xp.matmul(a, b)
    assert_large_product(expected, a, b)
    for offset in range(0, 64, dtype.alignment):
        moved = np.empty(b.nbytes + 64, np.uint8)[offset:][: b.nbytes].view(dtype).reshape(b.shape)
        moved[:] = b
        assert np.array_equal(xp.matmul(a, moved), expected)


@pytest.mark.parametrize("dtype", EVERY_TYPE, ids=str)
def test_random_shapes_and_layouts(dtype):
    rng = np.random.default_rng(1)
    for _ in range(100):
        m, k, n = np.exp(rng.dirichlet([1, 1, 1]) * rng.uniform(3, 12)).astype(int)
        a, b = draw(rng, (m, k), dtype), draw(rng, (k, n), dtype)
        assert_product(xp.matmul(any_layout(rng, a), any_layout(rng, b)), a, b)


@pytest.mark.parametrize("dtype", ["i1", "u2", "bfloat16"])
def test_every_edge_of_a_packed_narrow_product(dtype):
    rng = np.random.default_rng(7)
    for size in range(1, 131):
        m, k, n = 60 + size % 50, 30 + size % 37, size
        if size % 3 == 0:
            m, k = size, size % 7 + 1
        a, b = draw(rng, (m, k), dtype), draw(rng, (k, n), dtype)
        for layout in (LAYOUTS["rows"], LAYOUTS["columns"]):
            assert_large_product(xp.matmul(layout(a), layout(b)), a, b)
        assert_large_product(any_layout(rng, a) @ xp.pack(b), a, b)


@pytest.mark.parametrize("dtype", EVERY_TYPE, ids=str)
def test_random_stacks(dtype):
    rng = np.random.default_rng(2)
    for _ in range(60):
        m, k, n = rng.choice([1, 1, 2, 3, 4, 7, 9, 17, 40], 3)
        stack = rng.permutation([3, max(4000 // (m * k + k * n + m * n), 2)])
        a, b = (
            draw(rng, (*np.where(rng.random(2) < 0.7, stack, 1), *core), dtype)
            for core in ((m, k), (k, n))
        )
        assert_product(xp.matmul(any_layout(rng, a), any_layout(rng, b)), a, b)


@pytest.mark.parametrize("dtype", EVERY_TYPE, ids=str)
def test_vectors_and_empty_operands_give_numpys_shapes(dtype):
    shapes = [
        ((4,), (4,)), ((4,), (2, 4, 3)), ((2, 3, 4), (4,)), ((0,), (0,)), ((3, 0), (0, 5)),
        ((0, 4), (4, 5)), ((3, 4), (4, 0)), ((0, 3, 4), (4, 2)), ((2, 300, 0), (2, 0, 300)),
    ]  # fmt: skip
    for left, right in shapes:
        c = xp.matmul(np.ones(left, dtype), np.ones(right, dtype))
        expected = np.matmul(np.ones(left), np.ones(right)).astype(dtype)
        assert type(c) is type(expected)
        assert c.dtype == dtype and np.array_equal(c, expected)


@pytest.mark.parametrize("dtype", [*FLOATS, *HALVES], ids=str)
@pytest.mark.parametrize("shape", [(5, 3), (40, 9), (5003, 17), (1501, 70), (90, 301), (20, 70)])
def test_gram_matrices_are_exactly_symmetric(shape, dtype):
    x = draw(np.random.default_rng(3), shape, dtype)
    for a in (x.T, x.T.copy()):
        c = xp.matmul(a, a.T)
        assert np.array_equal(c, c.T)
        assert_large_product(c, a, x)


@pytest.mark.parametrize("dtype", [np.float32, np.complex128, *HALVES], ids=str)
@pytest.mark.parametrize("route", ROUTES)
def test_nan_reaches_its_own_row_and_column_alone(route, dtype):
    m, k, n = ROUTES[route]
    a, b = np.zeros((m, k), dtype), np.zeros((k, n), dtype)
    a[m // 2, -1] = b[0, n // 2] = np.nan
    expected = (np.arange(m) == m // 2)[:, None] | (np.arange(n) == n // 2)
    assert np.array_equal(np.isnan(xp.matmul(a, b)), expected)


@pytest.mark.parametrize("dtype", HALVES, ids=str)
def test_every_half_precision_number_is_read_and_rounded_exactly(dtype):
    every = np.arange(1 << 16, dtype=np.uint16).view(dtype)[:, None]
    factors = np.array([[1, 1.5, 0.3, 2**-10, 3, 1 + 2**-7]], dtype)
    with np.errstate(all="ignore"):
        expected = (every.astype(np.float32) * factors.astype(np.float32)).astype(dtype)
        np.testing.assert_array_equal(
            xp.matmul(every, factors).astype(np.float32), expected.astype(np.float32)
        )


def test_subnormal_bfloat16_is_not_flushed():
    for left, right in [(2.0**-130, 2.0**20), (2.0**20, 2.0**-130), (2.0**-67, 2.0**-67)]:
        a, b = np.full((64, 64), left, BFLOAT16), np.full((64, 64), right, BFLOAT16)
        for c in (xp.matmul(a, b), a @ xp.pack(b)):
            assert (c.astype(np.float64) == 64 * left * right).all()


def test_bool_counts_do_not_wrap_and_any_nonzero_byte_is_true():
    a = np.full((70, 256), 128, np.uint8).view(bool)
    assert (xp.matmul(a, a.T).view(np.uint8) == 1).all()


def test_types_promote_as_in_numpy():
    rng = np.random.default_rng(4)
    for left, right in itertools.product([t for t in EVERY_TYPE if t != BFLOAT16], repeat=2):
        a, b = rng.integers(0, 4, (3, 5)).astype(left), rng.integers(0, 4, (5, 2)).astype(right)
        np.testing.assert_array_equal(xp.matmul(a, b), a @ b, strict=True)
    assert xp.matmul(np.ones(2, BFLOAT16), np.ones(2, np.float16)).dtype == np.float32
    assert xp.matmul([[1, 2]], np.array([3, 4], ">i4")).tolist() == [11]


def test_in_place_operator():
    rng = np.random.default_rng(5)
    a = draw(rng, (150, 150), np.float64)
    x = alias = xp.asarray(a.copy())
    x @= x
    assert x is alias
    assert_large_product(np.asarray(x), a, a)


def test_tensordot_agrees_with_numpy_on_any_axes():
    rng = np.random.default_rng(6)
    for _ in range(200):
        summed, rows, cols = (rng.choice(6, rng.integers(4), p=[0.05, *[0.19] * 5]) for _ in "krc")
        p, q = rng.permutation(len(summed) + len(rows)), rng.permutation(len(summed) + len(cols))
        a, b = draw(rng, (*summed, *rows), "i8"), draw(rng, (*summed, *cols), "i8")
        a, b = (x.transpose(order).copy(rng.choice(["C", "K"])) for x, order in ((a, p), (b, q)))
        axes = tuple(np.argsort(order)[: len(summed)].tolist() for order in (p, q))
        np.testing.assert_array_equal(
            xp.tensordot(a, b, axes=axes), np.tensordot(a, b, axes), strict=True
        )


@pytest.mark.parametrize("axes", [([1], [0]), ([0], [0]), ([2, 1], [1, 0])])
def test_tensordot_copies_nothing_that_strides_can_express(axes):
    a, b = np.ones((60, 60, 60)), np.ones((60,) * len(axes[0]) + (2,))
    tracemalloc.start()
    xp.tensordot(a, b, axes=axes)
    xp.tensordot(b, a, axes=axes[::-1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.nbytes / 4


@pytest.mark.parametrize("count", [9, 17, 33, 65, 129])
@pytest.mark.parametrize("step", [2, 3])
def test_the_last_of_a_stack_of_gapped_bytes(count, step):
    rng = np.random.default_rng(4)
    a, b = draw(rng, (3, 9, 4), np.int8).mT, draw(rng, (count, 3, 9 * step, 1), np.int8)
    assert_product(xp.matmul(a, b[:, :, ::step]), a, b[:, :, ::step])


@pytest.mark.parametrize("dtype", ONE_OF_EACH_KIND, ids=str)
@pytest.mark.parametrize("step", [2, 3, 4, 5])
def test_gapped_operands_on_every_route(step, dtype):
    rng = np.random.default_rng(step)
    for m, k, n in [*ROUTES.values(), (4001, 2, 1), (4001, 3, 1), (4001, 4, 1)]:
        a, b = (
            draw(rng, (m, k * step), dtype)[:, ::step],
            draw(rng, (k, n * step), dtype)[:, ::step],
        )
        for x, y in [(a, b), (a.copy(), b), (a, b.copy()), (a.copy(), b.copy()), (b.T, a.T)]:
            assert_large_product(xp.matmul(x, y), x, y)


@pytest.mark.parametrize("dtype", ONE_OF_EACH_KIND, ids=str)
def test_stacks_in_fortran_order(dtype):
    rng = np.random.default_rng(9)
    for m, k, n in itertools.product([1, 3, 21], [1, 3, 70], [1, 2, 21]):
        a, b = draw(rng, (203, m, k), dtype), draw(rng, (203, k, n), dtype)
        for x, y in itertools.product(
            (a, a.copy("F"), a.mT.copy().mT, a[0]), (b.copy("F"), b, b[0])
        ):
            assert_product(xp.matmul(x, y), x, y)
