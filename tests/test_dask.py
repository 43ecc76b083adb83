"""Dask arrays stay lazy, run our kernels on their chunks, and give what whole arrays give."""

import subprocess
import sys
from functools import partial

import dask
import dask.array as da
import numpy as np
import pytest
import xarray
from calls import CALLS
from checks import parts
from distributed import Client, LocalCluster
from matrices import gaussian, ordinary
from numpy.testing import assert_allclose, assert_array_equal

import lanewise
from lanewise import linalg
from lanewise._options import settings
from lanewise.linalg import LinAlgError
from lanewise.linalg._dask.tasks import Task

pytestmark = pytest.mark.one_isa


def lazily(function, *arguments):
    """The function's results, which must be made without computing anything."""

    def refuse(*_, **__):
        raise AssertionError("a Dask array was computed")

    with dask.config.set(scheduler=refuse):
        results = function(*arguments)
    results = results if isinstance(results, tuple) else (results,)
    assert all(isinstance(result, da.Array) for result in results)
    return results


def assert_as_if_whole(function, *arguments):
    lazy = lazily(function, *arguments)
    whole = parts(function(*dask.compute(*arguments, scheduler="sync")))
    for meta, got, want in zip(lazy, dask.compute(*lazy, scheduler="sync"), whole, strict=True):
        assert (meta.shape, meta.dtype) == (got.shape, got.dtype) == (want.shape, want.dtype)
        if want.dtype.kind in "biu":
            assert_array_equal(got, want)
        else:
            assert_allclose(
                got, want, atol=200 * np.finfo(want.dtype).eps * abs(want).max(initial=0)
            )


def by_stack(x):
    return da.from_array(x, (2, 3, -1, -1)[-x.ndim :] if x.ndim > 2 else -1)


MAPPED = {name: call for name, call in CALLS.items() if name != "gemm"}


def test_gemm_refuses_rather_than_gathers():
    a = ordinary((3, 4, 4), "float32")
    with pytest.raises(TypeError, match="gemm: a cannot be a Dask array"):
        linalg.gemm(by_stack(a), a)


@pytest.mark.parametrize("call", MAPPED.values(), ids=MAPPED)
@pytest.mark.parametrize(("stack", "dtype"), [((3, 5), "float32"), ((), "complex128")])
def test_every_function_maps_over_a_stack(call, stack, dtype):
    first, *others = call.operands(ordinary((*stack, 4, 4), dtype))
    assert_as_if_whole(call.function, by_stack(first), *map(by_stack, others))
    if others:
        assert_as_if_whole(call.function, first, *map(by_stack, others))


@pytest.mark.parametrize(
    "function",
    [
        linalg.trace,
        linalg.diagonal,
        linalg.matrix_transpose,
        partial(linalg.pinv, rtol=np.linspace(0, 0.9, 5)),
        partial(linalg.matrix_norm, keepdims=True),
        lambda a: linalg.matrix_power(a, 0),
        lambda a: linalg.outer(a[0, 0, 0], a[:, 0, 0, 0]),
        lambda a: linalg.cross(a, a[0, 0, ::-1], axis=-2),
        lambda a: linalg.cross(a.astype("float32"), np.arange(3, dtype="int8")),
        lambda a: linalg.solve(a[:, :1], a[0]),
        lambda a: linalg.lu_factor(a).slogdet(),
        lambda a: linalg.cho_factor(a).inv(),
        lambda a: linalg.cho_solve(linalg.cho_factor(a), a),
    ],
)
def test_other_functions_and_options(function):
    assert_as_if_whole(function, by_stack(ordinary((3, 5, 3, 3), "float64")))


@pytest.mark.parametrize("factor", [linalg.lu_factor, linalg.cho_factor])
def test_a_factor_with_a_doubtful_member_meets_chunked_sides(factor):
    a = ordinary((5, 2, 2), "float32")
    a[3] = [[28657, 17711], [17711, 10946]]
    b = by_stack(gaussian((3, 5, 2, 1), "float32"))
    assert_as_if_whole(factor(a).solve, b)
    assert_as_if_whole(factor(a[3]).solve, b)


@pytest.mark.parametrize("dtype", ["float32", "complex128", "int16", "bool"])
def test_sums_across_chunks(dtype, on_our_kernels):
    x = gaussian((3, 7, 8), dtype) if dtype[0] in "fc" else np.arange(168).reshape(3, 7, 8) % 5
    x = da.from_array(x.astype(dtype), (2, 3, 5))
    y = x[0].T.rechunk((3, 4))
    for function, *arguments in [
        (linalg.matmul, x, y),
        (linalg.matmul, y[:, 0], x.swapaxes(1, 2)),
        (linalg.matmul, x[:1], x.swapaxes(1, 2)),
        (linalg.matmul, y[0], y[1]),
        (partial(linalg.tensordot, axes=([2, 1], [0, 1])), x, y),
        (partial(linalg.vecdot, axis=-2), x, y.T),
        (linalg.matrix_norm, x),
        (linalg.vector_norm, x),
        (partial(linalg.vector_norm, axis=(0, 2), ord=0, keepdims=True), x),
        (partial(linalg.vector_norm, axis=1, ord=3), x),
    ]:
        assert_as_if_whole(function, *arguments)
        with on_our_kernels():
            lazily(function, *arguments)[0].compute(scheduler="sync")


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("rows", [3, 25])
def test_one_tall_matrix(dtype, rows):
    a = da.from_array(gaussian((61, 5), dtype) * np.arange(1, 6, dtype="f"), (rows, -1))
    b = da.from_array(gaussian((61, 2), dtype, 1), (40, 1))
    for function in (linalg.qr, partial(linalg.qr, mode="r"), linalg.svdvals):
        assert_as_if_whole(function, a)
    assert_as_if_whole(partial(linalg.svd, full_matrices=False), a)
    assert_as_if_whole(linalg.lstsq, a, b)
    assert_as_if_whole(partial(linalg.lstsq, rcond=1e-4), a, b[:, 0].compute())


