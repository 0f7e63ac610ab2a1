#!/usr/bin/env python3
"""Time the kernels of core/ as executables, through the C API and through Python.

Each time is a ratio to that of `heddle run`. Run it with the Python of the build's venv.
"""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from program import run

HERE = Path(__file__).resolve().parent
# Programs whose one size is changed, to give smaller and larger inputs than were tuned for.
RESIZED = {"saxpy-small": 30_000, "saxpy-large": 20_000_000}


def list_programs() -> dict[str, str]:
    programs = {path.stem: path.read_text() for path in sorted(HERE.glob("core/*.mlir"))}
    for name, size in RESIZED.items():
        text = programs["saxpy"].replace("500000", str(size))
        programs[name] = text.replace("constant 1954", f"constant {math.ceil(size / 256)}")
    return programs


def make_arrays(signature: str, folder: Path) -> list[str]:
    arrays = []
    random = np.random.default_rng(0)
    for position, (shape, element) in enumerate(re.findall(r"memref<([\dx]+)x(\w+)>", signature)):
        sizes = shape.split("x")
        data = random.uniform(-1, 1, math.prod(map(int, sizes)))
        path = folder / f"{position}.raw"
        (data.astype("f4") if element == "f32" else (128 * data + 128).astype("i4")).tofile(path)
        arrays.append(",".join([str(path), element, *sizes]))
    return arrays


def time_start(heddle: Path, folder: Path) -> float:
    """The median seconds of a whole run of the first example."""
    executable = folder / "first"
    source = HERE.parent / "examples/first-kernel.mlir"
    subprocess.run([heddle, "build", source, "-o", executable], check=True)
    times = []
    for _ in range(200):
        start = time.perf_counter()
        subprocess.run([executable], stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def compare(name: str, text: str, build: Path, folder: Path, rounds: int) -> None:
    source, executable = folder / "program.mlir", folder / "program"
    source.write_text(text)
    subprocess.run([build / "bin/heddle", "build", source, "-o", executable], check=True)
    function, signature = re.findall(r"func.func @(\w+)\(([^)]*)\)", text)[0]
    launches = re.findall(r"%launches = arith.constant (\d+)", text)[0]
    call = [str(source), function, launches, *make_arrays(signature, folder)]
    commands = [
        [str(build / "bin/heddle"), "run", "--target", "cpu", str(source)],
        [str(executable)],
        [str(folder / "caller"), *call],
        [sys.executable, str(HERE / "interfaces/caller.py"), *call],
    ]
    own, *others = np.min([[run(command)[1] for command in commands] for _ in range(rounds)], 0)
    ratios = "".join(f"{other / own:12.2f}" for other in others)
    print(f"{name:16}{own / int(launches) * 1e6:10.2f}{ratios}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="Heddle's build folder")
    parser.add_argument("--rounds", type=int, default=9, help="the best of this many counts")
    parser.add_argument("--only", default="", help="a regular expression for the programs")
    options = parser.parse_args()
    build = options.build.resolve()
    # The threads of NumPy's BLAS would compete for the cores.
    os.environ.update(PYTHONPATH=str(build / "python"), OPENBLAS_NUM_THREADS="1")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        subprocess.run(
            [
                *("gcc", "-O2", HERE / "interfaces/caller.c", "-o", folder / "caller"),
                *(f"-I{HERE.parent}/include", f"-L{build}/lib", f"-Wl,-rpath,{build}/lib"),
                *("-lheddle", "-lm"),
            ],
            check=True,
        )
        print(f"{'':16}{'run, us':>10}{'executable':>12}{'C API':>12}{'Python':>12}")
        for name, text in list_programs().items():
            if re.search(options.only, name):
                compare(name, text, build, folder, options.rounds)
        print(f"an executable runs in {time_start(build / 'bin/heddle', folder) * 1e3:.1f} ms")


if __name__ == "__main__":
    main()
