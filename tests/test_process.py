"""The process around us: fork, threads, exit, signals, and the environment."""

import ctypes
import os
import platform
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from calls import CALLS
from checks import assert_same_bits
from isolation import in_own_process, run_python
from matrices import ROUTES, gaussian, ordinary

import lanewise
from lanewise import linalg

libc = ctypes.CDLL(None)


def thread_count():
    return len(os.listdir("/proc/self/task"))


def threaded_work():
    """Enough of it to use the pool, for one matrix and for a stack."""
    return linalg.inv(ordinary((200, 200), "float64")), linalg.inv(
        ordinary((3000, 4, 4), "float64")
    )


def start_daemons(*works):
    def repeat(work):
        while True:
            work()

    for work in works:
        threading.Thread(target=repeat, args=[work], daemon=True).start()


@pytest.mark.plain_build
@in_own_process
def test_fork_while_other_threads_are_inside_calls():
    want, a = threaded_work(), ordinary((300, 300), "float64")
    start_daemons(lambda: linalg.inv(a), lambda: linalg.qr(a))
    for _ in range(20):
        time.sleep(0.002)
        if (child := os.fork()) == 0:
            status = 1
            try:
                signal.alarm(100)
                assert_same_bits(threaded_work(), want)
                status = 0 if thread_count() == 4 else 2
            finally:
                os._exit(status)
        assert os.waitpid(child, 0)[1] == 0
    assert_same_bits(threaded_work(), want)


def test_many_python_threads_on_small_stacks():
    shapes = [(*stack, n, n) for stack, n in ROUTES[2:-1]] + [(110, 110)]
    jobs = [(call, ordinary(shape, "complex128")) for call in CALLS.values() for shape in shapes]
    previous = threading.stack_size(128 << 10)
    try:
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(lambda job: job[0](job[1]), jobs))
    finally:
        threading.stack_size(previous)
    for (call, a), result in zip(jobs, results, strict=True):
        assert_same_bits(result, call(a))


@pytest.mark.parametrize("n", [30, 100, 300])
def test_exit_while_daemon_threads_are_inside_calls(n):
    # Python's debug allocator aborts if an object is freed without the GIL. The slow finaliser
    # lets the calls return while the interpreter is shutting down.
    code = f"""
import time, numpy as np, lanewise
from threading import Thread
def repeat(function, a):
    while True:
        function(a)
class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)
for function in (lanewise.linalg.qr, lanewise.linalg.inv, lanewise.linalg.svd):
    Thread(target=repeat, args=[function, np.eye({n}) + 1], daemon=True).start()
sys.modules["slow"] = Slow()
time.sleep(0.05)
"""
    process = run_python(code, PYTHONMALLOC="debug")
    assert (process.returncode, process.stderr) == (0, "")


@pytest.mark.plain_build
@in_own_process
def test_the_team_is_smaller_if_threads_cannot_be_created():
    def set_default_stack(size):
        attributes = ctypes.create_string_buffer(256)
        assert libc.pthread_attr_init(attributes) == 0
        assert libc.pthread_attr_setstacksize(attributes, ctypes.c_size_t(size)) == 0
        assert libc.pthread_setattr_default_np(attributes) == 0

    set_default_stack(1 << 60)
    alone = threaded_work()
    assert thread_count() == 1
    set_default_stack(1 << 20)
    assert_same_bits(threaded_work(), alone)
    assert thread_count() == 4


@pytest.mark.plain_build
@in_own_process
def test_workers_start_only_for_large_work_and_then_sleep():
    for call in CALLS.values():
        call(ordinary((8, 8), "float64"))
    with lanewise.options(threads=1):
        threaded_work()
    assert thread_count() == 1
    threaded_work()
    assert thread_count() == 4
    before = time.process_time()
    time.sleep(0.3)
    assert time.process_time() - before < 0.05


@in_own_process
def test_the_callers_rounding_mode_is_neither_used_nor_changed():
    upward = {"x86_64": 0x800, "aarch64": 0x400000}[platform.machine()]
    libm, a = ctypes.CDLL("libm.so.6"), ordinary((200, 200), "float64")
    one, tiny = 1.0, 1e-30
    assert libm.fesetround(upward) == 0
    got = linalg.inv(a), linalg.inv(a[:3, :3])
    assert one + tiny > one
    libm.fesetround(0)
    assert_same_bits(got, (linalg.inv(a), linalg.inv(a[:3, :3])))


@pytest.fixture(scope="module")
def large_stacks():
    return [ordinary(shape, "float64") for shape in [(2500, 2500), (5000, 32, 32)]]


@pytest.mark.one_isa
@pytest.mark.plain_build
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_ctrl_c_stops_a_long_call(call, large_stacks):
    """Time is this thread's CPU time, which a busy machine does not stretch."""
    small = ordinary((70, 70), "float64")
    want, previous = call(small), signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for a in large_stacks:
            operands, start = call.operands(a), time.thread_time()
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, 0.02)
                while True:
                    call.function(*operands)
            assert time.thread_time() - start < 0.5
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert_same_bits(call(small), want)


@in_own_process
def test_a_signal_handler_may_call_us_in_the_middle_of_a_call():
    a, want, inside = gaussian((1200, 1200), "float64"), threaded_work(), []
    values = linalg.svdvals(a)

    def handler(*_):
        inside.append(threaded_work())
        signal.setitimer(signal.ITIMER_REAL, 0.02)

    signal.signal(signal.SIGALRM, handler)
    handler()
    while len(inside) < 5:
        assert_same_bits(linalg.svdvals(a), values)
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    for result in inside:
        assert_same_bits(result, want)


REPORT = "import lanewise; print(lanewise._backend.native.get_num_threads())"


@pytest.mark.parametrize(
    ("own", "openmp", "threads"), [("5", "1", 5), ("", "1,4", 1), ("", "many", 1), ("", "64", 1)]
)
def test_the_thread_limit_follows_the_environment_and_the_affinity(own, openmp, threads):
    pin = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
    code = REPORT if openmp.startswith("1") else pin + REPORT
    assert int(run_python(code, LANEWISE_NUM_THREADS=own, OMP_NUM_THREADS=openmp).stdout) == threads


@pytest.mark.parametrize(
    ("name", "value"), [("LANEWISE_ISA", "sve"), ("LANEWISE_NUM_THREADS", "0")]
)
def test_a_bad_setting_is_an_import_error(name, value):
    assert f"ImportError: {name}" in run_python(REPORT, **{name: value}).stderr
