"""Kernels as trees of statements, any of which can be dropped."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

INTEGERS = ["i8", "i16", "i32", "i64", "index"]
FLOATS = ["f16", "f32", "f64"]


def width(type: str) -> int:
    return 64 if type == "index" else int(type[1:])


def literal(number: float, type: str) -> str:
    """An `arith.constant` op; integers wrap to the type."""
    if type in FLOATS:
        return f"arith.constant {float(number)} : {type}"
    if type == "i1":
        return f"arith.constant {'true' if number else 'false'}"
    half = 1 << (width(type) - 1)
    return f"arith.constant {(int(number) + half) % (2 * half) - half} : {type}"


@dataclass(frozen=True)
class Value:
    name: str
    type: str
    uniform: bool = False
    """Known to be the same in all threads of a block."""

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Array:
    """A memref of one dimension."""

    name: str
    element: str
    size: int
    type: str
    contiguous: bool = True

    def at(self, index: Value) -> str:
        return f"{self.name}[{index}] : {self.type}"


@dataclass
class Statement:
    """Code that is defined and free of races, whatever values it is given.

    So a kernel stays right when a statement gives way to constants.
    """

    parts: list[str | Statement] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    dropped: bool = False

    def lines(self) -> Iterator[str]:
        if self.dropped:
            yield from (f"{value} = {literal(1, value.type)}" for value in self.results)
            return
        for part in self.parts:
            yield from [part] if isinstance(part, str) else part.lines()

    def children(self) -> list[Statement]:
        return [part for part in self.parts if isinstance(part, Statement) and not part.dropped]


@dataclass
class Kernel:
    name: str
    grid: list[int]
    block: list[int]
    launch: str = ""
    """The sizes, as `gpu.launch_func` spells them."""
    body: Statement = field(default_factory=Statement)
    definitions: dict[str, str] = field(default_factory=dict)
    """Constants and ids by name, each after those that it uses."""
    arguments: dict[str, tuple[str, str]] = field(default_factory=dict)
    """By name: the type, and the host's value."""
    workgroup: list[Array] = field(default_factory=list)
    private: list[Array] = field(default_factory=list)
    functions: list[Statement] = field(default_factory=list)
    host: dict[str, str] = field(default_factory=dict)
    """What the host computes before the launch, by name."""
    hidden: list[int] = field(default_factory=list)
    """Numbers that the host loads from a mutable global."""
    output_bytes: int = 0

    def hide(self, number: int) -> str:
        """A host value of type index that the compiler cannot know."""
        self.hidden.append(number)
        slot = len(self.hidden) - 1
        self.host[f"%hidden{slot}"] = f"memref.load %numbers[{self.known(slot)}] : memref<?xindex>"
        return f"%hidden{slot}"

    def known(self, number: int) -> str:
        self.host[f"%c{number}"] = literal(number, "index")
        return f"%c{number}"
