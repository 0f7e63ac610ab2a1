#!/usr/bin/env python3
"""Measures the error of math functions in kernels, and holds it to CUDA's bounds.

Each function gets 2^32 / STRIDE operands, and edge cases. For an f32 function of one
operand they sweep the bit patterns; the others are random. Each line of output has the
largest error in ULP, a digest of all results, and the operands with that error.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from string import Template

INPUTS = Path(__file__).parent / "Inputs"

# The CUDA programming guide's, for f32 and for f64. It counts steps from the correctly
# rounded result, which allows half an ULP more. Only rsqrt needs that half.
BOUNDS = {
    "exp": (2, 1), "exp2": (2, 1), "expm1": (1, 1),
    "log": (1, 1), "log2": (1, 1), "log10": (2, 1), "log1p": (1, 1),
    "pow": (4, 2), "rsqrt": (2, 1.5), "cbrt": (1, 1), "erf": (2, 2), "erfc": (4, 5),
    "sin": (2, 2), "cos": (2, 2), "tan": (4, 2),
    "asin": (2, 2), "acos": (2, 2), "atan": (2, 2), "atan2": (3, 2),
    "sinh": (3, 2), "cosh": (2, 1), "tanh": (2, 1),
    "asinh": (3, 3), "acosh": (4, 3), "atanh": (3, 2),
}  # fmt: skip
ELEMENTS = ("f32", "f64")

REFERENCE = Template("""
      %wide_x = arith.extf %x : f32 to f64
      %wide_y = arith.extf %y : f32 to f64
      %exact = $op $operands : f64
      memref.store %exact, %wide[%i] : !wide""")


def get_arity(function: str) -> int:
    return 2 if function in ("atan2", "pow") else 1


def make_program(function: str, element: str) -> str:
    op = "math.powf" if function == "pow" else f"math.{function}"
    operands = ", ".join(["%x", "%y"][: get_arity(function)])
    reference = REFERENCE.substitute(op=op, operands=operands.replace("%", "%wide_"))
    return Template((INPUTS / "accuracy.mlir").read_text()).substitute(
        type=element, op=op, operands=operands, reference=reference if element == "f32" else ""
    )


def measure(options: argparse.Namespace, function: str, element: str) -> list[str]:
    """The report of each engine."""
    macros = {
        "FUNCTION": function,
        "ARITY": get_arity(function),
        "BITS": element[1:],
        "STRIDE": options.stride,
        "SEED": options.seed,
    }
    with tempfile.TemporaryDirectory() as folder:
        judge = f"{folder}/judge.so"
        command = [options.cc, "-O2", "-shared", "-fPIC", str(INPUTS / "judge.c"), "-lm"]
        defines = [f"-D{name}={value}" for name, value in macros.items()]
        subprocess.run([*command, *defines, "-o", judge], check=True)
        return [
            subprocess.check_output(
                [options.heddle, "run", "--engine", engine, "--shared-libs", judge, "-"],
                input=make_program(function, element),
                text=True,
            ).strip()
            for engine in options.engines.split(",")
        ]


def main() -> int:
    known = [f"{function}.{element}" for element in ELEMENTS for function in BOUNDS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("functions", nargs="*", help="such as exp.f32; all by default")
    parser.add_argument("--stride", type=int, default=1009, help="1 tries every f32")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--engines", default="vector", help="several must give the same bits")
    parser.add_argument("--heddle", default="heddle")
    parser.add_argument("--cc", default="cc")
    options = parser.parse_args()
    if options.stride < 1:
        parser.error("the stride must be positive")
    if unknown := set(options.functions) - set(known):
        parser.error(f"no bound is known for {', '.join(sorted(unknown))}")

    failures = 0
    for name in options.functions or known:
        function, element = name.split(".")
        reports = measure(options, function, element)
        verdict = "ok"
        # No error at all means that nothing was compared.
        if not 0 < float(reports[0].split()[0]) <= BOUNDS[function][ELEMENTS.index(element)]:
            verdict = "INACCURATE"
        elif len(set(reports)) > 1:
            verdict = "ENGINES DIFFER"
        failures += verdict != "ok"
        print(f"{name:10} {verdict} {reports[0]}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
