import os
import platform
import shutil
import subprocess
from pathlib import Path

import lit.formats

config.name = "Heddle"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Double", "Fuzz", "Inputs", "unit"]
config.test_source_root = os.path.dirname(__file__)
config.environment["PATH"] = os.pathsep.join(
    [config.heddle_bin_dir, config.llvm_bin_dir, os.environ["PATH"]]
)
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")

# `make gpu-report` runs the tests on a GPU. These must not depend on there being one.
config.environment["CUDA_VISIBLE_DEVICES"] = ""
config.environment["HIP_VISIBLE_DEVICES"] = "-1"

# Vulkan is lavapipe, which runs on the CPU: Debian's, or that of scripts/with-lavapipe.sh.
share = Path(os.environ.get("LAVAPIPE_PREFIX", "/usr"), "share/vulkan")
config.environment |= {
    "VK_ICD_FILENAMES": str(share / f"icd.d/lvp_icd.{platform.machine()}.json"),
    "VK_LAYER_PATH": str(share / "explicit_layer.d"),
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    "VK_LAYER_SETTINGS_PATH": os.path.join(config.test_source_root, "vk_layer_settings.txt"),
}
devices = subprocess.run(
    ["heddle", "devices"], env=config.environment, capture_output=True, text=True, check=False
).stdout
if "llvmpipe" in devices:
    config.available_features.add("vulkan")
else:
    lit_config.note("There is no lavapipe, so all runs on Vulkan are skipped.")
if "mma=" in devices:
    config.available_features.add("vulkan-matrices")
if shutil.which("spirv-val"):
    config.available_features.add("spirv-val")
if Path("/usr/lib/x86_64-linux-gnu/amdgcn/bitcode").exists():
    config.available_features.add("rocm-device-libs")
for include in (os.environ.get("HIP_INCLUDE", ""), "/opt/rocm/include", "/usr/include"):
    if Path(include, "hip/hip_runtime_api.h").exists():
        config.available_features.add("hip-headers")
        config.substitutions.append(("%hip-include", include))

if ptxas := shutil.which("ptxas"):
    config.available_features.add("cuda-toolkit")
    config.substitutions.append(("%cuda-home", str(Path(ptxas).resolve().parent.parent)))

if config.venv_python:
    config.available_features.add("python-package")
    config.environment["PYTHONPATH"] = str(Path(config.heddle_bin_dir).parent / "python")
    config.substitutions.append(("%heddle-python", f"{config.venv_python} -B"))

for name, flags in {"openmpi": "--oversubscribe --allow-run-as-root", "mpich": ""}.items():
    if shutil.which(f"mpirun.{name}"):
        config.available_features.add(name)
        config.substitutions.append((f"%{name}", f"timeout 100 mpirun.{name} {flags}"))
config.available_features.add(platform.machine())

ENGINES = ["--engine vector", "--engine reference"]
NVIDIA = ["--as sm_90"]
GPUS = [*NVIDIA, "--as gfx942", "--as gfx1100"]
GPUS += ["--target vulkan"] * ("vulkan" in config.available_features)


def check(file, all_flags):
    """Leaves out the targets that the test names on a line `// NOT-ON: a b`."""
    return " && ".join(
        f"""bash -o pipefail -c 'grep -q "^// NOT-ON:.* {(flags.split() or ["cpu"])[-1]}" %s ||"""
        f""" heddle run {flags} {file} | FileCheck %s'"""
        for flags in all_flags
    )


def check_threads(all_flags):
    prepare = "cat %s %root/test/Run/Inputs/threads.mlir > %t.mlir && "
    return prepare + check("%t.mlir", [*all_flags, "-e host"])


config.substitutions += [
    ("%python", config.python),
    ("%baseline-cpu", "x86-64" if platform.machine() == "x86_64" else "generic"),
    ("%cc", config.c_compiler),
    ("%cmake", config.cmake),
    ("%lib", config.heddle_lib_dir),
    ("%llvm", os.path.dirname(config.llvm_bin_dir)),
    # Runs the file's @thread for 4 threads, on each target and on the host.
    ("%check-threads", check_threads(ENGINES + GPUS)),
    ("%check-cpu-threads", check_threads(ENGINES)),
    # Runs the file on each target, and checks its output.
    ("%check-targets", check("%s", ENGINES + GPUS)),
    ("%check-offload", check("%s", ["", *(f"--offload {flags}" for flags in ["", *GPUS])])),
    ("%check-gpu", check("%s", NVIDIA)),
    # Gives the command after it the stand-in for NVIDIA's driver.
    ("%double", f"env LD_LIBRARY_PATH={config.heddle_lib_dir}/cuda-double"),
    ("%hip-double", f"env LD_LIBRARY_PATH={config.heddle_lib_dir}/hip-double"),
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
