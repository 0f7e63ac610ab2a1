"""`heddle run` reads and writes the .npy files that NumPy does."""

import subprocess

import numpy as np
import pytest

TYPES = {
    **{"i1": "?", "i8": "i1", "ui8": "u1", "i16": "i2", "i32": "i4", "index": "i8", "ui64": "u8"},
    **{"f16": "f2", "f32": "f4", "f64": "f8", "complex<f32>": "c8", "complex<f64>": "c16"},
}


def run_identity(folder, type):
    text = f"func.func @main(%x: {type}) -> {type} {{ return %x : {type} }}"
    command = ["heddle", "run", "-", "--arg", folder / "in.npy", "--save", folder / "out"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("element", TYPES)
@pytest.mark.parametrize(("byte_order", "order", "version"), [("<", "C", 1), (">", "F", 2)])
def test_round_trip(tmp_path, element, byte_order, order, version):
    array = np.arange(24).reshape(2, 3, 4).astype(byte_order + TYPES[element], order=order)
    with open(tmp_path / "in.npy", "wb") as file:
        np.lib.format.write_array(file, array, (version, 0))
    assert run_identity(tmp_path, f"memref<2x?x4x{element}>").stderr == ""
    for name in ("result0", "arg0"):
        saved = np.load(tmp_path / f"out/{name}.npy")
        assert saved.dtype == TYPES[element] and np.array_equal(saved, array)


@pytest.mark.parametrize(
    ("type", "array"),
    [("f32", np.float32(1.5)), ("memref<i64>", np.int64(-4)), ("memref<?x2xf64>", np.ones((0, 2)))],
)
def test_few_elements(tmp_path, type, array):
    np.save(tmp_path / "in.npy", array)
    assert run_identity(tmp_path, type).stderr == ""
    assert np.array_equal(np.load(tmp_path / "out/result0.npy"), array)


@pytest.mark.parametrize(
    ("array", "cut", "problem"),
    [
        (np.ones(3), None, "has elements of f64"),
        (np.ones(3, "f4"), -1, "ends before its last element"),
        (np.ones(3, "f4"), 20, "header is damaged"),
        (np.ones(3, "f4"), 3, "not a .npy file"),
        (np.array(["text"]), None, "not plain numbers"),
        (np.zeros(2, "f4,f4"), None, "not plain numbers"),
    ],
)
def test_refusals(tmp_path, array, cut, problem):
    file = tmp_path / "in.npy"
    np.save(file, array)
    file.write_bytes(file.read_bytes()[:cut])
    done = run_identity(tmp_path, "memref<?xf32>")
    assert done.returncode == 1 and problem in done.stderr
    assert not (tmp_path / "out").exists()
