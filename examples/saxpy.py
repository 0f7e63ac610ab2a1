"""Calls a function and a kernel on NumPy arrays, and checks them for faults."""

from pathlib import Path

import heddle
import numpy as np

source = Path(__file__).with_name("saxpy.mlir")
program = heddle.compile(source)

x = np.arange(5, dtype=np.float32)
y = np.ones(5, dtype=np.float32)
program.saxpy(2.0, x, y)
print(y)

program.saxpy_kernel(-2.0, x, y, grid=1, block=32)
print(y)

print(heddle.check(source, 2.0, x, y, entry="saxpy"))

try:
    program.saxpy(2.0, x, y[:3])
except heddle.RunError as error:
    print(error)
