"""gemm's coefficients, epilogues and `out`, and packed weights."""

import copy
import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from products import (
    EVERY_TYPE,
    FLOATS,
    HALVES,
    LAYOUTS,
    any_layout,
    assert_large_product,
    assert_product,
    draw,
    triple_loop,
    wider,
)

import lanewise as xp

# m, k, n: one for each route
SHAPES = [
    (1, 1, 1), (7, 5, 9), (6, 0, 70), (301, 70, 1), (1, 170, 301), (5, 90, 301), (401, 4, 5),
    (3, 20_001, 4), (67, 801, 71), (100, 20, 1701),
]  # fmt: skip
NUMBERS = [*FLOATS, *HALVES, *map(np.dtype, ["i1", "u1", "i2", "i4", "u8"])]


def operands(rng, shape, dtype):
    m, k, n = shape
    return any_layout(rng, draw(rng, (m, k), dtype)), any_layout(rng, draw(rng, (k, n), dtype))


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_every_edge_of_the_tile_writes_only_its_own_entries(dtype):
    rng = np.random.default_rng(0)
    a, b, c = (draw(rng, shape, dtype) for shape in [(13, 11), (11, 70), (15, 72)])
    for m, n in itertools.product([1, 2, 3, 4, 5, 6, 7, 13], range(1, 71)):
        frame = c.copy()
        inner = np.s_[1 : m + 1, 1 : n + 1]
        xp.gemm(a[:m], b[:, :n], out=frame[inner], alpha=-2, beta=0.5)
        assert_product(frame[inner], a[:m], b[:, :n], -2, 0.5 * wider(c[inner]))
        frame[inner] = c[inner]
        assert np.array_equal(frame, c)


@pytest.mark.parametrize("dtype", NUMBERS, ids=str)
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_alpha_and_beta_with_any_strides(shape, dtype):
    rng = np.random.default_rng(shape)
    alpha, beta = {"c": (0.5 - 2j, 1j), "i": (-3, 5), "u": (3, 5)}.get(dtype.kind, (-1.5, 0.25))
    old = draw(rng, shape[::2], dtype)
    for layout in LAYOUTS.values():
        (a, b), c = operands(rng, shape, dtype), layout(old.copy())
        assert xp.gemm(a, b, out=c, alpha=alpha, beta=beta) is c
        assert_large_product(c, a, b, alpha, beta * wider(old))


@pytest.mark.parametrize("dtype", [*FLOATS, *HALVES], ids=str)
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_a_zero_coefficient_never_reads_its_term(shape, dtype):
    rng = np.random.default_rng(shape)
    a, b = operands(rng, shape, dtype)
    for layout in ("rows", "columns", "gapped"):
        c = LAYOUTS[layout](np.full(shape[::2], np.nan, dtype))
        assert np.isfinite(xp.gemm(a, b, out=c, alpha=2)).all()
        doubled = (2 * c).astype(dtype)
        xp.gemm(np.full_like(a, np.nan), b, out=c, alpha=0, beta=2)
        assert np.array_equal(c, doubled)


@pytest.mark.parametrize("dtype", ["f4", "f8", "f2", "i4", "i8", "c8"])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_bias_and_activation_are_applied_once(shape, dtype):
    """Small integers make every sum exact."""
    rng = np.random.default_rng(shape)
    m, k, n = shape
    a, b = rng.integers(-1, 2, (m, k)), rng.integers(-1, 2, (k, n))
    product = triple_loop(a, b)
    slopes = {None: 1, "relu": 0, "leaky_relu": 0.25}
    activations = list(slopes)[: {"c": 1, "i": 2, "f": 3}[dtype[0]]]
    for activation, bias_shape in itertools.product(activations, [(n,), (m, 1), (m, n), ()]):
        bias = rng.integers(-9, 10, bias_shape) * (1 + 2j if dtype == "c8" else 1)
        out = any_layout(rng, np.ones((m, n), dtype))
        xp.gemm(
            a.astype(dtype), b.astype(dtype), out=out, beta=3, bias=bias, activation=activation,
            negative_slope=0.25,
        )  # fmt: skip
        linear = product + 3 + bias
        assert np.array_equal(out, np.where(linear.real < 0, linear * slopes[activation], linear))


