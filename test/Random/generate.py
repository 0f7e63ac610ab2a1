"""Makes a kernel from a seed, and a program from kernels."""

import random
import re
from collections.abc import Iterable
from math import prod
from pathlib import Path

import arithmetic
import collectives
import control
import memory
import tiles
from builder import Builder
from ir import Array, Kernel

HOST_SUPPORT = Path(__file__).parent / "Inputs" / "host.mlir"
INPUTS = ", ".join(f"%{name}: memref<?xi8>" for name in ("integers", "f16s", "f32s", "f64s"))
NAME = re.compile(r"%[\w.-]+")


def pick_block(rng: random.Random) -> list[int]:
    while True:
        if rng.random() < 0.55:
            sizes = [1, 2, 7, 31, 32, 33, 48, 64, 64, 96, 100, 128, 128, 256, 512, 1000, 1024]
            return [rng.choice([*sizes, rng.randint(1, 300), rng.randint(1, 1024)]), 1, 1]
        x = rng.choice([1, 2, 3, 4, 5, 8, 8, 16, 16, 17, 32, 32, 40, 64])
        block = [x, rng.choice([1, 2, 3, 4, 7, 8, 16, 32]), rng.choice([1, 1, 1, 2, 3, 4])]
        if prod(block) <= 1024:
            return block


def make_kernel(seed: int, portable: bool = False, lanes: int = 32, divides: bool = True) -> Kernel:
    rng = random.Random(seed)
    block = pick_block(rng)
    grids = [[1, 1, 1], [2, 1, 1], [3, 1, 1], [7, 1, 1], [2, 2, 1], [1, 3, 1], [2, 3, 2], [1, 1, 2]]
    grids += [[130, 1, 1], [150, 2, 1]]
    grid = rng.choice([grid for grid in grids if prod(grid) * prod(block) <= 3072])
    kernel = Kernel(f"seed{seed}", grid, block)
    for keyword, sizes, hidden in (("blocks", grid, 0.5), ("threads", block, 0.25)):
        pass_size = kernel.hide if rng.random() < hidden else kernel.known
        kernel.launch += f" {keyword} in ({', '.join(map(pass_size, sizes))})"

    # Kernels that each lack some features reach more states than kernels that have all.
    rules = dict(arithmetic.RULES)
    # A kernel that knows only its place in the grid can have its blocks fused.
    has_blocks = rng.random() < 0.85
    for family in [memory.RULES, control.RULES] + has_blocks * [collectives.RULES, tiles.RULES]:
        emphasis = rng.choice([0.3, 1, 1, 2])
        rules |= {rule: share * emphasis for rule, share in family.items() if rng.random() < 0.75}
    if not has_blocks and rng.random() < 0.7:
        for rule in (control.for_loop, memory.accumulate, memory.private_array):
            rules.pop(rule, None)
    b = Builder(rng, kernel, rules, has_blocks, portable, lanes, divides)
    memory.pass_inputs(b)
    b.statements(b.budget)
    memory.observe_unused(b, b.scope.values)
    return kernel


def with_definitions(definitions: dict[str, str], lines: list[str]) -> list[str]:
    """`lines`, after those definitions that they need."""
    needed = set(NAME.findall("\n".join(lines)))
    kept = []
    for name, text in reversed(definitions.items()):
        if name in needed:
            needed.update(NAME.findall(text))
            kept.append(f"{name} = {text}")
    return kept[::-1] + lines


def print_kernel(kernel: Kernel) -> list[str]:
    """The kernel's module, and a host function that launches it and prints a checksum."""
    name = kernel.name
    body = with_definitions(kernel.definitions, list(kernel.body.lines()))
    text = "\n".join(body)
    used = set(NAME.findall(text))
    arguments = {key: value for key, value in kernel.arguments.items() if key in used}

    def attribution(keyword: str, arrays: list[Array]) -> str:
        listed = ", ".join(f"{array.name}: {array.type}" for array in arrays if array.name in used)
        return f" {keyword}({listed})" if listed else ""

    signature = ", ".join(f"{key}: {type}" for key, (type, _) in arguments.items())
    memories = attribution("workgroup", kernel.workgroup) + attribution("private", kernel.private)
    lines = [f"gpu.module @{name}_module {{"]
    for number, function in enumerate(kernel.functions):
        lines += function.lines() if f"@function{number}(" in text else []
    lines += [f"gpu.func @{name}({signature}){memories} kernel {{", *body, "gpu.return", "}", "}"]

    values = ", ".join(f"{value} : {type}" for type, value in arguments.values())
    launch = f"gpu.launch_func @{name}_module::@{name}{kernel.launch}"
    numbers = f"memref<{len(kernel.hidden) + 1}xindex>"
    return [
        *lines,
        f"memref.global @{name}_numbers : {numbers} = dense<{[*kernel.hidden, 0]}>",
        f"func.func @run_{name}({INPUTS}) attributes {{no_inline}} {{",
        f"%global = memref.get_global @{name}_numbers : {numbers}",
        f"%numbers = memref.cast %global : {numbers} to memref<?xindex>",
        f"%words = arith.constant {kernel.output_bytes // 8} : index",
        "%output = call @allocate(%words) : (index) -> memref<?xi8>",
        *with_definitions(kernel.host, [f"{launch} args({values})" if values else launch]),
        "call @print_checksum(%output, %words) : (memref<?xi8>, index) -> ()",
        "return",
        "}",
    ]


def indent(lines: Iterable[str]) -> str:
    text, depth = [], 0
    for line in lines:
        depth -= line.startswith("}")
        text.append("  " * (depth - line.startswith("^")) + line + "\n")
        depth += line.endswith("{")
    return "".join(text)


def print_program(kernels: list[Kernel]) -> str:
    """A program that prints one line for each kernel."""
    types = ", ".join(["memref<?xi8>"] * 4)
    lines = ["module attributes {gpu.container_module} {"]
    for kernel in kernels:
        lines += print_kernel(kernel)
    lines += ["func.func @main() {", f"%in:4 = call @make_inputs() : () -> ({types})"]
    for kernel in kernels:
        lines.append(f"call @run_{kernel.name}(%in#0, %in#1, %in#2, %in#3) : ({types}) -> ()")
    return indent([*lines, "return", "}"]) + HOST_SUPPORT.read_text() + "}\n"
