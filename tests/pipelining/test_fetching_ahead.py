"""What `-O` pipelines beyond Triton."""

import pytest
from pipelining.kernels import build, dot_loop, kernel

COPY = "async_copy_global_to_local"
OPERANDS = "%p = tile(%a, %j)\n %u = tt.load %p : $Q\n %q = tile(%b, %i)\n %v = tt.load %q : $Q\n"
DIRECT = OPERANDS.replace("%j", "%i")
DOT = "%next = tt.dot %u, %v, %acc : $H * $H -> $A\n"
INDEX = "%at = tt.addptr %table, %i : !tt.ptr<i32>, i32\n %j = tt.load %at : !tt.ptr<i32>\n"
SCALED = f"""{DIRECT}
  %d = tt.dot %u, %v, %acc : $H * $H -> $A
  %at = tt.addptr %x, %i : !tt.ptr<f32>, i32
  %s = tt.load %at : !tt.ptr<f32>
  %all = tt.splat %s : f32 -> $A
  %next = arith.addf %d, %all : $A
"""


def load_stages(text, target="cuda:90", optimize=True):
    _, remarks = build(text, target, trips=(0, 1, 4) if optimize else (), optimize=optimize)
    return [x.stages for x in sorted(remarks, key=lambda x: x.position.line) if x.subject == "load"]


@pytest.mark.parametrize("target", ["cuda:90", "cuda:100"])
def test_an_index_takes_no_stage_from_its_load(target):
    text = dot_loop(INDEX + OPERANDS + DOT)
    assert load_stages(text, target, optimize=False) == [2, 2, 2]
    assert load_stages(text, target) == [2, 3, 3]


def test_an_index_for_the_next_iteration_stays():
    text = kernel(f"""
      %out = tile(%y, %c0)
      %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %cleared, %j = %c0) -> ($A, i32) : i32 {{
        {OPERANDS}{DOT}{INDEX.replace("%j", "%j1")}
        scf.yield %next, %j1 : $A, i32
      }}
      tt.store %out, %r#0 : $R""")
    assert load_stages(text) == [3, 3, 1]


def test_a_scale_is_fetched_into_registers():
    assert load_stages(dot_loop(SCALED), optimize=False) == [3, 3, 1]
    assert load_stages(dot_loop(SCALED)) == [3, 3, 2]


@pytest.mark.parametrize(("ahead", "stages"), [("%c0", 2), ("%c1", 1)])
def test_not_if_a_call_in_place_would_feed_it(ahead, stages):
    store = f"""%k = arith.addi %i, {ahead} : i32
      %to = tt.addptr %y, %k : !tt.ptr<f32>, i32
      tt.store %to, %s : !tt.ptr<f32>"""
    assert (
        load_stages(dot_loop(SCALED + store, after="%z = tile(%y, %c1)\n tt.store %z, %sum : $R"))[2]
        == stages
    )


@pytest.mark.parametrize(("test", "copied"), [("slt, %i, %c2", True), ("eq, %i, %c2", False)])
def test_loads_leave_a_branch_that_is_mostly_taken(test, copied):
    body = f"""%go = arith.cmpi {test} : i32
      %next = scf.if %go -> $A {{ {DIRECT}{DOT.replace("%next", "%d")} scf.yield %d : $A }}
      else {{ scf.yield %acc : $A }}"""
    assert (COPY in build(dot_loop(body), optimize=True)[0]) == copied


@pytest.mark.parametrize(
    ("step", "more", "copied"),
    [("%c1", "", True), ("%first", "", False), ("%c1", "tt.store %out, %next : $R", False)],
    ids=["counts", "may not rise", "writes"],
)
def test_a_while_loop(step, more, copied):
    text = kernel(f"""
      %out = tile(%y, %c0)
      %r:2 = scf.while (%k = %c0, %sum = %cleared) : (i32, $A) -> ($A, i32) {{
        %go = arith.cmpi slt, %k, %n : i32
        scf.condition(%go) %sum, %k : $A, i32
      }} do {{
      ^bb0(%acc: $A, %i: i32):
        {DIRECT}{DOT}{more}
        %i1 = arith.addi %i, {step} : i32
        scf.yield %i1, %next : i32, $A
      }}
      tt.store %table, %r#1 : !tt.ptr<i32>
      tt.store %out, %r#0 : $R""")
    assert (COPY in build(text, trips=(-1, 1, 4) if copied else (), optimize=True)[0]) == copied


def test_an_index_keeps_its_ring_in_a_loop_that_reads_back():
    counting = """%count = tt.load %x : !tt.ptr<f32>
      %twice = arith.addf %count, %count : f32
      tt.store %x, %twice : !tt.ptr<f32>"""
    _, remarks = build(dot_loop(INDEX + OPERANDS + DOT + counting), trips=(), optimize=True)
    assert sorted(x.stages for x in remarks if x.subject == "load") == [1, 2, 2, 2]


def test_not_if_a_stride_of_zero_would_feed_it():
    """Triton leaves this load in place, so the loop may add to one element."""
    strided = SCALED.replace(
        "%at = tt.addptr %x, %i", "%k = arith.muli %i, %first : i32\n %at = tt.addptr %x, %k"
    )
    update = "%twice = arith.addf %s, %s : f32\n tt.store %at, %twice : !tt.ptr<f32>"
    assert load_stages(dot_loop(strided + update)) == [3, 3, 1]
