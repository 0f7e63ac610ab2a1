#!/usr/bin/env python3
"""Runs random loop nests as they are, offloaded, tiled and normalised, and demands one output.

Nest number N is the same in every run, so `--seed N --count 1` repeats it.
"""

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from nests import print_program

NESTS_PER_PROGRAM = 20
PLAIN = "heddle run --target cpu -O0 -"
VARIANTS = {
    "offloaded": "heddle run --target cpu --offload --profile -",
    "offloaded with --tile": "heddle run --engine reference -O0 --offload --tile 3,40,5 -",
    "offloaded to sm_90": "heddle run --as sm_90 -O0 --offload -",
    "checked": "heddle check -O0 --offload -",
    "tiled": f"heddle-opt --heddle-tile-loops=sizes=4,7,2 | {PLAIN}",
    "tiled at run time": f"heddle-opt --heddle-tile-loops=sizes=arg5,arg4 | {PLAIN}",
    "normalised": f"heddle-opt --heddle-normalize-loops | {PLAIN}",
}


def run(command, program):
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        input=program,
        capture_output=True,
        text=True,
        timeout=300,
    )


def compare(options, seeds):
    program, counts = print_program(seeds), Counter()
    expected = run(PLAIN, program)
    if expected.stdout.count("end") != len(seeds):
        sys.exit(f"seeds from {seeds[0]} do not run: {expected.stderr}")
    for name, command in VARIANTS.items():
        done = run(command, program)
        if done.returncode == 0 and done.stdout == expected.stdout:
            counts["launched"] += len(set(re.findall(r"\b(seed\d+)_kernel", done.stderr)))
            counts["refused"] += done.stderr.count("is not tiled") * (name == "tiled")
            continue
        if len(seeds) > 1:
            parts = sum((compare(options, range(seed, seed + 1)) for seed in seeds), Counter())
            if parts["failed"]:
                return parts
        path = options.failures / f"seed{seeds[0]}.mlir"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"// {command}\n{program}")
        errors = [line for line in done.stderr.splitlines() if "error" in line]
        print(f"{path}: {name}: {errors[0] if errors else 'the output differs'}", flush=True)
        return Counter(failed=len(seeds))
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, help="the folder of heddle and heddle-opt")
    parser.add_argument("--seed", type=int, default=0, help="the number of the first nest")
    parser.add_argument("--count", type=int, default=100, help="how many nests to run")
    parser.add_argument("--jobs", type=int, default=1, help="how many programs to run at once")
    parser.add_argument(
        "--failures", type=Path, default=Path("failures"), help="where to save failing programs"
    )
    options = parser.parse_args()
    if options.bin:
        os.environ["PATH"] = f"{options.bin.resolve()}{os.pathsep}{os.environ['PATH']}"

    seeds = range(options.seed, options.seed + options.count)
    batches = [seeds[i : i + NESTS_PER_PROGRAM] for i in range(0, len(seeds), NESTS_PER_PROGRAM)]
    with ProcessPoolExecutor(options.jobs) as pool:
        counts = sum(pool.map(partial(compare, options), batches), Counter())
    print(f"{len(seeds) - counts['failed']} passed, {counts['failed']} failed")
    print(f"{counts['launched']} ran a kernel; {counts['refused']} tilings were refused")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
