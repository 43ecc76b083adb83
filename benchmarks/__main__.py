"""`python -m benchmarks`: choose cells, measure them, and report."""

import argparse
import contextlib
import json
import os
import shlex
import signal
import sys
from functools import partial

import threadpoolctl

from benchmarks import report
from benchmarks.arguments import make_parser
from benchmarks.cells import Cell
from benchmarks.measure import PeerCache, Record, measure
from benchmarks.processes import CallError, Processes
from benchmarks.selection import select


def show_progress(text: str, library: str = "") -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text} {library}\r", end="", file=sys.stderr, flush=True)


def run(cells: list[Cell], args: argparse.Namespace) -> list[Record]:
    """Print each cell as it is measured. An interrupted run still sums up and saves."""
    setting = f"{args.threads} threads, instruction set {args.isa or 'not pinned'}"
    processes, cache = Processes(args.threads, args.isa), PeerCache(args.peer_cache, setting)
    records: list[Record] = []
    peak: dict[str, float] = {}
    with contextlib.closing(processes), contextlib.suppress(KeyboardInterrupt):
        with contextlib.suppress(CallError):
            peak = processes.ask("lanewise", "peak")
        peaks = ", ".join(f"{value:.0f} GFLOP/s {name}" for name, value in peak.items())
        print(f"{len(cells)} cells, {setting}, FMA peak {peaks or 'unknown'}\n{report.HEADING}")
        for number, cell in enumerate(cells, 1):
            progress = partial(show_progress, f"[{number}/{len(cells)}] {cell.problem}")
            record = measure(cell, processes, cache, args.peers, args.rounds, progress)
            record["peak"] = report.share_of_peak(record, peak)
            records.append(record)
            show_progress("")
            print(report.cell_line(record), flush=True)
    reused = {peer for record in records for peer in record["cached"]}
    libraries = {peer: f"{cache.descriptions[peer]}, cached" for peer in sorted(reused)}
    libraries |= processes.descriptions
    if args.json:
        command = shlex.join(["python", "-m", "benchmarks", *sys.argv[1:]])
        about = {"command": command, "setting": setting, "peak": peak, "libraries": libraries}
        args.json.write_text(json.dumps({**about, "cells": records}, indent=1))
    print("", *report.summary(records), "", *map(": ".join, libraries.items()), sep="\n")
    return records


def main() -> None:
    parser = make_parser()
    args = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    args.threads = cores if args.threads is None else args.threads
    if not 1 <= args.threads <= cores:
        parser.error(f"--threads must be from 1 to {cores}, the number of cores")
    for path in filter(None, (args.json, args.peer_cache)):
        if not path.parent.is_dir():
            parser.error(f"there is no folder {path.parent}")
    if not (cells := select(args)):
        parser.error("no cell fits these filters: check the shapes and types, or give --shape")
    if args.list:
        print(*(f"{cell.problem} {cell.interface}" for cell in cells), sep="\n")
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threadpoolctl.threadpool_limits(1)  # reference results must leave no thread spinning here
    records = run(cells, args)
    if len(records) < len(cells):
        sys.exit(f"Interrupted after {len(records)} of {len(cells)} cells.")
    sys.exit(any("lanewise" in record["errors"] for record in records))


if __name__ == "__main__":
    main()
