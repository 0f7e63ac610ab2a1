#!/usr/bin/env python3
"""Compiles truncated and mutated programs: none may crash, hang, or be refused with no place."""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOKEN = re.compile(rb"[%@!#^]?[\w.$]+|\s+|.", re.S)
NUMBERS = [b"0", b"1", b"-1", b"3", b"33", b"1025", b"2147483648", b"9223372036854775807"]
TYPES = [
    b"i1",
    b"i7",
    b"i64",
    b"i128",
    b"index",
    b"f16",
    b"bf16",
    b"f64",
    b"ui32",
    b"vector<2xf32>",
]
COMMANDS = [
    *["--emit llvm"] * 3,
    "--emit llvm --offload",
    "--target cuda --arch sm_90a --emit host-llvm",
    "--target hip --emit host-llvm",
    "--target vulkan --emit host-llvm",
]
# What is wrong with a whole file has the file's name, and no line.
LOCATED = re.compile(rb".+:\d+:\d+: error: |heddle: error: .*'<stdin>'")


def mutate_text(text, rng):
    tokens = TOKEN.findall(re.sub(rb"//[^\n]*", b"", text))

    def replace(pattern, choices=None, everywhere=False):
        places = [i for i, token in enumerate(tokens) if re.fullmatch(pattern, token)] or [0]
        old, new = tokens[place := rng.choice(places)], tokens[rng.choice(places)]
        new = rng.choice(choices) if choices else new
        tokens[place] = new
        return b"".join(new if everywhere and token == old else token for token in tokens)

    lines = b"".join(tokens).splitlines(keepends=True)
    a, b = rng.randrange(len(lines)), rng.randrange(len(lines))
    element = rng.choice([b"f32", b"i32"])
    # The later kinds often leave a valid program, and so reach the passes.
    return rng.choice(
        [
            lambda: replace(rb"\S+", [b""]),
            lambda: replace(rb"\S+"),
            lambda: b"".join(lines[:a] + lines[a + 1 :]),
            lambda: b"".join([*lines[:a], lines[b], *lines[a:]]),
            lambda: replace(rb"\w+\.[a-z_.]+"),
            lambda: replace(rb"%\w+"),
            lambda: replace(rb"\d+", NUMBERS),
            lambda: replace(rb"\d+", NUMBERS, everywhere=True),
            lambda: b"".join(tokens).replace(element, rng.choice(TYPES)),
            lambda: re.sub(
                rb"<%dx" % rng.choice([2, 4, 8, 16]), b"<%sx" % rng.choice(NUMBERS), text
            ),
        ]
    )()


def mutate(data, rng):
    place = rng.randrange(len(data))
    kind = rng.random()
    if kind < 0.08:
        return data[:place]
    if kind < 0.16 or data.startswith(b"ML\xef"):
        return data[:place] + rng.randbytes(1) + data[place + 1 :]
    return mutate_text(data, rng)


def try_one(seed, options):
    """Returns "compiled", "refused", or else what went wrong."""
    rng = random.Random(seed)
    data = mutate(rng.choice(options.files).read_bytes(), rng)
    flags = rng.choice(COMMANDS)
    command = [options.heddle, "build", "-", "-o", "/dev/null", *flags.split()]
    try:
        done = subprocess.run(
            command, input=data, capture_output=True, timeout=options.timeout, check=False
        )
    except subprocess.TimeoutExpired:
        problem = "it hangs"
    else:
        if done.returncode == 0:
            return "compiled"
        if done.returncode == 1 and LOCATED.match(done.stderr):
            return "refused"
        problem = f"status {done.returncode}: {done.stderr.splitlines()[:1]}"
    saved = options.failures / f"seed{seed}.mlir"
    options.failures.mkdir(parents=True, exist_ok=True)
    saved.write_bytes(data)
    print(f"{saved} {flags}: {problem}", flush=True)
    return problem


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="text or bytecode to start from")
    parser.add_argument("--heddle", default="heddle")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=60)
    parser.add_argument("--failures", type=Path, default=Path(tempfile.gettempdir(), "failures"))
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.count)
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(lambda seed: try_one(seed, options), seeds))
    compiled, refused = outcomes.count("compiled"), outcomes.count("refused")
    failed = len(outcomes) - compiled - refused
    print(f"{compiled} compiled, {refused} refused, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
