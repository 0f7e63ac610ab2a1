"""Calls from Python on a real driver, beside calls on the CPU."""

from pathlib import Path

import heddle
import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"
DIVIDE = """
gpu.module @device {
  gpu.func @divide(%data: memref<?xi32>, %by: i32) kernel {
    %t = gpu.thread_id x
    %x = memref.load %data[%t] : memref<?xi32>
    %y = arith.divsi %x, %by : i32
    memref.store %y, %data[%t] : memref<?xi32>
    gpu.return
  }
}"""


def test_a_fault_ends_only_its_call():
    programs = [heddle.compile(DIVIDE, target=target) for target in ("vulkan", "cpu")]
    assert [program.target for program in programs] == ["vulkan", "cpu"]
    for program in programs * 3:
        data = np.arange(0, 20, 2, dtype=np.int32)
        with pytest.raises(heddle.RunError, match="<text>:6:.*division by zero"):
            program.divide(data.copy(), 0, grid=1, block=10)
        program.divide(data, 2, grid=1, block=10)
        assert list(data) == list(range(10))


def test_a_freed_result_is_forgotten():
    row_sums = heddle.compile(EXAMPLES / "loops.mlir", target="vulkan", offload=True).row_sums
    matrix = np.ones((3000, 40), np.int32)
    for _ in range(4):
        # This may get the memory of the result before it.
        column = np.full((3000, 1), 7, np.int32)
        assert (row_sums(column) == 7).all()
        del column
        assert (row_sums(matrix) == 40).all()
