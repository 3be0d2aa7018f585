"""Which loads may run ahead of what a loop writes, and what runs for an iteration that does not exist."""

import pytest
from pipelining.kernels import build, launch, row_loop

import ttxform
from ttxform.dialects import arith, scf
from ttxform.interp.arrays import find_kernel
from ttxform.interp.execute import execute
from ttxform.interp.machine import Options
from ttxform.ir.walk import enclosing, find_all

COPY = "async_copy_global_to_local"
LOAD = "%p = row(%x, %i)\n %next = tt.load %p : $P\n"
ATOMIC = "tt.atomic_rmw add, SEM, gpu, %table, %c1 : (!tt.ptr<i32>, i32) -> i32\n"
NEIGHBOUR = "%j = arith.addi %i, %c1 : i32\n"

HELD = {
    "stored in the same iteration": (
        "%p = row(%x, %i)\n tt.store %p, %ones : $P\n %next = tt.load %p : $P",
        "the store on line",
    ),
    "stored in the one before": (
        LOAD + NEIGHBOUR + "%q = row(%x, %j)\n tt.store %q, %next : $P",
        "the store",
    ),
    "the same row each time": (
        "%p = row(%x, %c0)\n %next = tt.load %p : $P\n"
        "%v = arith.addf %next, %ones : $F\n tt.store %p, %v : $P",
        "the store",
    ),
    "added to": (
        "%p = row(%x, %c0)\n %next = tt.load %p : $P\n"
        "%old = tt.atomic_rmw fadd, relaxed, gpu, %p, %ones : ($P, $F) -> $F",
        "the atomic rmw",
    ),
    "after an acquire": (
        f"%t = {ATOMIC.replace('SEM', 'acquire')} %to = tt.addptr %table, %c1 : !tt.ptr<i32>, i32\n"
        f"tt.store %to, %t : !tt.ptr<i32>\n {LOAD}",
        "another program",
    ),
    "at a ticket": (
        f"%t = {ATOMIC.replace('SEM', 'relaxed')} %p = row(%x, %t)\n %next = tt.load %p : $P",
        "its address or mask depends on the atomic",
    ),
    "volatile": ("%p = row(%x, %i)\n %next = tt.load %p {isVolatile = true} : $P", "volatile"),
    "after the grid before": ("tt.grid_dependency_wait\n" + LOAD, "another program"),
    "after a barrier": ("ttg.barrier all\n" + LOAD, "nothing may pass the barrier"),
}


@pytest.mark.parametrize("case", HELD)
def test_a_load_stays_behind_what_may_feed_it(case):
    body, reason = HELD[case]
    text, remarks = build(row_loop(body), trips=(4,))
    assert COPY not in text
    assert any(x.subject == "load" and x.stages == 1 and reason in x.reason for x in remarks), remarks


@pytest.mark.parametrize(
    ("body", "assumed"),
    [
        (LOAD + "%v = arith.addf %next, %ones : $F\n tt.store %p, %v : $P", False),
        (
            NEIGHBOUR
            + "%p = row(%x, %j)\n %next = tt.load %p : $P\n %q = row(%x, %i)\n tt.store %q, %next : $P",
            False,
        ),
        (LOAD + "%q = row(%y, %i)\n tt.store %q, %next : $P", True),
        (LOAD + "%t = " + ATOMIC.replace("SEM", "acq_rel"), True),
    ],
    ids=["in place", "the row before", "another argument", "an atomic that nothing reads"],
)
def test_other_writes_do_not_end_the_pipelining(body, assumed):
    text, remarks = build(row_loop(body), trips=(4,))
    (load,) = (x for x in remarks if x.subject == "load")
    assert COPY in text and load.stages == 3 and bool(load.assumes) == assumed


def test_a_branch_keeps_its_place_among_the_stores():
    branch = "%odd = arith.trunci %i : i32 to i1\n scf.if %odd { tt.store %q, %next : $P }\n"
    text, _ = build(row_loop(LOAD + "%q = row(%y, %i)\n" + branch + "tt.store %q, %ones : $P"), trips=(4,))
    assert COPY in text


def test_neither_arm_runs_for_a_missing_iteration():
    body = """%odd = arith.trunci %i : i32 to i1
      %j = scf.if %odd -> i32 { scf.yield %c0 : i32 } else {
        %far = arith.constant 36863 : i32
        %left = arith.subi %far, %n : i32
        %offset = arith.addi %left, %i : i32
        %offset1 = arith.addi %offset, %c1 : i32
        %at = tt.addptr %table, %offset1 : !tt.ptr<i32>, i32
        %v = tt.load %at : !tt.ptr<i32>
        scf.yield %v : i32
      }
      %p = row(%x, %j)
      %next = tt.load %p : $P"""
    assert COPY in build(row_loop(body))[0]


def test_negative_zero_is_not_the_zero_of_a_copy():
    body = """%p = row(%x, %i)
      %limit = tt.splat %c64 : i32 -> $I
      %mask = arith.cmpi slt, %lanes, %limit : $I
      %other = arith.constant dense<-0.0> : $F
      %v = tt.load %p, %mask, %other : $P
      %bits = tt.bitcast %v : $F -> $I
      %next = arith.sitofp %bits : $I to $F"""
    assert COPY in build(row_loop(body), trips=(2,))[0]


def test_an_address_from_a_carried_flag():
    body = "%j = arith.addi %i, %flag : i32\n %p = row(%x, %j)\n %next = tt.load %p : $P"
    assert COPY in build(row_loop(body, 4, ("%flag = %c2", "i32", "%c1")))[0]


def test_a_step_that_the_last_stage_uses_too():
    body = """%p = row(%x, %k)
      %v = tt.load %p : $P
      %k1 = arith.addi %k, %c1 : i32
      %f = arith.sitofp %k1 : i32 to f32
      %fs = tt.splat %f : f32 -> $F
      %w = arith.addf %v, %fs : $F
      %odd = arith.trunci %k1 : i32 to i1
      %next = arith.select %odd, %w, %v : $F"""
    assert "async_wait %arg" in build(row_loop(body, 3, ("%k = %c0", "i32", "%k1")))[0]


def test_a_loop_that_ends_at_the_largest_integer():
    body = "%j = arith.subi %i, %first : i32\n %p = row(%x, %j)\n %next = tt.load %p : $P"
    top = (1 << 31) - 1
    trips = [launch(top, top - n) for n in (0, 1)] + [launch(-top, -top - 1)]
    assert COPY in build(row_loop(body, 4, bounds="%first to %n step %c1"), trips=trips)[0]


@pytest.mark.parametrize("target", ["cuda:90", "hip:gfx942"])
def test_a_loop_without_trips_divides_by_no_zero(target):
    """LLVM would infer from it that the loop has a trip."""
    body = NEIGHBOUR + "%k = arith.remsi %j, %n : i32\n %p = row(%x, %k)\n %next = tt.load %p : $P"
    module, divisors = ttxform.parse(build(row_loop(body), target)[0]), []
    watched = {op.rhs for op in find_all(module, arith.RemSIOp) if not enclosing(op, scf.ForOp)}
    options = Options(on_value=lambda value, held: divisors.append(int(held)) if value in watched else None)
    execute(find_kernel(module), launch(0), options)
    assert divisors and 0 not in divisors
    # All iterations share the guarded divisor, so that its reciprocal is computed once.
    assert len({op.rhs for op in find_all(module, arith.RemSIOp)}) == 1
