"""Correct digits of least squares on NIST's reference data sets for linear regression.

python -m benchmarks.nist FOLDER, where FOLDER holds the StRD files Filip.dat, Longley.dat, …
"""

import argparse
import re
from pathlib import Path

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from lanewise.linalg import lstsq

Floats = NDArray[np.float64]
CERTIFIED_DIGITS = 15


def read(path: Path) -> tuple[Floats, Floats, Floats]:
    """The design matrix, the observations and the certified coefficients."""
    text = path.read_text()
    certified = re.findall(r"^\s*B(\d+)\s+(\S+)\s+\S+\s*$", text, re.MULTILINE)
    data = np.loadtxt(text.rpartition("Data:")[2].splitlines()[1:])
    y, x = data[:, 0], data[:, 1:]
    powers = np.array([int(index) for index, _ in certified])
    design = x**powers if x.shape[1] == 1 else np.c_[np.ones(len(y)), x]
    return design, y, np.array([float(value) for _, value in certified])


def plain_qr(a: Floats, b: Floats) -> Floats:
    q, r = np.linalg.qr(a)
    return scipy.linalg.solve_triangular(r, q.T @ b)


def digits(x: Floats, certified: Floats) -> float:
    """Those of the worst coefficient."""
    error = abs(x / certified - 1).max()
    return abs(np.log10(np.clip(error, 10.0**-CERTIFIED_DIGITS, 1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    paths = sorted(parser.parse_args().folder.glob("*.dat"))
    if not paths:
        parser.error("the folder has no .dat files")
    print("| Data set | Shape | lanewise | NumPy's `lstsq` | Plain QR (LAPACK) |")
    print("| --- | --- | --- | --- | --- |")
    for path in paths:
        a, b, certified = read(path)
        solutions = lstsq(a, b)[0], np.linalg.lstsq(a, b)[0], plain_qr(a, b)
        cells = " | ".join(f"{digits(x, certified):.1f}" for x in solutions)
        print(f"| {path.stem} | {a.shape[0]} × {a.shape[1]} | {cells} |")


if __name__ == "__main__":
    main()
