"""Random integer programs that are dense in what canonicalization looks for: repeated operands,
special constants, shared conditions, and values that loops and branches only hand around."""

import random

BINARY = ["addi"] * 3 + ["subi"] * 3 + ["muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui"]
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
CONSTANTS = {"i1": [0, 1], "i8": [0, 1, -1, 3, 127, -128], "i32": [0, 0, 1, 1, -1, 2, 5, 2**31 - 1]}


class Generator:
    def __init__(self, seed):
        self.random, self.lines, self.count = random.Random(seed), [], 0
        self.scope = {"i1": ["%p", "%q"], "i8": ["%b"], "i32": ["%x", "%y"]}

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def emit(self, text):
        self.lines.append(f"{(name := self.name())} = {text}")
        return name

    def constant(self, of, number):
        return self.emit(f"arith.constant {number} : {of}")

    def pick(self, of):
        if self.random.random() < 0.25:
            return self.constant(of, self.random.choice(CONSTANTS[of]))
        return self.random.choice(self.scope[of][-self.random.choice([1, 2, 4, 100]) :])

    def compute(self):
        choice, of = self.random.choice, self.random.choice(["i32", "i32", "i32", "i8", "i1"])
        kind = choice(["binary", "binary", "binary", "compare", "select", "cast"])
        if kind == "binary":
            text = f"arith.{choice(BINARY)} {self.pick(of)}, {self.pick(of)} : {of}"
        elif kind == "compare":
            text, of = f"arith.cmpi {choice(PREDICATES)}, {self.pick(of)}, {self.pick(of)} : {of}", "i1"
        elif kind == "select":
            text = f"arith.select {self.pick('i1')}, {self.pick(of)}, {self.pick(of)} : {of}"
        else:
            source = choice([other for other in self.scope if other != of])
            name = choice(["extsi", "extui"]) if int(source[1:]) < int(of[1:]) else "trunci"
            text = f"arith.{name} {self.pick(source)} : {source} to {of}"
        self.scope[of].append(self.emit(text))

    def store(self):
        address = self.emit(f"tt.addptr %out, {self.constant('i32', self.count)} : !tt.ptr<i32>, i32")
        self.lines.append(f"tt.store {address}, {self.pick('i32')} : !tt.ptr<i32>")

    def block(self, depth, arguments, yielded, size=None):
        """Emits statements, and gives the values for the terminator."""
        outer = self.scope
        self.scope = {of: list(values) for of, values in outer.items()}
        self.scope["i32"] += arguments
        for _ in range(size or self.random.choice([0, 1, 1, 2, 4])):
            nested = [self.branch, self.branch, self.loop, self.while_loop] if depth < 3 else []
            statement = self.random.choice([self.compute] * 7 + [self.store] * 2 + nested)
            statement(depth + 1) if statement in nested else statement()
        values = [self.pick("i32") for _ in range(yielded)]
        self.scope = outer
        return values

    def close(self, terminator, values, text="}"):
        self.lines += [f"{terminator} {', '.join(values)} : {types(values)}" if values else terminator, text]

    def results(self, count):
        names = [self.name() for _ in range(count)]
        return names, f"{', '.join(names)} = " if names else ""

    def branch(self, depth):
        names, head = self.results(self.random.choice([0, 0, 1, 2]))
        self.lines.append(f"{head}scf.if {self.pick('i1')} -> ({types(names)}) {{")
        if names or self.random.random() < 0.5:
            self.close("scf.yield", self.block(depth, [], len(names)), "} else {")
        self.close("scf.yield", self.block(depth, [], len(names)))
        self.scope["i32"] += names

    def loop(self, depth):
        names, head = self.results(self.random.randint(1, 3))
        counter, carried = self.name(), [self.name() for _ in names]
        bounds = [self.constant("i32", number) for number in (0, self.random.randint(0, 3), 1)]
        if self.random.random() < 0.5:
            bounds[1] = self.emit(f"arith.andi {self.pick('i32')}, {bounds[1]} : i32")
        starts = ", ".join(f"{argument} = {self.pick('i32')}" for argument in carried)
        self.lines.append(
            f"{head}scf.for {counter} = {bounds[0]} to {bounds[1]} step {bounds[2]} "
            f"iter_args({starts}) -> ({types(names)}) : i32 {{"
        )
        self.close("scf.yield", self.block(depth, [counter, *carried], len(names)))
        self.scope["i32"] += names

    def while_loop(self, depth):
        """The first value counts the trips."""
        names, head = self.results(self.random.randint(2, 3))
        before, after = [self.name() for _ in range(self.random.randint(2, 3))], [self.name() for _ in names]
        zero, one, limit = (self.constant("i32", number) for number in (0, 1, self.random.randint(0, 2)))
        starts = [f"{before[0]} = {zero}", *(f"{argument} = {self.pick('i32')}" for argument in before[1:])]
        self.lines.append(f"{head}scf.while ({', '.join(starts)}) : ({types(before)}) -> ({types(names)}) {{")
        go = self.emit(f"arith.cmpi slt, {before[0]}, {limit} : i32")
        self.scope["i1"].append(go)
        self.close(f"scf.condition({go})", [before[0], *self.block(depth, before, len(names) - 1)], "} do {")
        self.scope["i1"].pop()
        self.lines.append(f"^bb0({', '.join(f'{argument}: i32' for argument in after)}):")
        following = self.emit(f"arith.addi {after[0]}, {one} : i32")
        self.close("scf.yield", [following, *self.block(depth, after, len(before) - 1)])
        self.scope["i32"] += names


def types(values):
    return ", ".join(["i32"] * len(values))


def scalar_program(seed, size=16):
    generator = Generator(seed)
    generator.close("tt.return", generator.block(0, [], 4, size))
    signature = "(%p: i1, %q: i1, %b: i8, %x: i32, %y: i32, %out: !tt.ptr<i32>) -> (i32, i32, i32, i32)"
    return "\n".join([f"tt.func @program{seed}{signature} {{", *generator.lines, ""])
