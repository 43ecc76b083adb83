"""Run the installed NumPy's test_linalg.py under patch_numpy(). Arguments go to pytest."""

import sys

import pytest

import lanewise

# README.md explains each.
EXPECTED_FAILURES = {
    "test_mode_raw": 'qr(mode="raw")',
    "test_qr_empty": 'qr(mode="raw")',
    "test_mode_all_but_economic": "float32 is factored in float32",
    "test_unsupported_commontype": "float16 is accepted",
}


class ExpectedFailures:
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for item in items:
            if reason := EXPECTED_FAILURES.get(item.name.partition("[")[0]):
                item.add_marker(pytest.mark.xfail(reason=reason))


def main() -> int:
    arguments = ["--pyargs", "numpy.linalg.tests.test_linalg", "-q", "-p", "no:cacheprovider"]
    # The patch comes before collection, because the tests import names from numpy.linalg.
    with lanewise.patch_numpy():
        return pytest.main([*arguments, *sys.argv[1:]], plugins=[ExpectedFailures()])


if __name__ == "__main__":
    sys.exit(main())
