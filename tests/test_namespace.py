"""The namespace where it differs from NumPy. array-api-tests covers the rest: see conformance/."""

import inspect
import pickle
from math import inf, nan
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal

import lanewise as xp

SPECIAL_CASES = [
    ("floor_divide", (inf, 2.0), inf),
    ("floor_divide", (inf, -2.0), -inf),
    ("floor_divide", (1.0, -inf), -0.0),
    ("floor_divide", (-1.0, inf), -0.0),
    ("pow", (-inf, 0.5), inf),
    ("pow", (-0.0, 0.5), 0.0),
    ("expm1", (complex(-0.0, 0),), 0j),
    ("expm1", (complex(inf, 0),), complex(inf, 0)),
    ("expm1", (complex(-inf, nan),), complex(-1, 0)),
    ("tanh", (complex(inf, 2),), complex(1, 0)),
    ("tanh", (complex(-inf, -2),), complex(-1, -0.0)),
    ("sign", (complex(inf, nan),), complex(nan, nan)),
]


@pytest.mark.parametrize("single", [False, True])
@pytest.mark.parametrize(("name", "arguments", "expected"), SPECIAL_CASES)
def test_special_cases_follow_the_standard_and_spare_their_neighbours(
    name, arguments, expected, single
):
    first, *rest = arguments
    dtype = np.result_type(np.float32 if single else np.float64, first)
    x = np.array([first, 0.7], dtype)
    result = np.asarray(getattr(xp, name)(xp.asarray(x), *rest))
    assert result.dtype == dtype
    assert_equal(result[0].item(), expected)  # It tells −0 from +0.
    if inf not in map(abs, rest):
        assert result[1] == getattr(np, name)(x[1:], *rest)[0]


def test_operators_share_the_special_cases():
    x = xp.asarray([inf, 1.0])
    assert (x // 0.1).tolist() == [inf, 1.0 // 0.1]
    assert (-1.0 // x).tolist() == [0.0, -1.0]
    x = xp.asarray([-inf, 4.0])
    x **= 0.5
    assert x.tolist() == [inf, 2.0]


def test_dtypes_are_numpys_and_none_is_not_among_them():
    assert xp.ones(1).dtype is np.dtype(np.float64)
    assert xp.ones(1).dtype == xp.float64
    assert None not in (xp.float32, xp.float64)


def test_limits_are_python_numbers():
    limits = xp.finfo(xp.ones(1, dtype=xp.complex64))
    assert (type(limits.eps), limits.eps, limits.dtype) == (float, 2.0**-23, xp.float32)
    assert xp.iinfo(xp.ones(1, dtype=xp.int8)).max == 127


def test_python_scalars_adopt_the_dtype_of_the_array():
    x = xp.ones(2, dtype=xp.float32)
    for result in (xp.add(1.5, x), xp.where(x > 0, x, 0.5), xp.clip(x, xp.zeros(2), 3)):
        assert result.dtype == xp.float32


@pytest.mark.parametrize("descending", [False, True])
def test_sorting_is_stable_in_both_directions(descending):
    x = np.random.default_rng(0).choice([-0.0, 0.0, 1.0, -2.0], 200)
    order = sorted(range(x.size), key=x.__getitem__, reverse=descending)
    assert xp.argsort(x, descending=descending).tolist() == order
    assert xp.sort(x, descending=descending).tobytes() == x[order].tobytes()


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("diag", ([1, 2],)),
        ("bincount", ([1, 1, 3],)),
        ("pad", ([1, 2], 1)),
        ("nanmean", ([1, nan, 2],)),
        ("nanstd", ([1, nan, 2],)),
        ("einsum", ("ij,j", [[1, 2]], [3, 4])),
    ],
)
def test_functions_borrowed_from_numpy_return_arrays(name, arguments):
    result = getattr(xp, name)(*arguments)
    assert type(result) is xp.Array
    assert_array_equal(result, getattr(np, name)(*arguments))


@pytest.mark.parametrize("module", [xp, xp.fft])
def test_functions_are_named_documented_and_picklable(module):
    for name, function in inspect.getmembers(module, inspect.isfunction):
        if not name.startswith("_"):
            assert function.__name__ == name
            assert function.__doc__
            assert pickle.loads(pickle.dumps(function)) is function


def test_only_the_cpu_is_a_device():
    with pytest.raises(ValueError, match="device"):
        xp.asarray([1], device="cuda")
    with pytest.raises(ValueError, match="api_version"):
        xp.ones(1).__array_namespace__(api_version="2020.10")


def test_the_version_is_the_one_that_is_built():
    assert f"version: '{xp.__version__}'" in (Path(__file__).parents[1] / "meson.build").read_text()
