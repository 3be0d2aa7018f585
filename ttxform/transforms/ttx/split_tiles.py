"""Works through a loop's tile in pieces if it is too long for the registers.

Kernels often round a row up to one tile. At some hundred elements for each thread the tile lives in
local memory, and the kernel is many times slower than a loop over pieces that fit.
"""

from dataclasses import dataclass
from itertools import combinations

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.dimensions import DimensionGroup
from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.induction import pure_inputs
from ttxform.analysis.ranges import RangeAnalysis
from ttxform.analysis.versions import DISJOINT, RARE, is_rare
from ttxform.cost.registers import MAXNREG, register_limit
from ttxform.dialects import arith, scf, tt
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.constants import UNIT, int_attr, splat_raw
from ttxform.ir.effects import Effect, effects_of, is_pointwise
from ttxform.ir.types import TensorType, dims_of, encoding_of, i32
from ttxform.ir.values import types_of, users
from ttxform.ir.walk import block_ops, find_all, is_defined_inside
from ttxform.rewrite.loops import new_for, new_if
from ttxform.rewrite.rewriter import Rewriter
from ttxform.targets import parse_target
from ttxform.transforms import policy
from ttxform.transforms.choices import choose
from ttxform.transforms.ttx.bounds import Bounds, UnboundedError
from ttxform.transforms.ttx.kernel_pass import KernelPass
from ttxform.transforms.ttx.overlap import disjoint
from ttxform.transforms.ttx.resize import group_ranges, resize
from ttxform.transforms.ttx.versions import all_of


def _is_summed_up(reduce: tt.ReduceOp, loop: scf.ForOp) -> bool:
    """Whether the loop only adds this sum to a carried total, which may then grow piece by piece."""
    combine, *_ = ops = block_ops(reduce.regions[0].block)
    if len(reduce.results) != 1 or len(ops) != 2 or not isinstance(combine, (arith.AddFOp, arith.AddIOp)):
        return False
    if set(combine.operands) != set(reduce.regions[0].block.args) or ops[1].operands[0] is not combine.result:
        return False
    update, *others = users(reduce.results[0]) or [None]
    return (
        not others
        and type(update) is type(combine)
        and any(
            update.results[0] is new and new.has_one_use() and users(old) == [update]
            for old, new in zip(loop.iter_args, loop.yield_op.operands)
            if update
        )
    )


def _is_piecewise(op: Operation, loop: scf.ForOp) -> bool:
    if isinstance(op, tt.ReduceOp):
        return _is_summed_up(op, loop)
    if isinstance(op, tt.ReshapeOp):
        return all(isinstance(user, tt.ReduceOp) for user in users(op.result))
    if isinstance(op, arith.ConstantOp):
        return splat_raw(op.value) is not None
    if isinstance(op, tt.StoreOp):
        return isinstance(op.ptr.type, TensorType)
    if op.regions or effects_of(op) & ~Effect.READS:
        return False
    tensors = any(isinstance(value.type, TensorType) for value in (*op.operands, *op.results))
    return not tensors or isinstance(op, (tt.MakeRangeOp, tt.SplatOp, tt.LoadOp)) or is_pointwise(op)


def _tile_ops(loop: scf.ForOp) -> list[Operation] | None:
    """The body, led by the ops outside that make its tensors, if all of them can run in pieces."""
    body = block_ops(loop.body)[:-1]

    def outer_tensors(values: list[SSAValue]) -> list[SSAValue]:
        return [x for x in values if isinstance(x.type, TensorType) and not is_defined_inside(x, loop)]

    roots = outer_tensors([operand for op in body for operand in op.operands])
    outer = inputs_first(roots, lambda value: outer_tensors(list(pure_inputs(value) or ())))
    if any(pure_inputs(value) is None for value in outer):
        return None
    ops = [*dict.fromkeys(x.owner for x in outer if isinstance(x.owner, Operation)), *body]
    sums = sum(isinstance(op, tt.ReduceOp) for op in body)
    return ops if sums == len(loop.results) and all(_is_piecewise(op, loop) for op in ops) else None