def test_tall_least_squares_tells_units_from_lost_rank():
    a = gaussian((3000, 4), "float64") * [1, 1, 1, 1e-25]
    a[:, 2] = a[:, 0] + a[:, 1]
    b = gaussian((3000,), "float64", 1)
    x, residuals, rank, _ = dask.compute(*linalg.lstsq(da.from_array(a, (100, -1)), b))
    assert rank == 3
    assert_allclose(x, linalg.lstsq(a, b).solution, rtol=1e-10)
    assert_allclose(residuals, [((a @ x - b) ** 2).sum()])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (
            lambda: linalg.inv(da.ones((9, 4, 4), chunks=2)),
            r"inv: .*rechunk\({-2: -1, -1: -1, 0: 'auto'}\)",
        ),
        (lambda: linalg.lu_factor(da.ones((4, 4), chunks=2)), "lu_factor: .*rechunk"),
        (lambda: linalg.qr(da.ones((8, 4), chunks=2)), r"qr: .*rechunk\({0: 'auto', 1: -1}\)"),
        (lambda: linalg.svd(da.ones((8, 2), chunks=2)), "svd: .*full_matrices=False"),
        (lambda: linalg.inv(da.ones((9, 4, 3))), r"inv: .*square.*\(9, 4, 3\)"),
        (lambda: linalg.inv(da.ones(3)), r"inv: .*\(3,\)"),
        (lambda: linalg.solve(da.ones((9, 2, 2)), np.ones((8, 2, 2))), "solve: .*broadcast"),
        (lambda: linalg.matmul(da.ones((2, 3)), np.ones(2)), r"matmul: .*\(2, 3\)"),
        (lambda: linalg.det(da.ones((3, 2, 2))[da.ones(3) > 0]), "det: .*compute_chunk_sizes"),
        (lambda: linalg.det(xarray.DataArray(da.eye(2))), "det: x is a lazy DataArray"),
        (lambda: linalg.pinv(np.eye(2), rtol=da.ones(())), r"pinv: rtol .*compute\(\)"),
    ],
)
def test_what_cannot_be_chunked_says_what_to_do(mistake, message):
    with pytest.raises((ValueError, TypeError), match=message):
        lazily(mistake)


def test_dask_is_not_imported_until_it_is_needed():
    code = "import sys, lanewise; lanewise.linalg.inv([[1]]); sys.exit('dask' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


# ---- on two processes

MEMORY_LIMIT = 300e6


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit=MEMORY_LIMIT,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_failures_and_options_cross_processes(client):
    a = ordinary((6, 7, 3, 3), "float32")
    a[5, 4] = 0
    with pytest.raises(
        LinAlgError, match=r"inv: the matrix at stack index \(5, 4\) is sing"
    ) as caught:
        client.compute(linalg.inv(by_stack(a))).result()
    assert_array_equal(np.argwhere(caught.value.failed), [[5, 4]])
    with lanewise.options(on_failure="nan", working_precision="double"):
        lazy, want = linalg.inv(by_stack(a)), linalg.inv(a)
    assert_array_equal(client.compute(lazy).result(), want)


def test_a_task_takes_one_thread_unless_told_otherwise(client):
    assert client.submit(Task(settings)).result().threads == 1
    with lanewise.options(threads=3):
        assert client.submit(Task(settings)).result().threads == 3


def test_more_data_than_the_workers_can_hold(client):
    rng = da.random.default_rng(0)
    a = rng.random((10_000_000, 8), chunks=(200_000, -1))
    assert a.nbytes > 2 * MEMORY_LIMIT
    want = np.arange(8.0)
    fit = linalg.lstsq(a, linalg.matmul(a, want))
    # For independent entries of mean μ and variance σ², E det² = n!·σ^(2n−2)·(σ² + nμ²).
    dets = linalg.det(rng.random((9_000_000, 3, 3), chunks=(200_000, -1, -1)))
    x, mean_square = client.gather(client.compute([fit.solution, (dets**2).mean()]))
    assert_allclose(x, want, atol=1e-12)
    assert mean_square == pytest.approx(6 / 144 * (1 / 12 + 3 / 4), rel=0.01)
    calls = client.run(lambda: sys.modules["lanewise._backend"].native.call_count())
    assert len(calls) == 2 and min(calls.values()) > 10
