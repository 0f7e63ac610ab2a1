#!/usr/bin/env python3
"""Compares `heddle check` with a brute-force happens-before, on seeded random programs.

A program is grown while it stays free of races, and half of them then get one statement more.
"""

import argparse
import json
import random
import subprocess
import sys
from dataclasses import dataclass, field
from itertools import product

BYTES = 512
PROGRAMS_PER_FILE = 10
WORKGROUP = ", #gpu.address_space<workgroup>"


@dataclass(eq=False)
class Statement:
    """Of a kernel. Thread t of block b uses element (a * t + c * b + start) % count."""

    kind: str
    in_workgroup: bool = False
    width: int = 4
    terms: tuple = (0, 0, 0)
    only_thread: int | None = None
    writes_id: bool = False
    line: int = 0

    def element(self, block, thread):
        a, c, start = self.terms
        return (a * thread + c * block + start) % (BYTES // self.width)


@dataclass(eq=False)
class Op:
    """A launch, a memset, a host access or a wait. Without `after` it is blocking."""

    kind: str
    after: list | None = None
    blocks: int = 1
    threads: int = 1
    body: list = field(default_factory=list)
    span: tuple = (0, 1)
    line: int = 0


@dataclass
class Event:
    source: object
    cells: set
    kind: str
    value: object
    # A bit for each earlier event that happens before it.
    before: int
    on_host: bool = False


def trace_launch(op, start, events, released):
    """Appends the launch's events, in the order in which the checker runs its threads."""
    for block in range(op.blocks):
        known = [start] * op.threads
        stretches = [[]]
        for statement in op.body:
            stretches[-1].append(statement)
            if statement.kind in ("barrier", "shuffle"):
                stretches.append([])
        for stretch in stretches:
            for thread, s in product(range(op.threads), stretch):
                if s.kind in ("barrier", "shuffle") or s.only_thread not in (None, thread):
                    continue
                space = (id(op), block) if s.in_workgroup else None
                first = s.element(block, thread) * s.width
                value = (first, s.width, 2 + thread + 40 * block if s.writes_id else 1)
                cells = {(space, byte) for byte in range(first, first + s.width)}
                events.append(Event(s, cells, s.kind, value, known[thread]))
                known[thread] |= 1 << len(events) - 1
                if s.kind in ("atomic", "acquire"):
                    released[space, first] = released.get((space, first), 0) | known[thread]
                if s.kind == "acquire":
                    known[thread] = released[space, first]
            if stretch and stretch[-1].kind == "barrier":
                everything = 0
                for own in known:
                    everything |= own
                known = [everything] * op.threads


def trace(ops):
    events, done, released, host = [], {}, {}, 0
    for op in ops:
        start = host
        for earlier in op.after or []:
            start |= done.get(earlier, 0)
        count = len(events)
        if op.kind == "launch":
            trace_launch(op, start, events, released)
        elif op.kind != "wait":
            cells = {(None, byte) for byte in range(op.span[0], sum(op.span))}
            kind = "load" if op.kind == "load" else "store"
            events.append(Event(op, cells, kind, object(), start, op.kind != "memset"))
        done[op] = start | ((1 << len(events)) - (1 << count))
        if op.after is None or op.kind == "wait":
            host = done[op]
    return events


def find_races(ops):
    """The pairs of sources that race, and those that would if they wrote different values."""
    events, users, races, benign = trace(ops), {}, set(), set()
    for number, event in enumerate(events):
        for earlier in {n for cell in event.cells for n in users.get(cell, [])}:
            other = events[earlier]
            kinds = {event.kind, other.kind}
            if event.before >> earlier & 1 or kinds == {"load"} or kinds <= {"atomic", "acquire"}:
                continue
            is_same = kinds == {"store"} and event.value == other.value
            (benign if is_same else races).add(frozenset((event.source, other.source)))
        for cell in event.cells:
            users.setdefault(cell, []).append(number)
    return races, benign


def make_statement(rng, op, kinds, width):
    kind = rng.choice(kinds)
    is_atomic = kind in ("atomic", "acquire")
    return Statement(
        kind,
        in_workgroup=rng.random() < 0.3,
        # Stores of different widths have no one answer to whether they write the same value.
        width=4 if is_atomic else width if kind == "store" else rng.choice([1, 2, 4, 8]),
        terms=(
            rng.choice([0, 0, 1, 1, 1, 2, 3]),
            rng.choice([0, 1, op.threads]),
            rng.choice([0, 0, 1, 2, 5, 40]),
        ),
        only_thread=rng.randrange(op.threads) if rng.random() < 0.4 else None,
        writes_id=rng.random() < 0.6,
    )


def make_op(rng, ops):
    kind = rng.choice(["launch", "launch", "memset", "wait", "load", "store"])
    tokens = [op for op in ops if op.after is not None and op.kind != "wait"]
    after = [op for op in tokens if rng.random() < 0.6]
    if kind in ("load", "store"):
        return Op(kind, span=(rng.randrange(64), 1))
    if kind == "memset":
        return Op(kind, after, span=(rng.choice([0, 3, 100]), rng.choice([2, 9, 300])))
    is_async = kind == "wait" or rng.random() < 0.7
    return Op(kind, after if is_async else None, rng.randint(1, 3), rng.choice([1, 2, 3, 5, 34]))


def make_program(seed):
    rng = random.Random(seed)
    kinds = ["load", "load", "store", "store", "barrier", "atomic"]
    # With a shuffle, subgroups would take turns at an atomic in another order.
    kinds += rng.choice([[], ["shuffle"], ["acquire"] * 3])
    width = rng.choice([1, 2, 4, 4, 8])
    ops = [Op("launch", rng.choice([None, []]), rng.randint(1, 3), rng.choice([2, 4, 34]))]
    may_race = rng.random() < 0.5
    for step in range(60):
        if rng.random() < 0.15:
            place, new = ops, make_op(rng, ops)
            position = len(ops)
        else:
            launch = rng.choice([op for op in ops if op.kind == "launch"])
            place, new = launch.body, make_statement(rng, launch, kinds, width)
            position = rng.randint(0, len(place))
        place.insert(position, new)
        if find_races(ops)[0]:
            if may_race and step > 20:
                break
            del place[position]
        elif step > 25 and not may_race:
            break
    return ops


def print_statement(s, n):
    if s.kind == "barrier":
        return "gpu.barrier"
    if s.kind == "shuffle":
        return f"%x{n}:2 = gpu.shuffle xor %one4, %zero4, %one4 : i32"
    element = f"i{8 * s.width}"
    memref = f"memref<{BYTES // s.width}x{element}{WORKGROUP if s.in_workgroup else ''}>"
    at = f"%{'shared' if s.in_workgroup else 'global'}{s.width}[%i]"
    value = f"%{'id' if s.writes_id else 'one'}{s.width}"
    atomic = f"%x = memref.atomic_rmw addi {value}, {at} : ({element}, {memref}) -> {element}"
    access = {
        "load": f"%x = memref.load {at} : {memref}",
        "store": f"memref.store {value}, {at} : {memref}",
        "atomic": atomic,
        "acquire": f"{atomic} memref.store %x, %own[] : memref<i32>",
    }[s.kind]
    a, c, start = s.terms
    index = f"affine_map<(t, b) -> (({a} * t + {c} * b + {start}) mod {BYTES // s.width})>"
    guard = "0 == 0" if s.only_thread is None else f"t == {s.only_thread}"
    return (
        f"affine.if affine_set<(t) : ({guard})>(%tx) "
        f"{{ %i = affine.apply {index}(%tx, %bx) {access} }}"
    )


def print_views(name, space):
    return [
        f"%{name}{width} = memref.view %{name}[%c0][] : memref<{BYTES}xi8{space}> "
        f"to memref<{BYTES // width}xi{8 * width}{space}>"
        for width in (1, 2, 4, 8)
    ]


def print_op(op, ops, lines):
    n = ops.index(op)
    after = ", ".join(f"%token{ops.index(earlier)}" for earlier in op.after or [])
    result, order = ("", "") if op.after is None else (f"%token{n} = ", f" async [{after}]")
    arena = f"memref<{BYTES}xi8>"
    start, size = op.span
    op.line = len(lines) + 1
    if op.kind == "wait":
        lines.append(f"gpu.wait [{after}]")
    elif op.kind == "load":
        lines.append(f"%loaded{n} = affine.load %global[{start}] : {arena}")
    elif op.kind == "store":
        lines.append(f"affine.store %one1, %global[{start}] : {arena}")
    elif op.kind == "memset":
        part = f"memref<{size}xi8, strided<[1], offset: {start}>>"
        lines.append(
            f"%part{n} = memref.subview %global[{start}] [{size}] [1] : {arena} to {part} "
            f"{result}gpu.memset{order} %part{n}, %one1 : {part}, i8"
        )
    else:
        lines += [
            f"%blocks{n} = arith.constant {op.blocks} : index",
            f"%threads{n} = arith.constant {op.threads} : index",
            f"{result}gpu.launch{order} blocks(%bx, %by, %bz) in "
            f"(%gx = %blocks{n}, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in "
            f"(%sx = %threads{n}, %sy = %c1, %sz = %c1) "
            f"workgroup(%shared : memref<{BYTES}xi8{WORKGROUP}>) {{",
            *print_views("shared", WORKGROUP),
            "%own = memref.alloca() : memref<i32>",
            f"scf.for %i = %tx to %size step %sx "
            f"{{ memref.store %one1, %shared[%i] : memref<{BYTES}xi8{WORKGROUP}> }}",
            "gpu.barrier",
            "%id = affine.apply affine_map<(t, b) -> (2 + t + 40 * b)>(%tx, %bx)",
            *(f"%id{w} = arith.index_cast %id : index to i{8 * w}" for w in (1, 2, 4, 8)),
        ]
        for number, statement in enumerate(op.body):
            lines.append(print_statement(statement, number))
            statement.line = len(lines)
        lines += ["gpu.terminator", "}"]


def print_programs(programs):
    lines = ["func.func @main() {"]
    lines += [f"call @seed{seed}() : () -> ()" for seed in programs] + ["return", "}"]
    for seed, ops in programs.items():
        lines += [
            f"func.func @seed{seed}() {{",
            "%c0 = arith.constant 0 : index",
            "%c1 = arith.constant 1 : index",
            f"%size = arith.constant {BYTES} : index",
            "%zero4 = arith.constant 0 : i32",
            *(f"%one{width} = arith.constant 1 : i{8 * width}" for width in (1, 2, 4, 8)),
            f"%global = gpu.alloc host_shared () : memref<{BYTES}xi8>",
            f"gpu.memset %global, %one1 : memref<{BYTES}xi8>, i8",
            *print_views("global", ""),
        ]
        for op in ops:
            print_op(op, ops, lines)
        # So some programs start with earlier ones still under way.
        if seed % 4:
            tokens = [n for n, op in enumerate(ops) if op.after is not None and op.kind != "wait"]
            lines.append(f"gpu.wait [{', '.join(f'%token{n}' for n in tokens)}]")
        lines += ["return", "}"]
    return "\n".join(lines) + "\n"


def find_disagreement(ops, findings):
    own_lines = {source.line for op in ops for source in [op, *op.body]}
    reported = {
        frozenset((finding["location"]["line"], note["location"]["line"]))
        for finding in findings
        for note in finding["notes"]
        if finding["location"]["line"] in own_lines
    }
    races, benign = ({frozenset(s.line for s in pair) for pair in p} for p in find_races(ops))
    if false := reported - (races | benign if races else set()):
        return f"false alarm at lines {sorted(map(sorted, false))}"
    if races and not reported:
        return f"missed lines {sorted(map(sorted, races))}"
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heddle", default="heddle")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--print", action="store_true", help="print the programs, and stop")
    options = parser.parse_args()

    seeds = range(options.seed, options.seed + options.count)
    failed = racy = 0
    for first in range(0, len(seeds), PROGRAMS_PER_FILE):
        programs = {seed: make_program(seed) for seed in seeds[first : first + PROGRAMS_PER_FILE]}
        text = print_programs(programs)
        if options.print:
            print(text)
            continue
        command = [options.heddle, "check", "-O0", "--format=json", "-o", "-", "-"]
        run = subprocess.run(command, input=text, capture_output=True, text=True, timeout=120)
        report = json.loads(run.stdout)
        kinds = {finding["kind"] for finding in report["findings"]}
        if not report["completed"] or kinds - {"data-race", "missing-wait"}:
            sys.exit(f"seeds from {seeds[first]}: {run.stderr[:2000]}")
        for seed, ops in programs.items():
            racy += bool(find_races(ops)[0])
            if problem := find_disagreement(ops, report["findings"]):
                print(f"seed {seed}, in the file from seed {seeds[first]}: {problem}")
                failed += 1
    print(f"{len(seeds) - failed} passed, {failed} failed; {racy} have a race", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
