#!/usr/bin/env python3
"""Measure how compile time, run time and memory grow when a program is ten times as large."""

import argparse
import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

START = """
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  %one = arith.constant 1.0 : f32
  %data = gpu.alloc host_shared () : memref<64xf32>
  gpu.memset %data, %one : memref<64xf32>, f32
"""
TILE = "memref<64xf32, #gpu.address_space<workgroup>>"


def launch(body: str = "%y = arith.addf %x0, %one : f32", op: str = "gpu.launch") -> str:
    return f"""
  {op} blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) workgroup(%tile : {TILE}) {{
    %other = arith.xori %t, %c1 : index
    %x0 = memref.load %data[%t] : memref<64xf32>
    {body}
    memref.store %y, %data[%t] : memref<64xf32>
    gpu.terminator
  }}"""


def chain(count: int, step: Callable[[int], str]) -> str:
    """A kernel in which each step makes %x(i + 1) of %x(i)."""
    return launch("\n".join([*map(step, range(count)), f"%y = arith.negf %x{count} : f32"]))


def repeat(count: int, body: str) -> str:
    return f"affine.for %i = 0 to {count} {{ {body} }}"


def ops(count: int) -> str:
    return chain(
        count, lambda i: f"%x{i + 1} = arith.{('mulf', 'subf')[i % 2]} %x{i}, %x{i // 2} : f32"
    )


def branches(count: int) -> str:
    return chain(
        count,
        lambda i: (
            f"""%p{i} = arith.cmpf olt, %x{i}, %x{i // 2} : f32
        %x{i + 1} = scf.if %p{i} -> f32 {{
          %q = memref.load %data[%t] : memref<64xf32>
          %r = arith.addf %q, %x{i} : f32
          scf.yield %r : f32
        }} else {{
          %r = arith.subf %x{i}, %one : f32
          scf.yield %r : f32
        }}"""
        ),
    )


def barriers(count: int) -> str:
    return chain(
        count // 2,
        lambda i: (
            f"""memref.store %x{i}, %tile[%t] : {TILE}
        gpu.barrier
        %o{i} = memref.load %tile[%other] : {TILE}
        gpu.barrier
        %x{i + 1} = arith.subf %o{i}, %x{i} : f32"""
        ),
    )


def buffers(count: int) -> str:
    kind = f"memref<{count}xmemref<16xf32>>"
    make = f"%m = gpu.alloc () : memref<16xf32>\n memref.store %m, %all[%i] : {kind}"
    free = f"%m = memref.load %all[%i] : {kind}\n gpu.dealloc %m : memref<16xf32>"
    return f"%all = memref.alloc() : {kind}\n{repeat(count, make)}\n{repeat(count, free)}"


def streams(count: int) -> str:
    body = """%s = gpu.wait async
      %m, %t0 = gpu.alloc async [%s] () : memref<64xf32>
      %t1 = gpu.launch async [%t0] blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
          threads(%t, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
        memref.store %one, %m[%t] : memref<64xf32>
        gpu.terminator
      }
      %t2 = gpu.dealloc async [%t1] %m : memref<64xf32>"""
    return f"{repeat(count, body)}\n gpu.wait"


CASES: dict[str, tuple[int, Callable[[int], str]]] = {
    "Ops in a kernel": (1000, ops),
    "Branches in a kernel": (30, branches),
    "Barriers in a kernel": (20, barriers),
    "Kernels in a file": (30, lambda count: launch() * count),
    "Launches": (100_000, lambda count: repeat(count, launch())),
    "Live buffers": (10_000, buffers),
    "Streams, each with a buffer": (10_000, streams),
}


def measure(command: list[str], cache: str) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes."""
    process = subprocess.Popen(command, env={**os.environ, "XDG_CACHE_HOME": cache})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure_both(command: list[str], body: str) -> list[float]:
    """Those of compiling, and then of a run from the cache."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "program.mlir")
        file.write_text(f"{START}{body}\n  return\n}}\n")
        first, compiled = measure([*command, str(file)], folder)
        seconds, megabytes = min(measure([*command, str(file)], folder) for _ in range(3))
        return [max(first - seconds, 0), compiled, seconds, megabytes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runner", default="build/bin/heddle run --target cpu")
    parser.add_argument("--only", default="", help="a regular expression for the rows")
    options = parser.parse_args()
    print("| | Number | Compile, s | Compile, MB | Run, s | Run, MB |\n" + "|---" * 6 + "|")
    for name, (count, make) in CASES.items():
        if re.search(options.only, name):
            usual, large = (
                measure_both(options.runner.split(), make(n)) for n in (count, 10 * count)
            )
            digits = (2, 0, 3, 0)
            cells = [f"{a:.{d}f} → {b:.{d}f}" for a, b, d in zip(usual, large, digits, strict=True)]
            print(f"| {name} | {count:,} → {10 * count:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
