import os
import platform
import shutil
from pathlib import Path

import lit.formats

config.name = "Heddle"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Double", "Inputs", "unit"]
config.test_source_root = os.path.dirname(__file__)
config.environment["PATH"] = os.pathsep.join(
    [config.heddle_bin_dir, config.llvm_bin_dir, os.environ["PATH"]]
)
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")

# `make gpu-report` runs the tests on a GPU. These must not depend on there being one.
config.environment["CUDA_VISIBLE_DEVICES"] = ""

if ptxas := shutil.which("ptxas"):
    config.available_features.add("cuda-toolkit")
    config.substitutions.append(("%cuda-home", str(Path(ptxas).resolve().parent.parent)))

ENGINES = ["--engine vector", "--engine reference"]
GPUS = ["--as sm_90"]


def check(file, all_flags):
    return " && ".join(f"heddle run {flags} {file} | FileCheck %s" for flags in all_flags)


def check_threads(all_flags):
    prepare = "cat %s %root/test/Run/Inputs/threads.mlir > %t.mlir && "
    return prepare + check("%t.mlir", [*all_flags, "-e host"])


config.substitutions += [
    ("%python", config.python),
    ("%baseline-cpu", "x86-64" if platform.machine() == "x86_64" else "generic"),
    ("%cc", config.c_compiler),
    # Runs the file's @thread for 4 threads, on each target and on the host.
    ("%check-threads", check_threads(ENGINES + GPUS)),
    ("%check-cpu-threads", check_threads(ENGINES)),
    # Runs the file on each target, and checks its output.
    ("%check-targets", check("%s", ENGINES + GPUS)),
    ("%check-offload", check("%s", ["", *(f"--offload {flags}" for flags in ["", *GPUS])])),
    ("%check-gpu", check("%s", GPUS)),
    # Gives the command after it the stand-in for NVIDIA's driver.
    ("%double", f"env LD_LIBRARY_PATH={config.heddle_lib_dir}/cuda-double"),
    # The passes named between these two run on kernels whose memrefs are pointers by then.
    (
        "%begin-passes ",
        "--pass-pipeline='builtin.module(gpu.module(gpu.func("
        "heddle-flatten-memrefs,heddle-simplify,",
    ),
    (" %end-passes", ",heddle-simplify)))'"),
    ("%root", os.path.dirname(config.test_source_root)),
    # Expects status 1 of the command after it, and merges its two outputs.
    ("%fails", """sh -c '"$0" "$@" 2>&1; test $? = 1'"""),
]
