"""Rules in which threads work together: workgroup memory, shuffles and reductions."""

from arithmetic import condition
from builder import Builder, Rule, require
from ir import FLOATS, INTEGERS, Array, Value
from memory import load, observe_unused, permute, read, update, write

INTEGER_KINDS = ["add", "add", "mul", "and", "or", "xor", "minsi", "maxsi", "minui", "maxui"]
FLOAT_KINDS = ["add", "add", "mul", "minnumf", "maxnumf", "minimumf", "maximumf"]


def new_array(b: Builder, element: str, rows: int) -> Array:
    type = f"memref<{rows * b.threads}x{element}, #gpu.address_space<workgroup>>"
    array = Array(f"%shared{len(b.kernel.workgroup)}", element, rows * b.threads, type)
    b.kernel.workgroup.append(array)
    return array


def write_all(b: Builder, array: Array) -> None:
    rows, interleaved = array.size // b.threads, b.chance(0.5)
    place = permute(b, b.thread, b.threads)
    for row in range(rows):
        start = b.op("muli", place, rows) if interleaved else place
        index = b.op("addi", start, row if interleaved else row * b.threads)
        write(b, b.pick([array.element]), array, index)


def publish_array(b: Builder) -> Array:
    """Every thread writes its part of an array, and waits for the others."""
    require(b.scope.converged)
    if b.idle_workgroup and (b.some_returned or b.chance(0.5)):
        array = b.idle_workgroup.pop()
    else:
        # Threads that have returned would leave holes in a new array.
        require(not b.some_returned and len(b.kernel.workgroup) < 3)
        array = new_array(b, b.rng.choice(b.data_types), b.rng.choice([1, 1, 2]))
    write_all(b, array)
    b.line("gpu.barrier")
    return array


def consume_array(b: Builder, array: Array) -> None:
    b.scope.readable += [array] * 3
    with b.statement():
        load(b, array)
    b.statements(b.rng.randint(0, 3))
    del b.scope.readable[-3:]
    if b.scope.trips > 1 or b.some_returned or b.chance(0.5):
        b.line("gpu.barrier")
        b.idle_workgroup.append(array)


def exchange(b: Builder) -> None:
    consume_array(b, publish_array(b))


def histogram(b: Builder) -> None:
    array = publish_array(b)
    if array.element in INTEGERS:
        update(b, array, 0, b.rng.choice([1, min(array.size, 8), array.size]))
        b.line("gpu.barrier")
    consume_array(b, array)


def tree(b: Builder) -> None:
    """Reduces an array in steps that halve, or scans it in steps that double."""
    require(b.scope.trips <= 8)
    array = publish_array(b)
    add, scans = "addf" if array.element in FLOATS else "addi", b.chance(0.4)
    first = b.number(1 if scans else 1 << (b.threads - 1).bit_length() >> 1)
    before, step = b.fresh("index"), b.fresh("index")
    b.emit(f"scf.while ({before} = {first}) : (index) -> index {{", "index")
    test = b.compare("ult", before, b.threads) if scans else b.compare("ugt", before, 0)
    b.line(f"scf.condition({test}) {before} : index")
    b.line("} do {")
    b.line(f"^body({step}: index):")
    if scans:
        reaches = b.compare("uge", b.thread, step)
        other = read(b, array, b.select(reaches, b.op("subi", b.thread, step), b.thread))
        b.line("gpu.barrier")
        b.line(f"scf.if {reaches} {{")
    else:
        partner = b.op("addi", b.thread, step)
        active = b.compare("ult", b.thread, step)
        if b.threads & (b.threads - 1):
            active = b.op("andi", active, b.compare("ult", partner, b.threads))
        b.line(f"scf.if {active} {{")
        other = read(b, array, partner)
    write(b, b.op(add, read(b, array, b.thread), other), array, b.thread)
    b.line("}")
    b.line("gpu.barrier")
    b.line(f"scf.yield {b.op('shli' if scans else 'shrui', step, 1)} : index")
    b.line("}")
    consume_array(b, array)


def barrier(b: Builder) -> None:
    require(b.scope.converged)
    b.line("gpu.barrier")


def early_return(b: Builder) -> None:
    require(b.scope.depth == 0 and not b.some_returned and b.budget < 20)
    observe_unused(b, b.scope.values[:-3])
    array = new_array(b, b.rng.choice(b.data_types), 1)
    write_all(b, array)
    b.line("gpu.barrier")
    b.idle_workgroup, b.some_returned = [array], True
    b.line(f"cf.cond_br {condition(b)}, ^stay, ^leave")
    b.line("^leave:")
    b.line("gpu.return")
    b.line("^stay:")


def lane_id(b: Builder) -> Value:
    return b.convert("index_cast", b.define("lane", "gpu.lane_id"), "i32")


