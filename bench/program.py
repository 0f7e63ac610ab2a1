"""Runs a timed program, which prints a checksum and then its seconds."""

import math
import os
import subprocess
from collections.abc import Callable

TIMEOUT_SECONDS = 120
# printF64 prints six digits, and each program sums in its own order.
TOLERANCE = 2e-3


class RunError(Exception):
    """A program crashed, hung or printed something other than two numbers."""


def run(
    command: list[str], environment: dict[str, str] | None = None, timeout: float = TIMEOUT_SECONDS
) -> tuple[float, float]:
    """Return the checksum and the seconds that the command prints."""
    try:
        done = subprocess.run(
            command,
            env={**os.environ, **(environment or {})},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise RunError(str(error)) from error
    if done.returncode != 0:
        raise RunError(f"exit status {done.returncode}: {done.stderr.strip()[:300]}")
    try:
        checksum, seconds = map(float, done.stdout.split())
    except ValueError as error:
        raise RunError(f"expected two numbers, got {done.stdout[:100]!r}") from error
    if not seconds > 0:
        raise RunError(f"impossible time {seconds}")
    return checksum, seconds


def race(
    commands: dict[str, list[str]],
    rounds: int,
    allow: Callable[[], float] = lambda: TIMEOUT_SECONDS,
) -> dict[str, float]:
    """The best seconds of commands that take turns, and whose checksums must agree."""
    best: dict[str, float] = {}
    checksums = {}
    for _ in range(rounds):
        for who, command in commands.items():
            checksums[who], seconds = run(command, timeout=allow())
            best[who] = min(seconds, best.get(who, math.inf))
            if not math.isclose(checksums[who], next(iter(checksums.values())), rel_tol=TOLERANCE):
                raise RunError(f"the checksums differ: {checksums}")
    return best