def _independent(loop: scf.ForOp, ranges: RangeAnalysis) -> list[SSAValue]:
    """Conditions under which one piece's stores touch nothing that another piece accesses."""
    bounds, accesses = Bounds(loop, ranges), find_all(loop, tt.PointerAccessOp)
    pairs = [(a, b) for a, b in combinations(accesses, 2) if tt.StoreOp in (type(a), type(b))]
    return [disjoint(bounds, a.ptr, b.ptr) for a, b in pairs]


def _in_pieces(
    loop: scf.ForOp, ops: list[Operation], rewriter: Rewriter, extent: int, piece: int
) -> scf.ForOp:
    outer = rewriter.insert(new_for(loop.lowerBound, loop.upperBound, loop.step, loop.initArgs))
    rewriter.before(outer.yield_op)
    start, end, step = (rewriter.constant(i32, n) for n in (0, extent, piece))
    inner = rewriter.insert(new_for(start, end, step, outer.iter_args))
    outer.yield_op.operands = list(inner.results)
    values: ValueMap = dict(zip(loop.body.args, [outer.induction_var, *inner.iter_args]))
    copies = [rewriter.before(inner.yield_op).insert(clone(op, values)) for op in ops]
    inner.yield_op.operands = [values.get(value, value) for value in loop.yield_op.operands]
    group = DimensionGroup([(value, 0) for op in copies for value in op.results if dims_of(value.type)])
    resize(group, piece)
    for lanes in group_ranges(group):
        uses = list(lanes.result.uses)
        start = rewriter.after(lanes).add(tt.SplatOp(inner.induction_var, type=lanes.result.type))
        moved = rewriter.add(arith.AddIOp(start, lanes.result))
        for use in uses:
            use.operation.operands[use.index] = moved
    return outer


@dataclass(frozen=True)
class SplitTiles(KernelPass):
    """Cuts a loop's one-dimensional tile into pieces if it would not fit in registers."""

    name = "ttx-split-tiles"

    def rewrite(self, function: tt.FuncOp) -> bool:
        return any(
            [self._split(loop, function) for loop in find_all(function, scf.ForOp) if not is_rare(loop)]
        )

    def _reserve_registers(self, function: tt.FuncOp) -> None:
        """Faced with the original loop, ptxas may settle for 32 registers, and spill the pieces too."""
        target, module = parse_target(self.target), function.parent_op()
        if target.is_nvidia and module is not None and not find_all(module, tt.AnyDotOp):
            count = min(policy.SPLIT_REGISTERS, register_limit(function, target, self.num_warps))
            module.attributes[MAXNREG] = int_attr(count)

    def _split(self, loop: scf.ForOp, function: tt.FuncOp) -> bool:
        tiles = [op.ptr.type for op in block_ops(loop.body) if isinstance(op, tt.PointerAccessOp)]
        dims = max(map(dims_of, tiles), default=())
        if (
            len(dims) != 1
            or (elements := dims[0] // self.threads) <= policy.PIECE_ELEMENTS
            or any(map(encoding_of, tiles))
        ):
            return False
        ops = _tile_ops(loop)
        flat = ops and all(dims_of(value.type) in ((), dims) for op in ops for value in op.results)
        candidate = choose(
            "split-tiles",
            loop,
            {"piece": (policy.PIECE_ELEMENTS, [1 << n for n in range(elements.bit_length() - 1)])},
            illegal="" if flat else "an op needs the whole tile",
            guard="what the loop stores overlaps none of its other accesses",
            elements=elements,
        )
        if not candidate or ops is None:
            return False
        try:
            tests = _independent(loop, RangeAnalysis(function, trust_indices=True))
        except UnboundedError:
            candidate.refuse("no guard can bound the addresses")
            return True
        rewriter = Rewriter(loop)
        branch = rewriter.insert(new_if(all_of(rewriter, tests), types_of(loop.results)))
        branch.attributes[RARE] = UNIT
        fast_end, slow_end = branch.yields
        pieces = _in_pieces(
            loop, ops, Rewriter(fast_end), dims[0], candidate.parameters["piece"] * self.threads
        )
        pieces.attributes[DISJOINT] = UNIT
        if tests:
            self._reserve_registers(function)
        for old, new in zip(loop.results, branch.results):
            rewriter.replace_all_uses_with(old, new)
        rewriter.move_before(loop, slow_end)
        fast_end.operands, slow_end.operands = list(pieces.results), list(loop.results)
        return True
