"""Times one cell in all libraries by turns, and remembers the peers' times if asked to."""

import json
import pickle
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.cells import Cell
from benchmarks.classes import CLASSES, classify
from benchmarks.libraries import form
from benchmarks.processes import CallError, CrashError, Processes

FAR_BEHIND = 1.5  # a peer this much slower than the best one will not catch up in later rounds
Record = dict[str, Any]


class PeerCache:
    """Each peer's time for a cell (or why it has none), by thread count and instruction set."""

    def __init__(self, path: Path | None, setting: str) -> None:
        self.path = path
        self.everything = json.loads(path.read_text()) if path and path.exists() else {}
        entry = self.everything.setdefault(setting, {"libraries": {}, "cells": {}})
        self.descriptions: dict[str, str] = entry["libraries"]
        self.cells: dict[str, dict[str, float | str]] = entry["cells"]

    def store(self, cell: Cell, outcomes: dict[str, float | str], about: dict[str, str]) -> None:
        if self.path and outcomes:
            self.cells.setdefault(cell.problem, {}).update(outcomes)
            self.descriptions.update({library: about[library] for library in outcomes})
            draft = self.path.with_name(self.path.name + ".part")  # a run may be interrupted
            draft.write_text(json.dumps(self.everything))
            draft.replace(self.path)


def measure(
    cell: Cell,
    processes: Processes,
    cache: PeerCache,
    allowed: Sequence[str],
    rounds: int,
    progress: Callable[[str], None],
) -> Record:
    """Every library's best time for the cell, or why it has none, and our ratio to the fastest."""
    peers = [p for p in CLASSES[classify(cell)].peers if p in (*allowed, "bare") and form(p, cell)]
    cached = {p: value for p, value in cache.cells.get(cell.problem, {}).items() if p in peers}
    outcomes: dict[str, float | str] = dict(cached)
    fresh = [peer for peer in peers if peer not in cached]
    uncacheable = {"bare"}  # our own code, and any library that crashes
    moved = 0

    def take_turn(library: str, method: str, *arguments: Any) -> None:
        nonlocal moved
        progress(library)
        try:
            answer = processes.ask(library, method, *arguments)
        except CallError as error:
            outcomes[library] = str(error)
            if isinstance(error, CrashError):
                uncacheable.add(library)
        else:
            if method == "start":
                outcomes[library], moved = answer[0], moved or answer[1]
            else:
                outcomes[library] = min(outcomes[library], answer)

    def times() -> dict[str, float]:
        return {name: value for name, value in outcomes.items() if isinstance(value, float)}

    def fastest_peer() -> str | None:
        return min(times().keys() - {"lanewise"}, key=times().__getitem__, default=None)

    with tempfile.NamedTemporaryFile() as inputs:
        pickle.dump(cell.make_inputs(), inputs, pickle.HIGHEST_PROTOCOL)
        inputs.flush()
        take_turn("lanewise", "start", cell, Path(inputs.name))
        if "lanewise" not in times() and not cache.path:
            fresh = []  # nothing to compare their times with
        for peer in fresh:
            take_turn(peer, "start", cell, Path(inputs.name))
    for _ in range(rounds - 1):
        for library in ("lanewise", *fresh):
            if library in times() and (
                library == "lanewise"
                or times()[library] < FAR_BEHIND * times()[str(fastest_peer())]
            ):
                take_turn(library, "time")
    cache.store(
        cell, {p: outcomes[p] for p in fresh if p not in uncacheable}, processes.descriptions
    )

    ours, best = times().get("lanewise"), fastest_peer()
    return {
        "class": classify(cell),
        **vars(cell),
        "size": cell.size,
        "flops": cell.flops,
        "bytes": moved,
        "seconds": times(),
        "errors": {name: value for name, value in outcomes.items() if isinstance(value, str)},
        "cached": sorted(cached),
        "peer": best,
        "ratio": times()[best] / ours if ours and best else None,
    }
