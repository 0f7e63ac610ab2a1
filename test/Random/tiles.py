"""Rules for the access patterns of dense kernels: rows, columns and tickets."""

from builder import Builder, Rule, require
from ir import FLOATS, Value
from memory import canonical, in_bounds, own_place, read, reserve, write


def fold(b: Builder, total: Value, term: Value) -> Value:
    """A sum in which the order of the terms shows."""
    if total.type in FLOATS:
        return b.op("addf", b.op("mulf", total, 0.5), term)
    return b.op("addi", b.op("muli", total, 3), term)


def begin_sum(b: Builder, trips: Value, element: str) -> tuple[Value, Value, Value]:
    """Opens a loop; returns its counter, the sum so far and the result."""
    counter, total, result = b.fresh(trips.type), b.fresh(element), b.fresh(element)
    bounds = f"{b.constant(0, trips.type)} to {trips} step {b.constant(1, trips.type)}"
    carried = f"iter_args({total} = {b.constant(1, element)}) -> ({element})"
    suffix = "" if trips.type == "index" else f" : {trips.type}"
    b.line(f"{result} = scf.for {counter} = {bounds} {carried}{suffix} {{")
    return counter, total, result


def end_region(b: Builder, value: Value) -> None:
    b.line(f"scf.yield {value} : {value.type}")
    b.line("}")


def to_index(b: Builder, value: Value) -> Value:
    return value if value.type == "index" else b.convert("index_cast", value, "index")


def walk_row(b: Builder) -> None:
    """Each thread reads a row, or writes one of its own, or both."""
    require(b.scope.trips <= 8)
    source = b.rng.choice(b.scope.readable)
    length = min(source.size, b.rng.choice([2, 3, 4, 7, 8, 16, 19, 37]))
    type = b.rng.choice(["index", "i32"])
    start = b.cast(b.op("muli", in_bounds(b, source.size // length), b.number(length)), type)
    trips = b.number(length, type)
    if b.chance(0.2):
        trips = b.op("remui", b.pick([type]), length + 1)
    writes = length <= 19 and b.chance(0.5)
    if writes:
        target, place = own_place(b, source.element, length)
    counter, total, result = begin_sum(b, trips, source.element)
    if writes and b.chance(0.5):
        term = b.cast(counter, source.element)
    else:
        term = read(b, source, to_index(b, b.op("addi", start, counter)))
    total = fold(b, total, term)
    if writes:
        write(b, canonical(b, total), target, b.op("addi", place, to_index(b, counter)))
    end_region(b, total)
    b.publish(result)


def walk_column(b: Builder) -> None:
    """A long uniform loop, behind a bounds check that most blocks pass."""
    require(b.scope.trips <= 4)
    source = b.rng.choice(b.scope.readable)
    limit = b.number(b.rng.choice([b.all_threads, b.rng.randint(0, b.all_threads)]))
    outcome = b.emit(
        f"scf.if {b.compare('slt', b.linear, limit)} -> {source.element} {{", source.element
    )
    counter, total, result = begin_sum(b, b.number(b.rng.choice([0, 5, 24])), source.element)
    index = b.op("minui", b.op("addi", b.op("muli", counter, 5), b.thread), source.size - 1)
    end_region(b, fold(b, total, read(b, source, index)))
    b.line(f"scf.yield {result} : {source.element}")
    b.line("} else {")
    end_region(b, b.constant(2, source.element))
    b.publish(outcome)


def transpose(b: Builder) -> None:
    """Stores with y as the fastest index, and loads in the same way."""
    columns, rows, layers = b.kernel.block
    require(rows > 1 and layers == 1 and b.thread != b.linear)
    x, y = Value("%thread_id_x", "index"), Value("%thread_id_y", "index")
    source = b.rng.choice(b.scope.readable)
    pitch = rows + b.rng.choice([0, 0, 1, 5])
    own = b.op("addi", b.op("muli", x, b.number(pitch)), y)
    fits = columns * pitch <= source.size and b.chance(0.6)
    value = read(b, source, own) if fits else b.pick([source.element])
    target, start = reserve(b, source.element, b.all_threads // rows * pitch)
    first = b.op("muli", b.op("divui", Value("%first", "index"), rows), pitch)
    write(b, canonical(b, value), target, b.op("addi", b.op("addi", first, start), own))


def take_tickets(b: Builder) -> None:
    """Uses an atomic's result: whatever the order, each ticket is given out once."""
    require(b.scope.trips <= 2)
    element = b.rng.choice(["i32", "i64", "f32"])
    counter, place = reserve(b, element, 1)
    marks, start = reserve(b, "i32", 2 * b.all_threads)
    kind = "addf" if element in FLOATS else "addi"
    update = f"{kind} {b.constant(1, element)}, {counter.name}[{b.constant(place)}]"
    types = f"({element}, {counter.type}) -> {element}"
    ticket = b.emit(f"memref.atomic_rmw {update} : {types}", element)
    if element in FLOATS:
        ticket = b.convert("bitcast", ticket, "i32")
    index = b.op("remui", to_index(b, ticket), 2 * b.all_threads)
    write(b, b.constant(7, "i32"), marks, b.op("addi", index, start))


RULES: dict[Rule, float] = {walk_row: 2, walk_column: 1.5, transpose: 4, take_tickets: 0.5}
