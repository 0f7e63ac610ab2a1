"""Rules for values, above all for index arithmetic on thread ids."""

from builder import Builder, Rule
from ir import FLOATS, INTEGERS, Statement, Value, width

PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]


def interesting(b: Builder, type: str) -> int:
    """A number near which something changes: a lane, a block's end, a type's limit."""
    near = b.rng.choice([0, 0, 0, -1, 1, b.rng.randint(-40, 40)])
    limit = 1 << (b.rng.choice([8, 16, 32, width(type)]) - b.rng.randint(0, 1))
    return b.rng.choice(
        [
            b.rng.randint(1, 9),
            b.rng.randint(-9, 40),
            b.rng.randint(0, b.threads),
            b.rng.randint(0, b.all_threads),
            (1 << b.rng.randint(0, 8)) + near,
            (1 << b.rng.randint(3, 6)) + near,
            -(1 << b.rng.randint(0, 7)),
            limit - b.rng.choice([near, b.rng.randint(0, b.threads)]),
        ]
    )


def second_operand(b: Builder, type: str) -> Value:
    if b.chance(0.25):
        return b.pick([type], uniform=b.chance(0.3))
    return b.number((interesting(b, type) + 2**63) % 2**64 - 2**63, type)


def condition(b: Builder, uniform: bool = False) -> Value:
    known = [v for v in b.scope.values if v.type == "i1" and (v.uniform or not uniform)]
    if known and b.chance(0.3):
        b.used.add(chosen := b.rng.choice(known))
        return chosen
    if uniform:
        return b.compare(b.rng.choice(PREDICATES), b.pick(uniform=True), b.rng.randint(0, 3))
    kind = b.rng.random()
    if kind < 0.2:
        return b.compare("ne", b.op("andi", b.pick(), 1 << b.rng.randint(0, 6)), 0)
    if kind < 0.4:
        return b.compare(b.rng.choice(PREDICATES), b.thread, b.number(b.rng.randint(0, b.threads)))
    if kind < 0.45:
        predicate = b.rng.choice(["olt", "oge", "ugt", "une"])
        return b.compare(predicate, b.pick(FLOATS), b.rng.randint(-2, 2))
    value = b.pick()
    operands = [value, second_operand(b, value.type)]
    b.rng.shuffle(operands)
    return b.compare(b.rng.choice(PREDICATES), *operands)


def binary(b: Builder) -> None:
    name = b.rng.choice(
        ["addi", "subi", "muli"] * 3
        + ["andi", "ori", "xori"] * 2
        + ["minsi", "maxsi", "minui", "maxui"]
    )
    value = b.pick()
    operands = [value, second_operand(b, value.type)]
    b.rng.shuffle(operands)
    b.publish(b.op(name, *operands))


def shift(b: Builder) -> None:
    value = b.pick()
    most = width(value.type) - 1
    if b.chance(0.15):
        amount = b.op("andi", b.pick([value.type]), b.rng.choice([3, most]))
    else:
        amount = b.number(b.rng.randint(0, b.rng.choice([6, 6, most])), value.type)
    b.publish(b.op(b.rng.choice(["shli", "shrui", "shrsi"]), value, amount))


def divide(b: Builder) -> None:
    value = b.pick()
    name = b.rng.choice(["divui", "remui", "divsi", "remsi"] * 3 + ["floordivsi", "ceildivui"])
    if b.chance(0.1):
        divisor = b.op("addi", b.op("andi", b.pick([value.type]), 63), 1)
    else:
        sizes = [2, 3, 4, 7, 8, 16, 24, 32, 33, 48, 64, 96, 100, -5, -32]
        sizes += [128, 256, 1000, b.threads] if value.type != "i8" else []
        divisor = b.number(b.rng.choice(sizes), value.type)
    b.publish(b.op(name, value, divisor))


def guarded_divide(b: Builder) -> None:
    """Idle lanes would divide by zero."""
    value = b.pick()
    divisor = b.op("andi", b.pick([value.type], uniform=b.chance(0.3)), b.rng.choice([1, 7, 96]))
    result = b.emit(f"scf.if {b.compare('ne', divisor, 0)} -> {value.type} {{", value.type)
    quotient = b.op(b.rng.choice(["divui", "remsi"]), value, divisor)
    b.line(f"scf.yield {quotient} : {value.type}")
    b.line("} else {")
    b.line(f"scf.yield {value} : {value.type}")
    b.line("}")
    b.publish(result)


