"""The classes of work: their goals, their default cells, and how to draw random ones."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.cells import FLOATS, Cell
from benchmarks.operations import PROGRAMS

PEERS = ("numpy", "scipy", "torch", "jax")
Draw = Callable[[random.Random], str]


@dataclass(frozen=True)
class Block:
    """Every function at every shape. The types take turns, since all of them would take long."""

    functions: str
    shapes: str
    draw: Draw
    dtypes: tuple[str, ...] = FLOATS


@dataclass(frozen=True)
class WorkClass:
    title: str
    goal: tuple[float, float] | None  # for the geometric mean of the ratios, and for the worst
    blocks: tuple[Block, ...]
    peers: tuple[str, ...] = PEERS


def stack(m: int, n: int | None = None) -> str:
    """A stack of about a quarter of a million entries, in a count that fills no vector evenly."""
    n = n or m
    return f"{min(max(250_000 // (m * n), 16), 20_000) | 1}x{m}x{n}"


def stacks(*sizes: int) -> str:
    return " ".join(map(stack, sizes))


def between(rng: random.Random, low: int, high: int) -> int:
    """A size whose logarithm is uniform."""
    return int(math.exp(rng.uniform(math.log(low), math.log(high + 1))))


def sizes(template: str, **ranges: tuple[int, int]) -> Draw:
    return lambda rng: template.format(**{k: between(rng, *span) for k, span in ranges.items()})


def any_stack(low: int, high: int) -> Draw:
    return lambda rng: stack(rng.randint(low, high))


def any_oblong_stack(low: int, high: int) -> Draw:
    def draw(rng: random.Random) -> str:
        long = rng.randint(max(low, 2), high)
        return stack(*rng.sample([long, rng.randint(1, long - 1)], 2))

    return draw


def any_tall(rng: random.Random) -> str:
    short = between(rng, 10, 500)
    return f"{between(rng, 10_000, 10_000_000 // short)}x{short}"


def any_tall_or_wide(rng: random.Random) -> str:
    return "x".join(rng.sample(any_tall(rng).split("x"), 2))


FACTOR = "cholesky solve inv qr"
SPECTRAL = "eigh eigvalsh svd svdvals pinv matrix_rank cond"
EVERY = f"{FACTOR} det slogdet {SPECTRAL}"
OBLONG = "qr svd svdvals pinv"
SOLVES = "solve_triangular lu_solve cho_solve"
REAL = FLOATS[:2]
PRODUCT = "{m}x{k},{k}x{n}"


def stack_class(low: int, high: int, goal: tuple[int, int], square: str, oblong: str) -> WorkClass:
    blocks = (
        Block(EVERY, square, any_stack(low, high)),
        Block(OBLONG, oblong, any_oblong_stack(low, high)),
    )
    return WorkClass(f"Stacks, n {low}–{high}", goal, blocks)


CLASSES = {
    "stack-8": stack_class(1, 8, (15, 5), stacks(2, 3, 5, 8), stack(7, 4)),
    "stack-32": stack_class(9, 32, (7, 3), stacks(11, 16, 29), stack(12, 21)),
    "stack-128": stack_class(33, 128, (3, 2), stacks(37, 64, 113), stack(90, 41)),
    "small": WorkClass("One matrix, n ≤ 40", (2, 1), (
        Block(f"matmul {EVERY}", "3 10 37", sizes("{n}", n=(1, 40))),
    )),
    "medium": WorkClass("One matrix, n 41–127", None, (
        Block(f"{FACTOR} {SPECTRAL}", "57 101", sizes("{n}", n=(41, 127))),
    )),
    "factor": WorkClass("Large factorisations", (2, 1.3), (
        Block(FACTOR, "131 300 617 1024", sizes("{n}", n=(128, 2500))),
        Block(FACTOR, "2048", sizes("{n}", n=(2000, 4096)), REAL),
        Block("qr", "100003x20 10007x300 70x30011", any_tall_or_wide),
    )),
    "spectral": WorkClass("Large spectral functions", (2, 1.5), (
        Block(SPECTRAL, "131 300 617", sizes("{n}", n=(128, 1000))),
        Block("eigh eigvalsh svd svdvals", "1201", sizes("{n}", n=(1000, 2000)), REAL),
        Block("svd svdvals pinv", "50021x30 150x8009", any_tall_or_wide),
    )),
    "matmul": WorkClass("Large matmul", (1.1, 1), (
        Block("matmul", "301 512 777 1024 1201 1500 1999 2048", sizes("{n}", n=(256, 2500))),
        Block("matmul", "1900x700,700x1100 600x3001,3001x900",
              sizes(PRODUCT, m=(256, 2500), k=(256, 2500), n=(256, 2500))),
    )),
    "matmul-other": WorkClass("Other matmul", (2, 1), (
        Block("matmul", "2003x1501,1501 1501,1501x2003 1000003,1000003",
              sizes("{m}x{k},{k}", m=(50, 4096), k=(50, 4096))),
        Block("matmul", "5x1500,1500x2001 27x1024,1024x1024 50021x100,100x7 9001x300,300x20",
              sizes(PRODUCT, m=(2, 32), k=(100, 4096), n=(100, 4096))),
        Block("matmul", "9x200003,200003x13 1501x6,6x1201 67 150",
              sizes(PRODUCT, m=(2, 4096), k=(2, 4096), n=(2, 255))),
        Block("matmul", stacks(3, 4, 7, 13, 32, 90), any_stack(2, 128)),
        Block("matmul", "20001x3x3,20001x3x1 9001x6x6,6x6 6x6,9001x6x6 501x24x24,501x24x1",
              sizes("{c}x{n}x{n},{c}x{n}x1", c=(100, 20000), n=(2, 16))),
        Block("gram", "100003x17 20011x200", any_tall),
        Block("tensordot", "40x50x60,60x70", sizes("{m}x{m}x{k},{k}x{k}", m=(8, 99), k=(8, 200))),
        Block("matmul", "401 300 257 450 333 280", sizes("{n}", n=(41, 500)),
              ("int32", "int64", "float16", "int8", "int16", "bfloat16")),
        Block("gemm_int32", "64x1024,1024x1000 500", sizes("{n}", n=(41, 700)), ("int8",)),
    )),
    "epilogue": WorkClass("Bias and ReLU, against our bare product", (0.95, 0.95), (
        Block("gemm_relu", "64x256,256x1024 1001x300,300x517 1024",
              sizes(PRODUCT, m=(32, 2000), k=(128, 2000), n=(128, 2000)), REAL[::-1]),
    ), peers=("bare",)),
    "pack": WorkClass("Packed weights, against our bare product", (1.2, 1), (
        Block("packed_matmul", "64x256,256x1024 37x769,769x769 128x1024,1024x1024",
              sizes(PRODUCT, m=(16, 128), k=(128, 2000), n=(128, 2000)), ("float32",)),
    ), peers=("bare",)),
    "eig": WorkClass("General eigenproblems", (1, 1), (
        Block("eig eigvals", f"2001x4x4 {stack(30)} 19 101 301", sizes("{n}", n=(2, 500))),
        Block("eig eigvals", "901", sizes("{n}", n=(500, 1000)), REAL),
    )),
    "solves-stack": WorkClass("Least squares and factored solves, n ≤ 16", (5, 5), (
        Block(SOLVES, stacks(3, 7, 16), any_stack(2, 16)),
        Block("lstsq", f"{stack(8, 3)} {stack(16, 9)} {stack(5, 11)}", any_oblong_stack(2, 16)),
    )),
    "solves-large": WorkClass("Least squares and factored solves, larger", (1.5, 1.5), (
        Block(SOLVES, "1501 301x301,301x40 1024x1024,1024x777",
              sizes("{n}x{n},{n}x{k}", n=(128, 2048), k=(1, 1000))),
        Block("lstsq", "50021x30 3001x400 200x1501", any_tall_or_wide),
    )),
    "jacobi": WorkClass("Jacobi SVD, against gejsv", (1, 1), (
        Block("svd_jacobi", "12 50 131 300 2003x60", sizes("{n}", n=(4, 400)), REAL),
        Block("eigh_jacobi", "12 131", sizes("{n}", n=(4, 200))),
    )),
    "vectors": WorkClass("Norms, vecdot and cross", None, (
        Block("vector_norm vecdot", "300007x3 100003x8 30011x33 3000017",
              sizes("{m}x{n}", m=(10_000, 300_000), n=(2, 32))),
        Block("cross", "300007x3 10007x3", sizes("{m}x3", m=(10_000, 1_000_000))),
        Block("matrix_norm", stacks(3, 13), any_stack(2, 32)),
    )),
    "other": WorkClass("Other functions and options", None, (
        Block("qr_r qr_complete svd_full lu lu_factor cho_factor cond_1 matrix_power",
              f"{stack(6)} 21 301", sizes("{n}", n=(2, 500))),
        Block("matrix_norm_1 vector_norm_1 vector_norm_inf trace diagonal matrix_transpose",
              f"{stack(6)} 21x21 901x901", sizes("{n}x{n}", n=(2, 2000))),
        Block("outer", "21 901", sizes("{m},{n}", m=(2, 2000), n=(2, 2000))),
    )),
    "programs": WorkClass("Whole programs, against NumPy", (2.5, 1.1), tuple(
        Block(name, str(size), sizes("{n}", n=(size // 2, size * 2)), (dtype,))
        for name, (_, dtype, size) in PROGRAMS.items()
    ), peers=("numpy",)),
}  # fmt: skip


def classify(cell: Cell) -> str:
    """The class that a cell counts towards."""
    family = cell.operation.family
    m, n, k = cell.dimensions
    side, stacked = max(m, n), cell.count > 1
    if family == "product":
        if stacked or cell.dtype not in FLOATS or cell.function != "matmul":
            return "matmul-other"
        return (
            "matmul" if min(m, n, k) >= 256 else "small" if max(side, k) <= 40 else "matmul-other"
        )
    if family == "solver":
        return "solves-stack" if stacked and side <= 16 else "solves-large"
    if family not in ("factor", "spectral"):
        return {"vector": "vectors", "program": "programs"}.get(family, family)
    if stacked:
        limits = {"stack-8": 8, "stack-32": 32, "stack-128": 128}
    else:
        limits = {"small": 40, "medium": 127}
    return next((name for name, limit in limits.items() if side <= limit), family)
