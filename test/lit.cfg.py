import os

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
    ("%cc", config.c_compiler),
    ("%root", os.path.dirname(config.test_source_root)),
    # Runs the file on each engine, and checks its output.
    (
        "%check-engines",
        "heddle run --engine vector %s | FileCheck %s && "
        "heddle run --engine reference %s | FileCheck %s",
    ),
]
