"""Runs tests that were written for an NVIDIA GPU and stock MLIR tools, on the CPU.

lit examples/lit -D heddle_lib=build/lib -D llvm=/usr/lib/llvm-22 [-D tests=FOLDER]
"""

import os
import tempfile
from pathlib import Path

import lit.formats

heddle = Path(lit_config.params["heddle_lib"]).resolve()
llvm = Path(lit_config.params["llvm"])

config.name = "GPU tests"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_source_root = os.path.abspath(lit_config.params.get("tests", Path(__file__).parent))
config.test_exec_root = lit_config.params.get("output") or tempfile.mkdtemp()
config.environment["PATH"] = f"{llvm / 'bin'}:{os.environ['PATH']}"

# These two are all that an existing suite has to add.
config.substitutions += [
    (
        r"""--?gpu-lower-to-nvvm-pipeline(="[^"]*")?""",
        f"--load-pass-plugin={heddle}/libheddle_plugin.so"
        " --pass-pipeline='builtin.module(heddle-lower{target=cpu})'",
    ),
    ("%mlir_cuda_runtime", f"{heddle}/libheddle_runtime.so"),
]

config.substitutions += [
    (f"%{name}", f"{llvm}/lib/lib{name}.so")
    for name in ("mlir_runner_utils", "mlir_c_runner_utils", "mlir_async_runtime")
]
