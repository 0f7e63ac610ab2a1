#!/usr/bin/env python3
"""Checks each `// -----` section of a file as it stands, and again with its fixes made.

  // FAULT: KIND     an error of this kind must stand at this line, and no other may
  // NOTE            a note must name this line
  // FIX: CODE       the right program has CODE in place of the line before, or none
  // ADD: CODE       the right program has CODE here
  // FLAGS: FLAGS    for `heddle check`
  // OUTPUT: TEXT    the faulty program prints this line

The right program must get no report. A section with no FAULT is right as it stands.
"""

import re
import subprocess
import sys
from pathlib import Path

FAULTS_FOUND = 3


def check(text, flags):
    command = ["heddle", "check", *flags, "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=120)


def fix(text):
    text = re.sub(r".*\n( *)// FIX:", r"\n\1", text)
    return text.replace("// ADD:", "")


def find_problem(text):
    flags = " ".join(re.findall(r"// FLAGS:(.*)", text)).split()
    lines = list(enumerate(text.splitlines(), 1))
    faults = {(n, kind) for n, line in lines for kind in re.findall(r"// FAULT: (\S+)", line)}
    if faults:
        run = check(text, flags)
        errors = re.findall(r"^<stdin>:(\d+):\d+: error: ([a-z-]+):", run.stderr, re.MULTILINE)
        noted = {int(n) for n in re.findall(r"^<stdin>:(\d+):\d+: note", run.stderr, re.MULTILINE)}
        if (
            run.returncode != FAULTS_FOUND
            or sorted((int(n), kind) for n, kind in errors) != sorted(faults)
            or not {n for n, line in lines if "// NOTE" in line} <= noted
            or not set(re.findall(r"// OUTPUT: (.*)", text)) <= set(run.stdout.splitlines())
        ):
            return f"expected {sorted(faults)}, got status {run.returncode}\n{run.stdout}{run.stderr}"
    run = check(fix(text), flags)
    if run.returncode != 0 or run.stderr:
        return f"the right program gets status {run.returncode}\n{run.stderr}"
    return None


def split(path):
    """The sections, each with its lines where the file has them."""
    skipped = 0
    for section in path.read_text().split("// -----"):
        yield "\n" * skipped + section
        skipped += section.count("\n")


if __name__ == "__main__":
    problems = [problem for text in split(Path(sys.argv[1])) if (problem := find_problem(text))]
    sys.exit("\n".join(problems) or 0)