@pytest.mark.parametrize("dtype", ["f8", "f2", "i1"])
def test_bias_broadcasts_against_each_matrix_of_a_stack(dtype):
    rng = np.random.default_rng(1)
    cases = [
        ((50, 3, 4), (4, 5), (5,)), ((50, 3, 4), (4, 5), (3, 1)), ((50, 3, 4), (50, 4, 5), (5,)),
        ((3, 4), (50, 4, 1), (3, 1)), ((50, 3, 4), (4,), (3,)), ((4,), (50, 4, 5), (5,)),
    ]  # fmt: skip
    for shapes in cases:
        a, b, bias = (rng.integers(-3, 4, shape).astype(dtype) for shape in shapes)
        assert np.array_equal(
            xp.gemm(a, b, bias=bias, activation="relu"), np.maximum(a @ b + bias, 0)
        )


def test_relu_passes_nan_and_clears_minus_infinity():
    c = xp.gemm([[np.nan], [-np.inf], [np.inf]], [[1.0]], activation="relu")
    np.testing.assert_array_equal(c, [[np.nan], [0], [np.inf]])


@pytest.mark.parametrize(
    "types",
    ["i1 i1 i4", "u1 i1 i4", "i1 u1 i4", "u1 u1 i4", "i2 i2 i4", "u2 u2 i4", "? ? i4", "i1 i1 i8",
     "f2 f2 f4", "bfloat16 bfloat16 f4", "f4 f4 f8"],
)  # fmt: skip
def test_out_dtype_widens_the_sums(types):
    left, right, result = types.split()
    rng = np.random.default_rng(2)
    for m, k, n in SHAPES:
        a, b = any_layout(rng, draw(rng, (m, k), left)), any_layout(rng, draw(rng, (k, n), right))
        for factor in (b, xp.pack(b)):
            c = xp.gemm(a, factor, out_dtype=result)
            assert c.dtype == result
            assert_large_product(c, a, b)


@pytest.mark.parametrize("result", [np.int8, np.uint8])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_requantisation(shape, result):
    rng = np.random.default_rng(shape)
    m, k, n = shape
    a, b = draw(rng, (m, k), np.uint8), draw(rng, (k, n), np.int8)
    bias = rng.integers(-9999, 9999, n)
    sums = triple_loop(a.astype(int), b.astype(int)) + bias
    limits, typical = np.iinfo(result), 0.01 / np.sqrt(k + 1)
    scales = [2.0**-7, typical * rng.uniform(1, 2, n), typical * rng.uniform(1, 2, (m, 1))]
    for scale, (activation, slope) in zip(
        scales, [(None, 1), ("relu", 0), ("leaky_relu", 0.01)], strict=True
    ):
        c = xp.gemm(
            a, b, bias=bias, activation=activation, out_dtype=result, scale=scale, zero_point=7
        )
        expected = np.rint(np.where(sums < 0, sums * slope, sums) * scale) + 7
        np.testing.assert_array_equal(
            c, expected.clip(limits.min, limits.max).astype(result), strict=True
        )


@pytest.mark.parametrize("function", [xp.matmul, xp.gemm])
def test_a_bad_out_is_refused_with_nothing_written(function):
    memory = np.arange(64.0).reshape(4, 4, 4)
    a, b, free = memory[:3]
    cases = [
        (np.broadcast_to(free, (4, 4)), ValueError, "read-only"),
        (free[:3], ValueError, r"shape \(3, 4\).*\(4, 4\)"),
        (free.view(np.int64), TypeError, "dtype int64.*float64"),
        (free.view(">f8"), TypeError, "dtype >f8"),
        (as_strided(free, (4, 4), (16, 8)), ValueError, "overlaps itself"),
        (a, ValueError, "overlaps (x1|a)"),
        (memory.reshape(16, 4)[7:11].T, ValueError, "overlaps (x2|b)"),
        (free.tolist(), TypeError, "not list"),
    ]
    for out, error, message in cases:
        with pytest.raises(error, match=message):
            function(a, b, out=out)
        assert np.array_equal(memory.ravel(), np.arange(64))


