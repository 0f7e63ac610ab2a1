#!/usr/bin/env python3
"""Time `heddle check` against Oclgrind, on one launch of a kernel, as whole processes."""

import argparse
import math
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from compare import HERE, Kernel, build_host, with_one_launch
from program import RunError, run


def time_once(command: list[str], kernel: Kernel, environment: dict[str, str]) -> float:
    start = time.perf_counter()
    checksum, _ = run(command, environment)
    seconds = time.perf_counter() - start
    if not math.isclose(checksum, kernel.checksum, rel_tol=kernel.tolerance):
        raise RunError(f"checksum {checksum}, expected {kernel.checksum}")
    return seconds


def list_peer_commands(kernel: Kernel) -> list[list[str]]:
    """Oclgrind has OpenCL 1.2, which lacks the collectives of some variants."""
    command = ["oclgrind", "--data-races", "--uninitialized", str(build_host()), str(kernel.source)]
    command += [f"kernel={kernel.name}", *kernel.host_arguments, "repeats=0"]
    return [
        [*command, f"options=-D{variant} -DINDEX=int"]
        for variant in kernel.variants
        if not variant.endswith("_GROUP")
    ]


def measure(kernel: Kernel, heddle: str, rounds: int) -> dict[str, float]:
    best: dict[str, float] = {}
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder, f"{kernel.name}.mlir")
            program.write_text(with_one_launch(kernel))
            commands = [("oclgrind", command) for command in list_peer_commands(kernel)]
            commands += [
                (f"{action} {cache}", [heddle, action, str(program)])
                for action in ("check", "run")
                for cache in ("cold", "warm")
            ]
            for label, command in commands:
                seconds = time_once(command, kernel, {"XDG_CACHE_HOME": folder})
                best[label] = min(seconds, best.get(label, math.inf))
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["block_sum", "saxpy", "transpose"])
    parser.add_argument("--heddle", default="build/bin/heddle")
    parser.add_argument("--rounds", type=int, default=5, help="the best counts (default 5)")
    arguments = parser.parse_args()
    if not shutil.which("oclgrind"):
        sys.exit("oclgrind is not installed")

    for name in arguments.names:
        try:
            best = measure(
                Kernel.load(HERE / "core" / f"{name}.cl"), arguments.heddle, arguments.rounds
            )
        except (OSError, RunError, subprocess.CalledProcessError) as error:
            sys.exit(f"{name}: {error}")
        print(f"{name}: " + ", ".join(f"{label} {s * 1e3:.0f} ms" for label, s in best.items()))
        for cache in ("cold", "warm"):
            check = best[f"check {cache}"]
            print(
                f"  {cache}: {best['oclgrind'] / check:.1f}x as fast as Oclgrind, "
                f"{check / best[f'run {cache}']:.1f}x the time of heddle run"
            )


if __name__ == "__main__":
    main()
