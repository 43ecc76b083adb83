"""`python -m lanewise` reports on eight functions, and fails if one of them is wrong."""

import subprocess
import sys

import lanewise
from lanewise import __main__ as command

FUNCTIONS = ["matmul", "solve", "cholesky", "eigh", "svd", "pinv", "matrix_rank", "cond"]


def test_prints_a_residual_and_two_times_for_each_function():
    output = subprocess.check_output([sys.executable, "-m", "lanewise"], text=True)
    rows = [line.split() for line in output.splitlines() if line.count(" ms") == 2]
    assert [row[0] for row in rows] == FUNCTIONS
    for _, _, residual, ours, _, numpys, *_ in rows:
        assert float(residual) < 30
        assert float(ours) > 0
        assert float(numpys) > 0


def test_a_wrong_result_fails_the_command(monkeypatch, capsys):
    cases = command.demonstrations(large=20, small=10)
    monkeypatch.setattr(command, "demonstrations", lambda **_: cases)
    monkeypatch.setattr(command, "best_time", lambda *_: 1.0)
    monkeypatch.setattr(lanewise.linalg, "solve", lambda a, b: b)
    assert command.main() == 1
    assert capsys.readouterr().err == "Wrong results from: solve\n"