def cast(b: Builder) -> None:
    value = b.cast(condition(b), "i32") if b.chance(0.1) else b.pick()
    narrow = b.cast(value, b.rng.choice([t for t in INTEGERS if t != value.type]))
    if b.chance(0.5):
        narrow = b.op("addi", narrow, second_operand(b, narrow.type))
        narrow = b.cast(narrow, b.rng.choice(["index", "i32"]))
    b.publish(narrow)


def choose(b: Builder) -> None:
    value = b.pick(INTEGERS + FLOATS)
    if value.type in INTEGERS and b.chance(0.5):
        other = b.op("addi", value, second_operand(b, value.type))
    else:
        other = b.pick([value.type])
    b.publish(b.select(condition(b, uniform=b.chance(0.2)), value, other))


def logic(b: Builder) -> None:
    b.publish(b.op(b.rng.choice(["andi", "ori", "xori"]), condition(b), condition(b)))


def identify(b: Builder) -> None:
    axis = b.rng.choice("xxyz")
    varying = [f"thread_id {axis}", f"global_id {axis}", "lane_id", "subgroup_id : index"]
    uniform = [f"block_id {axis}", f"block_dim {axis}", f"grid_dim {axis}", "num_subgroups : index"]
    name = b.rng.choice(varying * 2 + uniform)
    b.publish(b.emit(f"gpu.{name}", "index", name in uniform))


def floating(b: Builder) -> None:
    value = b.pick(FLOATS if b.chance(0.3) else b.data_types[-1:])
    if b.chance(0.25):
        others = ["ceil", "trunc", "round"] if b.portable else ["exp", "log", "tanh", "sin"]
        name = b.rng.choice(
            [*others, "sqrt" if b.divides else "absf", "absf", "floor", "roundeven"]
        )
        b.publish(b.emit(f"math.{name} {value} : {value.type}", value.type, value.uniform))
        return
    other = b.pick([value.type]) if b.chance(0.6) else b.rng.randint(-20, 20) / 8
    divide = "divf" if b.divides else "mulf"
    name = b.rng.choice(["addf", "subf", "mulf"] * 3 + [divide, "maximumf", "minnumf", "maxnumf"])
    result = b.op(name, value, other)
    # These two may return either zero.
    b.publish(b.op("addf", result, 0) if name.endswith("numf") else result)


def call(b: Builder) -> None:
    arguments = [b.pick(), b.pick(INTEGERS + FLOATS)]
    name = f"@function{len(b.kernel.functions)}"
    parameters = [b.fresh(argument.type) for argument in arguments]
    outer = b.current, b.kernel.definitions
    b.current, b.kernel.definitions = Statement(), {}
    type = b.rng.choice(INTEGERS)
    own = b.emit("gpu.thread_id x", "index")
    mixed = b.op(b.rng.choice(["addi", "xori"]), b.cast(parameters[0], type), b.cast(own, type))
    scaled = b.op("muli", b.cast(parameters[1], type), b.rng.randint(-3, 9))
    b.line(f"cf.cond_br {b.compare('slt', mixed, interesting(b, type))}, ^low, ^high")
    b.line("^low:")
    b.line(f"return {mixed} : {type}")
    b.line("^high:")
    b.line(f"return {b.op('subi', mixed, scaled)} : {type}")
    signature = ", ".join(f"{value}: {value.type}" for value in parameters)
    constants = [f"{constant} = {text}" for constant, text in b.kernel.definitions.items()]
    header = f"func.func {name}({signature}) -> {type} {{"
    b.kernel.functions.append(Statement([header, *constants, b.current, "}"]))
    b.current, b.kernel.definitions = outer
    types = ", ".join(value.type for value in arguments)
    text = f"func.call {name}({arguments[0]}, {arguments[1]}) : ({types}) -> {type}"
    b.publish(b.emit(text, type))


RULES: dict[Rule, float] = {
    binary: 16,
    shift: 4,
    divide: 7,
    guarded_divide: 0.5,
    cast: 5,
    choose: 3,
    logic: 1.5,
    identify: 2,
    floating: 4,
    call: 0.5,
}
