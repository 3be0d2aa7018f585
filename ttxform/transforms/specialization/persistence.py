"""Lets one program on each SM do the work of several, so that one's loads overlap another's stores.

The grid is taken in groups of `turns` waves. With 132 SMs and 8 turns, program 5 computes the tiles of 5,
137, ... 929, and programs 132 to 1055 end at once. The tiles that run together are thus those of a plain
launch, and a launch that gets fewer SMs than there are loses at most one group's time.
"""

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.versions import MERGED, PERSISTENT, REVERSED
from ttxform.dialects import arith, tt
from ttxform.ir.constants import int_attr
from ttxform.ir.effects import is_effect_free
from ttxform.ir.types import i32
from ttxform.ir.values import defining_op
from ttxform.ir.walk import block_ops, find_all, nested_ops
from ttxform.rewrite.rewriter import Rewriter


def can_persist(kernel: tt.FuncOp) -> bool:
    """Whether only the id along x tells programs apart, and all use the same descriptors."""
    if kernel.body.first_block is not kernel.body.last_block or kernel.attributes.keys() & {MERGED, REVERSED}:
        return False
    varying = _varying(kernel)
    return not any(
        (isinstance(op, tt.GetProgramIdOp) and op.axis != "x")
        or (isinstance(op, tt.ElementwiseInlineAsmOp) and op.may_read_special_registers)
        or (isinstance(op, tt.MakeTensorDescOp) and (op in varying or op.parent_op() is not kernel))
        for op in nested_ops(kernel)
    )


def _varying(kernel: tt.FuncOp) -> dict[Operation, None]:
    """The outermost ops that each program has to run for itself."""
    found: dict[Operation, None] = {}
    for op in block_ops(kernel.body.block)[:-1]:
        is_plain = not op.regions and is_effect_free(op) and not isinstance(op, tt.GetProgramIdOp)
        if not is_plain or any(defining_op(x) in found for x in op.operands):
            found[op] = None
    return found


def make_persistent(kernel: tt.FuncOp, turns: int) -> None:
    varying, ids = _varying(kernel), find_all(kernel, tt.GetProgramIdOp)
    rewriter = Rewriter(block_ops(kernel.body.block)[-1])
    add = rewriter.add
    zero, one, most = (rewriter.constant(i32, number) for number in (0, 1, turns))
    program, count = add(tt.GetProgramIdOp(axis="x")), add(tt.GetNumProgramsOp(axis="x"))
    wave = add(
        tt.ElementwiseInlineAsmOp(
            [], type=[i32], asm_string="mov.u32 $0, %nsmid;", constraints="=r", packed_element=1, pure=True
        )
    )

    def one_program(turn: SSAValue) -> None:
        # The maximum tells the range analyses what they knew of the id.
        number = add(arith.MaxSIOp(add(arith.AddIOp(program, add(arith.MulIOp(turn, wave)))), zero))
        end = block_ops(turn.owner)[-1]  # pyright: ignore[reportArgumentType]
        for op in varying:
            rewriter.move_before(op, end)
        for op in ids:
            rewriter.replace_with(op, number)

    def all_programs() -> None:
        later = add(arith.DivUIOp(add(arith.SubIOp(add(arith.SubIOp(count, program)), one)), wave))
        trips = add(arith.MinUIOp(add(arith.AddIOp(later, one)), most))
        rewriter.build_for(zero, trips, one, [], one_program).attributes[PERSISTENT] = int_attr(turns)

    place = add(arith.RemUIOp(program, add(arith.MulIOp(wave, most))))
    rewriter.build_if(add(arith.CmpIOp(place, wave, predicate="ult")), all_programs)
    kernel.attributes[PERSISTENT] = int_attr(turns)
