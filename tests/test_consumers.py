"""Libraries that consume the array API give NumPy's answers, computed on our kernels."""

import array_api_extra as xpx
import dask.array as da
import dask.sizeof
import einops.array_api
import numpy as np
import pytest
import xarray as xr
from array_api_compat import array_namespace
from numpy.testing import assert_allclose
from scipy.interpolate import RBFInterpolator
from scipy.spatial.transform import Rotation

import lanewise as xp

pytestmark = pytest.mark.one_isa

POINTS = np.random.default_rng(0).normal(size=(12, 3))


def labelled(x):
    return xr.DataArray(x, dims=("point", "axis"))


def chunked(x):
    return da.from_array(x, chunks=(4, 3), asarray=False)


LINEAR_ALGEBRA = {
    "scipy apply": lambda x: Rotation.from_rotvec(x).apply(x),
    "scipy mean": lambda x: Rotation.from_rotvec(x).mean().as_matrix(),
    "scipy align": lambda x: Rotation.align_vectors(x, x**3)[0].as_matrix(),
    "scipy rbf": lambda x: RBFInterpolator(x, x[:, 0] ** 2)(x / 2),
    "extra cov": xpx.cov,
    "xarray dot": lambda x: xr.dot(labelled(x), labelled(x), dim="point").data,
    "xarray weighted": lambda x: labelled(x).weighted(labelled(x * x)).mean("point").data,
    "dask matmul": lambda x: (chunked(x).T @ chunked(x)).compute(),
    "dask svd": lambda x: da.linalg.svd(chunked(x))[1].compute(),
}

OTHER_USES = {
    "extra kron": lambda x: xpx.kron(x, x),
    "extra at": lambda x: xpx.at(x, 1).set(2.0, copy=True),
    "einops": lambda x: einops.array_api.rearrange(x, "(a b) c -> b a c", a=3),
    "xarray std": lambda x: labelled(x).where(labelled(x) > -1).std("point").data,
    "xarray var": lambda x: labelled(x).var("point", skipna=False, ddof=1).data,
    "xarray any": lambda x: np.any(labelled(x) > 0).data,
    "xarray rolling": lambda x: labelled(x).rolling(point=3).mean().data,
    "dask mean": lambda x: chunked(x).mean(axis=0).compute(),
}


def test_array_api_compat_finds_the_namespace():
    assert array_namespace(xp.asarray(POINTS), 1.0) is xp


@pytest.mark.parametrize("use", LINEAR_ALGEBRA.values(), ids=LINEAR_ALGEBRA)
def test_linear_algebra_runs_on_our_kernels(use, on_our_kernels):
    with on_our_kernels():
        result = use(xp.asarray(POINTS))
    assert type(result) is xp.Array
    assert_allclose(np.asarray(result), use(POINTS), atol=1e-11)


@pytest.mark.parametrize("use", OTHER_USES.values(), ids=OTHER_USES)
def test_arrays_stay_arrays(use):
    result = use(xp.asarray(POINTS))
    assert type(result) is xp.Array
    assert_allclose(np.asarray(result), use(POINTS))


def test_dask_knows_the_size_of_an_array():
    assert dask.sizeof.sizeof(xp.zeros(10_000)) >= 80_000


def test_dlpack_shares_memory_both_ways(on_our_kernels):
    theirs = POINTS.copy()
    x = xp.from_dlpack(theirs)
    theirs[0, 0] = 7
    assert x[0, 0] == 7
    with on_our_kernels():
        gram = x.mT @ x
    returned = np.from_dlpack(gram)
    assert_allclose(returned, theirs.T @ theirs)
    returned[0, 0] = -1
    assert gram[0, 0] == -1
