"""Each pattern that stock Triton gets wrong, beside the nearest one that it gets right."""

import json
from pathlib import Path

import pytest

pytest.importorskip("triton")

NUMBERS = "%c0 = arith.constant 0 : i32\n%c1 = arith.constant 1 : i32"


def remainder(start):
    indices = "tensor<512xi32>"
    return f"""tt.func public @k(%out: !tt.ptr<i32> {{tt.divisibility = 16 : i32}}) {{
      %i = tt.make_range {{start = {start} : i32, end = {start + 512} : i32}} : {indices}
      %size = arith.constant dense<32> : {indices}
      %at = arith.remsi %i, %size : {indices}
      %outs = tt.splat %out : !tt.ptr<i32> -> tensor<512x!tt.ptr<i32>>
      %p = tt.addptr %outs, %at : tensor<512x!tt.ptr<i32>>, {indices}
      tt.store %p, %at : tensor<512x!tt.ptr<i32>>
      tt.return
    }}"""


def narrowed(length):
    wide, narrow = f"tensor<{length}xi32>", f"tensor<{length}xi8>"
    return f"""tt.func public @k() -> {wide} {{
      %i = tt.make_range {{start = 0 : i32, end = {length} : i32}} : {wide}
      %byte = arith.trunci %i : {wide} to {narrow}
      %index = arith.extsi %byte : {narrow} to {wide}
      tt.return %index : {wide}
    }}"""


def reduce(operand, combiner, element, axis, types):
    return f""""tt.reduce"({operand}) <{{axis = {axis} : i32}}> ({{
      ^bb0(%left: {element}, %right: {element}):
        %both = arith.{combiner} %left, %right : {element}
        tt.reduce.return %both : {element}
      }}) : {types}"""


def accumulated(combiner):
    return f"""tt.func public @k(%p: tensor<32x128x!tt.ptr<f32>>, %out: tensor<32x!tt.ptr<f32>>, %n: i32) {{
      {NUMBERS}
      %zero = arith.constant dense<0.0> : tensor<32xf32>
      %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> (tensor<32xf32>) : i32 {{
        %x = tt.load %p : tensor<32x128x!tt.ptr<f32>>
        %r = {reduce("%x", combiner, "f32", 1, "(tensor<32x128xf32>) -> tensor<32xf32>")}
        %next = arith.addf %sum, %r : tensor<32xf32>
        tt.store %p, %ones : tensor<32x128x!tt.ptr<f32>>
        scf.yield %next : tensor<32xf32>
      }}
      tt.store %out, %total : tensor<32x!tt.ptr<f32>>
      tt.return
    }}""".replace("%zero =", "%ones = arith.constant dense<1.0> : tensor<32x128xf32>\n%zero =")


def products(element):
    side, cube = f"tensor<16x16x{element}>", f"tensor<16x16x16x{element}>"
    return f"""tt.func public @k(%a: {side}, %b: {side}) -> {side} {{
      %a3 = tt.expand_dims %a {{axis = 2 : i32}} : {side} -> tensor<16x16x1x{element}>
      %b3 = tt.expand_dims %b {{axis = 0 : i32}} : {side} -> tensor<1x16x16x{element}>
      %x = tt.broadcast %a3 : tensor<16x16x1x{element}> -> {cube}
      %y = tt.broadcast %b3 : tensor<1x16x16x{element}> -> {cube}
      %xy = arith.mulf %x, %y : {cube}
      %r = {reduce("%xy", "addf", element, 1, f"({cube}) -> {side}")}
      tt.return %r : {side}
    }}"""


def histogram(mask):
    return f"""tt.func public @k(%x: tensor<16x16xi32>, %mask: tensor<256xi1>) -> tensor<32xi32> {{
      %flat = tt.reshape %x : tensor<16x16xi32> -> tensor<256xi32>
      %counts = tt.histogram %flat{mask} : tensor<256xi32> -> tensor<32xi32>
      tt.return %counts : tensor<32xi32>
    }}"""


def unrolled(start):
    return f"""tt.func public @k(%out: !tt.ptr<i32>, %first: i32, %n: i32) {{
      {NUMBERS}
      %end = arith.constant 8 : i32
      scf.for %i = {start} to %end step %c1 : i32 {{
        tt.store %out, %i : !tt.ptr<i32>
      }} {{tt.loop_unroll_factor = 2 : i32}}
      tt.return
    }}"""


