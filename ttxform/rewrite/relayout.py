"""Moving one op to another encoding, with conversions around it."""

from typing import Any, cast

from xdsl.ir import Attribute, Operation, SSAValue

from ttxform.dialects import ttg
from ttxform.ir.types import TensorType
from ttxform.ir.values import set_type
from ttxform.rewrite.rewriter import Rewriter


def converted(rewriter: Rewriter, value: SSAValue, encoding: Attribute | None) -> SSAValue[Any]:
    return rewriter.add(ttg.ConvertLayoutOp(value, type=cast(TensorType, value.type).with_encoding(encoding)))


def convert_operand(op: Operation, index: int, encoding: Attribute, rewriter: Rewriter | None = None) -> None:
    """Converts a tensor operand just before `op`."""
    rewriter = rewriter.before(op) if rewriter else Rewriter(op)
    rewriter.set_operand(op, index, converted(rewriter, op.operands[index], encoding))


def convert_tensor_operands(op: Operation, encoding: Attribute, rewriter: Rewriter | None = None) -> None:
    """Converts those that have another encoding."""
    for index, operand in enumerate(op.operands):
        if isinstance(operand.type, TensorType) and operand.type.encoding != encoding:
            convert_operand(op, index, encoding, rewriter)


def convert_result(op: Operation, index: int, encoding: Attribute, rewriter: Rewriter | None = None) -> None:
    """Gives a tensor result this encoding, and its users a conversion to the old one."""
    rewriter = (rewriter or Rewriter(op)).after(op)
    result = op.results[index]
    old, uses = cast(TensorType, result.type), list(result.uses)
    set_type(result, old.with_encoding(encoding))
    back = converted(rewriter, result, old.encoding)
    for use in uses:
        rewriter.set_operand(use.operation, use.index, back)
