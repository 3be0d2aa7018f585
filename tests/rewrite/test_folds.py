"""Folding constants gives the very bits that the interpreter computes, which shares no arithmetic with it."""

import random

import pytest

from ttxform.dialects import arith
from ttxform.interp.check import Baseline, Verdict
from ttxform.ir.floats import FLOAT_FORMATS
from ttxform.ir.walk import find_all, nested_ops
from ttxform.rewrite.canonical import canonicalize
from ttxform.rewrite.driver import apply_patterns
from ttxform.syntax.parse import parse_module

INTS = ("i1", "i8", "i32", "i64")
FLOATS = ("f16", "bf16", "f32", "f64")
INT_OPS = "addi subi muli andi ori xori maxsi minsi maxui minui"
DIVISIONS = "divsi divui remsi remui ceildivsi ceildivui floordivsi"
FLOAT_OPS = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf"
INT_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge"
FLOAT_PREDICATES = "oeq ogt olt ord uge ule une uno true"
COUNT = 64


def width(of):
    return FLOAT_FORMATS[of].width if of in FLOAT_FORMATS else int(of[1:])


def draw(chooser, of):
    """A bit pattern; half are edge cases."""
    bits = width(of)
    if chooser.random() < 0.5:
        return chooser.getrandbits(bits)
    if of in FLOAT_FORMATS:
        number = chooser.choice([0.0, 1.0, 0.5, 2.5, 3.0, 1e-7, 65504.0, 3e38, float("inf"), float("nan")])
        return FLOAT_FORMATS[of].encode(chooser.choice([number, -number]))
    return (
        chooser.choice([0, 1 << bits - 1, 1 << 24, (1 << 60) + (1 << 36)]) + chooser.randint(-2, 2)
    ) % 2**bits


def draws(of, seed, allowed=lambda bits: True, count=COUNT):
    chooser, found = random.Random(f"{of} {seed}"), []
    while len(found) < count:
        if allowed(bits := draw(chooser, of)):
            found.append(bits)
    return found


class Program:
    """Ops on constants, with all results returned as integers so that they are compared exactly."""

    def __init__(self):
        self.lines, self.results = [], []

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def constant(self, of, patterns):
        items = [("false", "true")[bits] if of == "i1" else f"0x{bits:X}" for bits in patterns]
        return self.emit(f"arith.constant dense<[{', '.join(items)}]> : tensor<{COUNT}x{of}>")

    def result(self, text, of, exact=True):
        value, tensor = self.emit(text), f"tensor<{COUNT}x{of}>"
        if of in FLOAT_FORMATS and exact:
            # Which NaN comes out is left open.
            nan = self.emit(f"arith.cmpf uno, {value}, {value} : {tensor}")
            marker = self.constant(of, [0x55] * COUNT)
            plain = self.emit(f"arith.select {nan}, {marker}, {value} : tensor<{COUNT}xi1>, {tensor}")
            integers = f"tensor<{COUNT}xi{width(of)}>"
            self.results.append((self.emit(f"arith.bitcast {plain} : {tensor} to {integers}"), integers))
        else:
            self.results.append((value, tensor))

    def check(self):
        values, types = map(", ".join, zip(*self.results))
        body = "\n".join(self.lines)
        module = parse_module(f"tt.func @f() -> ({types}) {{\n{body}\ntt.return {values} : {types}\n}}")
        baseline = Baseline(module)
        apply_patterns(module)
        left = {op.name for op in nested_ops(module)} - {"tt.func", "tt.return", "arith.constant"}
        assert left <= {"arith.cmpf", "arith.select", "arith.bitcast"}
        finding = baseline.compare(module)
        assert finding.verdict is Verdict.SAME, str(finding)
        return module


@pytest.mark.parametrize("of", INTS)
def test_integer_arithmetic(of):
    program, tensor, bits = Program(), f"tensor<{COUNT}x{of}>", width(of)
    a, b = (program.constant(of, draws(of, seed)) for seed in (1, 2))
    for name in INT_OPS.split():
        program.result(f"arith.{name} {a}, {b} : {tensor}", of)
    for predicate in INT_PREDICATES.split():
        program.result(f"arith.cmpi {predicate}, {a}, {b} : {tensor}", "i1")
    if bits > 1:
        divisors = program.constant(of, draws(of, 3, lambda x: x not in (0, 2**bits - 1)))
        counts = program.constant(of, [x % bits for x in draws(of, 4)])
        for name in DIVISIONS.split():
            program.result(f"arith.{name} {a}, {divisors} : {tensor}", of)
        for name in ("shli", "shrsi", "shrui"):
            program.result(f"arith.{name} {a}, {counts} : {tensor}", of)
        for name in ("absi", "ctlz", "cttz", "ctpop"):
            program.result(f"math.{name} {a} : {tensor}", of)
    program.check()


