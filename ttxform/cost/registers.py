"""The 32-bit registers of each thread: for one value, for a whole kernel, and how many there may be.

ptxas and LLVM schedule and rematerialize as they see fit, so the figure for a kernel is an estimate.
"""

from typing import Any

from xdsl.ir import Attribute, Block, Operation, SSAValue

from ttxform.dialects import scf, tt, ttg
from ttxform.dialects.builtin import inherited_int
from ttxform.dialects.encodings import layout_of
from ttxform.ir.traits import WarpGroupDot
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.values import defining_op
from ttxform.ir.walk import block_ops, nested_ops
from ttxform.linear import LinearLayout
from ttxform.targets import Target

MAXNREG = "ttg.maxnreg"
_BOOKKEEPING = 16
"""For addresses, counters and the temporaries of one instruction."""
_BESIDE_WGMMA = 26
"""What ptxas asks for on top of the accumulator of one wgmma."""


def words(layout: LinearLayout, element_bits: int) -> int:
    """The registers that a tensor fills in each thread, with narrow elements packed."""
    return layout.distinct_registers * element_bits // 32


def held_words(type: Attribute) -> int:
    return words(layout_of(type), bit_width(type)) if isinstance(type, TensorType) and type.encoding else 0


def held_elements(value: SSAValue) -> int:
    tensor = value.type
    return layout_of(tensor).distinct_registers if isinstance(tensor, TensorType) and tensor.encoding else 1


def register_limit(op: Operation, target: Target, warps: int) -> int:
    """The most that each thread can have in a program of this many warps. What needs more spills."""
    core = target.multiprocessor
    share = core.registers // (max(warps, core.schedulers) * target.warp_size)
    share -= share % core.register_unit
    return min(share, core.thread_registers, inherited_int(op, MAXNREG) or share)


def least_registers(function: Operation) -> int:
    """What one instruction needs at once. With fewer, ptxas gives up, as it cannot spill them."""
    dots: list[Any] = [op.results[0].type for op in nested_ops(function) if op.has_trait(WarpGroupDot)]
    # Each thread of a warp group holds half as many elements as the instruction has columns.
    return max(
        (dot.encoding.instr_shape[1] * bit_width(dot) // 64 + _BESIDE_WGMMA for dot in dots), default=0
    )


def peak_registers(function: Operation) -> int:
    """The most data that is live at once, and some for bookkeeping."""
    data = held_data(function)
    return _BOOKKEEPING + max((_peak(block, {}, data) for block in function.regions[0].blocks), default=0)


def held_data(function: Operation) -> dict[SSAValue, int]:
    """The tensors that hold data, and their sizes. Indices, masks and pointers are rematerialized."""
    data: dict[SSAValue, int] = {}
    for op in nested_ops(function):
        carried = [arg for region in op.regions for block in region.blocks for arg in block.args]
        derived = any(value in data for value in op.operands)
        is_source = (
            op.regions or isinstance(op, tt.LoadOp | ttg.LocalLoadOp) or op.dialect_name() in ("ttng", "amdg")
        )
        for value in (*carried, *(op.results if derived or is_source else ())):
            if size := held_words(value.type):
                is_view = isinstance(op, tt.BroadcastOp)
                data[value] = (
                    data.get(op.operands[0], 0) if is_view else 2 if tt.is_pointer(value.type) else size
                )
    return data


def _peak(block: Block, after: dict[SSAValue, int], data: dict[SSAValue, int]) -> int:
    """The most registers that are live at once in a block. `after` is what must outlive it."""
    live, peak = dict(after), 0
    for op in reversed(block_ops(block)):
        peak = max(peak, sum(live.values()))
        for result in op.results:
            live.pop(result, None)
        if op.regions:
            inner = nested_ops(op)
            own = {op, *inner}
            read = (x for user in inner for x in user.operands)
            used = {x: data[x] for x in read if x in data and defining_op(x) not in own}
            throughout = live | used if isinstance(op, scf.LoopOp) else live
            peak = max(
                [peak, *(_peak(body, throughout, data) for region in op.regions for body in region.blocks)]
            )
            live |= used
        live |= {value: data[value] for value in op.operands if value in data}
    return max(peak, sum(live.values()))
