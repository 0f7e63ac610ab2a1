"""Prints a program with the given kind and depth of nesting."""

import sys

kind, depth = sys.argv[1], int(sys.argv[2])
if kind == "regions":
    print("func @f(%c: i1) {\n" + "loop.if %c {\n" * depth + "}\n" * depth + "return }")
elif kind == "arrays":
    print("#a = " + "[" * depth + "]" * depth)
elif kind == "sums":
    print("#a = affine_map<(i) -> (" + "i + " * depth + "i)>")
elif kind == "aliases":
    print("!t0 = i32")
    for level in range(depth):
        print(f"!t{level + 1} = tuple<!t{level}>")
