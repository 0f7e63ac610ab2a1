"""Prints a program with a subgroup_mma product of each shape, type, transpose and memory."""

import itertools
import sys

TARGET = sys.argv[1]
LANES = {"gfx90a": 64, "gfx942": 64, "vulkan": 8}.get(TARGET, 32)
WMMA = [(16, 16, 16), (32, 8, 16), (8, 32, 16)]
KINDS = [(shape, "f16", "f16", sum) for shape in WMMA for sum in ("f16", "f32")]
KINDS += [(shape, *signs, "i32") for shape in WMMA for signs in (("si8", "si8"), ("ui8", "si8"))]
KINDS += [((8, 8, 8), "f16", "f16", "f32"), ((24, 16, 32), "ui8", "ui8", "i32")]
if TARGET != "sm_75":
    KINDS += [((16, 16, 8), "f32", "f32", "f32"), ((8, 8, 4), "f64", "f64", "f64")]
if TARGET.startswith("gfx"):
    KINDS += [((32, 48, 32), "f16", "f16", "f32"), ((16, 32, 32), "si8", "si8", "i32")]
    KINDS += [((16, 32, 8), "f64", "f64", "f64")]
if TARGET == "vulkan":
    KINDS = [((8, 8, 8), "f16", "f16", sum) for sum in ("f16", "f32")]
    KINDS += [((8, 8, 8), "si8", "si8", "i32")]
# Which of A, B and C are transposed; whether in workgroup memory; the first element.
WAYS = [("", False, 0), ("AB", True, 0), ("", True, 8), ("BC", False, 1), ("AC", True, 3)]
# Vulkan needs aligned rows, and these matrices are as large as the buffers.
if not TARGET.startswith("sm"):
    WAYS = [(*way, 16 * (first > 0) * (TARGET == "vulkan")) for *way, first in WAYS]
TURNS = itertools.cycle(WAYS)
SIZE = 48 * 48


def stored(element):
    return "i8" if element.endswith("i8") else element


def print_case(number, shape, *elements):
    (m, n, k), (transposed, is_shared, first) = shape, next(TURNS)
    shapes = {"A": f"{m}x{k}", "B": f"{k}x{n}", "C": f"{m}x{n}"}
    types = {
        name: f'!gpu.mma_matrix<{shapes[name]}x{element}, "{name}Op">'
        for name, element in zip("ABC", elements, strict=True)
    }
    buffers = {
        name: f"memref<{SIZE}x{stored(element)}>"
        for name, element in zip("ABC", elements, strict=True)
    }

    def place(name):
        return f"[%first] {{leadDimension = 48 : index{', transpose' * (name in transposed)}}}"

    print(f"func.func @case{number}() {{")
    print(f"%c1 = arith.constant 1 : index\n%lanes = arith.constant {LANES} : index")
    for seed, (name, element) in enumerate(zip("ABC", elements, strict=True)):
        convert = {"i8": "trunci", "i32": "bitcast"}.get(stored(element), "sitofp")
        print(f"""%{name} = memref.alloc() : {buffers[name]}
affine.for %i = 0 to {SIZE} {{
  %x = affine.apply affine_map<(i) -> ((i * {seed + 2} + i floordiv 47) mod 11 - 5)>(%i)
  %n = arith.index_cast %x : index to i32
  %v = arith.{convert} %n : i32 to {stored(element)}
  affine.store %v, %{name}[%i] : {buffers[name]}
}}""")
    print(f"""gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
    threads(%t, %ty, %tz) in (%sx = %lanes, %sy = %c1, %sz = %c1) {{
%first = arith.constant {first} : index""")
    for name in "ABC":
        source, type = f"%{name}", buffers[name]
        if is_shared:
            source, type = f"%shared{name}", type.replace(">", ", 3>")
            print(f"""{source} = memref.alloca() : {type}
%size{name} = arith.constant {SIZE} : index
scf.for %i = %t to %size{name} step %lanes {{
  %x = memref.load %{name}[%i] : {buffers[name]}
  memref.store %x, {source}[%i] : {type}
}}
gpu.barrier""")
        print(f"%m{name} = gpu.subgroup_mma_load_matrix {source}{place(name)}")
        print(f"    : {type} -> {types[name]}")
    a, b, c = types.values()
    is_integer = elements[2] == "i32"
    widen = "extsi %x : i32 to i64" if is_integer else f"fptosi %x : {elements[2]} to i64"
    print(f"""%sum = affine.for %round = 0 to 2 iter_args(%so_far = %mC) -> {c} {{
  %next = gpu.subgroup_mma_compute %mA, %mB, %so_far : {a}, {b} -> {c}
  affine.yield %next : {c}
}}
%less = gpu.subgroup_mma_elementwise sub{"i" if is_integer else "f"} %sum, %mC : ({c}, {c}) -> {c}
gpu.subgroup_mma_store_matrix %less, %C{place("C")} : {c}, {buffers["C"]}
gpu.terminator
}}
%factor = arith.constant 1000003 : i64
%hash = affine.for %i = 0 to {SIZE} iter_args(%h = %factor) -> i64 {{
  %x = affine.load %C[%i] : {buffers["C"]}
  %n = arith.{widen}
  %scaled = arith.muli %h, %factor : i64
  %next = arith.addi %scaled, %n : i64
  affine.yield %next : i64
}}
gpu.printf "{m}x{n}x{k} {" ".join(elements)} %lx\\n", %hash : i64
return
}}""")


cases = [kind for kind in KINDS for _ in range(3)]
for number, kind in enumerate(cases):
    print_case(number, *kind)
print("func.func @main() {")
for number in range(len(cases)):
    print(f"call @case{number}() : () -> ()")
print("return\n}")
