"""The lines that a run prints: one for each cell, and one for each class."""

from statistics import geometric_mean

from benchmarks.classes import CLASSES
from benchmarks.measure import Record

ROW = "{:<62} {:>9}  {:<6} {:>9} {:>7} {:>5} {:>6}"
HEADING = ROW.format("cell", "lanewise", "peer", "time", "ratio", "peak", "GB/s")


def duration(seconds: float) -> str:
    scale, unit = next(u for u in ((1, "s"), (1e-3, "ms"), (0, "µs")) if seconds >= u[0])
    return f"{seconds / (scale or 1e-6):#.3g}".rstrip(".") + f" {unit}"


def label(record: Record) -> str:
    unusual = [
        record[key] for key in ("layout", "interface") if record[key] not in ("C", "ndarray")
    ]
    return " ".join([record["function"], record["dtype"], record["size"], *unusual])


def share_of_peak(record: Record, peak: dict[str, float]) -> float | None:
    precisions = {"float32": "single", "complex64": "single", "float64": "double"}
    limit = peak.get((precisions | {"complex128": "double"}).get(record["dtype"], ""))
    seconds = record["seconds"].get("lanewise")
    return (
        record["flops"] / seconds / 1e9 / limit if limit and seconds and record["flops"] else None
    )


def cell_line(record: Record) -> str:
    seconds, peer = record["seconds"], record["peer"]
    if "lanewise" not in seconds:
        return f"{label(record):<62} FAILED {record['errors']['lanewise']}"
    line = ROW.format(
        label(record),
        duration(seconds["lanewise"]),
        f"{peer}{'*' * (peer in record['cached'])}" if peer else "-",
        duration(seconds[peer]) if peer else "-",
        f"{record['ratio']:.2f}×" if peer else "-",
        f"{record['peak']:.0%}" if record["peak"] else "-",
        f"{record['bytes'] / seconds['lanewise'] / 1e9:.1f}",
    )
    return line + (f"  (no result from {', '.join(record['errors'])})" if record["errors"] else "")


def by_class(records: list[Record]) -> dict[str, list[Record]]:
    groups = {name: [r for r in records if r["class"] == name] for name in CLASSES}
    return {name: group for name, group in groups.items() if group}


def ranked(records: list[Record]) -> list[Record]:
    """The cells that have a ratio, worst first."""
    return sorted((r for r in records if r["ratio"]), key=lambda r: r["ratio"])


def summary(records: list[Record]) -> list[str]:
    row = "{:<13} {:>5} {:>7} {:>6} {:>7} {:>6}  {:<7} {}"
    lines = [row.format("class", "cells", "mean", "goal", "worst", "goal", "", "worst cell")]
    for name, group in by_class(records).items():
        failed = sum("lanewise" in record["errors"] for record in group)
        note = f" ({failed} FAILED)" if failed else ""
        if not (rated := ranked(group)):
            lines.append(row.format(name, len(group), *"----", "", note))
            continue
        mean, worst = geometric_mean(r["ratio"] for r in rated), rated[0]["ratio"]
        goals, verdict = ["-", "-"], ""
        if goal := CLASSES[name].goal:
            goals = [f"{value:g}×" for value in goal]
            verdict = "met" if mean >= goal[0] and worst >= goal[1] and not failed else "missed"
        figures = f"{mean:.2f}×", goals[0], f"{worst:.2f}×", goals[1]
        lines.append(row.format(name, len(group), *figures, verdict, label(rated[0]) + note))
    if len(ranked(records)) > 30:
        lines += ["", "The ten worst cells", *map(cell_line, ranked(records)[:10])]
    if any(record["cached"] for record in records):
        lines += ["", "* From the peer cache: measured in an earlier run, not in turns with ours."]
    return lines
