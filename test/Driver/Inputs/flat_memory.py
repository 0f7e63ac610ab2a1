"""Fails if a run's memory grows with its length. The argument is the folder of growth.py."""

import sys

sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[1])
from growth import launch, measure_both, repeat, streams  # noqa: E402


def get_megabytes(count):
    body = repeat(10 * count, launch()) + streams(count)
    return measure_both(["heddle", "run", "--target", "cpu"], body)[-1]


few, many = get_megabytes(1000), get_megabytes(100_000)
print(f"{few:.1f} MB, then {many:.1f} MB")
sys.exit(many > few + 4)
