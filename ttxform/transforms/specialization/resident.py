"""Keeps a loop's invariant A operands in registers.

A `wgmma` of 64 columns that reads both operands from shared memory takes all the bandwidth there is.
"""

from typing import Any

from xdsl.ir import Region, SSAValue

from ttxform.cost.registers import held_words
from ttxform.dialects import scf, ttg
from ttxform.dialects.encodings import dot_operand
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.walk import enclosing, find_all, is_defined_inside
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.specialization.waits import Dot


def invariant_operands(region: Region) -> dict[SSAValue, list[Dot]]:
    """The buffers that stay the same while dots in a loop read them as A, with those dots."""
    found: dict[SSAValue, list[Dot]] = {}
    for dot in find_all(region, Dot):
        buffer, loop = dot.a.type, enclosing(dot, scf.ForOp)
        in_shared_memory = isinstance(buffer, ttg.MemDescType) and bit_width(buffer.element_type) == 16
        if in_shared_memory and loop and not is_defined_inside(dot.a, loop):
            found.setdefault(dot.a, []).append(dot)
    return found


def _in_registers(dot: Any) -> TensorType:
    element = dot.a.type.element_type
    return TensorType(element, dot.a.type.dims, dot_operand(0, dot.d.type.encoding, bit_width(element)))


def registers_to_hold(dots: list[Dot]) -> int:
    return sum(map(held_words, {_in_registers(dot) for dot in dots}))


def hold(buffer: SSAValue, dots: list[Dot]) -> None:
    rewriter, held = Rewriter(dots[0]).after_definition(buffer), dict[TensorType, SSAValue]()
    for dot in dots:
        if (of := _in_registers(dot)) not in held:
            held[of] = rewriter.add(ttg.LocalLoadOp(buffer, type=of))
        dot.operands[0] = held[of]
