"""Small kernels written as index expressions, and their way to layouts without Triton."""

import ast

import numpy as np

from ttxform.interp import run_kernel
from ttxform.pipeline.catalog import build_pass
from ttxform.pipeline.config import Config
from ttxform.pipeline.steps import parse_pipeline, step
from ttxform.pipeline.ttir import conversion_step, optimizing_steps
from ttxform.releases import NEWEST
from ttxform.syntax.parse import parse_module
from ttxform.syntax.verify import verify
from ttxform.targets import parse_target

OPERATORS = {
    "Add": "addi",
    "Sub": "subi",
    "Mult": "muli",
    "FloorDiv": "divsi",
    "Mod": "remsi",
    "BitAnd": "andi",
    "BitOr": "ori",
    "BitXor": "xori",
    "LShift": "shli",
    "RShift": "shrsi",
    "Lt": "cmpi slt,",
    "LtE": "cmpi sle,",
    "Gt": "cmpi sgt,",
    "GtE": "cmpi sge,",
    "min": "minsi",
    "max": "maxsi",
}
CASTS = {"i8": 8, "i32": 32, "i64": 64}
MIDDLE = 1 << 13


class Text:
    """Knows `pid`, `lane`, `i`, the arguments `a` (a multiple of 16) and `n`, a loaded `d`, and `j`."""

    def __init__(self, tile):
        self.tile, self.lines = tile, []

    def type(self, value):
        _, bits, is_tensor = value
        return f"tensor<{self.tile}xi{bits}>" if is_tensor else f"i{bits}"

    def emit(self, text, bits, is_tensor):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}", bits, is_tensor

    def fitted(self, value, bits, is_tensor):
        if value[1] != bits:
            kind, new = "extsi" if bits > value[1] else "trunci", self.type(("", bits, value[2]))
            value = self.emit(f"arith.{kind} {value[0]} : {self.type(value)} to {new}", bits, value[2])
        if is_tensor and not value[2]:
            value = self.emit(f"tt.splat {value[0]} : i{bits} -> {self.type(('', bits, True))}", bits, True)
        return value

    def alike(self, *values, is_tensor=False):
        bits, is_tensor = max(v[1] for v in values), is_tensor or any(v[2] for v in values)
        return [self.fitted(value, bits, is_tensor) for value in values]

    def binary(self, name, *nodes):
        a, b = self.alike(*map(self.of, nodes))
        bits = 1 if "cmpi" in OPERATORS[name] else a[1]
        return self.emit(f"arith.{OPERATORS[name]} {a[0]}, {b[0]} : {self.type(a)}", bits, a[2])

    def of(self, node):
        match node:
            case str():
                return self.of(ast.parse(node, mode="eval").body)
            case ast.Name(id="i"):
                return self.of(f"pid * {self.tile} + lane")
            case ast.Name(id=name):
                return f"%{name}", 32, name == "lane"
            case ast.Constant() | ast.UnaryOp():
                return self.emit(f"arith.constant {ast.literal_eval(node)} : i32", 32, False)
            case ast.BinOp():
                return self.binary(type(node.op).__name__, node.left, node.right)
            case ast.Compare():
                return self.binary(type(node.ops[0]).__name__, node.left, node.comparators[0])
            case ast.Call(func=ast.Name(id=name)) if name in CASTS:
                return self.fitted(self.of(node.args[0]), CASTS[name], False)
            case ast.Call(func=ast.Name(id=name)):
                return self.binary(name, *node.args)
        test = self.of(node.test)
        a, b = self.alike(self.of(node.body), self.of(node.orelse), is_tensor=test[2])
        types = f"{self.type(test)}, " * test[2] + self.type(a)
        return self.emit(f"arith.select {test[0]}, {a[0]}, {b[0]} : {types}", *a[1:])


def kernel(read="i", value="0", mask="0 < 1", tile=512, loop=False):
    """`out[i] = x[MIDDLE + read] + value` under `mask`. A `loop` sums it over `j` in `range(0, n, tile)`."""
    text, ints, pointers = Text(tile), f"tensor<{tile}xi32>", f"tensor<{tile}x!tt.ptr<i32>>"
    index = text.of("i")
    head, text.lines = text.lines, [""] * len(text.lines)
    (offset,), (guard,) = (text.alike(text.of(source), is_tensor=True) for source in (read, mask))
    term = text.fitted(text.of(value), 32, True)
    body = "\n".join(text.lines) + (
        f"""
      %from = tt.addptr %xs, {offset[0]} : {pointers}, {text.type(offset)}
      %loaded = tt.load %from, {guard[0]}, %zeros : {pointers}
      %{"one" if loop else "sum"} = arith.addi %loaded, {term[0]} : {ints}"""
    )
    if loop:
        body = f"""%sum = scf.for %j = %zero to %n step %tile iter_args(%total = %zeros) -> ({ints}) : i32 {{
          {body}
          %next = arith.addi %total, %one : {ints}
          scf.yield %next : {ints}
        }}"""
    aligned, start = "{tt.divisibility = 16 : i32}", "\n".join(head)
    return f"""
    tt.func public @f(%x: !tt.ptr<i32> {aligned}, %out: !tt.ptr<i32> {aligned}, %a: i32 {aligned}, %n: i32) {{
      %zero = arith.constant 0 : i32
      %tile = arith.constant {tile} : i32
      %half = arith.constant {MIDDLE} : i32
      %zeros = arith.constant dense<0> : {ints}
      %pid = tt.get_program_id x : i32
      %lane = tt.make_range {{start = 0 : i32, end = {tile} : i32}} : {ints}
      %d = tt.load %x : !tt.ptr<i32>
      %middle = tt.addptr %x, %half : !tt.ptr<i32>, i32
      %xs = tt.splat %middle : !tt.ptr<i32> -> {pointers}
      {start}
      {body}
      %outs = tt.splat %out : !tt.ptr<i32> -> {pointers}
      %to = tt.addptr %outs, {index[0]} : {pointers}, {ints}
      tt.store %to, %sum : {pointers}
      tt.return
    }}"""


def compiled(text, release=NEWEST, optimize=True, without=()):
    module, config = parse_module(text), Config(parse_target("cuda:90"), release=release)
    module.release = release
    faster = [
        step(s.name, **s.options, min_warps=1) if s.name == "ttx-merge-programs" else s
        for s in optimizing_steps(config) * optimize
    ]
    for each in [
        *parse_pipeline("canonicalize,triton-combine,cse"),
        *faster,
        step("ttx-correct-hints"),
        conversion_step(config),
        *parse_pipeline("tritongpu-coalesce,tritongpu-remove-layout-conversions,ttx-correct-hints"),
    ]:
        if each.name not in without:
            build_pass(each).run(module)
    verify(module)
    return module


def stored(module, a, n, programs=4):
    """`d` is -3."""
    x, out = np.arange(-3, 2 * MIDDLE, dtype=np.int32), np.zeros(MIDDLE, np.int32)
    run_kernel(module, x, out, a, n, grid=(programs,))
    return out
