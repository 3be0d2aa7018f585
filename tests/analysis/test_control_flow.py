"""Every analysis and rewrite sees the same flow of values, through each op that has regions or jumps."""

import pytest

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.flow import backward_slice
from ttxform.analysis.memory.order import conflicts_before
from ttxform.analysis.origins import Origins
from ttxform.analysis.ranges import Interval, RangeAnalysis
from ttxform.dialects import arith, tt
from ttxform.dialects.registry import load_all_dialects
from ttxform.ir.control_flow import ControlFlowOp, slot_of, sources
from ttxform.ir.op import OP_CLASSES
from ttxform.ir.walk import find_all, nested_ops
from ttxform.rewrite.propagation import ConstantPropagation
from ttxform.rewrite.slots import copy_slot, drop_slots
from ttxform.syntax.parse import parse_module
from ttxform.syntax.verify import verify
from ttxform.syntax.writer import write_module

# In each, %in becomes %out unchanged. USE stands where %out is first in scope.
PATHS = {
    "for argument": """%r = scf.for %i = %n to %m step %n iter_args(%out = %in) -> (i32) : i32 {
        USE scf.yield %in : i32 }""",
    "for result": """%out = scf.for %i = %n to %m step %n iter_args(%x = %in) -> (i32) : i32 {
        scf.yield %x : i32 } USE""",
    "while body": """%r = scf.while (%x = %in) : (i32) -> i32 { scf.condition(%c) %x : i32 }
        do { ^body(%out: i32): USE scf.yield %in : i32 }""",
    "while result": """%out = scf.while (%x = %in) : (i32) -> i32 { scf.condition(%c) %x : i32 }
        do { ^body(%y: i32): scf.yield %y : i32 } USE""",
    "if": "%out = scf.if %c -> i32 { scf.yield %in : i32 } else { scf.yield %in : i32 } USE",
    "execute_region": "%out = scf.execute_region -> i32 { scf.yield %in : i32 } USE",
    "jump": "cf.br ^next(%in : i32) ^next(%out: i32): USE",
    "two jumps": """cf.cond_br %c, ^next(%n, %in : i32, i32), ^next(%m, %in : i32, i32)
        ^next(%x: i32, %out: i32): USE""",
    "default region": """%out = ttg.warp_specialize() default { ttg.warp_yield %in : i32 }
        partition0() num_warps(1) { ttg.warp_return } : () -> i32 USE""",
    "capture": """ttg.warp_specialize(%p, %in) default { ttg.warp_yield }
        partition0(%q: !tt.ptr<i32>, %out: i32) num_warps(1) {
          tt.store %q, %out : !tt.ptr<i32> ttg.warp_return }
        partition1(%q: !tt.ptr<i32>, %y: i32) num_warps(2) { ttg.warp_return } : (!tt.ptr<i32>, i32) -> ()""",
}
STORE = "tt.store %p, %out : !tt.ptr<i32>"


def kernel(body):
    return parse_module(
        f"""module attributes {{"ttg.num-warps" = 4 : i32}} {{
        tt.func public @f(%p: !tt.ptr<i32>, %n: i32, %m: i32, %c: i1) {{
          %in = arith.constant 48 : i32
          {body}
          tt.return }} }}"""
    )


@pytest.fixture(params=PATHS)
def path(request):
    """The module, %in, and the store of %out."""
    module = kernel(PATHS[request.param].replace("USE", STORE))
    return module, find_all(module, arith.ConstantOp)[0].result, find_all(module, tt.StoreOp)[0]


def test_the_paths_cover_every_control_flow_op():
    load_all_dialects()
    seen = {type(op) for body in PATHS.values() for op in nested_ops(kernel(body.replace("USE", STORE)))}
    assert {kind for kind in OP_CLASSES.values() if issubclass(kind, ControlFlowOp)} <= seen


def test_every_analysis_follows_the_value(path):
    module, given, store = path
    assert given in backward_slice([store.value], lambda op: False)
    assert Origins(module).of(store.value) == [given]
    assert ConstantPropagation(module).known[store.value] == given.op.value
    assert RangeAnalysis(module).at(store.value, store) == Interval(48, 48)
    assert AxisAnalysis(module)[store.value].value == 48


def test_a_slot_is_copied_and_dropped(path):
    module, _, store = path
    before, old = write_module(module), store.value
    copy = copy_slot(slot_of(old), store.location)
    verify(module)
    assert old not in copy.receivers and copy.sources == sources(old)
    drop_slots([copy])
    assert write_module(module) == before


def test_an_induction_variable_and_a_computed_value_have_no_slot():
    module = kernel(PATHS["for result"].replace("USE", STORE))
    constant, loop = nested_ops(module)[1:3]
    for value in (constant.result, loop.induction_var):
        assert slot_of(value) is None and sources(value) == []


def test_a_store_in_a_partition_comes_before_what_follows():
    module = kernel(PATHS["capture"] + " %x = tt.load %p : !tt.ptr<i32>")
    [store], [load] = find_all(module, tt.StoreOp), find_all(module, tt.LoadOp)
    assert store in [earlier.access for earlier in conflicts_before(load)]
