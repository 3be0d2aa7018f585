"""Gives a kernel a path on which one program does the work of a group of neighbours along x."""

from typing import cast

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.analysis.dimensions import DimensionGroup, DimensionGroups
from ttxform.analysis.versions import MERGED
from ttxform.dialects import arith, scf, tt
from ttxform.ir.clone import clone
from ttxform.ir.constants import int_attr
from ttxform.ir.types import TensorType, i32
from ttxform.ir.values import users
from ttxform.ir.walk import block_ops, find_all
from ttxform.rewrite.loops import new_if
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.ttx.dividends import assumed_divisions, withdraw_claims
from ttxform.transforms.ttx.divisions import SIGNED_DIVISIONS
from ttxform.transforms.ttx.early_returns import nest_early_returns
from ttxform.transforms.ttx.lockstep import run_in_lockstep, varying_values
from ttxform.transforms.ttx.resize import group_ranges, resize
from ttxform.transforms.ttx.versions import add_fast_path


def _single_program_id(function: tt.FuncOp) -> SSAValue | None:
    """Moves the id along x to the top."""
    found = [op for op in find_all(function, tt.GetProgramIdOp) if op.axis == "x"]
    if not found:
        return None
    rewriter = Rewriter(found[0]).at_start(function.body.block)
    program = rewriter.add(tt.GetProgramIdOp(axis="x"))
    for op in found:
        rewriter.replace_with(op, program)
    return program


def _add_leader_path(program: SSAValue, count: int, least: int, rare: bool) -> tuple[scf.IfOp, SSAValue]:
    """A copy of the kernel that only the first program of a group runs, and the group's number in it."""
    start = cast(Operation, cast(Operation, program.owner).next_op)
    rewriter = Rewriter(start)
    add, constant = rewriter.add, lambda number: rewriter.constant(i32, number)
    x, y, z = (add(tt.GetNumProgramsOp(axis=axis)) for axis in "xyz")
    many = add(arith.CmpIOp(add(arith.MulIOp(add(arith.MulIOp(x, y)), z)), constant(least), predicate="uge"))
    whole = add(arith.CmpIOp(add(arith.OrIOp(program, constant(count - 1))), x, predicate="ult"))
    leads = add(arith.CmpIOp(add(arith.AndIOp(program, constant(count - 1))), constant(0), predicate="eq"))
    group = add(arith.DivUIOp(program, constant(count)))
    branch = add_fast_path(start, add(arith.AndIOp(many, whole)), {program: group}, rare)
    *copied, end = block_ops(branch.thenRegion.block)
    leader = rewriter.before(end).insert(new_if(leads, with_else=False))
    for op in copied:
        rewriter.move_before(op, leader.yields[0])
    return leader, group


def _tiled_dimension(function: tt.FuncOp, leader: scf.IfOp, group: SSAValue) -> DimensionGroup | None:
    """The dimension of `id * n + range(n)`, if nothing else tells programs or its positions apart."""
    product = users(group)[0] if group.has_one_use() else None
    if not isinstance(product, arith.MulIOp) or not product.result.has_one_use():
        return None
    if not isinstance(splat := users(product.result)[0], tt.SplatOp) or not splat.result.has_one_use():
        return None
    if not isinstance(total := users(splat.result)[0], arith.AddIOp):
        return None
    tile = splat.result.type
    dimension = DimensionGroups(function)[total.result, tile.dims.index(max(tile.dims))]
    ranges = group_ranges(dimension)
    if dimension.mixed or not arith.constant_int(product.rhs) == tile.size == dimension.extent:
        return None
    if len(ranges) != 1 or ranges[0].start != 0:
        return None
    index: SSAValue = ranges[0].result
    while index.has_one_use() and isinstance(user := users(index)[0], tt.ExpandDimsOp):
        index = user.result
    tensors = {value for value, _ in dimension.members}
    stored = all(op.ptr in tensors for op in find_all(leader, tt.StoreOp))
    return (
        dimension if users(index) == [total] and len(tensors) == len(dimension.members) and stored else None
    )


def _stack_programs(leader: scf.IfOp, group: SSAValue, count: int) -> bool:
    uses, ids = list(group.uses), TensorType(i32, (count,))
    rewriter = Rewriter(leader).at_start(leader.thenRegion.block)
    first = rewriter.add(arith.MulIOp(group, rewriter.constant(i32, count)))
    places = rewriter.add(tt.MakeRangeOp(start=0, end=count, type=ids))
    programs = rewriter.add(arith.AddIOp(rewriter.add(tt.SplatOp(first, type=ids)), places))
    for use in uses:
        use.operation.operands[use.index] = programs
    if (varying := varying_values(leader, programs)) is None:
        return False
    run_in_lockstep(leader, varying, programs)
    return True


def _assume_no_signs(function: tt.FuncOp, leader: scf.IfOp) -> bool:
    """Withdraws the runs that rest on a dividend's sign, and tells whether the accesses stay as wide.

    A thread now holds several neighbours, and would take their quotients for equal.
    """
    if not (divisions := list[Operation](find_all(leader, SIGNED_DIVISIONS))):
        return True
    before = AxisAnalysis(function, Mode.SHARP)
    if not (assumed := assumed_divisions(before, divisions)):
        return True
    withdraw_claims(before, assumed)
    after = AxisAnalysis(function, Mode.SHARP)
    pointers = [op.ptr for op in find_all(leader, tt.PointerAccessOp)]
    return all(after.vector_width(x) == before.vector_width(x) for x in pointers)


def with_groups(original: tt.FuncOp, count: int, least: int) -> tuple[tt.FuncOp, scf.IfOp] | None:
    """A copy that merges `count` programs in grids of at least `least`, and the branch that does."""
    function = clone(original)
    if not nest_early_returns(function) or (program := _single_program_id(function)) is None:
        return None
    # Few small programs are done at once, unless they loop.
    leader, group = _add_leader_path(program, count, least, rare=not find_all(function, scf.LoopOp))
    if dimension := _tiled_dimension(function, leader, group):
        product = users(group)[0]
        product.operands[1] = Rewriter(product).constant(i32, count * dimension.extent)
        resize(dimension, count * dimension.extent)
    elif not _stack_programs(leader, group, count):
        return None
    if not _assume_no_signs(function, leader):
        return None
    function.attributes[MERGED] = leader.attributes[MERGED] = int_attr(count)
    return function, leader
