#!/usr/bin/env python3
"""Deletes each barrier, wait and registration of right programs in turn, and checks the mutants.

A token that an op depends on counts as a wait. A mutant is still right if what it lost is a wait
for no work. Any other that gets no report fails the run.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

FAULTS_FOUND = 3
STATEMENT = re.compile(r"\s*(gpu\.barrier|gpu\.wait|gpu\.host_register|async\.await)\b")
DEPENDENCIES = re.compile(r"(?:\basync|gpu\.wait|async\.execute) \[([^]]+)\]")


def list_tokens(line):
    found = DEPENDENCIES.search(line.split("//")[0])
    return found[1].split(", ") if found else []


def is_idle(token, lines):
    """Whether no work leads to the token. A buffer is there as soon as gpu.alloc returns."""
    for number in reversed(range(len(lines))):
        if maker := re.match(rf"\s*(?:%\w+, )?{re.escape(token)} = (\S+)", lines[number]):
            return maker[1] in ("gpu.wait", "gpu.alloc") and all(
                is_idle(earlier, lines[:number]) for earlier in list_tokens(lines[number])
            )
    return False


def mutate_line(line):
    """Pairs of what is left of the line, and the tokens that it no longer waits for."""
    tokens = list_tokens(line)
    if STATEMENT.match(line):
        yield "", tokens
        if len(tokens) == 1:
            return
    for token in tokens:
        rest = ", ".join(other for other in tokens if other != token)
        yield line.replace(f"[{', '.join(tokens)}]", f"[{rest}]", 1), [token]


def check(heddle, lines):
    command = [heddle, "check", "-O0", "-"]
    text = "\n".join(lines)
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=300)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--heddle", default="heddle")
    options = parser.parse_args()

    reported = still_right = failed = 0
    for path in options.files:
        lines = path.read_text().splitlines()
        original = check(options.heddle, lines)
        if original.returncode != 0:
            sys.exit(f"{path} is not right:\n{original.stderr}")
        for number, line in enumerate(lines):
            for rest, lost in mutate_line(line):
                run = check(options.heddle, [*lines[:number], rest, *lines[number + 1 :]])
                if run.returncode == FAULTS_FOUND:
                    reported += 1
                elif run.returncode == 0 and lost and all(is_idle(t, lines[:number]) for t in lost):
                    still_right += 1
                else:
                    failed += 1
                    print(f"{path}:{number + 1}: status {run.returncode} with {rest.strip()!r}")
    print(f"{reported} reported, {still_right} still right, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
