#!/usr/bin/env python3
"""Runs each row of rows.mlir on each target, and prints the table of docs/targets.md.

A cell says `yes` if the output is the reference engine's with as many lanes, and `no` if the
program is refused at a line. Anything else is an error.
"""

import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
TARGETS = {
    "CPU": ("--target cpu", 32),
    "NVIDIA": ("--as sm_90", 32),
    "AMD, 64 lanes": ("--as gfx942", 64),
    "AMD, 32 lanes": ("--as gfx1100", 32),
    "Vulkan": ("--target vulkan", 8),
}


def run(flags: str, program: str) -> subprocess.CompletedProcess[str]:
    command = ["heddle", "run", "-O0", *flags.split(), "-"]
    return subprocess.run(command, input=program, capture_output=True, text=True, check=False)


def make_row(label: str, program: str) -> str:
    wanted = {lanes: run(f"--subgroup-size {lanes}", program) for lanes in (8, 32, 64)}
    cells = [label]
    for flags, lanes in TARGETS.values():
        done = run(flags, program)
        if done.returncode == 0 and done.stdout and done.stdout == wanted[lanes].stdout:
            cells.append("yes")
        elif wanted[32].returncode == 0 and re.match(
            r"<stdin>:.*error: (?!.*faulted)", done.stderr
        ):
            cells.append("no")
        else:
            sys.exit(f"{label}, {flags}:\n{done.stderr}{done.stdout}\n{wanted[lanes].stdout}")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    harness, *rows = re.split(
        r"^// ROW: (.*)\n", (HERE / "Inputs/rows.mlir").read_text(), flags=re.M
    )
    print(f"| Ops | {' | '.join(TARGETS)} |\n|{'---|' * (len(TARGETS) + 1)}")
    for label, body in zip(rows[::2], rows[1::2], strict=True):
        print(make_row(label, harness.replace("// BODY", body)))


if __name__ == "__main__":
    main()
