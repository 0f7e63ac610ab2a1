"""Makes a loop nest from a seed, and a program from nests."""

import random
from pathlib import Path

HOST = Path(__file__).parent / "Inputs" / "host.mlir"
# Counters stay within 40 of zero, so an index stays within a view.
CENTRE, SIDE = 90, 180


class Nest:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.name = f"seed{seed}"
        self.lines = []
        self.names = 0
        self.element = rng.choice(["i32", "i32", "i32", "f32"])
        self.is_affine = rng.random() < 0.5
        self.is_dense = rng.random() < 0.5
        layout = "" if self.is_dense else ", strided<[?, ?], offset: ?>"
        self.type = f"memref<?x?x{self.element}{layout}>"
        # How often an access is not simply at its loops' counters.
        self.skew = rng.choice([0, 0.1, 0.3, 0.6])
        self.may_alias = True
        self.zero = self.constant(0, self.element)
        rule = rng.choices([self.sequential, self.parallel, self.linalg], [8, 1, 1])[0]
        self.lines.append(f"return {rule()} : {self.element}")

    def chance(self, probability):
        return self.rng.random() < probability

    def fresh(self):
        self.names += 1
        return f"%v{self.names}"

    def emit(self, text):
        name = self.fresh()
        self.lines.append(f"{name} = {text}")
        return name

    def constant(self, number, type="index"):
        return self.emit(f"arith.constant {float(number) if type == 'f32' else number} : {type}")

    def linear(self, terms, constant):
        """An index: the sum of `constant` and of each name times its factor."""
        if self.is_affine:
            dims = [name for name in terms if name not in ("%n", "%m")]
            symbols = [name for name in terms if name not in dims]
            short = {name: f"x{i}" for i, name in enumerate(terms)}
            total = " + ".join([*(f"{short[n]} * {f}" for n, f in terms.items()), str(constant)])
            head = f"({', '.join(map(short.get, dims))})[{', '.join(map(short.get, symbols))}]"
            operands = f"({', '.join(dims)})[{', '.join(symbols)}]"
            return self.emit(f"affine.apply affine_map<{head} -> ({total})>{operands}")
        total = self.constant(constant)
        for name, factor in terms.items():
            term = self.emit(f"arith.muli {name}, {self.constant(factor)} : index")
            total = self.emit(f"arith.addi {total}, {term} : index")
        return total

    def place(self, counters):
        usual = ([None, None] + counters)[-2:] if self.chance(0.6) else (counters + [None] * 2)[:2]
        indices = []
        for counter in usual:
            terms = {counter: 1} if counter else {}
            shift = self.rng.randint(-2, 2) if self.chance(self.skew) else 0
            if counters and self.chance(self.skew / 2):
                factors = self.rng.choice([[], [1], [-1], [2], [1, 1], [1, -1]])
                terms = dict(zip(self.rng.sample([*counters, "%n"], 2), factors, strict=False))
            indices.append(self.linear(terms, CENTRE + shift))
        return f"[{', '.join(indices)}] : {self.type}"

    def load(self, place, buffers="ABBCC"):
        dialect = "affine" if self.is_affine else "memref"
        return self.emit(f"{dialect}.load %{self.rng.choice(buffers)}{place}")

    def store(self, value, place, buffer):
        self.lines.append(
            f"{'affine' if self.is_affine else 'memref'}.store {value}, %{buffer}{place}"
        )

    def combine(self, lhs, rhs):
        floats = ["addf", "addf", "subf", "maximumf"]
        integers = ["addi", "addi", "addi", "subi", "muli", "xori", "maxsi"]
        name = self.rng.choice(floats if self.element == "f32" else integers)
        return self.emit(f"arith.{name} {lhs}, {rhs} : {self.element}")

    def value(self, counters, known):
        value = self.load(self.place(counters))
        for _ in range(self.rng.randint(0, 2)):
            takes_known = known and self.chance(0.5)
            other = self.rng.choice(known) if takes_known else self.load(self.place(counters))
            value = self.combine(value, other)
        return value

    def bounds(self, counters):
        """Lower, upper and step. The range may be empty."""
        lower = self.rng.choice([({}, 0)] * 5 + [({}, 1), ({}, -3), ({"%m": 1}, 0)])
        upper = self.rng.choice([({"%n": 1}, 0)] * 3 + [({}, self.rng.choice([0, 1, 5, 17, 33]))])
        if counters and self.chance(0.15):
            outer = ({self.rng.choice(counters): 1}, self.rng.randint(0, 1))
            lower, upper = (outer, upper) if self.chance(0.5) else (lower, outer)
        return self.linear(*lower), self.linear(*upper), self.rng.choice([1] * 6 + [2, 3])

    def loop(self, counters, known, start=None):
        """With a `start`, the loop carries a value, which is returned."""
        lower, upper, step = self.bounds(counters)
        counter, carried, result = self.fresh(), self.fresh(), self.fresh()
        if self.is_affine:
            same = "affine_map<(x) -> (x)>"
            head = f"affine.for {counter} = {same}({lower}) to {same}({upper}) step {step}"
        else:
            head = f"scf.for {counter} = {lower} to {upper} step {self.constant(step)}"
        if start:
            head = f"{result} = {head} iter_args({carried} = {start}) -> {self.element}"
        self.lines.append(head + " {")
        counters = [*counters, counter]
        if not start:
            self.body(counters, list(known))
        else:
            if len(counters) < 3 and self.chance(0.3):
                total = self.loop(counters, known, carried)
            else:
                total = self.combine(carried, self.value(counters, known))
            if self.chance(0.15):
                self.store(self.rng.choice([total, self.zero]), self.place(counters), "A")
            self.lines.append(f"{head.split('.for')[0].split()[-1]}.yield {total} : {self.element}")
        self.lines.append("}")
        return result

    def guard(self, counters):
        excess = self.linear({self.rng.choice(counters): 1, "%m": -1}, self.rng.randint(-5, 0))
        if self.is_affine:
            relation = self.rng.choice([">=", "=="])
            return f"affine.if affine_set<(x) : (x {relation} 0)>({excess}) {{"
        predicate = self.rng.choice(["sge", "eq", "slt", "ne", "ult"])
        test = self.emit(f"arith.cmpi {predicate}, {excess}, {self.constant(3)} : index")
        return f"scf.if {test} {{"

    def body(self, counters, known):
        for _ in range(self.rng.choice([1, 1, 1, 2, 3])):
            if self.chance([1, 0.75, 0.3, 0][len(counters)]):
                if self.chance(0.7):
                    self.loop(counters, known)
                    continue
                known.append(self.loop(counters, known, self.zero))
            is_guarded = self.chance(0.15)
            if is_guarded:
                self.lines.append(self.guard(counters))
            value = self.value(counters, known)
            buffer = self.rng.choice("AAAB")
            if self.chance(0.3):
                place = self.place(counters[: self.rng.randint(0, len(counters))])
                value = self.combine(self.load(place, buffer), value)
            else:
                place = self.place(counters)
            self.store(value, place, buffer)
            if is_guarded:
                self.lines.append("}")

    def sequential(self):
        if self.chance(0.15):
            return self.loop([], [], self.constant(5, self.element))
        for _ in range(self.rng.choice([1, 1, 2])):
            self.loop([], [])
        return self.zero

    def parallel(self):
        """The program answers for there being no dependence."""
        self.may_alias = self.is_affine = False
        (i0, i1, si), (j0, j1, sj) = self.bounds([]), self.bounds([])
        steps = f"step ({self.constant(si)}, {self.constant(sj)})"
        head = f"(%i, %j) = ({i0}, {j0}) to ({i1}, {j1}) {steps}"
        form = self.rng.choice(["parallel", "forall", "reduce"])
        reduces = form == "reduce"
        self.lines.append(
            f"%total = scf.parallel {head} init ({self.zero}) -> {self.element} {{"
            if reduces
            else f"scf.{form} {head} {{"
        )
        value = self.combine(*(self.load(self.place(["%i", "%j"]), "BC") for _ in range(2)))
        row, column = (self.linear({counter: 1}, CENTRE) for counter in ("%i", "%j"))
        self.store(value, f"[{row}, {column}] : {self.type}", "A")
        if reduces:
            add = "addf" if self.element == "f32" else "addi"
            self.lines += [
                f"scf.reduce({value} : {self.element}) {{",
                f"^bb0(%x: {self.element}, %y: {self.element}):",
                f"%sum = arith.{add} %x, %y : {self.element}",
                f"scf.reduce.return %sum : {self.element}",
                "}",
            ]
        self.lines.append("}")
        return "%total" if reduces else self.zero

    def linalg(self):
        self.element, self.type = "i32", self.type.replace("f32", "i32")
        self.lines.clear()
        type = f"memref<?x?xi32, strided<[?, {1 if self.is_dense else '?'}], offset: ?>>"
        a, b, c = (
            self.emit(
                f"memref.subview %{buffer}[{self.constant(self.rng.randint(0, 2))}, 1] "
                f"[%n, %n] [1, 1] : {self.type} to {type}"
            )
            for buffer in "ABC"
        )
        zero = self.constant(0, "i32")
        if self.chance(0.5):
            self.lines.append(f"linalg.fill ins({zero} : i32) outs({a} : {type})")
        for name in self.rng.choice([["add"], ["matmul"], ["matmul", "add"], ["matmul", "max"]]):
            lhs = b if name == "matmul" else self.rng.choice([a, b])
            self.lines.append(f"linalg.{name} ins({lhs}, {c} : {type}, {type}) outs({a} : {type})")
        return zero

    def print(self):
        """The nest's function, and one that calls it and prints a checksum."""
        rng, element, type = random.Random(self.name), self.element, self.type
        whole = f"memref<?x?x{element}>"
        lines = [
            f"func.func private @{self.name}(%A: {type}, %B: {type}, %C: {type}, %n: index, "
            f"%m: index, %tile: index) -> {element} {{",
            *self.lines,
            "}",
            f"func.func private @run_{self.name}() {{",
        ]
        for i in range(3):
            lines.append(f"%seed{i} = arith.constant {rng.randrange(1000)} : i32")
            lines.append(f"%b{i} = call @make_{element}(%seed{i}) : (i32) -> {whole}")
        aliases = self.may_alias and rng.random() < 0.3
        for i in range(3):
            source = f"%b{rng.randrange(3) if aliases else i}"
            if self.is_dense:
                lines.append(f"%view{i} = memref.cast {source} : {whole} to {type}")
                continue
            strides = [SIDE, 1] if rng.random() < 0.7 else [1, SIDE]
            strides = rng.choice([[0, 1], [1, 1]]) if aliases and rng.random() < 0.2 else strides
            fixed = f"memref<{SIDE - 2}x{SIDE - 2}x{element}, strided<{strides}, offset: {i}>>"
            lines += [
                f"%fixed{i} = memref.reinterpret_cast {source} to offset: [{i}], "
                f"sizes: [{SIDE - 2}, {SIDE - 2}], strides: {strides} : {whole} to {fixed}",
                f"%view{i} = memref.cast %fixed{i} : {fixed} to {type}",
            ]
        numbers = {"n": [0, 1, 7, 20, 32, 37], "m": [-2, 0, 3, 25], "tile": [-1, 1, 3, 8, 100]}
        lines += [f"%{k} = arith.constant {rng.choice(v)} : index" for k, v in numbers.items()]
        return [
            *lines,
            f"%result = call @{self.name}(%view0, %view1, %view2, %n, %m, %tile) : "
            f"({type}, {type}, {type}, index, index, index) -> {element}",
            f"vector.print %result : {element}",
            *(f"call @finish_{element}(%b{i}) : ({whole}) -> ()" for i in range(3)),
            'vector.print str "end\\n"',
            "return",
            "}",
        ]


def print_program(seeds):
    nests = [Nest(seed) for seed in seeds]
    lines = [line for nest in nests for line in nest.print()]
    lines += ["func.func @main() {", *(f"call @run_{nest.name}() : () -> ()" for nest in nests)]
    host = HOST.read_text()
    as_float = host.replace("_T", "_f32").replace("!T", "f32").replace("FROM", "arith.sitofp")
    as_integer = host.replace("_T", "_i32").replace("!T", "i32").replace("FROM", "arith.bitcast")
    return "\n".join([*lines, "return", "}", as_float, as_integer])
