"""The driver skips a function that is as it left it, so it must notice each kind of edit."""

import pytest

import ttxform
from ttxform import Rewriter, arith, rule
from ttxform.ir.constants import int_attr
from ttxform.ir.walk import find_all
from ttxform.rewrite.canonical import canonicalize

KERNEL = """
tt.func @f(%x: i32, %y: i32) -> (i32, i32) {
  %c = arith.constant 3 : i32
  %a = arith.addi %x, %c : i32
  %b = arith.subi %a, %y : i32
  tt.return %a, %b : i32, i32
}
"""


def settled():
    module = ttxform.parse(KERNEL)
    assert not canonicalize(module)
    return module, *find_all(module, (arith.ConstantOp, arith.SubIOp))


@pytest.mark.parametrize(
    "edit",
    [
        lambda constant, difference: constant.properties.update(value=int_attr(0)),
        lambda constant, difference: setattr(difference, "rhs", difference.lhs),
        lambda constant, difference: Rewriter(difference).add(arith.MulIOp(difference.lhs, difference.rhs)),
    ],
)
def test_an_edit_behind_the_drivers_back_is_seen(edit):
    module, constant, difference = settled()
    edit(constant, difference)
    assert canonicalize(module)


def test_new_patterns_are_tried_on_a_settled_function():
    @rule
    def drop(op: arith.SubIOp, rewriter: Rewriter):
        rewriter.replace_with(op, op.lhs)

    assert ttxform.apply_patterns(settled()[0], [drop])
