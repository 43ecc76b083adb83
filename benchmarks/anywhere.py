"""Cells from the whole space of shapes, for finding the worst gap: every side from 1 to 4096, and
stacks of up to 10⁶."""

import math
import random

from benchmarks.cells import DTYPES, FLOATS, PRODUCTS, VECTOR_FUNCTIONS, Cell
from benchmarks.classes import between
from benchmarks.operations import OPERATIONS

LONGEST_SIDE, LONGEST_STACK, MOST_ENTRIES = 4096, 10**6, 4096**2
# A peer's call to LAPACK for one matrix of a stack takes about as long as this many flops.
FLOPS_PER_CALL = 1e4


def any_cell(
    rng: random.Random, function: str, dtypes: list[str] | None, style: tuple[str, str]
) -> Cell:
    """Half are single matrices. The cell may make no sense, or be far too large."""
    operation = OPERATIONS[function]
    m, n, k = (between(rng, 1, LONGEST_SIDE) for _ in range(3))
    stack = rng.choice([(), (between(rng, 2, LONGEST_STACK),)])
    if operation.square or rng.random() < 0.25:
        n = m
    if function == "outer":
        shapes = [(m,), (n,)]
    elif function in VECTOR_FUNCTIONS:
        shapes = [(*stack, 3 if function == "cross" else n)] * 2
    elif function == "eigh_generalised":
        shapes = [(*stack, n, n)] * 2
    else:
        depth = n if operation.family in PRODUCTS else m
        second = rng.choice([(*stack, depth, k), (*stack, depth, 1), (depth, k), (depth,)])
        shapes = [(*stack, m, n), second]
    usual = {"matmul": FLOATS * 4 + DTYPES, "gemm_int32": ("int8",)}.get(function, FLOATS)
    shapes = shapes[: len(operation.operands)]
    return Cell(function, rng.choice(dtypes or usual), tuple(shapes), *style)


def is_affordable(cell: Cell, gflop: float) -> bool:
    m, n, k = cell.dimensions
    square_factors = cell.function in ("qr_complete", "svd_full", "lu")
    sides = (max(m, n),) * 2 if square_factors else (max(m, n), k) if k > 1 else ()
    entries = max(*map(math.prod, cell.shapes), cell.count * math.prod(sides))
    flops = (cell.flops or 0) + cell.count * FLOPS_PER_CALL
    return entries <= MOST_ENTRIES and flops <= gflop * 1e9
