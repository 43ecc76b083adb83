"""Each folder of ext/ includes only itself and those beneath it."""

import re
from pathlib import Path

EXT = Path(__file__).parents[1] / "ext"
LAYERS = ["runtime", "core", "kernels", "blas", "factor", "spectral", "stack", "ops", "python"]


def includes(path):
    return re.findall(r'^#include "(.+)"', path.read_text("utf-8"), re.MULTILINE)


def test_includes_go_only_downward():
    sources = list(EXT.rglob("*.[ch]pp"))
    assert {path.relative_to(EXT).parts[0] for path in sources} == set(LAYERS)
    for path in sources:
        allowed = LAYERS[: LAYERS.index(path.relative_to(EXT).parts[0]) + 1]
        assert [name for name in includes(path) if name.split("/")[0] not in allowed] == [], path


def test_code_that_is_compiled_once_sees_no_vector_type():
    """It is shared by all the instruction sets, whose vectors differ."""
    pending, seen = [*EXT.glob("python/*.cpp"), *EXT.glob("runtime/*.cpp")], set()
    while pending:
        new = set(includes(pending.pop())) - seen
        seen |= new
        pending += [EXT / name for name in new]
    assert "stack/call.hpp" in seen and "core/native.hpp" not in seen
