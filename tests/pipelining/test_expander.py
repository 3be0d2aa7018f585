"""Any schedule that keeps the dependences expands to a loop that computes the same."""

import random

import pytest
from pipelining.kernels import assert_same, kernel, launch

import ttxform
from ttxform.dialects import scf
from ttxform.ir.walk import find_all
from ttxform.transforms.pipelining.expander import Drain, can_expand, expand
from ttxform.transforms.pipelining.schedule import Place, Schedule, body_ops, dependences

LOOP = kernel("""
  %r:4 = scf.for SIGN %i = %first to %n step %c2 iter_args(%s = %c1, %k = %c0, %flag = %c2, %same = %c64)
      -> (i32, i32, i32, i32) : i32 {
    %at = tt.addptr %table, %k : !tt.ptr<i32>, i32
    %v = tt.load %at : !tt.ptr<i32>
    %k1 = arith.addi %k, %c1 : i32
    %w = arith.addi %v, %flag : i32
    %u = arith.xori %w, %i : i32
    %t = arith.muli %s, %same : i32
    %s1 = arith.addi %t, %u : i32
    %f = arith.sitofp %s1 : i32 to f32
    %to = tt.addptr %y, %k : !tt.ptr<f32>, i32
    tt.store %to, %f : !tt.ptr<f32>
    scf.yield %s1, %k1, %c1, %same : i32, i32, i32, i32
  }
  %p = arith.addi %r#0, %r#1 : i32
  %q = arith.muli %r#2, %r#3 : i32
  %all = arith.addi %p, %q : i32
  %end = tt.addptr %table, %c64 : !tt.ptr<i32>, i32
  tt.store %end, %all : !tt.ptr<i32>""")


def random_schedule(loop, rng):
    while True:
        schedule = Schedule(loop)
        clusters = [schedule.new_cluster() for _ in range(3)]
        for op in body_ops(loop):
            least = max((schedule[x].stage for x, n in dependences(loop, op) if not n), default=0)
            schedule.place(op, Place(min(3, least + (rng.random() < 0.4)), rng.choice(clusters)))
        if can_expand(schedule):
            return schedule


def expanded(text, seed, drain, exact=False):
    module = ttxform.parse(text)
    (loop,) = find_all(module, scf.ForOp)
    assert expand(random_schedule(loop, random.Random(seed)), drain, exact=exact)
    return ttxform.parse(ttxform.to_text(module))


@pytest.mark.parametrize("drain", Drain)
def test_random_schedules(drain):
    text = LOOP.replace("SIGN", "")
    for seed in range(6):
        after = expanded(text, seed, drain, exact=bool(seed % 2))
        assert_same(ttxform.parse(text), after, [launch(n, first=3) for n in (-5, 4, 6, 9, 14)])


@pytest.mark.parametrize("drain", Drain)
def test_bounds_at_the_ends_of_their_type(drain):
    top, text = (1 << 31) - 1, LOOP.replace("SIGN", "")
    ends = [launch(top - 1, top - 3), launch(-top + 1, -top - 1), launch(-top, top)]
    assert_same(ttxform.parse(text), expanded(text, 1, drain, exact=True), ends)
    unsigned = LOOP.replace("SIGN", "unsigned")
    assert_same(ttxform.parse(unsigned), expanded(unsigned, 1, drain), [launch(-top + 4, top - 3), launch(2)])


def test_a_user_ahead_of_its_producer_is_refused():
    module = ttxform.parse(LOOP.replace("SIGN", ""))
    (loop,) = find_all(module, scf.ForOp)
    schedule, before = Schedule(loop), ttxform.to_text(module)
    cluster = schedule.new_cluster()
    for number, op in enumerate(body_ops(loop)):
        schedule.place(op, Place(int(number == 1), cluster))
    assert "stage 1, cluster 0: #1 tt.load after #0" in str(schedule)
    assert expand(schedule) is None
    assert ttxform.to_text(module) == before
