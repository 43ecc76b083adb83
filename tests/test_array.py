"""The Array type: what consumers expect of it beyond the standard."""

import collections
import copy
import operator
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_array_equal

import lanewise as xp

A = np.arange(1, 13).reshape(3, 4)

ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow"]
BITWISE = ["and", "or", "xor", "lshift", "rshift"]
COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"]


def assert_holds(result, expected):
    assert type(result) is xp.Array
    assert type(result._array) is np.ndarray
    assert_array_equal(result._array, np.asarray(expected), strict=True)


def test_memory_is_shared_both_ways():
    x = xp.asarray(A)
    assert not isinstance(x, np.ndarray)
    assert x.__array_namespace__() is xp
    assert xp.asarray(x) is x
    for view in (np.asarray(x), np.from_dlpack(x), xp.from_dlpack(A)._array):
        assert np.shares_memory(view, A)
    for duplicate in (np.array(x), xp.asarray(x, copy=True), copy.copy(x), copy.deepcopy(x)):
        assert_array_equal(duplicate, A)
        assert not np.shares_memory(np.asarray(duplicate), A)
    with pytest.raises(ValueError, match="copy"):
        xp.asarray(x, dtype=xp.float32, copy=False)


def test_pickles_name_only_the_public_class():
    pickled = pickle.dumps(xp.asarray(A))
    assert b"lanewise._" not in pickled
    assert_holds(pickle.loads(pickled), A)


@pytest.mark.parametrize(
    "data", [A.tolist(), pd.DataFrame(A), A.view(np.matrix), list(xp.asarray(A))]
)
def test_asarray_takes_data_as_it_comes(data):
    assert_holds(xp.asarray(data), A)


@pytest.mark.parametrize("dtype", [bool, np.uint64, np.float32, np.complex64])
def test_a_list_of_zero_dimensional_arrays_keeps_its_dtype(dtype):
    row = A[0].astype(dtype)
    assert_holds(xp.asarray(list(xp.asarray(row))), row)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (np.ma.masked_less(A, 3), "masked"),
        (scipy.sparse.csr_array(A), "sparse"),
        ([1, None], "object"),
    ],
)
def test_asarray_refuses_what_it_would_misread(data, cause):
    with pytest.raises(TypeError, match=cause):
        xp.asarray(data)


@pytest.mark.parametrize("name", ARITHMETIC + BITWISE + COMPARISONS)
@pytest.mark.parametrize(
    "other", [2, np.int8(2), A[0], [1, 2, 3, 4]], ids=lambda x: type(x).__name__
)
def test_operators_take_numpy_operands_on_either_side(name, other):
    apply = getattr(operator, f"__{name}__")
    assert_holds(apply(xp.asarray(A), other), apply(A, other))
    assert_holds(apply(other, xp.asarray(A)), apply(other, A))


@pytest.mark.parametrize("name", ARITHMETIC + BITWISE + ["matmul"])
@pytest.mark.parametrize("convert", [xp.asarray, np.asarray])
def test_in_place_operators_write_into_their_target(name, convert):
    apply = getattr(operator, f"__i{name}__")
    start = A[:, :3].astype(int if name in BITWISE else float)
    memory = start.copy()
    target = convert(memory)
    assert apply(target, xp.asarray(start)) is target
    assert_array_equal(memory, apply(start.copy(), start))


def test_in_place_operators_change_neither_dtype_nor_shape():
    x = xp.asarray(A.copy())
    for apply, other in [(operator.ifloordiv, 1.5), (operator.imatmul, np.eye(4))]:
        with pytest.raises(TypeError):
            apply(x, other)
    with pytest.raises(ValueError, match="shape"):
        x @= np.ones((4, 1), int)
    assert_holds(x, A)


def test_other_libraries_keep_their_own_types():
    x = xp.asarray(A)
    pd.testing.assert_frame_equal(x + pd.DataFrame(A), pd.DataFrame(2 * A))
    assert_array_equal((x + np.ma.masked_less(A, 3)).mask, A < 3)
    assert_array_equal(x @ scipy.sparse.csr_array(A.T), A @ A.T)


@pytest.mark.parametrize(
    "key",
    [1, (1, 2), np.int8(2), (..., None), A > 5, np.array([2, 0]), (slice(1), np.array([3, 1]))],
)
def test_indexing_matches_numpy(key):
    def convert(part):
        return xp.asarray(part) if isinstance(part, np.ndarray | np.generic) else part

    wrapped = tuple(map(convert, key)) if isinstance(key, tuple) else convert(key)
    assert_holds(xp.asarray(A)[key], A[key])
    assert_holds(xp.asarray(A)[wrapped], A[key])
    assert_array_equal(A[wrapped], A[key])
    x, expected = xp.asarray(A, copy=True), A.copy()
    x[wrapped], expected[key] = xp.asarray(-1), -1
    assert_holds(x, expected)


def test_elements_swap_as_they_do_in_numpy():
    x = xp.asarray([1, 2])
    x[0], x[1] = x[1], x[0]
    assert x.tolist() == [2, 1]


def test_parts_and_flat_views_are_writable():
    z = xp.zeros((2, 2), dtype=xp.complex128)
    z.imag += 1
    z.flat[::3] += 2
    assert_holds(z, 2 * np.eye(2) + 1j)


def test_python_protocols():
    x, third = xp.asarray(A), xp.asarray(1 / 3)
    assert (len(x), 5 in x, 50 in x) == (3, True, False)
    assert [row.tolist() for row in x] == A.tolist()
    assert repr(x[0]) == "Array([1, 2, 3, 4])"
    assert (str(x), f"{third:.2f}") == (str(A), "0.33")
    assert (round(third), round(third, 2).item()) == (0, 0.33)
    assert [part.item() for part in divmod(x[1, 2], 2)] == [3, 1]
    assert sys.getsizeof(x) > x.nbytes == A.nbytes
    assert x.flags.c_contiguous
    for unsupported in (len, iter, hash):
        with pytest.raises(TypeError):
            unsupported(third)


@pytest.mark.parametrize(
    "use",
    [
        lambda a: a.reshape(2, -1),
        lambda a: a.astype(np.float32),
        lambda a: a.copy(order="F"),
        lambda a: a.view(np.uint64),
        lambda a: a.sum(),
        lambda a: a.mean(axis=0, keepdims=True),
        lambda a: a.var(ddof=1),
        lambda a: a.take(a[0, :2], axis=1),
        lambda a: a.dot(a.T),
        lambda a: a.nonzero()[1],
        lambda a: np.sin(a),
        lambda a: np.add.reduce(a, axis=1, where=a > 2),
        lambda a: np.divmod(a, 5)[1],
        lambda a: np.concatenate([a, A]),
        lambda a: np.concatenate(collections.deque([a, a])),
        lambda a: np.unique_counts(a).counts,
        lambda a: np.percentile(a, q=a[0]),
        lambda a: np.ones(2, like=a),
    ],
)
def test_methods_and_numpy_functions_return_arrays(use):
    assert_holds(use(xp.asarray(A)), use(A))


def test_outputs_come_back_as_themselves():
    x, out = xp.asarray(A), xp.empty_like(A)
    assert np.negative(x, out=out) is out
    assert_holds(out, -A)
    assert np.cumsum(x, axis=0, out=out) is out
    quotient, remainder = np.divmod(x, 5, out=(None, out))
    assert remainder is out
    assert_holds(quotient, A // 5)
