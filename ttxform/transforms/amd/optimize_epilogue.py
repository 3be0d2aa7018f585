from dataclasses import dataclass
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.barriers import EXCHANGES
from ttxform.analysis.memory import Overlaps, conflicts_before
from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import (
    AMDMfmaEncoding,
    BlockedEncoding,
    LinearEncoding,
    MmaEncoding,
    layout_of,
)
from ttxform.ir.effects import is_effect_free
from ttxform.ir.traits import Elementwise
from ttxform.ir.types import TensorType, bf16, encoding_of, f16
from ttxform.ir.values import set_type
from ttxform.ir.walk import enclosing, find_all
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.relayout import convert_tensor_operands
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule
from ttxform.transforms.base import Pass


def _widened_for_storing(tensor: TensorType) -> LinearEncoding | None:
    """The layout, a swap between lanes away on gfx950, in which each holds 8 adjacent 16-bit columns."""
    mfma = tensor.encoding
    if not isinstance(mfma, AMDMfmaEncoding) or mfma.version != 4 or not mfma.is_transposed:
        return None
    if tensor.rank != 2 or tensor.element_type not in (f16, bf16):
        return None
    tile, columns = mfma.instr_shape[:2], tensor.dims[1]
    if tile == (32, 32) and columns >= 16:
        other = 8
    elif tile == (16, 16) and columns >= 32 and mfma.warps_per_cta[1] == 1:
        other = 16
    else:
        return None
    swapped = {4: other, other: 4}
    return LinearEncoding(
        layout_of(tensor).map(tensor.dims, lambda basis: (basis[0], swapped.get(basis[1], basis[1])))
    )


def _is_unary_elementwise(op: Any) -> bool:
    is_unary = isinstance(op, Operation) and len(op.operands) == 1 == len(op.results)
    # Packed assembly sees several of a thread's elements at once.
    return (
        is_unary
        and op.has_trait(Elementwise)
        and is_effect_free(op)
        and not isinstance(op, tt.ElementwiseInlineAsmOp)
    )


def _is_read_back(store: tt.StoreOp) -> bool:
    """Whether a load may follow it with no barrier. In another layout, other threads would have stored.

    The barrier of a conversion or a reduction does not count: later passes move those, or lay them out anew.
    """
    function, overlaps = enclosing(store, tt.FuncOp), Overlaps()
    loads = [op for op in find_all(function or store, tt.LoadOp) if overlaps.share_a_base(store, op)]
    searches = (conflicts_before(load, notable=lambda op: isinstance(op, EXCHANGES)) for load in loads)
    return any(earlier.access is store for conflicts in searches for earlier in conflicts)


@rule
def store_from_matrix_layout(op: tt.StoreOp, rewriter: Rewriter) -> None:
    """store(p, f(convert x)) -> store(convert p, f(x)), for x in a matrix instruction's layout"""
    if not isinstance(encoding_of(op.value.type), BlockedEncoding):
        return
    chain: list[Operation] = []
    value: SSAValue[Any] = op.value
    while (
        value.has_one_use() and isinstance(owner := value.owner, Operation) and _is_unary_elementwise(owner)
    ):
        chain.append(owner)
        value = owner.operands[0]
    conversion = value.owner
    if not isinstance(conversion, ttg.ConvertLayoutOp) or not value.has_one_use():
        return
    if not isinstance(matrix := conversion.src.type.encoding, MmaEncoding):
        return
    if _is_read_back(op):
        return
    rewriter.replace_with(conversion, conversion.src)
    for link in chain:
        result: Any = link.results[0]
        set_type(result, result.type.with_encoding(matrix))
    stored: Any = op.value.type
    for encoding in filter(None, (matrix, _widened_for_storing(stored))):
        convert_tensor_operands(op, encoding, rewriter)


@dataclass(frozen=True)
class OptimizeEpilogue(Pass):
    """Stores a dot's result straight from the matrix instruction's layout, sparing shared memory."""

    name = "tritonamdgpu-optimize-epilogue"

    def run(self, module: ModuleOp) -> None:
        apply_patterns(module, [store_from_matrix_layout])
