"""Random integer kernels on 32x32 tiles, whose accesses want several different layouts."""

import random

TILE, ROW = "tensor<32x32xi32>", "tensor<32xi32>"
POINTERS = "tensor<32x32x!tt.ptr<i32>>"
ALIGNMENTS = (4, 8, 16)


class _Writer:
    def __init__(self, seed):
        self.random, self.lines, self.count, self.stores = random.Random(seed), [], 0, 0

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def add(self, text):
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def pointers(self, buffer, offset):
        base = self.add(f"arith.constant {offset} : i32")
        base = self.add(f"tt.addptr %{buffer}{self.random.choice(ALIGNMENTS)}, {base} : !tt.ptr<i32>, i32")
        base = self.add(f"tt.splat {base} : !tt.ptr<i32> -> {POINTERS}")
        return self.add(f"tt.addptr {base}, {self.random.choice(['%rows', '%columns'])} : {POINTERS}, {TILE}")

    def store(self, value):
        self.stores += 1
        self.lines.append(f"tt.store {self.pointers('out', 1024 * self.stores)}, {value} : {POINTERS}")

    def reduced(self, value):
        axis, result, a, b, c = self.random.randrange(2), *(self.name() for _ in range(4))
        self.lines.append(f"""{result} = "tt.reduce"({value}) <{{axis = {axis} : i32}}> ({{
            ^bb0({a}: i32, {b}: i32):
            {c} = arith.addi {a}, {b} : i32
            tt.reduce.return {c} : i32
            }}) : ({TILE}) -> {ROW}""")
        axis = self.random.randrange(2)
        thin = f"tensor<{'32x1' if axis else '1x32'}xi32>"
        result = self.add(f"tt.expand_dims {result} {{axis = {axis} : i32}} : {ROW} -> {thin}")
        return self.add(f"tt.broadcast {result} : {thin} -> {TILE}")

    def region(self, values, depth):
        last = self.block(values, 3, depth + 1)
        self.lines.append(f"scf.yield {last} : {TILE}")

    def block(self, values, size, depth=0):
        values = list(values)
        for _ in range(size):
            a, b = self.random.choice(values[-3:]), self.random.choice(values[-8:])
            match self.random.randrange(11 if depth < 2 else 9):
                case 0 | 1:
                    values.append(self.add(f"tt.load {self.pointers('in', 0)} : {POINTERS}"))
                case 2:
                    self.store(a)
                case 3:
                    values.append(self.add(f"tt.trans {a} {{order = array<i32: 1, 0>}} : {TILE} -> {TILE}"))
                case 4:
                    values.append(self.reduced(a))
                case 9:
                    carried = self.name()
                    bounds = f"{self.name()} = %c0 to %c2 step %c1"
                    loop = self.add(f"scf.for {bounds} iter_args({carried} = {a}) -> ({TILE}) : i32 {{")
                    self.region([*values, carried], depth)
                    self.lines.append("}")
                    values.append(loop)
                case 10:
                    branch = self.add(f"scf.if %flag -> ({TILE}) {{")
                    for end in ("} else {", "}"):
                        self.region(values, depth)
                        self.lines.append(end)
                    values.append(branch)
                case _:
                    values.append(self.add(f"arith.{self.random.choice(['addi', 'xori'])} {a}, {b} : {TILE}"))
        return values[-1]


def random_kernel(seed, size):
    """TTIR of about `size` steps."""
    writer = _Writer(seed)
    writer.store(writer.block(["%rows"], size))
    arguments = [
        f"%{buffer}{alignment}: !tt.ptr<i32> {{tt.divisibility = {alignment} : i32}}"
        for buffer in ("in", "out")
        for alignment in ALIGNMENTS
    ]
    body = "\n".join(writer.lines)
    return f"""tt.func public @random({", ".join(arguments)}, %flag: i1) {{
        %c0 = arith.constant 0 : i32
        %c1 = arith.constant 1 : i32
        %c2 = arith.constant 2 : i32
        %c32 = arith.constant dense<32> : tensor<32x1xi32>
        %range = tt.make_range {{start = 0 : i32, end = 32 : i32}} : {ROW}
        %i = tt.expand_dims %range {{axis = 1 : i32}} : {ROW} -> tensor<32x1xi32>
        %j = tt.expand_dims %range {{axis = 0 : i32}} : {ROW} -> tensor<1x32xi32>
        %starts = arith.muli %i, %c32 : tensor<32x1xi32>
        %down = tt.broadcast %starts : tensor<32x1xi32> -> {TILE}
        %across = tt.broadcast %j : tensor<1x32xi32> -> {TILE}
        %rows = arith.addi %down, %across : {TILE}
        %columns = tt.trans %rows {{order = array<i32: 1, 0>}} : {TILE} -> {TILE}
        {body}
        tt.return
    }}"""
