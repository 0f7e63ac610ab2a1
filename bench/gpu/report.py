#!/usr/bin/env python3
"""Test and time Heddle on this machine's GPU. Run it in the folder that bundle.py packs.

The exit status is 1 if anything failed or had no time left to run, or if there was no device.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from program import RunError, race

HERE = Path(__file__).resolve().parent
RUN = ["heddle", "run", "--target", "cuda"]
RUN_VULKAN = ["heddle", "run", "--target", "vulkan"]
DEADLINE = time.monotonic() + 470
JOBS = min(os.cpu_count() or 1, 8)
ROUNDS = 2
# The library is CUB, or for a product cuBLAS.
PEERS = ("upstream", "library")
RANDOM_KERNELS = 300


def allow(seconds: float) -> float:
    return max(0.0, min(seconds, DEADLINE - time.monotonic()))


def execute(command: Sequence[str | Path], seconds: float, text: str = "") -> tuple[str, str]:
    """What the command prints, and what went wrong if anything did."""
    try:
        done = subprocess.run(
            command, input=text, capture_output=True, text=True, timeout=allow(seconds), check=False
        )
    except subprocess.TimeoutExpired:
        return "", "out of time"
    return done.stdout, (done.stderr + done.stdout)[:1500] or "failed" if done.returncode else ""


def list_tests() -> dict[Path, str]:
    """The programs that lit runs on every target, by the file that has their CHECK lines."""
    tests = {}
    for path in sorted(HERE.glob("test/*/*.mlir")):
        text = path.read_text()
        if "%check-threads" in text:
            tests[path] = text + (HERE / "test/Run/Inputs/threads.mlir").read_text()
        elif any(f"%check-{kind}" in text for kind in ("targets", "gpu", "offload")):
            tests[path] = text
    return tests


def run_tests(title: str, command: list[str], tests: dict[Path, str], checks: bool = True) -> bool:
    def find_problem(path: Path) -> str:
        output, problem = execute(
            [*command, *["--offload"] * ("%check-offload" in tests[path]), "-"], 60, tests[path]
        )
        return problem or (execute(["FileCheck", path], 10, output)[1] if checks else "")

    with ThreadPoolExecutor(JOBS) as pool:
        problems = dict(zip(tests, pool.map(find_problem, tests), strict=True))
    failed = {path: problem for path, problem in problems.items() if problem}
    for path, problem in failed.items():
        print(f"FAIL {path.name}: {problem}")
    print(f"{title}: {len(tests) - len(failed)} passed, {len(failed)} failed")
    return not failed


def compare_random(target: str) -> bool:
    output, problem = execute(
        [
            *(sys.executable, "-B", HERE / "test/Random/compare_engines.py", "--no-shrink"),
            *(f"--flags=--target {target}", f"--count={RANDOM_KERNELS}", f"--jobs={JOBS}"),
            *("--timeout=30", "--failures", HERE / "failures"),
            *["--loose-division"] * (target == "vulkan"),
        ],
        90,
    )
    print(f"random kernels on {target}: {problem or output.strip()}")
    return not problem


def test() -> bool:
    return all([run_tests("tests on cuda", RUN, list_tests()), compare_random("cuda")])


def test_vulkan() -> bool:
    tests = {
        path: text
        for path, text in list_tests().items()
        if not re.search(r"%check-gpu|NOT-ON:.* vulkan", text)
    }
    return all([run_tests("tests on vulkan", RUN_VULKAN, tests), compare_random("vulkan")])


def sanitize() -> bool:
    if not shutil.which("compute-sanitizer"):
        print("compute-sanitizer: skipped, since it is not on the PATH")
        return True
    # The runtime asks the driver about pointers that it may not know.
    sanitizer = ["compute-sanitizer", "--error-exitcode=1", "--report-api-errors=no"]
    tests = {path: text for path, text in list_tests().items() if "NO-SANITIZER" not in text}
    results = [
        run_tests(tool, [*sanitizer, f"--tool={tool}", *RUN], tests, checks=False)
        for tool in ("memcheck", "racecheck", "synccheck")
    ]
    return all(results)


def time_program(program: Path, target: str) -> dict[str, float]:
    """The best seconds of Heddle, and of each peer that the bundle has."""
    flags = ["--target", target, *["--offload"] * program.name.startswith("matmul")]
    commands = {"heddle": ["heddle", "run", *flags, str(program)]}
    for peer in PEERS if target == "cuda" else ():
        if (twin := program.with_suffix(f".{peer}")).exists():
            commands[peer] = [str(twin)]
    return race(commands, ROUNDS, lambda: allow(30))


def measure(target: str) -> bool:
    peers = "".join(f"{peer:>10}{'':8}" for peer in PEERS if target == "cuda")
    print(f"{'us per launch':<30}{target:>10}{peers}")
    passed = True
    for name, launches in json.loads((HERE / "bench/launches.json").read_text()).items():
        if target == "vulkan" and not name.startswith(("workload", "launch")):
            continue
        try:
            best = time_program(HERE / f"bench/{name}.mlir", target)
        except RunError as error:
            is_refused = "but a subgroup has" in str(error)
            print(f"{'skipped' if is_refused else 'FAIL'} {name}: {error}")
            passed &= is_refused
            continue
        line = f"{name:<30}{best['heddle'] / launches * 1e6:10.2f}"
        for seconds in map(best.get, PEERS):
            line += (
                f"{seconds / launches * 1e6:10.2f}{seconds / best['heddle']:7.2f}x"
                if seconds
                else " " * 18
            )
        print(line.rstrip(), flush=True)
    return passed


def run_part(name: str, devices: str) -> bool | None:
    """Whether it passed, or None if its device is not there."""
    target, run = PARTS[name]
    device = next(line for line in devices.splitlines() if line.startswith(target))
    if "unavailable" in device:
        print(f"{name}: skipped, since there is no {target} device")
        return None
    return run()


PARTS: dict[str, tuple[str, Callable[[], bool]]] = {
    "tests": ("cuda", test),
    "timings": ("cuda", partial(measure, "cuda")),
    "vulkan-tests": ("vulkan", test_vulkan),
    "vulkan-timings": ("vulkan", partial(measure, "vulkan")),
    "sanitizer": ("cuda", sanitize),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="run just this part")
    chosen = parser.parse_args().only or PARTS
    for variable, part in (("PATH", "bin"), ("LD_LIBRARY_PATH", "lib")):
        folders = [str(HERE / part), os.environ.get(variable, "")]
        os.environ[variable] = os.pathsep.join(filter(None, folders))

    devices, problem = execute(["heddle", "devices"], 60)
    print(problem or devices, flush=True)
    if problem:
        return 1
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        results = {run_part(name, devices) for name in chosen}
    return 0 if results - {None} == {True} else 1


if __name__ == "__main__":
    sys.exit(main())
