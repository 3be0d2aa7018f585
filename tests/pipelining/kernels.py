"""Small kernels around one loop, and a check of what the pipeline makes of them."""

import re

import ttxform
from ttxform.interp import Baseline, Verdict
from ttxform.interp.launch_file import parse_launch
from ttxform.transforms.pipelining.remarks import collecting

TYPES = {
    "$I": "tensor<512xi32>",
    "$F": "tensor<512xf32>",
    "$B": "tensor<512xi1>",
    "$P": "tensor<512x!tt.ptr<f32>>",
    "$H": "tensor<64x64xf16>",
    "$A": "tensor<64x64xf32>",
    "$O": "tensor<64x64xi32>",
    "$Q": "tensor<64x64x!tt.ptr<f16>>",
    "$R": "tensor<64x64x!tt.ptr<f32>>",
    "$D": "!tt.tensordesc<64x64xf16>",
}
_ALIGNED = "{tt.divisibility = 16 : i32}"
_KERNEL = f"""
tt.func public @kernel(%x: !tt.ptr<f32> {_ALIGNED}, %y: !tt.ptr<f32> {_ALIGNED}, %a: !tt.ptr<f16> {_ALIGNED},
    %b: !tt.ptr<f16> {_ALIGNED}, %table: !tt.ptr<i32> {_ALIGNED}, %first: i32, %n: i32) {{
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c64 = arith.constant 64 : i32
  %c512 = arith.constant 512 : i32
  %c4096 = arith.constant 4096 : i32
  %l1 = arith.constant 1 : i64
  %l64 = arith.constant 64 : i64
  %zeros = arith.constant dense<0.0> : $F
  %ones = arith.constant dense<1.0> : $F
  %cleared = arith.constant dense<0.0> : $A
  %lanes = tt.make_range {{start = 0 : i32, end = 512 : i32}} : $I
  %side = tt.make_range {{start = 0 : i32, end = 64 : i32}} : tensor<64xi32>
  %pitch = arith.constant dense<64> : tensor<64xi32>
  %starts = arith.muli %side, %pitch : tensor<64xi32>
  %column = tt.expand_dims %starts {{axis = 1 : i32}} : tensor<64xi32> -> tensor<64x1xi32>
  %row = tt.expand_dims %side {{axis = 0 : i32}} : tensor<64xi32> -> tensor<1x64xi32>
  %down = tt.broadcast %column : tensor<64x1xi32> -> $O
  %across = tt.broadcast %row : tensor<1x64xi32> -> $O
  %square = arith.addi %down, %across : $O
  BODY
  tt.return
}}
"""


def _addresses(match):
    """`%p = row(%x, %i)` gives the pointers to row i of x, and `tile` those to a square."""
    name, shape, base, index = match.groups()
    element = "f16" if base in ("%a", "%b") else "f32"
    size, offsets, dims = ("%c512", "%lanes", "512") if shape == "row" else ("%c4096", "%square", "64x64")
    pointers = f"tensor<{dims}x!tt.ptr<{element}>>"
    return f"""{name}_at = arith.muli {index}, {size} : i32
      {name}_start = tt.addptr {base}, {name}_at : !tt.ptr<{element}>, i32
      {name}_all = tt.splat {name}_start : !tt.ptr<{element}> -> {pointers}
      {name} = tt.addptr {name}_all, {offsets} : {pointers}, tensor<{dims}xi32>"""


def kernel(body):
    text = re.sub(r"(%\w+) = (row|tile)\((%\w+), (%\w+)\)", _addresses, _KERNEL.replace("BODY", body))
    return re.sub(r"\$[A-Z]", lambda short: TYPES[short[0]], text)


def row_loop(body, stages=3, carried="", bounds="%c0 to %n step %c1"):
    """The body gives `%next`, which is added up and stored behind the rows."""
    more, types = (f", {carried[0]}", f", {carried[1]}") if carried else ("", "")
    return kernel(f"""
      %sum:{1 + bool(carried)} = scf.for %i = {bounds} iter_args(%acc = %zeros{more}) -> ($F{types}) : i32 {{
        {body}
        %more = arith.addf %acc, %next : $F
        scf.yield %more{f", {carried[2]}" if carried else ""} : $F{types}
      }} {{tt.num_stages = {stages} : i32}}
      %out = row(%y, %c64)
      tt.store %out, %sum#0 : $P""")


def dot_loop(body, after="tt.store %out, %sum : $R"):
    """The body gives `%next` from `%acc`."""
    return kernel(f"""
      %out = tile(%y, %c0)
      %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %cleared) -> $A : i32 {{
        {body}
        scf.yield %next : $A
      }}
      {after}""")


def launch(n, first=0):
    def buffer(dtype, low, high):
        values = {"randint": [low, high]}
        return {"dtype": dtype, "numel": 36864, "fill": values}

    buffers = {name: buffer("fp32" if name in "xy" else "fp16", -3, 4) for name in "xyab"}
    buffers["table"] = buffer("i32", 0, 3)
    arguments = [{"buffer": name} for name in buffers] + [{"value": first}, {"value": n}]
    return parse_launch({"grid": [1], "args": arguments, "buffers": buffers})


def assert_same(before, after, launches):
    for given in launches:
        finding = Baseline(before, given, vary=False).compare(after)
        assert finding.verdict is Verdict.SAME, str(finding)


def build(text, target="cuda:90", trips=(0, 1, 4), **options):
    """The final TTGIR and the remarks, once it computes the same without races."""
    module = ttxform.parse(text)
    with collecting() as remarks:
        ttxform.run_pipeline(module, target, strict=True, **options)
    assert_same(ttxform.parse(text), module, [n if hasattr(n, "grid") else launch(n) for n in trips])
    return ttxform.to_text(module, locations=False), list(remarks.values())
