"""What the reader and the verifier remember about one op must not leak into one that looks like it."""

import pytest
from syntax.snippets import in_function

from ttxform.dialects import arith
from ttxform.errors import TtxformError
from ttxform.ir.constants import UNIT
from ttxform.ir.walk import find_all
from ttxform.syntax.parse import parse_module
from ttxform.syntax.verify import verify

SUBTRACT = "%a = arith.subi %i, %i : i32\n%b = arith.subi %a, %i : i32\n"


def test_a_repeated_line_has_its_own_operands_and_attributes():
    lines = [f"%x{n + 1} = arith.cmpi slt, %x{n}, %c {{test.a}} : i1\n" for n in range(3)]
    module = parse_module(in_function("%x0 = arith.constant true\n" + "".join(lines)))
    first, second, third = find_all(module, arith.CmpIOp)
    assert (second.lhs, third.lhs, third.rhs) == (first.result, second.result, first.rhs)
    second.predicate, second.attributes["test.b"] = "eq", UNIT
    assert [(op.predicate, list(op.attributes)) for op in (first, third)] == [("slt", ["test.a"])] * 2


def test_a_line_that_goes_on_is_no_repeat():
    module = parse_module(in_function("%a = arith.constant 1\n%b = arith.constant 1\n : i32"))
    assert [str(op.result.type) for op in find_all(module, arith.ConstantOp)] == ["i64", "i32"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("%d = arith.subi %l, %i : i32", "needs one type for operands and results"),
        ("%d = arith.subi %gone, %i : i32", "'%gone' is not defined"),
        ("%b = arith.subi %a, %i : i32", "'%b' is defined twice"),
        ("%d:2 = arith.subi %a, %i : i32", "has 1 results, but 2 are named"),
    ],
)
def test_a_fault_in_a_repeated_line_is_named(line, message):
    with pytest.raises(TtxformError, match=message):
        parse_module(in_function(SUBTRACT + line))


def test_an_op_that_was_valid_is_checked_again_under_other_warps_or_attributes():
    text = in_function("%a = tt.splat %f : f32 -> $v")
    module = parse_module(text)
    with pytest.raises(TtxformError, match="invalid layout"):
        parse_module(text.replace('"ttg.num-warps" = 4', '"ttg.num-warps" = 8'))
    next(op for op in module.walk() if op.name == "tt.splat").attributes |= module.attributes
    with pytest.raises(TtxformError, match="belongs on the module"):
        verify(module)
