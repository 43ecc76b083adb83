"""Draw a chart from the results that `python -m benchmarks --json` saved."""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.classes import CLASSES
from benchmarks.measure import Record
from benchmarks.report import by_class, ranked


def speedup(axes: Axes, records: list[Record]) -> None:
    """A bar from parity to each class's geometric mean, and a dot for every cell."""
    groups = by_class([r for r in ranked(records) if r["peer"] != "bare"])
    for row, group in enumerate(groups.values()):
        ratios = [record["ratio"] for record in group]
        mean = geometric_mean(ratios)
        axes.barh(row, mean - 1, left=1, height=0.65, color="#8fbce6")
        axes.plot(ratios, [row] * len(ratios), ".", color="#17406b", markersize=4, alpha=0.6)
        axes.text(1.01, row, f"{mean:.1f}×", transform=axes.get_yaxis_transform(), va="center")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(groups)), [CLASSES[name].title for name in groups])
    axes.invert_yaxis()
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:.3g}×")
    axes.set_xlabel("Speed-up over the fastest peer (bar: geometric mean; dots: cells)")


def per_flop(axes: Axes, records: list[Record]) -> None:
    """Our time per nominal flop against n. A step in a curve is a crossover in the wrong place."""
    curves = defaultdict(list)
    for r in records:
        if r["flops"] and "lanewise" in r["seconds"]:
            picoseconds = 1e12 * r["seconds"]["lanewise"] / r["flops"]
            curves[f"{r['function']} {r['dtype']}"].append((r["shapes"][0][-1], picoseconds))
    for name, points in curves.items():
        axes.semilogy(*zip(*sorted(points), strict=True), label=name, linewidth=1.2)
    axes.set(xlabel="n", ylabel="picoseconds per flop")
    axes.grid(which="both", alpha=0.25)
    axes.legend(frameon=False)


def main() -> None:
    charts = {"speedup": speedup, "per-flop": per_flop}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.charts", description=__doc__)
    parser.add_argument("chart", choices=charts)
    parser.add_argument("results", type=Path, nargs="+", help="one or more JSON files")
    parser.add_argument("-o", "--output", type=Path, required=True, help="an .svg or .png file")
    args = parser.parse_args()
    records = [cell for path in args.results for cell in json.loads(path.read_text())["cells"]]
    figure = Figure(figsize=(9, 5), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    charts[args.chart](axes, records)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "lanewise"}):
        figure.savefig(args.output, metadata={"Date": None})


if __name__ == "__main__":
    main()
