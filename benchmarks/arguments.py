"""The command line."""

import argparse
import os
import re
from functools import partial
from pathlib import Path

from benchmarks.cells import DTYPES, INTERFACES, LAYOUTS
from benchmarks.classes import CLASSES, PEERS
from benchmarks.operations import OPERATIONS

PURPOSE = "Time lanewise against the fastest of NumPy, SciPy, PyTorch and JAX."


def shape(text: str) -> str:
    if not re.fullmatch(r"[1-9]\d*([x,][1-9]\d*)*", text):
        raise ValueError(text)
    return text


def span(text: str) -> range:
    first, last, step = [*map(int, text.split(":")), 1][:3]
    if first < 1:
        raise ValueError(text)
    return range(first, last + 1, step)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=PURPOSE)
    add = parser.add_argument
    names = partial(add, nargs="+", metavar="NAME")
    names("-c", "--class", dest="classes", choices=CLASSES, default=[*CLASSES], help="%(choices)s")
    names("-f", "--function", choices=OPERATIONS, help="%(choices)s")
    names("-d", "--dtype", choices=DTYPES, help="every cell in each of: %(choices)s")
    names("--layout", choices=LAYOUTS, default=["C"], help="%(choices)s")
    names("--interface", choices=INTERFACES, default=["ndarray"], help="%(choices)s")
    names("--peers", nargs="*", choices=PEERS, default=PEERS, help="%(choices)s; or none at all")
    size = parser.add_mutually_exclusive_group().add_argument
    size("-s", "--shape", nargs="+", type=shape, default=[], help="500 9000x3x3 64x256,256x1024")
    size("--sweep", type=span, default=[], metavar="FIRST:LAST[:STEP]", help="a stack for each n")
    size("--random", type=int, metavar="COUNT", help="this many random cells in each class")
    size("--anywhere", type=int, metavar="COUNT", help="this many cells of any function and shape")
    add("--seed", type=int, default=0, help="for --random and --anywhere")
    add(
        "--gflop", type=float, default=10, help="the most work in a cell of --anywhere (default 10)"
    )
    add("--threads", type=int, metavar="N", help="for every library (default: all cores)")
    add("--isa", choices=("avx512", "avx2", "baseline"), help="pin lanewise and cap the peers")
    add("--rounds", type=int, default=3, help="turns that each library takes (default 3)")
    add("--peer-cache", type=Path, metavar="FILE", help="reuse the peers' times, and add to them")
    add("--json", type=Path, metavar="FILE", help="save the results")
    add("--list", action="store_true", help="print the cells, and time nothing")
    parser.set_defaults(isa=os.environ.get("LANEWISE_ISA"))
    return parser
