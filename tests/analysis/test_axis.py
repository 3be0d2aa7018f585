import random

import numpy as np
import pytest

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.dialects import tt
from ttxform.interp import run_kernel
from ttxform.ir.walk import find_all
from ttxform.releases import Release
from ttxform.syntax.parse import parse_module

T = "tensor<4x16xi32>"
PRELUDE = f"""
  %r = tt.make_range {{start = 0 : i32, end = 16 : i32}} : tensor<16xi32>
  %row = tt.expand_dims %r {{axis = 0 : i32}} : tensor<16xi32> -> tensor<1x16xi32>
  %v0 = tt.broadcast %row : tensor<1x16xi32> -> {T}
  %flat = tt.make_range {{start = 64 : i32, end = 128 : i32}} : tensor<64xi32>
  %v1 = tt.reshape %flat : tensor<64xi32> -> {T}
  %limit = arith.constant 200 : i32
  %small = arith.cmpi ult, %n, %limit : i32
  llvm.intr.assume %small : i1
  %v2 = tt.splat %n : i32 -> {T}
"""


def random_kernel(chooser):
    lines, count = [PRELUDE], 3
    for count in range(4, 16):
        a, b, c, d = (f"%v{chooser.randrange(count - 1)}" for _ in range(4))
        new, kind = f"%v{count - 1}", chooser.random()
        constant = f"%k{count} = arith.constant dense<{{}}> : {T}\n"
        if kind < 0.35:
            name = chooser.choice(
                ["addi", "addi", "subi", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"]
            )
            lines.append(f"{new} = arith.{name} {a}, {b} : {T}")
        elif kind < 0.7:
            name = chooser.choice(
                ["addi", "subi", "muli", "divsi", "remsi", "divui", "remui", "andi", "ori", "xori"]
            )
            number = chooser.choice([1, 2, 3, 4, 7, 8, 12, 16, 32, -4, -8])
            lines.append(constant.format(number) + f"{new} = arith.{name} {a}, %k{count} : {T}")
        elif kind < 0.8:
            name = chooser.choice(["shli", "shrsi", "shrui"])
            lines.append(constant.format(chooser.randrange(4)) + f"{new} = arith.{name} {a}, %k{count} : {T}")
        else:
            predicate = chooser.choice(["eq", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"])
            bound = chooser.choice([b, f"%k{count}"])
            left, right = chooser.sample([a, bound], 2)
            lines.append(
                constant.format(chooser.choice([-1, 3, 7, 8, 71]))
                + f"%m{count} = arith.cmpi {predicate}, {left}, {right} : {T}\n"
                + f"{new} = arith.select %m{count}, {c}, {d} : tensor<4x16xi1>, {T}"
            )
    types, names = ", ".join([T] * count), ", ".join(f"%v{n}" for n in range(count))
    head = f"tt.func @f(%n: i32 {{tt.divisibility = 4 : i32}}) -> ({types}) {{"
    return "\n".join([head, *lines, f"tt.return {names} : {types}", "}"])


def is_true_of(info, array):
    for dim, (contiguity, divisibility, constancy) in enumerate(info.axes):
        lines = np.moveaxis(array.astype(np.int64), dim, -1)
        runs, equal = lines.reshape(-1, contiguity), lines.reshape(-1, constancy)
        if (
            (np.diff(runs) % 2**32 != 1).any()
            or (runs[:, 0] % min(divisibility, 2**32)).any()
            or np.diff(equal).any()
        ):
            return False
    return info.value is None or (array == info.value).all()


@pytest.mark.parametrize("seed", range(10))
def test_claims_hold_for_the_values_that_the_interpreter_computes(seed):
    chooser = random.Random(seed)
    for _ in range(15):
        module = parse_module(text := random_kernel(chooser))
        values = find_all(module, tt.ReturnOp)[0].operands
        analyses = [AxisAnalysis(module, Mode.SHARP)]
        for module.release in Release:
            analyses.append(AxisAnalysis(module, Mode.SOUND))
        for n in (0, 4, 24, 196):
            for index, (value, array) in enumerate(zip(values, run_kernel(module, n))):
                for axes in analyses:
                    assert is_true_of(axes[value], array), f"{axes.mode} %v{index}: {axes[value]}\n{text}"


def last_dimension(body, mode):
    module = parse_module(f"tt.func @f(%n: i32) -> {T} {{{PRELUDE}{body}\ntt.return %out : {T}\n}}")
    return tuple(AxisAnalysis(module, mode)[find_all(module, tt.ReturnOp)[0].operands[0]].axes[1])


def test_a_dividend_that_is_driven_below_zero():
    body = f"""%k = arith.constant dense<8> : {T}
    %centred = arith.subi %v0, %k : {T}
    %out = arith.remsi %centred, %k : {T}"""
    assert last_dimension(body, Mode.TRITON) == (8, 8, 1)
    assert last_dimension(body, Mode.SOUND) == (1, 1, 1)


def test_a_mask_of_low_bits_is_a_remainder():
    body = f"%k = arith.constant dense<7> : {T}\n%out = arith.andi %v0, %k : {T}"
    assert last_dimension(body, Mode.SOUND) == (1, 1, 1)
    assert last_dimension(body, Mode.SHARP) == (8, 8, 1)


def test_a_carried_value_keeps_what_every_iteration_keeps():
    body = f"""%one = arith.constant 1 : i32
    %k = arith.constant dense<12> : {T}
    %out = scf.for %i = %one to %n step %one iter_args(%x = %v0) -> ({T}) : i32 {{
      %next = arith.addi %x, %k : {T}
      scf.yield %next : {T}
    }}"""
    assert last_dimension(body, Mode.SOUND) == (16, 4, 1)
