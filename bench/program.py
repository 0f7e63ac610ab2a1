"""Runs a timed program, which prints a checksum and then its seconds."""

import os
import subprocess

TIMEOUT_SECONDS = 120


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
