#!/usr/bin/env python3
"""Pack all that report.py needs into one archive, for a machine with a GPU and no LLVM."""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
NAME = "heddle-gpu-report"
# What any Linux has, and must not be mixed with another system's.
SYSTEM = re.compile(r"lib[cm]\.so")
TYPES = {
    "f32": {
        "c_type": "float",
        "from_i32": "arith.sitofp",
        "to_f64": "arith.extf",
        "add": "arith.addf",
        "scale": "arith.mulf",
        "factor": "0.0001",
    },
    "i32": {
        "c_type": "unsigned",
        "from_i32": "arith.bitcast",
        "to_f64": "arith.uitofp",
        "add": "arith.addi",
        "scale": "arith.shrui",
        "factor": "12",
    },
}


@dataclass(frozen=True)
class Benchmark:
    kernel: str
    type: str
    blocks: int
    threads: int
    inputs: int
    outputs: int
    launches: int = 3

    @property
    def name(self) -> str:
        return f"{self.kernel}-{self.type}-{self.blocks}x{self.threads}"

    def fill(self) -> str:
        names = asdict(self) | TYPES[self.type]
        names["kernel"] = Template((HERE / f"{self.kernel}.mlir").read_text()).substitute(names)
        return Template((HERE / "harness.mlir").read_text()).substitute(names)


BENCHMARKS = [
    *(
        Benchmark("reduce_loop", type, blocks, threads, threads, blocks)
        for type in TYPES
        for blocks, threads in ((128, 256), (16384, 256), (4096, 1024))
    ),
    *(Benchmark("reduce_once", type, 1 << 18, 256, 1 << 26, 1 << 18) for type in TYPES),
    Benchmark("softmax", "f32", 1 << 18, 256, 1 << 26, 1 << 26),
    Benchmark("launch", "i32", 1, 32, 32, 32, launches=2000),
]
PRODUCTS = {
    f"matmul-{type}-{size}": (type, size)
    for type, size in (("f16", 4096), ("bf16", 4096), ("f16", 1024), ("f16", 4001), ("f32", 4096))
}


