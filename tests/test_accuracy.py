"""The seeded part of the generated accuracy suite."""

import pytest
from accuracy import OPERATIONS, assert_accurate
from matrices import DTYPES, FAMILIES, thresholds

pytestmark = [pytest.mark.parametrize("dtype", DTYPES), pytest.mark.parametrize("name", OPERATIONS)]


def test_every_family_in_wide_lanes(name, dtype):
    for n in (1, 2, 3, 4, 5, 6, 8, 12):
        assert_accurate(name, dtype, 4 * len(FAMILIES) + 1, n)


def share(orders, dtype):
    """Beyond the smallest orders, single and double precision take turns."""
    return [n for n in orders if n < 20 or n % 2 == (dtype in ("float32", "complex64"))]


def test_stacks_around_each_threshold(name, dtype):
    for n in share(thresholds(66), dtype):
        assert_accurate(name, dtype, 17, n)


def test_one_matrix_around_each_threshold(name, dtype):
    for n in share(thresholds(130 if "jacobi" in name else 260), dtype):
        assert_accurate(name, dtype, 1, n)
