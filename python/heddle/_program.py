"""Compiles programs into this process."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from heddle import _native
from heddle._native import Function

Source = str | bytes | os.PathLike[str]
Target = Literal["auto", "cpu", "cuda", "hip", "vulkan"]


class Program:
    """Public functions and kernels, as attributes or as `program["name"]`."""

    def __init__(self, target: str, functions: Sequence[Function]) -> None:
        self.functions = {function.name: function for function in functions}
        self.target = target
        # These are found without a call of __getattr__.
        vars(self).update(self.functions | vars(self))

    def __getitem__(self, name: str) -> Function:
        return self.functions[name]

    def __getattr__(self, name: str) -> Function:
        known = ", ".join(vars(self).get("functions", ()))
        raise AttributeError(f"the program has no public function or kernel {name!r}, but: {known}")


def read(source: Source) -> bytes:
    if isinstance(source, os.PathLike):
        return Path(source).read_bytes()
    return source if isinstance(source, bytes) else str(source).encode()


def compile(
    source: Source,
    *,
    target: Target = "auto",
    offload: bool = False,
    index_bitwidth: Literal[32, 64] | None = None,
    shared_libs: Sequence[str | os.PathLike[str]] = (),
) -> Program:
    """Compile MLIR text, bytecode, or the file at a `Path`. The options are `heddle run`'s."""
    name = os.fspath(source) if isinstance(source, os.PathLike) else "<text>"
    libraries = [os.fspath(path) for path in shared_libs]
    return Program(
        *_native.compile(read(source), name, target, index_bitwidth or 0, offload, libraries)
    )
