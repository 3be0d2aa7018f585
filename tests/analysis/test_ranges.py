import itertools
import random

import pytest

from ttxform.analysis.ranges import Interval, RangeAnalysis, decide
from ttxform.analysis.ranges.interval import BINARY_RULES, full, satisfying
from ttxform.dialects import tt
from ttxform.dialects.arith import SWAPPED_PREDICATES
from ttxform.ir.constants import to_signed
from ttxform.ir.walk import find_all
from ttxform.syntax.parse import parse_module

WIDTH = 4
MAX = 2**31 - 1
MEANINGS = {
    "arith.addi": lambda a, b: a + b,
    "arith.subi": lambda a, b: a - b,
    "arith.muli": lambda a, b: a * b,
    "arith.divsi": lambda a, b: int(a / b) if b else None,
    "arith.floordivsi": lambda a, b: a // b if b else None,
    "arith.ceildivsi": lambda a, b: -(-a // b) if b else None,
    "arith.divui": lambda a, b: a % 16 // (b % 16) if b else None,
    "arith.ceildivui": lambda a, b: -(-(a % 16) // (b % 16)) if b else None,
    "arith.remsi": lambda a, b: a - int(a / b) * b if b else None,
    "arith.remui": lambda a, b: a % 16 % (b % 16) if b else None,
    "arith.shli": lambda a, b: a << b if 0 <= b < WIDTH else None,
    "arith.shrsi": lambda a, b: a >> b if 0 <= b < WIDTH else None,
    "arith.shrui": lambda a, b: a % 16 >> b if 0 <= b < WIDTH else None,
    "arith.andi": lambda a, b: a & b,
    "arith.ori": lambda a, b: a | b,
    "arith.xori": lambda a, b: a ^ b,
    "arith.minsi": min,
    "arith.maxsi": max,
    "arith.minui": lambda a, b: min(a % 16, b % 16),
    "arith.maxui": lambda a, b: max(a % 16, b % 16),
    "tt.mulhiui": lambda a, b: a % 16 * (b % 16) >> WIDTH,
}


def interval_pairs():
    chooser = random.Random(0)
    for _ in range(300):
        ends = [sorted(chooser.choices(range(-8, 8), k=2)) for _ in range(2)]
        yield [Interval(low, low if chooser.random() < 0.25 else high) for low, high in ends]


def members(a, b):
    return itertools.product(range(a.low, a.high + 1), range(b.low, b.high + 1))


@pytest.mark.parametrize("name", BINARY_RULES)
def test_rules_cover_every_result(name):
    for a, b in interval_pairs():
        found = BINARY_RULES[name](a, b, WIDTH).wrapped(WIDTH)
        for x, y in members(a, b):
            if (exact := MEANINGS[name](x, y)) is not None:
                assert found.low <= to_signed(exact, WIDTH) <= found.high, (a, b, x, y)


@pytest.mark.parametrize("predicate", SWAPPED_PREDICATES)
def test_comparisons(predicate):
    def holds(x, y):
        x, y = (x % 16, y % 16) if predicate[0] == "u" else (x, y)
        return getattr(x, f"__{predicate[-2:]}__")(y)

    for a, b in interval_pairs():
        outcomes = {holds(x, y) for x, y in members(a, b)}
        assert decide(predicate, a, b, WIDTH) in (None, outcomes.pop() if len(outcomes) == 1 else None)
        kept = satisfying(predicate, a, b, WIDTH)
        assert all(kept.low <= x <= kept.high for x, y in members(a, b) if holds(x, y))


def ranges_at_prints(body, **options):
    constants = "".join(f"%c{n} = arith.constant {n} : i32\n" for n in (0, 1, 2, 4, 100))
    module = parse_module(
        f"tt.func @f(%n: i32, %c: i1, %p: !tt.ptr<f32>) {{\n{constants}{body}\ntt.return\n}}"
    )
    ranges = RangeAnalysis(module, **options)
    return [tuple(ranges.at(op.args[0], op)) for op in find_all(module, tt.PrintOp)]


def show(name):
    return f'tt.print "" {{hex = false, isSigned = array<i32: 1>}} : {name} : i32\n'


def test_loops():
    body = f"""
    %sum, %power = scf.for %i = %c0 to %c100 step %c4 iter_args(%s = %c1, %w = %c1) -> (i32, i32) : i32 {{
      {show("%i")} {show("%s")}
      %s1 = arith.addi %s, %c2 : i32
      %w1 = arith.muli %w, %c4 : i32
      scf.yield %s1, %w1 : i32, i32
    }}
    {show("%sum")} {show("%power")}
    %short = scf.for %i = %c0 to %c4 step %c1 iter_args(%w = %c1) -> (i32) : i32 {{
      %w1 = arith.muli %w, %c2 : i32
      scf.yield %w1 : i32
    }}
    {show("%short")}"""
    assert ranges_at_prints(body) == [(0, 96), (1, 49), (1, 51), full(32), (1, 16)]


def test_an_assumption_holds_only_where_it_runs():
    body = f"""
    %big = arith.cmpi sgt, %n, %c4 : i32
    scf.if %c {{
      llvm.intr.assume %big : i1
      {show("%n")}
    }}
    {show("%n")}"""
    assert ranges_at_prints(body) == [(5, MAX), full(32)]


def test_branches_narrow_their_arms():
    body = f"""
    %small = arith.cmpi ult, %n, %c100 : i32
    cf.cond_br %small, ^yes, ^no
    ^yes:
    {show("%n")}
    cf.br ^no
    ^no:
    {show("%n")}"""
    assert ranges_at_prints(body) == [(0, 99), full(32)]
    assert ranges_at_prints(body, branches=False) == [full(32)] * 2


def test_only_indices_are_trusted_not_to_overflow():
    body = f"""
    %pid = tt.get_program_id x : i32
    %index = arith.muli %pid, %c4 : i32
    %hash = arith.muli %pid, %c100 : i32
    %bucket = arith.remui %hash, %n : i32
    %q = tt.addptr %p, %index : !tt.ptr<f32>, i32
    %r = tt.addptr %p, %bucket : !tt.ptr<f32>, i32
    %value = tt.load %q : !tt.ptr<f32>
    tt.store %r, %value : !tt.ptr<f32>
    {show("%index")} {show("%hash")}"""
    assert ranges_at_prints(body) == [full(32)] * 2
    assert ranges_at_prints(body, trust_indices=True) == [(0, MAX), full(32)]


LOAD = "%q = tt.addptr %p, {} : !tt.ptr<f32>, i32\n%value = tt.load %q{} : !tt.ptr<f32>\n"
PLAIN, MASKED = LOAD.format("%index", ""), LOAD.format("%index", ", %mask")


@pytest.mark.parametrize(
    ("trusted", "use"),
    [
        (True, PLAIN),
        (True, "%mask = arith.cmpi slt, %index, %n : i32\n" + MASKED),
        (True, f"scf.for %i = %c0 to %c4 step %c1 : i32 {{ {PLAIN} }}"),
        (False, f"scf.for %i = %c0 to %n step %c1 : i32 {{ {PLAIN} }}"),
        (False, f"scf.if %c {{ {PLAIN} }}"),
        (False, "%mask = arith.cmpi slt, %pid, %n : i32\n" + MASKED),
        (False, "%mask = arith.cmpi sge, %index, %c0 : i32\n" + MASKED),
        (False, "%mask = arith.cmpi ult, %index, %n : i32\n" + MASKED),
        (False, "%offset = arith.subi %index, %n : i32\n" + LOAD.format("%offset", "")),
        (False, "%offset = arith.remsi %index, %n : i32\n" + LOAD.format("%offset", "")),
    ],
)
def test_an_overflow_is_ruled_out_only_if_the_access_would_run_into_it(trusted, use):
    body = f"%pid = tt.get_program_id x : i32\n%index = arith.muli %pid, %c4 : i32\n{use}\n{show('%index')}"
    assert ranges_at_prints(body, trust_indices=True) == [(0, MAX) if trusted else full(32)]
