"""Spells out the shared-memory trip of conversions to dot operands, so that CSE can share the buffer."""

from dataclasses import dataclass

from ttxform.cost.conversion import ConversionKind, conversion_kind
from ttxform.dialects import ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import DotOperandEncoding, distributed_encoding, layout_of, operand_swizzle
from ttxform.ir.types import bit_width
from ttxform.ir.walk import find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class ReduceDataDuplication(Pass):
    """Splits conversions to dot operands that go through shared memory into a store and a load."""

    name = "tritongpu-reduce-data-duplication"

    def run(self, module: ModuleOp) -> None:
        for op in find_all(module, ttg.ConvertLayoutOp):
            source, result = op.src.type, op.result.type
            # A buffer holds only whole bytes, so a mask stays with its conversion.
            if not isinstance(result.encoding, DotOperandEncoding) or bit_width(source) % 8:
                continue
            if (
                conversion_kind(layout_of(source), layout_of(result), op.force_warp_shuffle)
                is not ConversionKind.SHARED
            ):
                continue
            order, cga = layout_of(source).memory_order, distributed_encoding(source).cga
            shared = operand_swizzle(result.encoding, source.dims, order, bit_width(source), cga)
            rewriter = Rewriter(op)
            of = ttg.MemDescType(source.element_type, source.dims, shared)
            rewriter.replace(
                op, ttg.LocalLoadOp(rewriter.add(ttg.LocalAllocOp(op.src, type=of)), type=result)
            )