def call(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


class Bundle:
    def __init__(self, options: argparse.Namespace) -> None:
        self.llvm: Path = options.llvm
        self.build: Path = options.build.resolve()
        self.folder = self.build / NAME
        shutil.rmtree(self.folder, ignore_errors=True)
        for part in ("bin", "lib", "bench"):
            (self.folder / part).mkdir(parents=True)

    def add_binary(self, source: Path, part: str) -> None:
        call(self.llvm / "bin/llvm-strip", source, "-o", self.folder / part / source.name)

    def add_tools(self) -> None:
        for program in (self.build / "bin/heddle", self.llvm / "bin/FileCheck"):
            self.add_binary(program, "bin")
            for library in map(Path, re.findall(r"=> (/.*) \(0x", call("ldd", program))):
                if not SYSTEM.match(library.name):
                    self.add_binary(library, "lib")

    def add_sources(self) -> None:
        skipped = shutil.ignore_patterns("__pycache__")
        for part in ("Loops", "Math", "Random", "Run", "TensorCores"):
            shutil.copytree(ROOT / "test" / part, self.folder / "test" / part, ignore=skipped)
        for script in (HERE / "report.py", HERE.parent / "program.py"):
            shutil.copy(script, self.folder)
        launches = {}
        for benchmark in BENCHMARKS:
            (self.folder / f"bench/{benchmark.name}.mlir").write_text(benchmark.fill())
            launches[benchmark.name] = benchmark.launches
        for program in sorted(ROOT.glob("bench/core/*.mlir")):
            shutil.copy(program, self.folder / f"bench/workload-{program.name}")
            count = re.findall(r"%launches = arith.constant (\d+)", program.read_text())[0]
            launches[f"workload-{program.stem}"] = int(count)
        product = Template((ROOT / "bench/loops/matmul.mlir").read_text())
        for name, (type, size) in PRODUCTS.items():
            text = product.substitute(m=size, n=size, k=size, type=type)
            (self.folder / f"bench/{name}.mlir").write_text(text)
            launches[name] = 1
        (self.folder / "bench/launches.json").write_text(json.dumps(launches))

    def add_upstream(self, program: Path, toolkit: Path, wrappers: Path) -> None:
        lowered, code = (wrappers.with_name(program.stem + end) for end in (".mlir", ".ll"))
        options = "cubin-chip=sm_80 cubin-features=+ptx73 cubin-format=isa opt-level=3"
        call(
            *("env", f"CUDA_ROOT={toolkit}", self.llvm / "bin/mlir-opt", program, "-o", lowered),
            f"--gpu-lower-to-nvvm-pipeline={options}",
        )
        call(self.llvm / "bin/mlir-translate", "--mlir-to-llvmir", lowered, "-o", code)
        # Its main returns nothing, which C would take for a status.
        start = "define i32 @main() { call void @program() ret i32 0 }\n"
        code.write_text(code.read_text().replace("@main(", "@program(") + start)
        call(
            *(self.llvm / "bin/clang++", "-O3", "-Wno-override-module", code, wrappers),
            *(self.build / "lib/libheddle_runtime.so", toolkit / "lib64/stubs/libcuda.so"),
            *("-o", program.with_suffix(".upstream")),
        )

    def add_cub(self, benchmark: Benchmark) -> None:
        names = asdict(benchmark) | {"type": TYPES[benchmark.type]["c_type"]}
        call(
            *("nvcc", "-O3", "-arch=compute_80", "-fmad=false", HERE / "cub.cu", "-Xlinker=-s"),
            *(f"-D{name.upper()}={value}" for name, value in names.items()),
            *("-o", self.folder / f"bench/{benchmark.name}.library"),
        )

    def add_cublas(self, name: str) -> None:
        type, size = PRODUCTS[name]
        c_type = {"f16": "__half", "bf16": "__nv_bfloat16", "f32": "float"}[type]
        call(
            *("nvcc", "-O3", HERE / "cublas.cu", f"-DTYPE={c_type}", f"-DSIZE={size}", "-lcublas"),
            *("-Xlinker=-s", "-o", self.folder / f"bench/{name}.library"),
        )

    def add_peers(self, toolkit: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
            wrappers = Path(scratch, "wrappers.o")
            call("nvcc", "-O3", "-c", HERE / "wrappers.cu", "-x", "c++", "-o", wrappers)
            jobs = [pool.submit(self.add_cub, benchmark) for benchmark in BENCHMARKS]
            for program in self.folder.glob("bench/*.mlir"):
                jobs.append(
                    pool.submit(self.add_cublas, program.stem)
                    if program.stem in PRODUCTS
                    else pool.submit(self.add_upstream, program, toolkit, wrappers)
                )
            for job in jobs:
                job.result()

    def pack(self) -> Path:
        archive = self.build / f"{NAME}.tar.xz"
        with tarfile.open(archive, "w:xz", preset=3) as tar:
            tar.add(self.folder, NAME)
        return archive


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="Heddle's build folder")
    parser.add_argument("--llvm", type=Path, required=True, help="the folder of LLVM's bin and lib")
    bundle = Bundle(parser.parse_args())
    bundle.add_tools()
    bundle.add_sources()
    if shutil.which("nvcc"):
        # What is on the PATH may be a script, so nvcc itself must say where it is.
        plan = subprocess.getoutput("nvcc --dryrun -c -x cu /dev/null")
        bundle.add_peers(Path(re.findall(r"#\$ TOP=(.*)", plan)[0]))
    else:
        print(
            "There is no nvcc on the PATH: skipped upstream's lowering, CUB and cuBLAS.",
            file=sys.stderr,
        )
    archive = bundle.pack()
    print(f"{archive}: {archive.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