def test_out_may_be_an_array_misaligned_or_woven_into_an_input():
    woven = np.arange(32.0).reshape(4, 8)
    a = woven[:, ::2]
    misaligned = np.zeros(129, np.uint8)[1:].view(np.float64).reshape(4, 4)
    for out in (xp.empty((4, 4)), woven[:, 1::2], misaligned):
        assert xp.matmul(a, a, out=out) is out
        assert np.array_equal(out, triple_loop(a, a))


@pytest.mark.parametrize(
    ("dtype", "options", "error", "message"),
    [
        ("f8", {"beta": 1}, ValueError, "out is None"),
        ("f8", {"alpha": 1j}, TypeError, "alpha must be real"),
        ("f8", {"alpha": [1, 2]}, ValueError, "alpha must be one number"),
        ("i4", {"alpha": 0.5}, TypeError, "alpha must be an integer"),
        ("f8", {"bias": [1, 2]}, ValueError, r"bias has shape \(2,\).*\(2, 4\)"),
        ("i4", {"bias": 0.5}, TypeError, "bias has dtype float64"),
        ("f8", {"activation": "tanh"}, ValueError, "activation must be"),
        ("c8", {"activation": "relu"}, TypeError, "real result"),
        ("i4", {"activation": "leaky_relu"}, TypeError, "floating result or a scale"),
        ("?", {"alpha": 2}, TypeError, "bool result"),
        ("f8", {"out_dtype": "f4"}, TypeError, "holds every float64"),
        ("f4", {"out_dtype": "i1", "scale": 1}, TypeError, "int8 or uint8"),
        ("i1", {"out_dtype": "i1", "scale": np.nan}, ValueError, "positive and finite"),
        ("i1", {"out_dtype": "i1", "scale": 1, "zero_point": 128}, ValueError, "fit in int8"),
        ("i1", {"zero_point": 1}, ValueError, "needs a scale"),
    ],
)
def test_bad_options_name_their_cause(dtype, options, error, message):
    with pytest.raises(error, match=message):
        xp.gemm(np.ones((2, 3), dtype), np.ones((3, 4), dtype), **options)


@pytest.mark.parametrize("dtype", EVERY_TYPE, ids=str)
def test_packed_weights(dtype):
    rng = np.random.default_rng(3)
    for shape in SHAPES:
        a, b = operands(rng, shape, dtype)
        assert_large_product(a @ xp.pack(b), a, b)
    stack, b = draw(rng, (4, 9, 70), dtype), draw(rng, (70, 130), dtype)
    for a in (stack, stack[:, :5]):
        assert_product(xp.matmul(a, xp.pack(b)), a, b)


def test_a_packed_weight_owns_its_data_and_travels():
    rng = np.random.default_rng(4)
    a, b = draw(rng, (40, 200), np.float32), draw(rng, (200, 300), np.float32)
    original, packed = b.copy(), xp.pack(b)
    b[:] = 0
    expected = xp.matmul(a, packed)
    assert_large_product(expected, a, original)
    assert np.array_equal(packed, original) and not np.asarray(packed).flags.writeable
    pickled = pickle.dumps(packed)
    assert len(pickled) < 1.01 * b.nbytes  # just the matrix, with no layout for this CPU
    with ThreadPoolExecutor(4) as pool:
        weights = [pickle.loads(pickled), copy.deepcopy(packed), *[packed] * 20]
        assert all(np.array_equal(c, expected) for c in pool.map(lambda w: a @ w, weights))
    assert type(xp.asarray(a) @ packed) is xp.Array
    assert_large_product(
        a.astype(np.float64) @ packed, a.astype(np.float64), original.astype(np.float64)
    )
    assert np.array_equal(
        xp.gemm(a, packed, bias=1, activation="relu"), np.maximum(expected + 1, 0)
    )
    with pytest.raises(ValueError, match=r"one matrix.*\(3,\)"):
        xp.pack([1, 2, 3])
