"""Marks on tensors of pointers, against the addresses that the interpreter computes."""

import random
import re

import numpy as np
import pytest

import ttxform
from ttxform.analysis.addresses import AddressAnalysis
from ttxform.dialects import tt
from ttxform.interp import run_kernel
from ttxform.ir.walk import find_all

PASS = "--tritonintelgpu-materialize-block-pointer"
BIAS = """
#mma = #{prefix}.dpas<{{repeatCount = 8, systolicDepth = 8, executionSize = 16, opsPerChan = 2,
  threadsPerWarp = 16, warpsPerCTA = [4, 1], repCluster = [1, 2]}}>
#e = {encoding}
!rows = tensor<32xi32, #ttg.slice<{{dim = 1, parent = #e}}>>
!columns = tensor<32xi32, #ttg.slice<{{dim = 0, parent = #e}}>>
!offsets = tensor<32x32xi32, #e>
!pointers = tensor<32x32x!tt.ptr<f16>, #e>
module attributes {{{prefix}.{flag}, "ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 16 : i32}} {{
  tt.func @bias(%bias: !tt.ptr<f16> {{tt.divisibility = {alignment} : i32}}) -> tensor<32x32xf16, #e> {{
    %skipped = arith.constant {skipped} : i32
    %row_step = arith.constant dense<{row_step}> : !offsets
    %column_step = arith.constant dense<{column_step}> : !offsets
    %r = tt.make_range {{start = 0 : i32, end = 32 : i32}} : !rows
    %c = tt.make_range {{start = 0 : i32, end = 32 : i32}} : !columns
    %r1 = tt.expand_dims %r {{axis = 1 : i32}} : !rows -> tensor<32x1xi32, #e>
    %c1 = tt.expand_dims %c {{axis = 0 : i32}} : !columns -> tensor<1x32xi32, #e>
    %r2 = tt.broadcast %r1 : tensor<32x1xi32, #e> -> !offsets
    %c2 = tt.broadcast %c1 : tensor<1x32xi32, #e> -> !offsets
    %down = arith.muli %r2, %row_step : !offsets
    %across = arith.muli %c2, %column_step : !offsets
    %offsets = arith.addi %down, %across : !offsets
    %start = tt.addptr %bias, %skipped : !tt.ptr<f16>, i32
    %starts = tt.splat %start : !tt.ptr<f16> -> !pointers
    %pointers = tt.addptr %starts, %offsets : !pointers, !offsets
    %0 = tt.load %pointers {old_mark} : !pointers
    tt.return %0 : tensor<32x32xf16, #e>
  }}
}}"""
DEFAULTS = {
    "prefix": "ttig",
    "flag": "support_2d_block_io",
    "encoding": "#mma",
    "old_mark": "",
    "options": "",
}
DEFAULTS |= {"alignment": 16, "skipped": 0, "row_step": 256, "column_step": 1}
OLD_BACKEND = {"options": "=skip-accumulator-loads"}


@pytest.mark.parametrize(
    ("changes", "mark"),
    [
        ({}, "row_major"),
        ({"row_step": 260}, None),
        ({"alignment": 2}, None),
        ({"skipped": 1}, None),
        ({"skipped": 2}, "row_major"),
        ({"row_step": 1, "column_step": 256}, "column_major"),
        ({"flag": "support_dpas"}, None),
        ({"row_step": 0}, "row_major"),
        ({"row_step": -256}, None),
        ({"column_step": 2}, None),
        ({"prefix": "triton_intel_gpu", "flag": "support_sg_2d_block"}, "row_major"),
        (OLD_BACKEND, None),
        (OLD_BACKEND | {"old_mark": '{ttig.block_io = "row_major"}'}, None),
        (OLD_BACKEND | {"encoding": "#ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 1}>"}, "row_major"),
    ],
)
def test_the_bias_of_flex_attention(changes, mark):
    parts = DEFAULTS | changes
    module = ttxform.parse(BIAS.format(**parts))
    ttxform.run_passes(module, [PASS + parts["options"]])
    wanted = parts | {"old_mark": f'{{{parts["prefix"]}.block_io = "{mark}"}}' if mark else ""}
    assert ttxform.to_text(module) == ttxform.to_text(ttxform.parse(BIAS.format(**wanted)))


TILE = "tensor<8x8xi32>"
PRELUDE = """
  %line = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %column = tt.expand_dims %line {axis = 1 : i32} : tensor<8xi32> -> tensor<8x1xi32>
  %row = tt.reshape %line : tensor<8xi32> -> tensor<1x8xi32>
  %i = tt.broadcast %column : tensor<8x1xi32> -> tensor<8x8xi32>
  %j = tt.broadcast %row : tensor<1x8xi32> -> tensor<8x8xi32>
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32"""


