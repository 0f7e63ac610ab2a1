#!/usr/bin/env python3
"""Checks each `// -----` section of a file as it stands, and again with its fixes made.

  // FAULT: KIND     an error of this kind must stand at this line, and no other may
  // NOTE            a note must name this line
  // FIX: CODE       the right program has CODE in place of the line before, or none
  // ADD: CODE       the right program has CODE here
  // FLAGS: FLAGS    for `heddle check`
  // OUTPUT: TEXT    the faulty program prints this line

The right program must get no report. A section with no FAULT is right as it stands. The first
section and its report must be what docs/checking.md shows; --docs prints them for it.
"""

import re
import subprocess
import sys
from pathlib import Path

FAULTS_FOUND = 3
SIZES = r"blocks(\1, \2) threads(\3)"
DOCS = Path(__file__).parents[2] / "docs" / "checking.md"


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
            return (
                f"expected {sorted(faults)}, got status {run.returncode}\n{run.stdout}{run.stderr}"
            )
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


def document(text):
    """The body of the program as a diff from wrong to right, and its report."""
    flags = " ".join(re.findall(r"// FLAGS:(.*)", text)).split()
    diff = []
    for line in text[text.index("@main") :].splitlines()[1:-2]:
        marker = re.fullmatch(r"( *)// (FIX|ADD): ?(.*)", line[2:])
        if marker and marker[2] == "FIX":
            diff[-1] = "-" + diff[-1][1:]
        if marker and marker[3]:
            diff.append(f"+{marker[1]}{marker[3]}")
        elif not marker and not re.match(r" *(%[ci]\d+ = |return|gpu.terminator)", line):
            diff.append(" " + line[2:].split(" //")[0])
    shown = re.sub(
        r"blocks\(.*? = (%\w+), .*? = (%\w+),.*\n.*? = (%\w+),.*?\)", SIZES, "\n".join(diff)
    )
    report = re.findall(r"^<stdin>:\d+:\d+: (.*)", check(text, flags).stderr, re.MULTILINE)
    return f"```diff\n{shown}\n```\n\n```\n" + "\n".join(report) + "\n```\n"


def main():
    sections = list(split(Path(sys.argv[1])))
    example = document(sections[0])
    if "--docs" in sys.argv:
        print(example, end="")
        return 0
    problems = [problem for text in sections if (problem := find_problem(text))]
    if example not in DOCS.read_text():
        problems.append(f"{DOCS} should show:\n{example}")
    return "\n".join(problems) or 0


if __name__ == "__main__":
    sys.exit(main())
