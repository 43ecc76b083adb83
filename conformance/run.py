"""Run array-api-tests against lanewise. PYTEST_ADDOPTS passes options to pytest."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

STANDARD = "2025.12"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "path",
        nargs="?",
        type=Path,
        default=Path("~/.cache/array-api-tests"),
        help="a checkout of array-api-tests (default: %(default)s)",
    )
    parser.add_argument(
        "--max-examples", type=int, default=20, help="for each test (default: %(default)s)"
    )
    args = parser.parse_args()

    checkout = args.path.expanduser()
    stubs = Path("array-api/src/array_api_stubs", "_" + STANDARD.replace(".", "_"))
    for needed in (checkout / "array_api_tests", checkout / stubs):
        if not needed.is_dir():
            parser.error(f"{needed} does not exist; conformance/README.md says what to check out")

    command = [sys.executable, "-m", "pytest", "array_api_tests", "-q", "--disable-warnings"]
    command += ["--disable-deadline", f"--max-examples={args.max_examples}"]
    settings = {"ARRAY_API_TESTS_MODULE": "lanewise", "ARRAY_API_TESTS_VERSION": STANDARD}
    return subprocess.call(command, cwd=checkout, env=os.environ | settings)


if __name__ == "__main__":
    sys.exit(main())
