#!/usr/bin/env python3
"""Draw each kernel's speed-up over the faster peer, from the JSON files of compare.py."""

import argparse
import json
from pathlib import Path

import matplotlib.pyplot as plt
from compare import PEERS, RUNNER
from matplotlib.ticker import NullLocator


def read_speedups(report: Path) -> dict[str, float]:
    speedups = {}
    for name, entries in json.loads(report.read_text())["kernels"].items():
        timed = [entry for entry in entries if entry["seconds"]]
        peer = min(entry["seconds"] for entry in timed if entry["who"] in PEERS)
        speedups[name] = peer / min(entry["seconds"] for entry in timed if entry["who"] == RUNNER)
    return speedups


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path, help="each gets a colour, and its name")
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()

    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(7, 5.5), layout="constrained")
    for report in arguments.reports:
        speedups = read_speedups(report)
        names = sorted(speedups, key=speedups.__getitem__, reverse=True)
        bars = axes.barh(names, [speedups[name] - 1 for name in names], left=1, label=report.stem)
        axes.bar_label(bars, [f"{speedups[name]:.2f}x" for name in names], padding=3, fontsize=8)
    axes.set_xscale("log")
    ticks = [1, 2, 4, 8, 16, 32, 64]
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.set_xlim(left=0.65)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel("Time of the faster of PoCL and Intel OpenCL / time of Heddle")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.legend()
    figure.savefig(arguments.output, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