def around_assembly(pure):
    return f"""tt.func public @k(%p: !tt.ptr<i32>) -> (i32, i32, i32) {{
      %before = tt.load %p : !tt.ptr<i32>
      %old = tt.elementwise_inline_asm "atom.global.add.u32 $0, [$1], 1;"
        {{constraints = "=r,l", packed_element = 1 : i32, pure = {pure}}} %p : !tt.ptr<i32> -> i32
      %after = tt.load %p : !tt.ptr<i32>
      tt.return %before, %old, %after : i32, i32, i32
    }}"""


def zeroed(stored_after):
    half, full, pointers = "tensor<128x128xf16>", "tensor<128x128xf32>", "tensor<128x128x!tt.ptr<f32>>"
    return f"""tt.func public @k(%a: {half}, %out: {pointers}, %n: i32) {{
      {NUMBERS}
      %zero = arith.constant dense<0.0> : {full}
      %last = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> ({full}) : i32 {{
        %d = tt.dot %a, %a, %sum : {half} * {half} -> {full}
        tt.store %out, %d : {pointers}
        %reset = arith.cmpi eq, %i, %c1 : i32
        %next = arith.select %reset, %zero, %d : {full}
        scf.yield %next : {full}
      }}
      {f"tt.store %out, %last : {pointers}" * stored_after}
      tt.return
    }}"""


def flagged(yielded):
    return f"""tt.func public @k(%p: !tt.ptr<i32>, %n: i32) {{
      {NUMBERS}
      %last = scf.for %i = %c0 to %n step %c1 iter_args(%flag = %c0) -> (i32) : i32 {{
        %at = tt.addptr %p, %i : !tt.ptr<i32>, i32
        %x = tt.load %at : !tt.ptr<i32>
        %y = arith.addi %x, %flag : i32
        tt.store %at, %y : !tt.ptr<i32>
        scf.yield {yielded} : i32
      }} {{tt.num_stages = 3 : i32}}
      tt.store %p, %last : !tt.ptr<i32>
      tt.return
    }}"""


CASES = {
    "negative-dividend": (remainder(-256), remainder(0)),
    "wrapping-index": (narrowed(512), narrowed(128)),
    "regrouped-reduction": (accumulated("maxnumf"), accumulated("addf")),
    "half-sum-of-products": (products("f16"), products("f32")),
    "reordered-reshape": (histogram(", %mask"), histogram("")),
    "unrolled-empty-loop": (unrolled("%first"), unrolled("%c0")),
    "stale-load": (around_assembly("false"), around_assembly("true")),
    "stale-accumulator": (zeroed(True), zeroed(False)),
    "pipelined-flag": (flagged("%c1"), flagged("%x")),
}


def test_a_divisor_of_unknown_sign_is_no_alarm(cli):
    """The column of a grouped matmul is (pid / group * 512 + range) % n."""
    Path("k.ttir").write_text("""tt.func public @k(%group: i32) -> tensor<512xi32> {
      %pid = tt.get_program_id x : i32
      %tile = arith.constant 512 : i32
      %column = arith.divsi %pid, %group : i32
      %first = arith.muli %column, %tile : i32
      %firsts = tt.splat %first : i32 -> tensor<512xi32>
      %i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
      %at = arith.addi %firsts, %i : tensor<512xi32>
      %n = arith.constant dense<4096> : tensor<512xi32>
      %wrapped = arith.remsi %at, %n : tensor<512xi32>
      tt.return %wrapped : tensor<512xi32>
    }""")
    done = cli("explain", "k.ttir", "--target", "cuda:90", "--json", "--no-compare", "--estimate")
    assert [x for x in json.loads(done.out)["findings"] if x["severity"] != "note"] == []


@pytest.mark.parametrize("code", CASES)
def test_only_the_wrong_one_is_reported(cli, code):
    reported = []
    for kernel in CASES[code]:
        Path("k.ttir").write_text(kernel)
        target = {"stale-accumulator": "cuda:100", "pipelined-flag": "hip:gfx942"}.get(code, "cuda:90")
        done = cli(
            "explain", "k.ttir", "--target", target, "--json", "--no-compare", "--estimate", "--num-stages=1"
        )
        assert done.status == 0, done.err
        findings = json.loads(done.out)["findings"]
        reported.append([found["causes"][0]["code"] for found in findings if found["kind"] == "miscompile"])
    assert reported == [[code], []]
