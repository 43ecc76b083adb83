"""Run the installed NumPy's test_linalg.py under patch_numpy(). Arguments go to pytest.

It runs twice: with single precision factored in double, as NumPy's tolerances assume, and then
with our default. README.md explains each expected failure.
"""

import sys

import pytest

import lanewise

DIFFERENCES = {
    "TestQR::test_mode_raw": 'qr(mode="raw")',
    "TestQR::test_qr_empty": 'qr(mode="raw")',
    "test_unsupported_commontype": "float16 is accepted",
}
ROUNDING_IN_SINGLE = dict.fromkeys(
    [
        "TestDet::test_generalized_sq_cases",
        "TestLstsq::test_nonsq_cases",
        "TestLstsq::test_sq_cases",
        "TestQR::test_mode_all_but_economic",
    ],
    "single precision is factored in single precision",
)


class ExpectedFailures:
    """A pytest plugin that marks the named tests."""

    def __init__(self, reasons: dict[str, str]) -> None:
        self.reasons = reasons

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for item in items:
            name = item.nodeid.partition("::")[2].partition("[")[0]
            if name in self.reasons:
                item.add_marker(pytest.mark.xfail(reason=self.reasons[name]))


def run(title: str, expected_failures: dict[str, str]) -> int:
    print(title, flush=True)
    arguments = ["--pyargs", "numpy.linalg.tests.test_linalg", "-q", "-p", "no:cacheprovider"]
    return pytest.main([*arguments, *sys.argv[1:]], plugins=[ExpectedFailures(expected_failures)])


def main() -> int:
    # The patch comes before collection, because the tests import names from numpy.linalg.
    with lanewise.patch_numpy():
        with lanewise.options(working_precision="double"):
            status = run('With working_precision="double":', DIFFERENCES)
        return run("With the default options:", DIFFERENCES | ROUNDING_IN_SINGLE) or status


if __name__ == "__main__":
    sys.exit(main())
