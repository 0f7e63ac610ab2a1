#!/usr/bin/env python3
"""Time `--offload` on the CPU: products against OpenBLAS, and loops against their launches."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from string import Template

from compare import HERE, PEERS_DIR
from program import RunError, race

# M, N and K. Only the first has been used for tuning.
PRODUCTS = [(1024, 1024, 1024), (150, 200, 72), (1000, 777, 3001), (2048, 2048, 2048)]
FUNCTION = re.compile(r"^func.func @.*?^}$", re.MULTILINE | re.DOTALL)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heddle", default="build/bin/heddle")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    heddle = [options.heddle, "run", "--target", "cpu"]

    with tempfile.TemporaryDirectory() as folder:
        program, blas = Path(folder, "program.mlir"), Path(folder, "openblas")

        def compare(name: str, text: str, peer: list[str]) -> None:
            program.write_text(text)
            best = race(
                {"loops": [*heddle, "--offload", str(program)], "peer": peer}, options.rounds
            )
            ours, theirs = best["loops"] * 1e3, best["peer"] * 1e3
            print(f"{name:<24}{ours:>12.3f}{theirs:>12.3f}{ours / theirs:>12.2f}", flush=True)

        library = PEERS_DIR / "openblas/lib"
        source = HERE / "loops/openblas.cpp"
        link = [f"-L{library}", f"-Wl,-rpath,{library}", "-lopenblas", "-static-libstdc++"]
        subprocess.run(["c++", "-std=c++23", "-O2", source, "-o", blas, *link], check=True)
        print(f"{'':<24}{'offload ms':>12}{'peer ms':>12}{'time ratio':>12}")
        product = Template((HERE / "loops/matmul.mlir").read_text())
        try:
            for m, n, k in PRODUCTS:
                text = product.substitute(m=m, n=n, k=k, type="f32")
                compare(f"matmul {m}x{n}x{k}", text, [str(blas), str(m), str(n), str(k)])
            for name in ("softmax", "stencil"):
                launch = HERE / f"core/{name}.mlir"
                loops = (HERE / f"loops/{name}.mlir").read_text()
                compare(
                    name, loops + FUNCTION.sub("", launch.read_text(), 1), [*heddle, str(launch)]
                )
        except RunError as error:
            print(error, file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
