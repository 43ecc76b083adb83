"""A result depends on neither the threads nor the other matrices of the stack."""

import itertools

import numpy as np
import pytest
from calls import CALLS
from checks import assert_same_bits, parts
from matrices import DTYPES, ROUTES, gaussian, growth, hard, ordinary
from products import LAYOUTS, draw

import lanewise
from lanewise import linalg

every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def assert_same_on_any_threads(function, *operands):
    with lanewise.options(threads=1):
        want = function(*operands)
    for threads in (2, 3, 8, 64):
        with lanewise.options(threads=threads):
            assert_same_bits(function(*operands), want)


@every_call
@pytest.mark.parametrize(
    ("shape", "dtype"),
    [
        ((5003, 3, 3), "float32"),
        ((3, 67, 11, 11), "complex64"),
        ((5, 70, 70), "float64"),
        ((331, 331), "float32"),
        ((139, 139), "complex128"),
    ],
    ids=str,
)
def test_threads_change_no_bit(call, shape, dtype):
    assert_same_on_any_threads(call.function, *call.operands(ordinary(shape, dtype)))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_threads_change_no_bit_of_long_reductions(dtype):
    a = ordinary((40_003, 11), dtype)
    for function in (
        linalg.qr,
        linalg.svdvals,
        linalg.pinv,
        linalg.matrix_norm,
        linalg.vector_norm,
    ):
        assert_same_on_any_threads(function, a)
    assert_same_on_any_threads(linalg.matmul, a.T, a)
    assert_same_on_any_threads(linalg.matmul, a.T, a[:, 0])
    assert_same_on_any_threads(linalg.vecdot, a.ravel(), a.ravel())
    assert_same_on_any_threads(linalg.solve, a[:11], a[..., None])


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_threads_change_no_bit_of_packed_and_symmetric_products(dtype):
    a, b = gaussian((2, 301, 517), dtype)
    assert_same_on_any_threads(linalg.matmul, a, linalg.pack(b.T))
    assert_same_on_any_threads(linalg.matmul, a, a.T)


@pytest.mark.parametrize("name", ["solve", "lu_solve", "inv", "cond 1"])
@pytest.mark.parametrize("dtype", DTYPES)
def test_a_second_look_is_the_same_however_many_need_one(name, dtype):
    for count, n in [(70, 6), (40, 14)]:
        grown = (growth(n) + gaussian((n, n), dtype) * np.tri(n).T / 50).astype(dtype)
        singular = gaussian((n, n - 1), dtype) @ gaussian((n - 1, n), dtype)
        for a in (grown, singular):
            many, few = np.tile(a, (count, 1, 1)), ordinary((count, n, n), dtype)
            few[0] = a
            with lanewise.options(on_failure="nan"):
                assert_same_bits(CALLS[name](many)[0], CALLS[name](few)[0])


@every_call
@pytest.mark.parametrize("dtype", DTYPES)
def test_neighbours_change_no_bit(call, dtype):
    rng = np.random.default_rng(0)
    for (count,), n in [route for route in ROUTES if route[0]] + [((70,), 2), ((37,), 6)]:
        first, second = (hard(rng, count, n, n, dtype)[0] for _ in range(2))
        first[::2] = ordinary(first[::2].shape, dtype)
        second[1::4, -1, 0], second[3::8, 0, 0] = np.nan, np.inf
        kept = np.arange(count) % 3 == 0
        second[kept] = first[kept]
        with lanewise.options(on_failure="nan"), np.errstate(all="ignore"):
            results = [tuple(x[kept] for x in parts(call(a))) for a in (first, second)]
        assert_same_bits(*results)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
def test_a_product_is_the_same_anywhere_in_a_stack_of_any_layout(dtype):
    rng = np.random.default_rng(0)
    layouts = [*LAYOUTS.values(), np.asfortranarray]
    for m, k, n in itertools.product([1, 3, 17], [8, 70], [1, 2, 13]):
        a, b = (np.stack([draw(rng, shape, dtype)] * 33) for shape in [(m, k), (k, n)])
        for first, second in itertools.product(layouts, repeat=2):
            with lanewise.options(threads=3):
                c = lanewise.matmul(first(a), second(b))
            assert (c == lanewise.matmul(first(a), second(b))[0]).all(), (m, k, n)


def test_a_factors_determinant_is_the_same_however_many_are_doubtful():
    one = np.random.default_rng(0).normal(size=(64, 12, 12)).astype("complex128")
    one[0, 0] *= 1e290
    every = np.broadcast_to(one[0], one.shape)
    assert lanewise.linalg.lu_factor(one).det()[0] == lanewise.linalg.lu_factor(every).det()[0]
