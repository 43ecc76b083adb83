"""Nothing is read out of bounds or leaked, and what cannot be allocated is a MemoryError."""

import contextlib
import ctypes
import gc
import itertools
import mmap
import resource
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from calls import CALLS
from checks import assert_close, assert_same_bits
from isolation import in_own_process
from matrices import DTYPES, ROUTES, growth, ordinary

import lanewise
from lanewise import linalg

MIB = 1 << 20


def address_space():
    return int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE


def resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


def beside_a_guard_page(x, at_end, order):
    """A copy of x in read-only pages, with an unreadable one just after it or just before."""
    page = mmap.PAGESIZE
    size = -(-x.nbytes // page) * page
    room = np.frombuffer(mmap.mmap(-1, size + 2 * page), "uint8")
    copy = np.ndarray(x.shape, x.dtype, room, page + at_end * (size - x.nbytes), order=order)
    copy[...] = x
    protect = ctypes.CDLL(None).mprotect
    protect.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    assert protect(room.ctypes.data, room.size, 0) == 0
    assert protect(room.ctypes.data + page, size, mmap.PROT_READ) == 0
    return copy


def gapped(x, step):
    room = np.repeat(x.ravel(), step)[: 1 - step]
    return beside_a_guard_page(room, True, "C")[::step].reshape(x.shape)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_operands_are_not_read_past_either_end(call, dtype):
    small = itertools.product([(), (3,), (67,)], [1, 2, 5, 7])
    for stack, n in [*small, *ROUTES[:-1], ((), 101)]:
        operands = call.operands(ordinary((*stack, n, n), dtype))
        for order in "CF":
            first, last = (
                call.function(*(beside_a_guard_page(x, at_end, order) for x in operands))
                for at_end in (False, True)
            )
            assert_same_bits(first, last)


@pytest.mark.parametrize("name", ["matmul", "matmul vector", "solve", "qr r", "vecdot", "trace"])
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("step", [2, 3, 4])
def test_the_gap_after_the_last_entry_is_not_read(step, dtype, name):
    for stack, n in [((), 16), ((), 33), ((), 256), ((64,), 2), ((64,), 4), ((67,), 16)]:
        operands = CALLS[name].operands(ordinary((*stack, n, n), dtype))
        got = CALLS[name].function(*(gapped(x, step) for x in operands))
        assert_close(got, CALLS[name].function(*operands))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int16", "int32", "int64", "float16"])
def test_narrow_factors_are_not_read_past_either_end(dtype):
    rng = np.random.default_rng(0)
    for m, k, n in [*itertools.product([1, 3, 67], repeat=3), (131, 301, 259)]:
        a, b = (rng.integers(0, 2, shape).astype(dtype) for shape in [(2, m, k), (k, n)])
        want = (a.astype("float64") @ b).astype("int64").astype(dtype)
        for at_end, order in itertools.product((False, True), "CF"):
            x, y = (beside_a_guard_page(factor, at_end, order) for factor in (a, b))
            assert_same_bits(linalg.matmul(x, y), want)
            assert_same_bits(linalg.matmul(x, linalg.pack(y)), want)
        for step in (2, 3, 4):
            assert_same_bits(linalg.matmul(gapped(a, step), gapped(b, step)), want)


@pytest.mark.plain_build
@in_own_process
def test_a_hundred_thousand_mixed_calls_leak_nothing():
    good = [ordinary(shape, dtype) for shape in [(3, 3), (9, 5, 5)] for dtype in DTYPES[::3]]
    awkward = [
        np.zeros((2, 2), "float32"),
        np.full((2, 2), np.nan),
        np.eye(3, dtype=int),
        growth(9),
    ]
    jobs = [(call.function, call.operands(a)) for call in CALLS.values() for a in good + awkward]
    jobs += [(f, [lanewise.asarray(x) for x in xs]) for f, xs in jobs[::5]]
    jobs += [(f, [x.tolist() for x in xs]) for f, xs in jobs[:100:7]]
    jobs += [(linalg.inv, [np.ones(3)]), (linalg.inv, [None]), (linalg.inv, [np.eye(130)])]

    def run(count):
        for k, (function, operands) in zip(range(count), itertools.cycle(jobs)):
            precision = lanewise.options(working_precision="input" if k % 7 else "double")
            with precision, contextlib.suppress(ValueError, TypeError), np.errstate(all="ignore"):
                function(*operands)
        gc.collect()
        sys._clear_type_cache()  # it holds on to a few thousand attribute names
        held = [*good, *awkward, good[0].dtype, good[1].dtype, lanewise.Array]
        return np.array([resident(), sys.getallocatedblocks(), sum(map(sys.getrefcount, held))])

    before = run(10_000)
    gained = run(100_000) - before
    assert (gained < [MIB, 200, 10]).all(), gained


@pytest.mark.plain_build
@in_own_process
def test_memory_is_given_back():
    def work():
        linalg.inv(np.eye(300))

    def in_threads(count):
        for _ in range(count):
            (thread := threading.Thread(target=work)).start()
            thread.join()

    a = np.eye(4000) + 1
    in_threads(3)
    before = resident()
    in_threads(50)
    assert resident() - before < 32 * MIB
    linalg.slogdet(a)
    linalg.matmul(a[:, :2], a[:2])
    assert resident() - before < a.nbytes / 2


@pytest.mark.plain_build
@in_own_process
def test_under_a_memory_cap_we_raise_and_recover():
    a, small = np.eye(4000) + 1, ordinary((150, 150), "float64")
    for call in CALLS.values():
        if call.copies:
            want, operands = call(small), call.operands(a)
            resource.setrlimit(resource.RLIMIT_AS, (address_space() + 20 * MIB, -1))
            with pytest.raises(MemoryError):
                call.function(*operands)
            resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
            assert_same_bits(call(small), want)


ONE_OPERAND = {
    name: call for name, call in CALLS.items() if call.copies and len(call.operands(np.eye(2))) == 1
}


@pytest.mark.plain_build
@pytest.mark.parametrize("call", ONE_OPERAND.values(), ids=ONE_OPERAND)
@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize("shape", [(2**24, 2**24), (2**29, 2**29), (2**50, 3, 3)], ids=str)
def test_a_broadcast_view_of_absurd_size(call, dtype, shape):
    a = np.broadcast_to(np.ones((), dtype), shape)
    for precision in ("input", "double"):
        with pytest.raises(MemoryError), lanewise.options(working_precision=precision):
            call.function(a)


@pytest.mark.plain_build
def test_a_result_of_absurd_size():
    column = np.broadcast_to(1.0, (2**40, 1))
    for attempt in (
        lambda: linalg.matmul(column, column.T),
        lambda: linalg.solve(column[..., None], column[..., None, None]),
        lambda: linalg.qr(column, mode="complete"),
        lambda: linalg.svd(column[:, :0]),
    ):
        with pytest.raises(MemoryError):
            attempt()
