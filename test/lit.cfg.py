import os
import platform

import lit.formats

config.name = "Heddle"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "unit"]
config.test_source_root = os.path.dirname(__file__)
config.environment["PATH"] = os.pathsep.join(
    [config.heddle_bin_dir, config.llvm_bin_dir, os.environ["PATH"]]
)
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")

config.substitutions += [
    ("%python", config.python),
    ("%baseline-cpu", "x86-64" if platform.machine() == "x86_64" else "generic"),
    ("%cc", config.c_compiler),
    # Runs the file's @thread for 4 threads, on each engine and on the host.
    (
        "%check-threads",
        "cat %s %root/test/Run/Inputs/threads.mlir > %t.mlir && "
        "heddle run --engine vector %t.mlir | FileCheck %s && "
        "heddle run --engine reference %t.mlir | FileCheck %s && "
        "heddle run -e host %t.mlir | FileCheck %s",
    ),
    # Runs the file on each engine, and checks its output.
    (
        "%check-engines",
        "heddle run --engine vector %s | FileCheck %s && "
        "heddle run --engine reference %s | FileCheck %s",
    ),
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