@pytest.mark.parametrize("of", FLOATS)
def test_float_arithmetic(of):
    program, tensor, form = Program(), f"tensor<{COUNT}x{of}>", FLOAT_FORMATS[of]
    a, b = (program.constant(of, draws(of, seed)) for seed in (1, 2))
    nonzero = program.constant(of, draws(of, 3, lambda bits: form.decode(bits) != 0))
    for name in FLOAT_OPS.split():
        # maxnumf and minnumf may give either zero.
        program.result(f"arith.{name} {a}, {nonzero if 'num' in name else b} : {tensor}", of)
    for name in ("arith.negf", "math.absf", "math.floor", "math.ceil", "math.round", "math.roundeven"):
        program.result(f"{name} {a} : {tensor}", of)
    program.check()


@pytest.mark.parametrize("of", ["f32", "f64"])
def test_math_functions(of):
    program, form, chooser = Program(), FLOAT_FORMATS[of], random.Random(0)
    x = program.constant(of, [form.encode(chooser.uniform(0.01, 1)) for _ in range(COUNT)])
    for name in ("exp", "exp2", "log", "log2", "sqrt", "rsqrt", "sin", "cos", "tanh", "erf", "asin", "log1p"):
        program.result(f"math.{name} {x} : tensor<{COUNT}x{of}>", of, exact=False)
    program.check()


@pytest.mark.parametrize("of", INTS)
def test_casts(of):
    program = Program()

    def cast(name, value, source, result):
        program.result(f"arith.{name} {value} : tensor<{COUNT}x{source}> to tensor<{COUNT}x{result}>", result)

    x = program.constant(of, draws(of, 1))
    for other in INTS:
        for name in ("extsi", "extui") if width(other) > width(of) else ("trunci",) * (other != of):
            cast(name, x, of, other)
    for other in FLOATS:
        cast("sitofp", x, of, other)
        cast("uitofp", x, of, other)
        decode, half = FLOAT_FORMATS[other].decode, 2 ** (width(of) - 1)
        for name, low, high in (("fptosi", -half, half), ("fptoui", 0, 2 * half)) * (of != "i1"):
            fitting = draws(other, name, lambda bits: low <= decode(bits) < high)  # noqa: B023
            cast(name, program.constant(other, fitting), other, of)
    program.check()


@pytest.mark.parametrize("predicate", FLOAT_PREDICATES.split())
def test_float_comparisons(predicate):
    """Of two constants, and of a converted integer with a constant, which becomes an integer comparison."""
    lines, numbers = [], ["0x7FC00000", "0xFF800000", "-128.5", "-2.5", "-0.0", "0.0", "2.0", "2.5", "127.5"]
    for index, number in enumerate(numbers):
        lines.append(f"%c{index} = arith.constant {number} : f32")
    sides = ["%signed", "%unsigned", "%c0", "%c6"]
    pairs = [(side, f"%c{index}") for side in sides for index in range(len(numbers))]
    for index, (a, b) in enumerate(pairs):
        lines.append(f"""%t{index} = arith.cmpf {predicate}, {a}, {b} : f32
            %o{index} = arith.constant {index} : i32
            %p{index} = tt.addptr %row, %o{index} : !tt.ptr<i1>, i32
            tt.store %p{index}, %t{index} : !tt.ptr<i1>""")
    body = "\n".join(lines)
    module = parse_module(f"""tt.func @f(%out: !tt.ptr<i1>) {{
        %first = arith.constant -4 : i32
        %last = arith.constant 5 : i32
        %one = arith.constant 1 : i32
        %stride = arith.constant 64 : i32
        scf.for %i = %first to %last step %one : i32 {{
            %start = arith.muli %i, %stride : i32
            %row = tt.addptr %out, %start : !tt.ptr<i1>, i32
            %x = arith.trunci %i : i32 to i8
            %signed = arith.sitofp %x : i8 to f32
            %unsigned = arith.uitofp %x : i8 to f32
            {body}
        }}
        tt.return
    }}""")
    baseline = Baseline(module)
    canonicalize(module)
    assert predicate == "true" or not find_all(module, arith.CmpFOp)
    assert baseline.compare(module).verdict is Verdict.SAME
