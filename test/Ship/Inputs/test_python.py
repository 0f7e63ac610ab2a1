"""The Python package, and through it the C API."""

import faulthandler
import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import heddle
import numpy as np
import pytest

SOURCE = Path(__file__).with_name("functions.mlir")
EXAMPLES = Path(__file__).parents[3] / "examples"
SUM = 64 * 63 // 2


@pytest.fixture(scope="module")
def program():
    return heddle.compile(SOURCE, target="cpu", offload=True)


class Foreign:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def test_scalars(program):
    assert program.scalars(True, -3, 1 << 40, 0.1, 2) == (True, -3, 1 << 40, np.float16(0.1), 2.0)
    assert program.scalars(0, 255, np.int32(7), np.float32(1.5), -0.5) == (False, -1, 7, 1.5, -0.5)
    assert program.twice(21) == 42


def test_signatures(program):
    assert program.target == "cpu"
    assert program.fill.argument_types == ["memref<2x3xf32>", "f32"]
    assert program["twice"].result_types == ["i32"]
    assert program.number.is_kernel and not program.twice.is_kernel
    with pytest.raises(AttributeError, match="no public function or kernel 'sum'"):
        program.sum()
    with pytest.raises(heddle.ArgumentError, match="vector<4xf32>, which cannot be passed"):
        program["odd */ name"](0)


def test_arrays_are_not_copied(program):
    out = np.zeros((2, 3), np.float32)
    assert program.fill(out, 2) is None
    assert (out == 2).all()
    program.fill(Foreign(out), 3)
    assert (out == 3).all()
    program.fill(memoryview(out), 4)
    assert (out == 4).all()


def test_views(program):
    grid = np.arange(20, dtype=np.float32).reshape(4, 5)
    for view in (grid, grid.T, grid[::-1, 2:], grid[1::2, ::-2], np.broadcast_to(grid[1], (2, 5))):
        assert program.corner(view) == view[1, 0]
    assert program.rank(grid[None]) == 3
    # The stride of a dimension of one means nothing.
    column, out = np.arange(12.0).reshape(3, 4)[1:2], np.zeros((4, 1)).T
    program.copy(column, out)
    assert (out == column).all()
    program.copy(np.zeros((0, 3)), np.zeros((0, 3)))


@pytest.mark.parametrize(
    ("argument", "problem"),
    [
        (np.zeros((2, 3)), "has elements of f64"),
        (np.zeros((2, 3), np.int32), "has elements of i32"),
        (np.zeros(6, np.float32), "has rank 1"),
        (np.zeros((3, 2), np.float32), "has the shape 3x2"),
        (np.zeros((3, 2), np.float32).T, "has the strides 1x2"),
        (np.broadcast_to(np.float32(0), (2, 3)), "is read-only"),
        (np.zeros(25, np.uint8)[1:].view(np.float32).reshape(2, 3), "misaligned|no such array"),
        (np.zeros((2, 3), ">f4"), "no such array"),
        ([[0.0] * 3] * 2, "is a list"),
        (None, "is a NoneType"),
    ],
)
def test_wrong_arrays(program, argument, problem):
    with pytest.raises(heddle.ArgumentError, match=f"argument 0 of 'fill' must be .*({problem})"):
        program.fill(argument, 1)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ((), "takes 1 arguments, not 0"),
        ((1.5,), "not an integer"),
        ((1 << 32,), "out of its range"),
        ((1 << 70,), "not an integer"),
        (("1",), "is a str"),
    ],
)
def test_wrong_scalars(program, arguments, problem):
    with pytest.raises(TypeError, match=problem):
        program.twice(*arguments)


def test_results_are_the_callers(program):
    given = np.array([7, 8, 9], np.int32)
    results = program.owners(given)
    assert [list(r) for r in results] == [[7, 8, 9], [2, 3, 5], [2, 3, 5], [7, 8, 9], [7, 8, 9]]
    for result in results:
        result[:] = 0
    assert list(given) == [7, 8, 9]
    assert list(program.owners(given)[1]) == [2, 3, 5]


def test_tensors_are_only_read(program):
    a, b, c = (np.random.default_rng(n).random((70, 70), np.float32) for n in range(3))
    before = c.copy()
    c.flags.writeable = False
    np.testing.assert_allclose(program.product(a, b, c), a @ b + before, rtol=1e-5)
    assert (c == before).all()


def test_kernels(program):
    for grid, block in ((3, (1, 5)), ((7, 1), (1, 64, 1)), (3, (1, 5))):
        out = np.full(np.prod(grid) * np.prod(block), -1, np.int64)
        program.number(out, grid=grid, block=block)
        assert (out == np.arange(out.size)).all()
    with pytest.raises(heddle.ArgumentError, match="needs a grid and a block"):
        program.number(out)
    with pytest.raises(heddle.ArgumentError, match="not a kernel"):
        program.twice(1, grid=1, block=1)
    with pytest.raises(heddle.RunError, match="1024"):
        program.number(out, grid=1, block=2000)
    with pytest.raises(heddle.RunError, match="known_block_size"):
        program.pairs(np.zeros(2, np.int32), grid=1, block=1)


