"""The benchmark picks the cells that were asked for, and counts only right answers."""

import numpy as np
import pytest

from benchmarks import checks, report
from benchmarks.arguments import make_parser
from benchmarks.cells import FLOATS, Cell
from benchmarks.classes import CLASSES, classify
from benchmarks.libraries import FORMS, STANDARD
from benchmarks.measure import PeerCache, measure
from benchmarks.operations import OPERATIONS
from benchmarks.processes import CallError, environment
from benchmarks.selection import select

pytestmark = pytest.mark.one_isa


def cells(command):
    return select(make_parser().parse_args(command.split()))


def check_numpy(cell, spoil=lambda part: part):
    """The error that the benchmark finds in NumPy's result, after spoiling its last part."""
    operands, expected = cell.make_inputs()
    operands = cell.arrange(operands)
    names = {"np": np, "xp": np, "la": np.linalg, **dict(zip("ab", operands, strict=False))}
    result = eval(STANDARD[cell.function], names)
    result = [*result[:-1], spoil(result[-1])] if isinstance(result, tuple) else spoil(result)
    return cell.operation.check(result, *operands, *expected)


def spoil_last_matrix(part):
    if not part.ndim:
        return part * 2 + 1
    return np.concatenate([part[:-1], part[-1:] * 2 + 1])


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("function", STANDARD)
def test_checks_tell_right_from_wrong(function, dtype):
    shapes = {"tensordot": "9x3x3,3x3", "outer": "9,3"}.get(function, "9x3x3")
    cell = Cell.parse(function, dtype, shapes)
    limit = checks.tolerance(dtype)
    assert check_numpy(cell) <= limit
    assert check_numpy(cell, spoil_last_matrix) > limit
    if function != "matrix_rank":
        with np.errstate(invalid="ignore"):
            assert not check_numpy(cell, lambda part: part * np.nan) <= limit


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float16"])
@pytest.mark.parametrize("shapes", ["7", "5x7,7", "7,7x5", "3x5x7,7x2"])
def test_products_of_other_types_and_of_vectors(dtype, shapes):
    cell = Cell.parse("matmul", dtype, shapes)
    assert check_numpy(cell) <= checks.tolerance(dtype) < check_numpy(cell, spoil_last_matrix)


def test_every_function_has_a_form():
    assert FORMS["lanewise"].keys() == OPERATIONS.keys()


@pytest.mark.parametrize("name", CLASSES)
def test_default_cells_belong_to_their_class(name):
    for block in CLASSES[name].blocks:
        for function in block.functions.split():
            for shape in block.shapes.split():
                cell = Cell.parse(function, block.dtypes[0], shape)
                assert cell.makes_sense
                assert classify(cell) == name


def test_random_cells_follow_the_seed():
    drawn = cells("--random 5 --seed 1")
    assert [classify(cell) for cell in drawn] == [name for name in CLASSES for _ in range(5)]
    assert cells("--random 5 --seed 1 -c stack-8") == drawn[:5]
    assert cells("--random 5 --seed 2") != drawn


def test_filters_drop_what_does_not_apply():
    chosen = cells("-f solve qr -s 7x5 4x6x6 --layout broadcast --interface Array operator")
    assert [cell.problem for cell in chosen] == [
        "solve float64 4x6x6,4x6x1 broadcast",
        "qr float64 4x6x6 broadcast",
    ]
    assert cells("-f matmul -s 3x4,5x6 2x3x3,4x3x3") == []


def test_peers_are_held_back_only_on_request(monkeypatch):
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Haswell")
    monkeypatch.setenv("OPENBLAS_L2_SIZE", "512")
    assert not {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"} & environment(2, None).keys()
    assert environment(2, "avx2")["OPENBLAS_CORETYPE"] == "Haswell"


class FixedTimes:
    """Stands in for the libraries' processes. A library without a time gets the answer wrong."""

    def __init__(self, **seconds):
        self.seconds, self.turns = seconds, []
        self.descriptions = dict.fromkeys(FORMS, "1.0")

    def ask(self, library, method, *_):
        self.turns.append(library)
        if library not in self.seconds:
            raise CallError("wrong result")
        return (self.seconds[library], 8) if method == "start" else self.seconds[library]


def test_rounds_and_peer_cache(tmp_path):
    def measure_with(setting):
        processes = FixedTimes(lanewise=1.0, numpy=9.0, scipy=3.0, torch=4.0)
        cache = PeerCache(tmp_path / "peers.json", setting)
        cell = Cell.parse("inv", "float64", "3")
        return measure(cell, processes, cache, list(FORMS), 2, print), " ".join(processes.turns)

    record, turns = measure_with("two threads")
    assert turns == "lanewise numpy scipy torch jax lanewise scipy torch"
    assert (record["peer"], record["ratio"]) == ("scipy", 3.0)
    assert record["errors"] == {"jax": "wrong result"}
    assert report.summary([record])[1].split()[:7] == [
        "small",
        "1",
        "3.00×",
        "2×",
        "3.00×",
        "1×",
        "met",
    ]

    record, turns = measure_with("two threads")
    assert (turns, record["ratio"]) == ("lanewise lanewise", 3.0)
    assert "peer cache" in report.summary([record])[-1]
    assert "numpy" in measure_with("one thread")[1]
