"""Norms, dot and cross products, against the same sums in a wider precision."""

import math
import tracemalloc

import numpy as np
import pytest
from checks import assert_close, assert_same_bits
from hypothesis import given, settings
from hypothesis import strategies as st
from matrices import DTYPES, gaussian
from numpy.testing import assert_allclose, assert_array_equal

import lanewise
from lanewise.linalg import cross, matrix_norm, outer, trace, vecdot, vector_norm

ORDERS = [2, 1, 0, np.inf, -np.inf, 3, 0.5, -1, -2.5, 1000]
every_dtype = pytest.mark.parametrize("dtype", DTYPES)
seeded = settings(max_examples=300, deadline=None, derandomize=True, database=None)


def reference_norm(x, axis, order, keepdims=False):
    size = abs(x.astype(np.clongdouble))
    if order != 2:  # a subnormal modulus has few digits
        size = size.astype(x.real.dtype).astype(size.dtype)
    if order == 0:
        return (size != 0).sum(axis, keepdims=keepdims)
    unit = (np.max if order > 0 else np.min)(size, axis, keepdims=True)
    if abs(order) != np.inf:
        unit = unit * ((size / unit) ** order).sum(axis, keepdims=True) ** (
            1 / np.longdouble(order)
        )
    return unit if keepdims else unit.squeeze(axis)


def assert_norm(x, axis, order, keepdims=False):
    got = vector_norm(x, axis=axis, ord=order, keepdims=keepdims)
    want = reference_norm(x, axis, order, keepdims)
    info = np.finfo(x.dtype)
    assert (got.dtype, got.shape) == (info.dtype, want.shape)
    assert_allclose(got, want, rtol=12 * info.eps, atol=info.smallest_subnormal)


