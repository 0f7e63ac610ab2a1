#!/usr/bin/env python3
"""Runs random race-free kernels, and demands the same bits as from the reference engine.

Kernel number N is the same in every run, so `--seed N --count 1` repeats it.
"""

import argparse
import shlex
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from generate import make_kernel, print_program
from ir import Kernel, Statement

KERNELS_PER_PROGRAM = 10
VECTOR = "--engine vector"
# -O0 compiles several times faster, and leaves less in common between the two runs.
REFERENCE = "--engine reference -O0"
ASK_FOR_LANES = """func.func @main() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %lanes = gpu.subgroup_size : index
    gpu.printf "%d", %lanes : index
    gpu.terminator
  }
  return
}"""


def count_lanes(options: argparse.Namespace) -> int:
    """Asks the target that is being tested for the size of its subgroups."""
    command = [options.heddle, "run", *shlex.split(options.flags), "-"]
    return int(subprocess.check_output(command, input=ASK_FOR_LANES, text=True))


def find_problem(options: argparse.Namespace, kernels: list[Kernel]) -> tuple[str, str] | None:
    """What kind of thing goes wrong, if any, and the details."""
    program, outputs = print_program(kernels), []
    for flags in (options.flags, f"{REFERENCE} --subgroup-size {options.lanes}"):
        command = [options.heddle, "run", *shlex.split(flags), "-"]
        try:
            run = subprocess.run(
                command, input=program, capture_output=True, text=True, timeout=options.timeout
            )
        except subprocess.TimeoutExpired:
            return f"`{flags}` hangs", ""
        if run.returncode != 0 or len(run.stdout.split()) != len(kernels):
            return f"`{flags}` fails", "\n".join(run.stderr.splitlines()[:3])
        outputs.append(run.stdout.strip())
    return None if outputs[0] == outputs[1] else ("the results differ", " != ".join(outputs))


def shrink(options: argparse.Namespace, kernel: Kernel, kind: str) -> None:
    """Drops the statements that the problem does not need."""

    def drop(statements: list[Statement]) -> None:
        for statement in statements:
            statement.dropped = True
        problem = find_problem(options, [kernel])
        if problem and problem[0] == kind:
            return
        for statement in statements:
            statement.dropped = False
        halve(statements if len(statements) > 1 else statements[0].children())

    def halve(statements: list[Statement]) -> None:
        middle = len(statements) // 2
        for half in (statements[middle:], statements[:middle]):
            if half:
                drop(half)

    halve(kernel.body.children())


def save(options: argparse.Namespace, seeds: range, kernels: list[Kernel]) -> None:
    kind, details = find_problem(options, kernels) or ("the results differ in some runs", "")
    path = options.failures / f"{kernels[0].name}.mlir"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"// {kind.capitalize()}.\n{print_program(kernels)}")
    rerun = shlex.join([sys.argv[0], "--heddle", options.heddle, f"--flags={options.flags}"])
    rerun += f" --seed {seeds[0]} --count {len(seeds)}"
    print(f"{path}: {kind}\n{details}\nto repeat: {rerun}", flush=True)


def count_failures(options: argparse.Namespace, seeds: range) -> int:
    portable = VECTOR not in options.flags
    kernels = [make_kernel(seed, portable, options.lanes, options.divides) for seed in seeds]
    problem = find_problem(options, kernels)
    if not problem:
        return 0
    if len(seeds) > 1:
        if failures := sum(count_failures(options, range(seed, seed + 1)) for seed in seeds):
            return failures
    elif options.shrink:
        shrink(options, kernels[0], problem[0])
    save(options, seeds, kernels)
    return len(seeds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heddle", default="heddle", help="the program to test")
    parser.add_argument("--flags", default=VECTOR, help="of the run to test, as '--as sm_90'")
    parser.add_argument("--seed", type=int, default=0, help="the number of the first kernel")
    parser.add_argument("--count", type=int, default=100, help="how many kernels to run")
    parser.add_argument("--jobs", type=int, default=1, help="how many programs to run at once")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for one program")
    parser.add_argument(
        "--failures", type=Path, default=Path("failures"), help="where to save failing programs"
    )
    parser.add_argument(
        "--loose-division",
        dest="divides",
        action="store_false",
        help="leave out divf and sqrt, which Vulkan need not round exactly",
    )
    parser.add_argument("--shrink", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    options.lanes = count_lanes(options)

    seeds = range(options.seed, options.seed + options.count)
    batches = [
        seeds[i : i + KERNELS_PER_PROGRAM] for i in range(0, len(seeds), KERNELS_PER_PROGRAM)
    ]
    with ProcessPoolExecutor(options.jobs) as pool:
        failed = sum(pool.map(partial(count_failures, options), batches))
    print(f"{len(seeds) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
