"""Runs `heddle check`, in a process of its own since a faulty program may damage it."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from heddle._errors import Error
from heddle._program import Source, read


@dataclass(frozen=True)
class Finding:
    """One fault. `details` is its whole object in the JSON report."""

    kind: str
    message: str
    file: str | None
    line: int | None
    column: int | None
    advice: str = field(repr=False)
    details: dict[str, Any] = field(repr=False, compare=False)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: error: {self.kind}: {self.message}"


def to_finding(details: dict[str, Any]) -> Finding:
    place = details["location"] or {}
    file, line, column = map(place.get, ("file", "line", "column"))
    return Finding(
        details["kind"], details["message"], file, line, column, details["advice"], details
    )


def spell(argument: object, path: Path) -> str:
    """The value of --arg for it."""
    if isinstance(argument, bool):
        return str(int(argument))
    if isinstance(argument, int | float | str):
        return str(argument)
    # It takes longer to import than most checks take.
    import numpy as np

    is_foreign = hasattr(argument, "__dlpack__") and not isinstance(argument, np.ndarray)
    np.save(path, np.from_dlpack(argument) if is_foreign else np.asarray(argument))  # type: ignore[arg-type]
    return str(path)


def check(
    source: Source,
    *args: object,
    entry: str = "main",
    offload: bool = False,
    index_bitwidth: Literal[32, 64] | None = None,
    shared_libs: Sequence[str | os.PathLike[str]] = (),
    timeout: float | None = None,
) -> list[Finding]:
    """Run `entry` on copies of `args`, and return its faults.

    Raises `Error` if the program is refused, or fails with no fault found.
    """
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        flags = [
            *(f"-e={entry}", f"--index-bitwidth={index_bitwidth or 'auto'}"),
            *(f"--arg={spell(value, Path(folder, f'{i}.npy'))}" for i, value in enumerate(args)),
            *(f"--shared-libs={os.fspath(path)}" for path in shared_libs),
            *["--offload"] * offload,
        ]
        file = os.fspath(source) if isinstance(source, os.PathLike) else "-"
        done = subprocess.run(
            [
                sys.executable,
                "-P",
                "-m",
                "heddle",
                "check",
                *flags,
                "--format=json",
                "-o",
                report,
                "--",
                file,
            ],
            input=read(source),
            stderr=subprocess.PIPE,
            # The child must find this very package.
            env={**os.environ, "PYTHONPATH": str(Path(__file__).parent.parent)},
            timeout=timeout,
            check=False,
        )
        if done.returncode not in (0, 3):
            raise Error(done.stderr.decode(errors="replace").rstrip())
        return [to_finding(details) for details in json.loads(report.read_bytes())["findings"]]
