"""Finds each `wgmma` whose A a loop holds in registers from trip to trip, and moves that A to shared memory.

ptxas 12.8 and 12.9 can take such an A for dead once the `wgmma` is complete, and give its registers to other
values. The next trip then multiplies those. An A that every trip makes anew is safe.
"""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Block, Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.analysis.induction import is_invariant, slice_in
from ttxform.dialects import scf, ttg, ttng
from ttxform.dialects.encodings import default_nvmma_encoding
from ttxform.ir.control_flow import sources
from ttxform.ir.effects import is_effect_free
from ttxform.ir.traits import ConvertsLayout, Rearranges, producer_with
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.values import defining_op
from ttxform.ir.walk import enclosing, find_all, follows, holder_in, is_defined_inside
from ttxform.rewrite.dead_code import erase_dead_code
from ttxform.rewrite.rewriter import Rewriter

Dot = ttng.WarpGroupDotOp


def _varies(value: SSAValue, loop: Operation) -> bool:
    """Whether it depends on what the loop carries or loads. LLVM may hoist all else, branches too."""

    def inputs(value: SSAValue) -> Sequence[SSAValue]:
        return (sources(value) or defining_op(value).operands) if is_defined_inside(value, loop) else ()

    def changes(value: SSAValue) -> bool:
        if isinstance(owner := value.owner, Block):
            return True
        return isinstance(owner, ttg.LocalLoadOp) or not (owner.regions or is_effect_free(owner))

    return any(is_defined_inside(x, loop) and changes(x) for x in reachable([value], inputs))


def _is_held(tile: SSAValue, loop: Operation) -> bool:
    """Whether two trips may find the same registers in `tile`."""

    def copied(value: SSAValue) -> Sequence[SSAValue]:
        """What may become `value` without an instruction. Initial values serve only one trip."""
        if not is_defined_inside(value, loop):
            return ()
        if op := producer_with(value, Rearranges):
            return op.operands
        return [x for x in sources(value) if defining_op(value) is not loop or is_defined_inside(x, loop)]

    return any(
        not _varies(x, loop) or x in reachable(copied(x), copied) or (sources(x) and not copied(x))
        for x in reachable([tile], copied)
    )


def _held_operand_dots(root: Operation) -> list[tuple[Dot, Any]]:
    """Each with its innermost loop."""
    in_loops = ((dot, enclosing(dot, scf.LoopOp)) for dot in find_all(root, Dot))
    return [
        (dot, loop)
        for dot, loop in in_loops
        if loop and isinstance(dot.a.type, TensorType) and _is_held(dot.a, loop)
    ]


def _buffer_type(tile: TensorType) -> ttg.MemDescType:
    cga: Any = tile.encoding.cga  # pyright: ignore[reportOptionalMemberAccess, reportAttributeAccessIssue]
    encoding = default_nvmma_encoding(tile.dims, (1, 0), bit_width(tile.element_type), cga)
    return ttg.MemDescType(tile.element_type, tile.dims, encoding)


def share_invariant_operands(root: Operation) -> dict[Dot, ttg.LocalAllocOp]:
    """Stores each A that can be computed before its loop, once. Returns the dots that now read a buffer.

    Holding A in registers gained under 2% where it worked.
    """
    buffers: dict[SSAValue, ttg.LocalAllocOp] = {}
    changed: dict[Dot, ttg.LocalAllocOp] = {}
    for dot, loop in _held_operand_dots(root):
        if not is_invariant(dot.a, loop):
            continue
        conversion, rewriter = producer_with(dot.a, ConvertsLayout), Rewriter(dot)
        tile: Any = conversion.operands[0] if conversion else dot.a
        for value in slice_in(loop, [tile]):
            if loop.is_ancestor(op := defining_op(value)):
                rewriter.move_before(op, loop)
        if tile not in buffers:
            store = ttg.LocalAllocOp(tile, type=_buffer_type(tile.type))
            buffers[tile] = rewriter.after_definition(tile).insert(store)
        changed[dot], dot.operands[0] = buffers[tile], buffers[tile].result
    return changed


def _keep_until_complete(dot: Operation, store: ttg.LocalAllocOp) -> None:
    """The last trip's dot may outlive its loop, so the waits behind the loop keep the buffer allocated."""
    buffer: SSAValue = store.result
    loop: Any = enclosing(dot, scf.LoopOp)
    outermost: Any = holder_in(store.parent, dot)
    waits = [x for x in find_all(outermost, ttng.WarpGroupDotWaitOp) if follows(x, loop)]
    behind = outermost.next_op
    while behind and not isinstance(behind, ttng.WarpGroupDotWaitOp):
        behind = behind.next_op
    for wait in (*waits, *filter(None, [behind])):
        if buffer not in wait.inputs:
            rewriter = Rewriter(wait)
            longer = rewriter.insert(ttng.WarpGroupDotWaitOp([*wait.inputs, buffer], pendings=wait.pendings))
            longer.warpGroupLocal = wait.warpGroupLocal
            rewriter.replace_with(wait, *longer.outputs[:-1])


def reload_held_operands(module: Operation) -> None:
    """Leaves no A held, in final TTGIR: its fences and waits are in place."""
    stores = share_invariant_operands(module)
    for store in dict.fromkeys(stores.values()):
        Rewriter(store).after(store).insert(ttng.FenceAsyncSharedOp(bCluster=False))
    for dot, store in stores.items():
        if dot.isAsync:
            _keep_until_complete(dot, store)
    # An A that only some trips change takes the way through shared memory in all of them.
    for dot, _ in _held_operand_dots(module):
        tile: Any = dot.a
        add = Rewriter(dot).add
        buffer = add(ttg.LocalAllocOp(tile, type=_buffer_type(tile.type)))
        dot.operands[0] = add(ttg.LocalLoadOp(buffer, type=tile.type))
    if stores:
        erase_dead_code(module)
