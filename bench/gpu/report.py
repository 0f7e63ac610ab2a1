#!/usr/bin/env python3
"""Test and time Heddle on this machine's GPU. Run it in the folder that bundle.py packs.

The exit status is 1 if anything failed, or had no time left to run.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from program import RunError, race

HERE = Path(__file__).resolve().parent
RUN = ["heddle", "run", "--target", "cuda"]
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


def test() -> bool:
    passed = run_tests("tests", RUN, list_tests())
    output, problem = execute(
        [
            *(sys.executable, "-B", HERE / "test/Random/compare_engines.py", "--no-shrink"),
            *("--flags=--target cuda", f"--count={RANDOM_KERNELS}", f"--jobs={JOBS}"),
            *("--timeout=30", "--failures", HERE / "failures"),
        ],
        90,
    )
    print(f"random kernels: {problem or output.strip()}")
    return passed and not problem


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


def time_program(program: Path) -> dict[str, float]:
    """The best seconds of Heddle, and of each peer that the bundle has."""
    commands = {"heddle": [*RUN, *["--offload"] * program.name.startswith("matmul"), str(program)]}
    for peer in PEERS:
        if (twin := program.with_suffix(f".{peer}")).exists():
            commands[peer] = [str(twin)]
    return race(commands, ROUNDS, lambda: allow(30))


def measure() -> bool:
    print(f"{'us per launch':<30}{'heddle':>10}" + "".join(f"{peer:>10}{'':8}" for peer in PEERS))
    passed = True
    for name, launches in json.loads((HERE / "bench/launches.json").read_text()).items():
        try:
            best = time_program(HERE / f"bench/{name}.mlir")
        except RunError as error:
            print(f"FAIL {name}: {error}")
            passed = False
            continue
        line = f"{name:<30}{best['heddle'] / launches * 1e6:10.2f}"
        for seconds in map(best.get, PEERS):
            line += (
                f"{seconds / launches * 1e6:10.2f}{seconds / best['heddle']:7.2f}x"
                if seconds
                else " " * 18
            )
        print(line, flush=True)
    return passed


def main() -> int:
    parts = {"tests": test, "timings": measure, "sanitizer": sanitize}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts, help="run just this part")
    chosen = parser.parse_args().only or parts
    for variable, part in (("PATH", "bin"), ("LD_LIBRARY_PATH", "lib")):
        folders = [str(HERE / part), os.environ.get(variable, "")]
        os.environ[variable] = os.pathsep.join(filter(None, folders))

    devices, problem = execute(["heddle", "devices"], 60)
    gpu = next((line for line in devices.splitlines() if line.startswith("cuda")), problem)
    print(gpu, flush=True)
    if problem or "unavailable" in gpu:
        return 1
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        results = [parts[name]() for name in chosen]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
