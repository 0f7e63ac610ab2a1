"""Rules for global and private memory.

Inputs are never written. Each store has a part of an output to itself, and each thread a place in
that part.
"""

from math import gcd

from arithmetic import condition
from builder import Builder, Rule, require
from ir import FLOATS, INTEGERS, Array, Value, width

ATOMICS = ["addi", "addi", "addi", "muli", "andi", "ori", "xori", "maxs", "mins", "maxu", "minu"]


def pass_buffer(b: Builder, element: str, size: int, output: bool) -> Array:
    """A new argument, whose size and layout the compiler may or may not know."""
    kernel = b.kernel
    name = f"%{'out' if output else 'in'}{len(kernel.arguments)}"
    offset, stride = b.rng.choice([(0, 1)] * 4 + [(3, 1), (1, 2), (0, 3)])
    extent = offset + size * stride
    start = kernel.output_bytes if output else 0
    if output:
        kernel.output_bytes += -(-extent * width(element) // 512) * 64
    arena = "%output" if output else f"%{element}s" if element in FLOATS else "%integers"
    whole = f"memref<{extent}x{element}>"
    view = f"memref.view {arena}[{kernel.known(start)}][] : memref<?xi8> to {whole}"
    kernel.host[f"{name}_all"] = view

    def either(number: int, dynamic: bool) -> tuple[str, str]:
        return (kernel.hide(number), "?") if dynamic else (str(number), str(number))

    plain = (offset, stride) == (0, 1) and b.chance(0.85)
    sizes = either(size, b.chance(0.4))
    offsets = either(offset, not plain and b.chance(0.5))
    strides = either(stride, not plain and b.chance(0.5))
    layout = "" if plain else f", strided<[{strides[1]}], offset: {offsets[1]}>"
    type = f"memref<{sizes[1]}x{element}{layout}>"
    kernel.host[name] = (
        f"memref.reinterpret_cast {name}_all to offset: [{offsets[0]}], sizes: [{sizes[0]}], "
        f"strides: [{strides[0]}] : {whole} to {type}"
    )
    kernel.arguments[name] = (type, name)
    return Array(name, element, size, type, strides[1] == "1")


def pass_inputs(b: Builder) -> None:
    for element in b.data_types:
        size = b.rng.choice([b.all_threads + 4, b.threads + 4, 37, 256, 1000, 4096])
        b.scope.readable.append(pass_buffer(b, element, size, output=False))


def reserve(b: Builder, element: str, size: int) -> tuple[Array, int]:
    """An output, and the start of `size` elements that nothing else uses."""
    array, start = b.outputs.get(element, (None, 0))
    if not array or start + size > array.size:
        array, start = pass_buffer(b, element, max(size, 12 * b.all_threads), output=True), 0
    b.outputs[element] = (array, start + size)
    return array, start


def permute(b: Builder, index: Value, size: int) -> Value:
    """Maps 0..size-1 onto itself."""
    kind = b.rng.choice(["same", "same", "reverse", "rotate", "xor", "scale", "transpose"])
    if kind == "reverse":
        return b.op("subi", b.number(size - 1), index)
    if kind == "rotate":
        return b.op("remui", b.op("addi", index, b.rng.randint(1, 40)), b.number(size))
    if kind == "xor":
        return b.op("xori", index, b.rng.randrange(size & -size))
    if kind == "scale":
        factor = b.rng.choice([n for n in (1, 3, 5, 7, 33) if gcd(n, size) == 1])
        return b.op("remui", b.op("muli", index, factor), size)
    if kind == "transpose":
        columns = b.rng.choice([n for n in range(1, 65) if size % n == 0])
        row, column = b.op("divui", index, columns), b.op("remui", index, columns)
        return b.op("addi", b.op("muli", column, size // columns), row)
    return index


def own_place(b: Builder, element: str, length: int = 1) -> tuple[Array, Value]:
    stride = b.rng.choice([1, 1, 1, 1, 2, 3]) * length
    array, start = reserve(b, element, b.all_threads * stride)
    place = permute(b, b.linear, b.all_threads) if b.chance(0.4) else b.linear
    return array, b.op("addi", b.op("muli", place, stride) if stride > 1 else place, start)


def any_index(b: Builder) -> Value:
    if b.chance(0.5):
        return b.pick(["index"]) if b.chance(0.6) else b.cast(b.pick(), "index")
    index = b.rng.choice([b.thread, b.linear])
    if b.chance(0.5):
        index = b.op("muli", index, b.number(b.rng.choice([-1, -1, 2, 3, 4, 17, 32])))
    offset = b.pick(["index"]) if b.chance(0.4) else b.number(b.rng.randint(-3, b.threads))
    return b.op("addi", index, offset)


def in_bounds(b: Builder, size: int) -> Value:
    index = any_index(b)
    kind = b.rng.choice(["wrap", "mask", "clamp", "limit", "select"])
    if kind == "wrap":
        return b.op("remui", index, b.number(size))
    if kind == "mask":
        return b.op("andi", index, (1 << (size.bit_length() - 1)) - 1)
    if kind == "clamp":
        return b.op("minsi", b.op("maxsi", index, 0), b.number(size - 1))
    if kind == "limit":
        return b.op("minui", index, b.number(size - 1))
    return b.select(b.compare("ult", index, b.number(size)), index, 0)


def read(b: Builder, array: Array, index: Value) -> Value:
    return b.emit(f"memref.load {array.at(index)}", array.element)


def write(b: Builder, value: Value, array: Array, index: Value) -> None:
    b.line(f"memref.store {value}, {array.at(index)}")


def canonical(b: Builder, value: Value) -> Value:
    """Without the bits of a NaN, which are not defined."""
    return b.select(b.compare("ord", value, value), value, 77) if value.type in FLOATS else value


def observe(b: Builder, value: Value) -> None:
    """Makes `value` part of the kernel's output."""
    b.used.add(value)
    value = canonical(b, value)
    if value.type not in b.data_types:
        if value.type in FLOATS:
            value = b.convert("bitcast", value, f"i{width(value.type)}")
        value = b.cast(value, "i64" if width(value.type) == 64 else "i32")
    array, place = own_place(b, value.type)
    if b.scope.trips > 1 and value.type in INTEGERS:
        value = b.op("addi", b.op("muli", read(b, array, place), 3), value)
    write(b, value, array, place)


def observe_unused(b: Builder, values: list[Value]) -> None:
    for value in values:
        if value not in b.used:
            with b.statement():
                observe(b, value)


def store(b: Builder) -> None:
    observe(b, b.pick(INTEGERS + FLOATS))


def load(b: Builder, array: Array | None = None) -> None:
    array = array or b.rng.choice(b.scope.readable + b.scope.private * 2)
    if b.chance(0.6):
        b.publish(read(b, array, in_bounds(b, array.size)))
        return
    index, size = any_index(b), b.number(array.size)
    if b.chance(0.5):
        inside = b.compare("ult", index, size)
    else:
        inside = b.op("andi", b.compare("sge", index, 0), b.compare("slt", index, size))
    result = b.emit(f"scf.if {inside} -> {array.element} {{", array.element)
    b.line(f"scf.yield {read(b, array, index)} : {array.element}")
    b.line("} else {")
    b.line(f"scf.yield {b.constant(5, array.element)} : {array.element}")
    b.line("}")
    b.publish(result)


def store_once(b: Builder) -> None:
    """One thread of each block stores, at a uniform address."""
    array, start = reserve(b, "i32", b.all_threads // b.threads)
    value = b.pick(["i32"])
    b.line(f"scf.if {b.compare('eq', b.thread, b.number(b.rng.randrange(b.threads)))} {{")
    write(b, value, array, b.op("addi", b.op("divui", b.linear, b.threads), start))
    b.line("}")


def update(b: Builder, array: Array, start: int, size: int) -> None:
    """Atomics of one kind, whose order cannot show."""
    value = b.pick([array.element]) if b.chance(0.7) else b.constant(3, array.element)
    index = b.op("addi", in_bounds(b, size), start) if size > 1 else b.constant(start)
    guarded = b.chance(0.3)
    if guarded:
        b.line(f"scf.if {condition(b)} {{")
    types = f"({array.element}, {array.type}) -> {array.element}"
    kind = b.rng.choice(ATOMICS)
    b.emit(f"memref.atomic_rmw {kind} {value}, {array.name}[{index}] : {types}", array.element)
    if guarded:
        b.line("}")


def atomic(b: Builder) -> None:
    size = b.rng.choice([1, 1, 4, 50, b.threads])
    update(b, *reserve(b, b.rng.choice([*b.data_types[:2], "i64"]), size), size)


def accumulate(b: Builder) -> None:
    """Adds to an output element in a loop, while another argument may be the same buffer."""
    require(b.scope.trips <= 8)
    element = b.rng.choice(b.data_types[:2])
    array, place = own_place(b, element)
    source = b.rng.choice(b.scope.readable)
    trips = b.number(b.rng.choice([2, 5, 19, 40]))
    counter = b.fresh("index", uniform=True)
    b.line(f"scf.for {counter} = {b.constant(0)} to {trips} step {b.constant(1)} {{")
    with b.region(counter, uniform=False):
        term = b.cast(read(b, source, in_bounds(b, source.size)), element)
        if b.chance(0.5):
            twin = Array(f"%twin{len(b.kernel.arguments)}", element, array.size, array.type)
            b.kernel.arguments[twin.name] = (array.type, array.name)
            term = b.op("addi", term, b.op("shrui", read(b, twin, place), 1))
        write(b, b.op("addi", read(b, array, place), term), array, place)
    b.line("}")


def short_vector(b: Builder) -> None:
    length = b.rng.choice([2, 3, 4, 4])
    sources = [a for a in b.scope.readable if a.contiguous and a.size >= length]
    require(sources)
    source = b.rng.choice(sources)
    element, type = source.element, f"vector<{length}x{source.element}>"
    if b.chance(0.5):
        index = b.op("muli", in_bounds(b, source.size // length), length)
    else:
        index = in_bounds(b, source.size - length + 1)
    loaded = b.emit(f"vector.load {source.at(index)}, {type}", type)
    scale = b.emit(f"vector.broadcast {b.pick([element])} : {element} to {type}", type)
    vector = b.op("mulf" if element in FLOATS else "xori", loaded, scale)
    position = in_bounds(b, length) if b.chance(0.3) else b.rng.randrange(length)
    b.publish(b.emit(f"vector.extract {vector}[{position}] : {element} from {type}", element))
    array, place = own_place(b, element, length)
    if array.contiguous:
        if element in FLOATS:
            ordered = b.emit(f"arith.cmpf ord, {vector}, {vector} : {type}", "")
            zeros = b.emit(f"arith.constant dense<0.0> : {type}", type)
            text = f"arith.select {ordered}, {vector}, {zeros} : vector<{length}xi1>, {type}"
            vector = b.emit(text, type)
        b.line(f"vector.store {vector}, {array.at(place)}, {type}")


def private_array(b: Builder) -> None:
    require(len(b.kernel.private) < 2)
    element, size = b.rng.choice(b.data_types), b.rng.choice([1, 3, 4, 8, 21])
    type = f"memref<{size}x{element}, #gpu.address_space<private>>"
    array = Array(f"%private{len(b.kernel.private)}", element, size, type)
    b.kernel.private.append(array)
    seed, counter = b.pick(["index"]), b.fresh("index")
    b.line(f"scf.for {counter} = {b.constant(0)} to {b.constant(size)} step {b.constant(1)} {{")
    write(b, b.cast(b.op("addi", seed, counter), element), array, counter)
    b.line("}")
    b.scope.private.append(array)
    b.statements(b.rng.randint(2, 8))
    b.scope.private.pop()
    load(b, array)


def store_private(b: Builder) -> None:
    require(b.scope.private)
    array = b.rng.choice(b.scope.private)
    write(b, b.pick([array.element]), array, in_bounds(b, array.size))


RULES: dict[Rule, float] = {
    load: 10,
    store: 2,
    store_once: 0.7,
    atomic: 1.5,
    accumulate: 0.7,
    short_vector: 0.8,
    private_array: 1,
    store_private: 10,
}