def is_active(b: Builder, lane: Value) -> Value:
    """Whether `lane`, modulo the size, of this subgroup is here too."""
    lane = b.op("andi", lane, b.lanes - 1)
    if b.scope.converged and not b.some_returned:
        first = b.op("andi", b.convert("index_cast", b.thread, "i32"), -b.lanes)
        return b.compare("ult", b.op("addi", first, lane), b.threads)
    type = "i64" if b.lanes > 32 else "i32"
    lane, own = (b.cast(value, type) for value in (lane, lane_id(b)))
    own = b.op("shli", b.constant(1, type), own)
    mask = b.emit(f"gpu.subgroup_reduce or {own} : ({type}) -> {type}", type)
    return b.compare("ne", b.op("andi", b.op("shrui", mask, lane), 1), 0)


def fit(b: Builder, lanes: int) -> int:
    """A number of lanes, where 32 stands for all."""
    return b.lanes if lanes == 32 else min(lanes, b.lanes)


def pick_data(b: Builder) -> Value:
    return b.pick(b.rng.choice([b.data_types, INTEGERS[:4] + FLOATS]))


def shuffle(b: Builder) -> None:
    value, mode = pick_data(b), b.rng.choice(["xor", "up", "down", "idx"])
    if b.chance(0.25):
        offset = b.op("andi", b.pick(["i32"]), b.lanes - 1)
    else:
        offset = b.number(b.rng.choice([1, 2, 4, 8, 16, b.rng.randrange(b.lanes)]), "i32")
    width = b.number(fit(b, b.rng.choice([32, 32, 32, 16, 8, b.rng.randint(1, b.lanes)])), "i32")
    result, valid = b.fresh(value.type), b.fresh("i1")
    b.line(f"{result}, {valid} = gpu.shuffle {mode} {value}, {offset}, {width} : {value.type}")
    name = {"xor": "xori", "up": "subi", "down": "addi"}.get(mode)
    source = b.op(name, lane_id(b), offset) if name else offset
    b.publish(b.select(b.op("andi", valid, is_active(b, source)), result, 9))


def rotate(b: Builder) -> None:
    value, width = pick_data(b), fit(b, b.rng.choice([2, 8, 16, 32, 32]))
    offset, result, valid = b.rng.randrange(width), b.fresh(value.type), b.fresh("i1")
    b.line(f"{result}, {valid} = gpu.rotate {value}, {offset}, {width} : {value.type}")
    source = b.op("remui", b.op("addi", lane_id(b), offset), width)
    b.publish(b.select(b.op("andi", valid, is_active(b, source)), result, 9))


def broadcast(b: Builder) -> None:
    value = pick_data(b)
    text = f"gpu.subgroup_broadcast {value}"
    if b.chance(0.5):
        b.publish(b.emit(f"{text}, first_active_lane : {value.type}", value.type))
        return
    lane = b.number(b.rng.randrange(b.lanes), "i32")
    result = b.emit(f"{text}, specific_lane {lane} : {value.type}", value.type)
    b.publish(b.select(is_active(b, lane), result, 9))


def for_any_order(b: Builder, value: Value) -> Value:
    """Sums and products of 1 and -1 are exact, even in f16."""
    if not b.portable or value.type not in FLOATS:
        return value
    return b.select(b.compare("olt", value, 0.5), b.constant(-1, value.type), 1)


def reduce(b: Builder) -> None:
    value = pick_data(b)
    type = value.type
    kind = b.rng.choice(FLOAT_KINDS if type in FLOATS else INTEGER_KINDS)
    flag = " uniform" if b.scope.converged and not b.some_returned and b.chance(0.5) else ""
    signature = f": ({type}) -> {type}"
    if b.chance(0.5):
        size = fit(b, b.rng.choice([1, 2, 4, 8, 16, 32]))
        stride = b.rng.choice([n for n in (1, 1, 2, 4) if n * size <= b.lanes])
        cluster = f" cluster(size = {size}, stride = {stride})" if b.chance(0.5) else ""
        result = b.emit(f"gpu.subgroup_reduce {kind} {value}{flag}{cluster} {signature}", type)
    elif b.chance(0.7):
        value = for_any_order(b, value) if kind in ("add", "mul") else value
        result = b.emit(f"gpu.all_reduce {kind} {value}{flag} {{}} {signature}", type, True)
    else:
        value = for_any_order(b, value)
        result = b.emit(f"gpu.all_reduce {value}{flag} {{", type, True)
        lhs, rhs = b.fresh(type), b.fresh(type)
        b.line(f"^body({lhs}: {type}, {rhs}: {type}):")
        names = ["addf", "maximumf"] if type in FLOATS else ["addi", "xori", "maxsi", "muli"]
        b.line(f"gpu.yield {b.op(b.rng.choice(names), lhs, rhs)} : {type}")
        b.line(f"}} {signature}")
    # These two may return either zero.
    b.publish(b.op("addf", result, 0) if kind.endswith("numf") else result)


RULES: dict[Rule, float] = {
    exchange: 4,
    histogram: 1,
    tree: 1,
    barrier: 1.5,
    early_return: 1.5,
    shuffle: 2.5,
    rotate: 0.5,
    broadcast: 0.7,
    reduce: 4,
}
