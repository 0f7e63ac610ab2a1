"""The heddle command."""

import os
import signal
import sys

from heddle._native import run_command


def main() -> int:
    # Python's handler would only take note of Ctrl-C.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command([b"heddle", *map(os.fsencode, sys.argv[1:])])


if __name__ == "__main__":
    sys.exit(main())