@st.composite
def views(draw, shape, dtype):
    """Random entries, with the axes in any order in memory, and any of them gapped or reversed."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 1, 2, -1])) for _ in shape]
    room = gaussian([shape[i] * abs(steps[i]) + 1 for i in order], dtype, draw(st.integers(0, 9)))
    view = room.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
    view = view[tuple(map(slice, shape))]
    return view.copy("K") if draw(st.booleans()) else view


shapes = st.lists(
    st.sampled_from([1, 2, 3, 5, 16, 33, 70, 300, 4500]), min_size=1, max_size=4
).filter(lambda shape: math.prod(shape) < 15_000)


@seeded
@given(st.data(), shapes, st.sampled_from(DTYPES), st.sampled_from([2, 2, *ORDERS]), st.booleans())
def test_norms_over_any_axes_of_any_view(data, shape, dtype, order, keepdims):
    x = data.draw(views(shape, dtype))
    one = st.integers(-len(shape), len(shape) - 1)
    several = st.sets(st.integers(0, len(shape) - 1)).map(tuple)
    assert_norm(x, data.draw(st.none() | one | several), order, keepdims)


@seeded
@given(st.data(), shapes, st.sampled_from(DTYPES))
def test_dot_products_along_any_axis_of_any_views(data, shape, dtype):
    axis = data.draw(st.integers(-len(shape), -1))
    other = [
        n if i == axis or data.draw(st.booleans()) else 1 for i, n in enumerate(shape, -len(shape))
    ]
    x, y = data.draw(st.permutations([data.draw(views(s, dtype)) for s in (shape, other)]))
    terms = x.conj().astype(np.clongdouble) * y
    got = vecdot(x, y, axis=axis)
    assert (got.dtype, got.shape) == (dtype, terms.sum(axis).shape)
    assert (abs(got - terms.sum(axis)) <= 8 * np.finfo(dtype).eps * abs(terms).sum(axis)).all()


@every_dtype
@pytest.mark.parametrize("order", ORDERS)
def test_norms_at_the_ends_of_the_range(dtype, order):
    info = np.finfo(dtype)
    scales = np.array([info.max / 2**14, 1, info.tiny, info.tiny / 2**12], info.dtype)
    for length in (1, 3, 40):
        x = np.tile(gaussian((4, length), dtype) * scales[:, None], (9, 1))
        x[x == 0] = info.smallest_subnormal
        for layout in (x, np.asfortranarray(x)):
            assert_norm(layout, -1, order)
            assert_norm(layout, 0, order)


@every_dtype
@pytest.mark.parametrize("order", ORDERS[:-1])
def test_zeros_infinities_and_nan_act_as_in_numpy_and_spare_their_neighbours(dtype, order):
    for length in (3, 50):
        for layout in "CF":
            x = gaussian((40, length), dtype).copy(layout)
            before = vector_norm(x, axis=1, ord=order)
            x[0], x[1, -1], x[2, 0], x[3, 1], x[4] = 0, 0, np.inf, np.nan, np.inf
            x[5, :2] = np.inf, np.nan
            got = vector_norm(x, axis=1, ord=order)
            with np.errstate(all="ignore"):
                assert_allclose(got, np.linalg.norm(abs(x), order, axis=1), rtol=1e-5)
            assert_same_bits(got[6:], before[6:])


def test_a_small_order_overflows_only_with_its_true_value():
    tiny = np.finfo(float).tiny
    want = np.exp(np.log(np.longdouble(1000)) / 0.008 + np.log(np.longdouble(tiny)))
    assert vector_norm(np.full(1000, tiny), ord=0.008) == pytest.approx(want, rel=1e-11)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "shape", [(1, 1), (0, 3), (3, 0), (5, 17), (301, 67), (2, 4099), (4099, 3)]
)
def test_outer_products_and_traces(shape, dtype):
    x, y = (gaussian((2 * n,), dtype, n)[::-2] for n in shape)
    assert_close(outer(x, y), x[:, None] * y)
    a = np.rint(gaussian((3, *shape), dtype) * 9)
    for offset in (0, 1, -2, 5000, -5000):
        for view in (a, a.mT, a[1, ::-1]):
            want = np.trace(view, offset, -2, -1)
            np.testing.assert_array_equal(trace(view, offset=offset), want, strict=True)


@pytest.mark.parametrize("n", [1, 3, 7, 40])
def test_outer_keeps_the_sign_of_zero(n):
    assert np.signbit(outer(-np.ones(5000), np.zeros(n))).all()


def test_ten_million_single_precision_terms():
    x = np.full((5_000_001, 2), 0.3, np.float32)
    entry, rows = float(x[0, 0]), len(x)
    for got, want in [
        (vector_norm(x), entry * (2 * rows) ** 0.5),
        (vector_norm(x, axis=0), entry * rows**0.5),
        (vector_norm(x[:, 0], ord=1), entry * rows),
        (vector_norm(x, axis=0, ord=0), rows),
        (matrix_norm(x), entry * (2 * rows) ** 0.5),
        (matrix_norm(x, ord=1), entry * rows),
        (matrix_norm(x.reshape(2, -1), ord=np.inf), entry * rows),
        (vecdot(x, x, axis=0), entry**2 * rows),
        (vecdot(x.ravel(), x.ravel()), entry**2 * 2 * rows),
    ]:
        assert_allclose(got, want, rtol=2e-6)


@pytest.mark.parametrize("shape", [(700_001,), (3, 200_003), (200_003, 3), (901, 777)])
def test_threads_change_no_bit(shape):
    x = gaussian(shape, "float32")

    def results(threads):
        with lanewise.options(threads=threads):
            norms = [vector_norm(x, axis=axis) for axis in (0, -1, None)]
            gapped = vector_norm(x[..., 1:], ord=3), matrix_norm(np.atleast_2d(x), ord=1)
            return *norms, *gapped, vecdot(x, x[::-1], axis=0), vecdot(x, x[::-1])

    for threads in (2, 7):
        assert_same_bits(results(threads), results(1))


def test_views_are_not_copied():
    x = gaussian((40, 41, 42, 8), "float64")[::2, 1:, ::-1, :7]
    tracemalloc.start()
    vector_norm(x), vector_norm(x, axis=(0, 2)), vecdot(x, x, axis=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 10


def test_orders_of_any_real_type():
    x = np.float32([3, 4])
    orders = [1e300, -1e300, lanewise.asarray(1), np.int8(2)]
    assert_array_equal([vector_norm(x, ord=order) for order in orders], [4, 3, 7, 5])


def test_empty_vectors():
    x = np.zeros((2, 0))
    assert_array_equal([vector_norm(x, axis=1, ord=p) for p in (0, 1, 2, 3, np.inf)], 0)
    assert_array_equal(vector_norm(x, axis=1, ord=-1), [np.inf, np.inf])
    assert_array_equal(vecdot(x, x), [0, 0])
    assert vector_norm(x) == vector_norm(x[None]) == 0
    assert vector_norm(x, axis=0).shape == cross(np.ones((0, 3)), np.ones(3))[:, 0].shape == (0,)
    assert vector_norm(-3) == 3


@every_dtype
@pytest.mark.parametrize(
    ("left", "right", "axis"),
    [
        ((3,), (3,), -1),
        ((5000, 3), (5000, 3), -1),
        ((4, 1, 3), (7, 3), -1),
        ((3, 9), (2, 3, 1), -2),
    ],
)
def test_cross_products(dtype, left, right, axis):
    x, y = gaussian(left, dtype), gaussian(right, dtype, 1)
    got = cross(x, y, axis=axis)
    assert got.dtype == dtype
    want = np.cross(x.astype(np.clongdouble), y, axis=axis)
    assert_allclose(got, want, atol=30 * np.finfo(dtype).eps)
    assert_array_equal(cross(x, x, axis=axis), 0)


@pytest.mark.parametrize("left", ["int8", "uint64", "float16", "float32", ">f8", "complex64"])
@pytest.mark.parametrize("right", ["bool", "int8", "int32", "float16", "float64"])
def test_dtypes_are_numpys(left, right):
    x, y = np.arange(12).reshape(4, 3).astype(left), np.array([2, 0, 30]).astype(right)
    for ours, theirs in [(vecdot, np.vecdot), (cross, np.cross)]:
        got, want = ours(x, y), theirs(x, y)
        assert got.dtype == want.dtype
        assert_array_equal(got, want)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: vecdot(np.ones(3), np.ones(1)), r"vecdot: .*same length.*\(3,\).*\(1,\)"),
        (lambda: vecdot([1, 2], [1]), r"vecdot: .*same length.*\(2,\).*\(1,\)"),
        (lambda: vecdot([1], [1], axis=1), "vecdot: axis 1 is out of bounds"),
        (lambda: cross(np.ones(2), np.ones(2)), r"cross: .*length 3.*\(2,\)"),
        (lambda: cross([1, 2], [1, 2]), r"cross: .*length 3.*\(2,\)"),
        (lambda: vector_norm([1], ord="fro"), "vector_norm: ord .*'fro'"),
        (lambda: vector_norm([1], axis=(0, 0)), "repeated axis"),
        (lambda: vector_norm([], ord=-np.inf), "vector_norm: .*no minimum"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
