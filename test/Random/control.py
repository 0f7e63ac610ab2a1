"""Rules for branches and loops."""

from arithmetic import condition
from builder import Builder, Rule, require
from ir import FLOATS, INTEGERS, Value
from memory import observe_unused

MOST_TRIPS = 200


def names(values: list[Value]) -> str:
    return ", ".join(value.name for value in values)


def types(values: list[Value]) -> str:
    return ", ".join(value.type for value in values)


def bind(arguments: list[Value], inits: list[Value]) -> str:
    return ", ".join(f"{a} = {init}" for a, init in zip(arguments, inits, strict=True))


def like(b: Builder, values: list[Value]) -> list[Value]:
    return [b.fresh(value.type) for value in values]


def pick_carried(b: Builder) -> list[Value]:
    return [b.pick(INTEGERS + FLOATS) for _ in range(b.rng.randint(0, 2))]


def fill(b: Builder, carried: list[Value], counter: Value | None = None) -> None:
    """A region's statements, and its terminator with the next `carried` values."""
    known = len(b.scope.values)
    b.statements(b.rng.randint(1, 5))
    results = [counter] if counter else []
    for value in carried:
        if value not in b.scope.values or b.chance(0.3):
            results.append(b.pick([value.type]))
        elif value.type in FLOATS:
            results.append(b.op("addf", value, b.pick([value.type])))
        else:
            step = b.pick([value.type]) if b.chance(0.6) else b.rng.choice([1, 4, 32, -3])
            results.append(b.op("addi", value, step))
    observe_unused(b, b.scope.values[known:])
    if results:
        b.line(f"scf.yield {names(results)} : {types(results)}")


def branch(b: Builder) -> None:
    require(b.scope.depth < 3)
    test, carried = condition(b, uniform=b.chance(0.25)), pick_carried(b)
    results = like(b, carried)
    b.line(
        f"{names(results)} = scf.if {test} -> ({types(results)}) {{"
        if results
        else f"scf.if {test} {{"
    )
    with b.region(uniform=test.uniform):
        fill(b, carried)
    if results or b.chance(0.3):
        b.line("} else {")
        with b.region(uniform=test.uniform):
            if results and b.chance(0.5):
                b.line(f"scf.yield {names(carried)} : {types(carried)}")
            else:
                fill(b, carried)
    b.line("}")
    b.publish(*results)


def pick_range(b: Builder, most: int) -> tuple[Value, Value, Value, int]:
    """Bounds and step, and a limit for the number of trips."""
    type = b.rng.choice(["index", "index", "i32"])
    trips = min(most, b.rng.choice([0, 1, 2, 3, 4, 8, 9, 33, 64]))
    kind = b.rng.choice(["uniform", "uniform", "stride", "window", "varying"])
    if kind == "uniform":
        lower, step = b.rng.choice([0, 0, 1, -4]), b.rng.choice([1, 1, 2, 3, 32])
        bounds = [b.number(n, type) for n in (lower, lower + trips * step, step)]
        return bounds[0], bounds[1], bounds[2], trips
    if kind == "stride":
        id, step = b.rng.choice([(b.thread, b.threads), (b.linear, b.all_threads)])
        trips = min(most, trips + 1, 12)
        upper = b.rng.choice([trips * step, b.rng.randint(0, trips * step)])
        return b.cast(id, type), b.number(upper, type), b.number(step, type), trips
    if kind == "window":
        start = b.op("andi", b.pick([type]), 0xFFFF)
        return start, b.op("addi", start, b.number(trips, type)), b.constant(1, type), trips
    trips = min(most, 7)
    start = b.op("andi", b.pick([type]), 3) if b.chance(0.4) else b.constant(0, type)
    stride = b.op("addi", b.op("andi", b.pick([type]), b.rng.choice([0, 0, 3])), 1)
    return start, b.op("remui", b.pick([type]), trips + 1), stride, trips


def for_loop(b: Builder) -> None:
    require(b.scope.depth < 3)
    lower, upper, step, trips = pick_range(b, MOST_TRIPS // b.scope.trips)
    uniform = lower.uniform and upper.uniform and step.uniform
    inits, counter = pick_carried(b), b.fresh(lower.type, uniform)
    arguments, results = like(b, inits), like(b, inits)
    header = f"scf.for {counter} = {lower} to {upper} step {step}"
    if inits:
        header = (
            f"{names(results)} = {header} iter_args({bind(arguments, inits)}) -> ({types(inits)})"
        )
    b.line(header + (" {" if counter.type == "index" else f" : {counter.type} {{"))
    with b.region(*arguments, counter, uniform=uniform, trips=max(trips, 1)):
        fill(b, arguments)
    b.line("}")
    b.publish(*results)


def while_loop(b: Builder) -> None:
    """A counter halves or doubles, and a second test may end the loop sooner."""
    require(b.scope.depth < 3 and b.scope.trips * 8 <= MOST_TRIPS)
    type, halves = b.rng.choice(["index", "i32"]), b.chance(0.5)
    if b.chance(0.5):
        start = b.number(b.rng.choice([16, 100, 128]) if halves else 1, type)
    else:
        start = b.op("ori", b.op("andi", b.pick([type]), 63), 0 if halves else 1)
    inits = [start, *pick_carried(b)]
    before, after, results = like(b, inits), like(b, inits), like(b, inits)
    signature = f"({types(inits)}) -> ({types(inits)})"
    b.line(f"{names(results)} = scf.while ({bind(before, inits)}) : {signature} {{")
    leaves_early = b.chance(0.25)
    uniform = start.uniform and not leaves_early
    with b.region(*before, uniform=uniform, trips=8):
        test = b.compare("ugt", before[0], 0) if halves else b.compare("slt", before[0], 40)
        if leaves_early:
            b.statements(b.rng.randint(0, 2))
            test = b.op("andi", test, condition(b))
    b.line(f"scf.condition({test}) {names(before)} : {types(before)}")
    b.line("} do {")
    b.line(f"^body({', '.join(f'{value}: {value.type}' for value in after)}):")
    with b.region(*reversed(after), uniform=uniform, trips=8):
        name, amount = b.rng.choice(
            [("shrui", 1), ("divsi", 2)] if halves else [("shli", 1), ("muli", 2)]
        )
        fill(b, after[1:], b.op(name, after[0], amount))
    b.line("}")
    b.publish(*results)


RULES: dict[Rule, float] = {branch: 7, for_loop: 5, while_loop: 2}