def test_a_kernel_shares_its_programs_variables():
    counter = heddle.compile("""
      gpu.module @device {
        memref.global "private" @count : memref<i32> = dense<0>
        gpu.func @count_up(%out: memref<i32>) kernel {
          %one = arith.constant 1 : i32
          %count = memref.get_global @count : memref<i32>
          %old = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
          %max = memref.atomic_rmw maxs %old, %out[] : (i32, memref<i32>) -> i32
          gpu.return
        }
      }""")
    out = np.zeros((), np.int32)
    counter.count_up(out, grid=1, block=3)
    counter.count_up(out, grid=1, block=4)
    assert out == 6


def test_compile_errors_show_the_line():
    with pytest.raises(heddle.CompileError, match=r"<text>:2:3: error: .*\n  nonsense\n  \^"):
        heddle.compile("func.func @f() {\r\n  nonsense\r\n}")
    with pytest.raises(heddle.CompileError, match="unknown target"):
        heddle.compile("", target="abacus")
    with pytest.raises(heddle.CompileError, match="cannot use CUDA"):
        heddle.compile("", target="cuda")


@pytest.mark.parametrize("name", ["blocking", "in_task", "on_fibers"])
@pytest.mark.parametrize("blocks", [1, 500])
def test_a_fault_ends_only_its_call(program, name, blocks):
    out = np.zeros(blocks, np.int32)
    for _ in range(20):
        with pytest.raises(heddle.RunError, match="division by zero\n.*arith.divui %all, %by"):
            program[name](out, 0, 0)
        with pytest.raises(heddle.RunError, match="invalid memory access"):
            program[name](out, 1, 1 << 58)
        out[:] = 0
        program[name](out, 1, 0)
        assert (out == SUM).all()


def test_faults_of_the_host(program):
    for _ in range(2):
        with pytest.raises(heddle.RunError, match="stack overflow"):
            program.recurse(0)
        with pytest.raises(heddle.RunError, match="out of memory"):
            program.allocate(1 << 60)
    program.allocate(8)


def test_threads_fail_apart(program):
    def work(number):
        out = np.zeros(100, np.int32)
        try:
            program[("blocking", "in_task", "on_fibers")[number % 3]](out, number % 2, 0)
        except heddle.RunError:
            return None
        return out.sum()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(120))) == [None, 100 * SUM] * 60


def test_threads_compile_at_once():
    def work(number):
        text = f"func.func @f() -> i32 {{\n %n = arith.constant {number} : i32\n return %n : i32 }}"
        return heddle.compile(text).f()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == list(range(12))


def test_the_gil_is_released(program):
    faulthandler.dump_traceback_later(60, exit=True)
    flags = np.zeros(2, np.int32)
    caller = threading.Thread(target=program.handshake, args=(flags,))
    caller.start()
    while not flags[1]:
        pass
    flags[0] = 1
    caller.join()
    faulthandler.cancel_dump_traceback_later()


def test_a_forked_child_can_call(program):
    def work():
        out = np.zeros(5000, np.int32)
        for name in ("blocking", "in_task", "on_fibers"):
            program[name](out, 1, 0)
        assert (out == SUM).all()

    work()
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_crash_of_the_parser_is_an_error():
    with pytest.raises(heddle.CompileError, match="<text>:1:1: error: MLIR cannot read"):
        heddle.compile("gpu.barrier {x = array<index: 1>}")


def test_compiling_takes_only_the_signals_of_faults(tmp_path):
    script = """
import heddle, re
def get_caught():
    return int(re.search(r"SigCgt:\\s(\\w+)", open("/proc/self/status").read())[1], 16)
before = get_caught()
heddle.compile("func.func @f() { return }").f()
print([n for n in range(1, 32) if (get_caught() ^ before) >> (n - 1) & 1])
"""
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    seen = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert seen == "[4, 5, 6, 7, 8, 11]\n"


def test_the_hosts_own_crash_is_left_alone():
    script = "heddle.compile('func.func @f() { return }').f(); ctypes.string_at(8)"
    done = subprocess.run([sys.executable, "-c", f"import ctypes, heddle; {script}"], check=False)
    assert done.returncode == -11


def test_check():
    data = np.arange(64, dtype=np.int32)
    (finding,) = heddle.check(EXAMPLES / "race.mlir", data, entry="reverse")
    assert (finding.kind, finding.line, finding.details["element"]) == ("data-race", 14, [32])
    assert str(finding).startswith(f"{EXAMPLES}{os.sep}race.mlir:14:5: error: data-race")
    fixed = (EXAMPLES / "race-fixed.mlir").read_text()
    assert heddle.check(fixed, Foreign(data), entry="reverse") == []
    (overrun,) = heddle.check(SOURCE, data, np.int32(1), 1, entry="blocking")
    assert overrun.kind == "out-of-bounds"
    with pytest.raises(heddle.Error, match="nonsense"):
        heddle.check("nonsense")
