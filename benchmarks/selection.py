"""Turns the command line's filters into a list of cells."""

import itertools
import random
from argparse import Namespace
from collections.abc import Iterator

from benchmarks.anywhere import any_cell, is_affordable
from benchmarks.cells import Cell
from benchmarks.classes import CLASSES, FACTOR, SPECTRAL, Block, classify, stack
from benchmarks.libraries import form
from benchmarks.operations import OPERATIONS, PROGRAMS

Problem = tuple[str, str, str]  # function, dtype, shapes


def select(args: Namespace) -> list[Cell]:
    styles = list(itertools.product(args.layout, args.interface))
    if args.random:
        return list(random_cells(args, styles))
    if args.anywhere:
        return list(cells_anywhere(args, styles))
    shapes = args.shape + [stack(n) for n in args.sweep]
    problems = given_problems(args, shapes) if shapes else default_problems(args)
    cells = (Cell.parse(*problem, *style) for problem in problems for style in styles)
    return [cell for cell in dict.fromkeys(cells) if wanted(cell, args)]


def wanted(cell: Cell, args: Namespace) -> bool:
    return cell.makes_sense and bool(form("lanewise", cell)) and classify(cell) in args.classes


def functions_of(block: Block, args: Namespace) -> list[str]:
    return [name for name in block.functions.split() if name in (args.function or [name])]


def given_problems(args: Namespace, shapes: list[str]) -> Iterator[Problem]:
    for function in args.function or f"matmul {FACTOR} {SPECTRAL}".split():
        usual = PROGRAMS[function][1] if function in PROGRAMS else "float64"
        yield from itertools.product([function], args.dtype or [usual], shapes)


def default_problems(args: Namespace) -> Iterator[Problem]:
    for block in (block for name in args.classes for block in CLASSES[name].blocks):
        for function in functions_of(block, args):
            first_turn = block.functions.split().index(function)
            for turn, shape in enumerate(block.shapes.split(), first_turn):
                for dtype in args.dtype or [block.dtypes[turn % len(block.dtypes)]]:
                    yield function, dtype, shape


def random_cells(args: Namespace, styles: list[tuple[str, str]]) -> Iterator[Cell]:
    """`args.random` cells a class. Each class has its own stream, so it can be rerun alone."""
    for name in args.classes:
        rng = random.Random(f"{name} {args.seed}")
        choices = [
            (b, function) for b in CLASSES[name].blocks for function in functions_of(b, args)
        ]
        attempts = 100 * args.random if choices else 0  # the filters may exclude every draw
        drawn = (
            Cell.parse(
                function, rng.choice(args.dtype or b.dtypes), b.draw(rng), *rng.choice(styles)
            )
            for b, function in (rng.choice(choices) for _ in range(attempts))
        )
        yield from itertools.islice((cell for cell in drawn if wanted(cell, args)), args.random)


def cells_anywhere(args: Namespace, styles: list[tuple[str, str]]) -> Iterator[Cell]:
    """`args.anywhere` cells. The functions that have a peer take turns."""
    rng = random.Random(args.seed)
    peerless = ("program", "epilogue", "pack")
    functions = args.function or [f for f, op in OPERATIONS.items() if op.family not in peerless]
    for function in itertools.islice(itertools.cycle(functions), args.anywhere):
        drawn = (any_cell(rng, function, args.dtype, rng.choice(styles)) for _ in range(1000))
        fitting = (cell for cell in drawn if wanted(cell, args) and is_affordable(cell, args.gflop))
        yield from itertools.islice(fitting, 1)