class RandomAccess:
    """`base + rows * pitch + columns + shift`, each part bent at random."""

    def __init__(self, seed):
        self.random, self.lines = random.Random(seed), []
        rows, columns = self.random.sample(["%i", "%j"], 2)
        pitched = self.emit(f"arith.muli {self.bent(rows)}, {self.uniform()} : {TILE}")
        offsets = self.emit(f"arith.addi {pitched}, {self.bent(columns)} : {TILE}")
        scalar = self.random.choice(["i8", "f16", "f32"])
        pointers = f"tensor<8x8x!tt.ptr<{scalar}>>"
        self.text = f"""module attributes {{ttig.support_2d_block_io}} {{
        tt.func @access(%address: i64 {{tt.divisibility = 16 : i32}}, %any: i32,
            %eights: i32 {{tt.divisibility = 8 : i32}}, %trips: i32, %flag: i1) -> tensor<8x8xi64> {{
          {PRELUDE}
          %offsets = arith.addi {self.bent(offsets)}, {self.uniform()} : {TILE}
          %base = tt.int_to_ptr %address : i64 -> !tt.ptr<{scalar}>
          %bases = tt.splat %base : !tt.ptr<{scalar}> -> {pointers}
          %pointers = tt.addptr %bases, %offsets : {pointers}, {TILE}
          %never = arith.constant dense<false> : tensor<8x8xi1>
          %loaded = tt.load %pointers, %never : {pointers}
          %addresses = tt.ptr_to_int %pointers : {pointers} -> tensor<8x8xi64>
          tt.return %addresses : tensor<8x8xi64>
        }} }}""".replace("%offsets =", "\n".join(self.lines) + "\n%offsets =")
        self.element_bytes = {"i8": 1, "f16": 2, "f32": 4}[scalar]

    def emit(self, text):
        self.lines.append(f"%{len(self.lines)} = {text}")
        return f"%{len(self.lines) - 1}"

    def uniform(self):
        scalar = self.random.choice(["%any", "%eights", "%eights", 1, 2, 4, 6, 8, 16, 16, 32, 48, 64])
        if isinstance(scalar, int):
            scalar = self.emit(f"arith.constant {scalar} : i32")
        return self.emit(f"tt.splat {scalar} : i32 -> {TILE}")

    def bent(self, value):
        while self.random.random() < 0.5:
            other = self.random.choice(["%i", "%j"]) if self.random.random() < 0.15 else self.uniform()
            kind = self.random.choice(
                [
                    "addi",
                    "addi",
                    "subi",
                    "muli",
                    "divsi",
                    "remsi",
                    "remui",
                    "andi",
                    "maxsi",
                    "loop",
                    "select",
                    "narrow",
                    "trans",
                ]
            )
            if kind == "loop":
                n = len(self.lines)
                text = f"""scf.for %k{n} = %zero to %trips step %one
                    iter_args(%a{n} = {value}) -> {TILE} : i32 {{
                  %b{n} = arith.addi %a{n}, {other} : {TILE}
                  scf.yield %b{n} : {TILE} }}"""
            elif kind == "select":
                moved = self.emit(f"arith.addi {value}, {other} : {TILE}")
                text = f"arith.select %flag, {value}, {moved} : {TILE}"
            elif kind == "narrow":
                narrow = self.emit(f"arith.trunci {value} : {TILE} to tensor<8x8xi8>")
                text = f"arith.extui {narrow} : tensor<8x8xi8> to {TILE}"
            elif kind == "trans":
                text = f"tt.trans {value} {{order = array<i32: 1, 0>}} : {TILE} -> {TILE}"
            elif kind == "subi":
                text = f"arith.subi {value}, {self.emit(f'arith.constant dense<3> : {TILE}')} : {TILE}"
            else:
                other = self.uniform() if kind[:3] in ("div", "rem") else other
                text = f"arith.{kind} {value}, {other} : {TILE}"
            value = self.emit(text)
        return value

    def arguments(self):
        number = self.random.randint
        return 16 * number(1, 999), number(1, 99), 8 * number(1, 40), number(0, 3), bool(number(0, 1))


def holds(congruence, numbers):
    offsets = np.asarray(numbers) - congruence.residue
    return not np.any(offsets % congruence.modulus if congruence.modulus else offsets)


def test_facts_and_marks_hold_for_every_address():
    marks = []
    for seed in range(300):
        access = RandomAccess(seed)
        module = ttxform.parse(access.text)
        ttxform.run_passes(module, [PASS])
        pointers = find_all(module, tt.LoadOp)[0].ptr
        grid = AddressAnalysis(module, [pointers])[pointers]
        marks += (mark := re.findall(r'block_io = "(\w+)"', ttxform.to_text(module)))
        for _ in range(3):
            addresses = np.asarray(run_kernel(module, *access.arguments())[0]).astype(np.int64)
            assert holds(grid.first, addresses[0, 0]), access.text
            for dim, stride in enumerate(grid.strides):
                steps = np.diff(addresses, axis=dim)
                assert holds(stride.size, steps) and (np.ptp(steps) == 0 or not stride.even), access.text
            if mark:
                lines = addresses if mark == ["row_major"] else addresses.T
                pitches = np.diff(lines[:, 0])
                assert (np.diff(lines) == access.element_bytes).all() and lines[0, 0] % 4 == 0, access.text
                assert np.ptp(pitches) == 0 and pitches[0] % 16 == 0, access.text
    assert min(marks.count("row_major"), marks.count("column_major")) >= 15
