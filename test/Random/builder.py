"""Emits ops into a kernel, and tracks what is in scope."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from math import prod

from ir import FLOATS, INTEGERS, Array, Kernel, Statement, Value, literal, width

Operand = Value | float


class Unsuitable(Exception):
    """Raised by a rule that does not apply here, before it emits anything."""


@dataclass
class Scope:
    values: list[Value] = field(default_factory=list)
    readable: list[Array] = field(default_factory=list)
    """Arrays that no thread writes at this point."""
    private: list[Array] = field(default_factory=list)
    converged: bool = True
    """Whether all threads that have not returned get here together."""
    trips: int = 1
    """How often a thread may get here."""
    depth: int = 0


class Builder:
    def __init__(
        self,
        rng: random.Random,
        kernel: Kernel,
        rules: dict[Rule, float],
        has_blocks: bool,
        portable: bool,
        lanes: int,
        divides: bool,
    ) -> None:
        self.rng = rng
        self.kernel = kernel
        self.rules = rules
        self.portable = portable
        """Whether to leave out the roundings in which targets may differ."""
        self.lanes = lanes
        self.divides = divides
        self.threads = prod(kernel.block)
        self.all_threads = self.threads * prod(kernel.grid)
        self.scope = Scope()
        self.current = kernel.body
        self.budget = rng.choice([rng.randint(2, 8), rng.randint(8, 40)])
        self.used: set[Value] = set()
        self.names = 0
        self.some_returned = False
        self.idle_workgroup: list[Array] = []
        """Fully written arrays that no thread is using."""
        self.outputs: dict[str, tuple[Array, int]] = {}
        """By element type: the buffer being handed out, and how much of it is."""
        self.data_types = [rng.choice(INTEGERS[:4]), "i32", rng.choice([*FLOATS, "f32"])]
        self.linear = self._define_ids() if has_blocks else self._define_global_ids()

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def fresh(self, type: str, uniform: bool = False) -> Value:
        self.names += 1
        return Value(f"%v{self.names}", type, uniform)

    def line(self, text: str) -> None:
        self.current.parts.append(text)

    def emit(self, text: str, type: str, uniform: bool = False) -> Value:
        value = self.fresh(type, uniform)
        self.line(f"{value} = {text}")
        return value

    def define(self, name: str, text: str, type: str = "index", uniform: bool = False) -> Value:
        """A value that is computed on entry, if anything uses it."""
        self.kernel.definitions[f"%{name}"] = text
        return Value(f"%{name}", type, uniform)

    def constant(self, number: Operand, type: str = "index") -> Value:
        if isinstance(number, Value):
            return number
        return self.define(f"c{number}_{type}", literal(number, type), type, uniform=True)

    def op(self, name: str, lhs: Value, rhs: Operand) -> Value:
        rhs = self.constant(rhs, lhs.type)
        text = f"arith.{name} {lhs}, {rhs} : {lhs.type}"
        return self.emit(text, lhs.type, lhs.uniform and rhs.uniform)

    def compare(self, predicate: str, lhs: Value, rhs: Operand) -> Value:
        rhs = self.constant(rhs, lhs.type)
        name = "cmpf" if lhs.type in FLOATS else "cmpi"
        text = f"arith.{name} {predicate}, {lhs}, {rhs} : {lhs.type}"
        return self.emit(text, "i1", lhs.uniform and rhs.uniform)

    def select(self, condition: Value, lhs: Value, rhs: Operand) -> Value:
        rhs = self.constant(rhs, lhs.type)
        uniform = condition.uniform and lhs.uniform and rhs.uniform
        return self.emit(f"arith.select {condition}, {lhs}, {rhs} : {lhs.type}", lhs.type, uniform)

    def convert(self, name: str, value: Value, type: str) -> Value:
        return self.emit(f"arith.{name} {value} : {value.type} to {type}", type, value.uniform)

    def cast(self, value: Value, type: str) -> Value:
        """Between any two types, signed or not at random."""
        if value.type == type:
            return value
        signed = self.chance(0.5)
        if value.type in FLOATS and type in FLOATS:
            return self.convert(
                "extf" if width(type) > width(value.type) else "truncf", value, type
            )
        if value.type in FLOATS:
            in_range = self.op("maxnumf", self.op("minnumf", value, 127), -128)
            return self.cast(self.convert("fptosi", in_range, "i32"), type)
        if type in FLOATS:
            value = self.cast(value, "i32") if value.type == "index" else value
            return self.convert("sitofp" if signed else "uitofp", value, type)
        if "index" in (value.type, type):
            return self.convert("index_cast" if signed else "index_castui", value, type)
        if width(type) < width(value.type):
            return self.convert("trunci", value, type)
        return self.convert("extsi" if signed else "extui", value, type)

    def pick(self, types: Sequence[str] = INTEGERS, uniform: bool = False) -> Value:
        """A value of one of `types`, by preference a recent one that nothing uses yet."""
        values = [v for v in self.scope.values if v.uniform or not uniform]
        fitting = [v for v in values if v.type in types]
        if not fitting or self.chance(0.05):
            fitting = [v for v in values if v.type != "i1"]
        unused = [v for v in fitting[-6:] if v not in self.used]
        value = self.rng.choice(self.rng.choice([unused or fitting, fitting[-3:], fitting]))
        self.used.add(value)
        return value if value.type in types else self.cast(value, self.rng.choice(types))

    def publish(self, *values: Value) -> None:
        self.scope.values += values

    def parameter(self, number: int, type: str = "index") -> Value:
        """A uniform value that is known only at run time."""
        name = f"%n{len(self.kernel.arguments)}"
        self.kernel.arguments[name] = ("index", self.kernel.hide(number))
        value = Value(name, "index", uniform=True)
        return value if type == "index" else self.convert("index_cast", value, type)

    def number(self, number: int, type: str = "index") -> Value:
        """`number`, which the compiler may or may not know."""
        return self.parameter(number, type) if self.chance(0.3) else self.constant(number, type)

    @contextmanager
    def statement(self) -> Iterator[None]:
        outer, inner, known = self.current, Statement(), len(self.scope.values)
        self.current = inner
        try:
            yield
        finally:
            self.current = outer
        inner.results = self.scope.values[known:]
        outer.parts.append(inner)

    @contextmanager
    def region(self, *arguments: Value, uniform: bool, trips: int = 1) -> Iterator[None]:
        outer = self.scope
        self.scope = replace(
            outer,
            values=[*outer.values, *arguments],
            readable=list(outer.readable),
            private=list(outer.private),
            converged=outer.converged and uniform,
            trips=outer.trips * trips,
            depth=outer.depth + 1,
        )
        yield
        self.scope = outer

    def statements(self, count: int) -> None:
        while count > 0 and self.budget > 0:
            (rule,) = self.rng.choices(list(self.rules), list(self.rules.values()))
            self.budget -= 1
            try:
                with self.statement():
                    rule(self)
                count -= 1
            except Unsuitable:
                self.budget += 1

    def _define_ids(self) -> Value:
        """Returns the thread's number in the grid; `self.thread` is that in the block."""

        def linearize(name: str, id: str, size: str, sizes: list[int], uniform: bool) -> Value:
            total = None
            for axis in reversed("xyz"[: 1 + max(i for i in range(3) if sizes[i] > 1 or not i)]):
                own = self.define(f"{id}_{axis}", f"gpu.{id} {axis}", uniform=uniform)
                extent = self.define(f"{size}_{axis}", f"gpu.{size} {axis}", uniform=True)
                self.publish(own)
                if total:
                    row = self.define(f"{name}_row_{axis}", f"arith.muli {total}, {extent} : index")
                    text = f"arith.addi {row}, {own} : index"
                    own = self.define(f"{name}_{axis}", text, uniform=uniform)
                total = own
            assert total
            return total

        block = linearize("block", "block_id", "grid_dim", self.kernel.grid, True)
        self.thread = linearize("thread", "thread_id", "block_dim", self.kernel.block, False)
        first = self.define("first", f"arith.muli {block}, {self.constant(self.threads)} : index")
        linear = self.define("linear", f"arith.addi {first}, {self.thread} : index")
        self.publish(self.thread, linear)
        self.used.update(self.scope.values)
        return linear

    def _define_global_ids(self) -> Value:
        """As if the grid were one block."""
        linear, stride = self.constant(0), 1
        for axis, blocks, threads in zip("xyz", self.kernel.grid, self.kernel.block, strict=True):
            own = self.define(f"global_{axis}", f"gpu.global_id {axis}")
            part = self.define(f"part_{axis}", f"arith.muli {own}, {self.constant(stride)} : index")
            linear = self.define(f"linear_{axis}", f"arith.addi {linear}, {part} : index")
            stride *= blocks * threads
            self.publish(own)
        self.thread = linear
        self.publish(linear, self.constant(self.threads))
        self.used.update(self.scope.values)
        return linear


Rule = Callable[[Builder], None]


def require(condition: object) -> None:
    if not condition:
        raise Unsuitable
