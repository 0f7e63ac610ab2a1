"""Run and check MLIR GPU programs on any machine."""

from heddle._check import Finding, check
from heddle._errors import ArgumentError, CompileError, Error, RunError
from heddle._native import Function, version
from heddle._program import Program, compile

__version__ = version
__all__ = [
    "ArgumentError",
    "CompileError",
    "Error",
    "Finding",
    "Function",
    "Program",
    "RunError",
    "check",
    "compile",
]
