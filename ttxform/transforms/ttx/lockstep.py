"""Makes one program do the work of several, side by side along a new first dimension.

With the program id as `tensor<4xi32>`, a row's offset becomes `tensor<4xi32>` too, and its 256 loaded
elements `tensor<4x256xf32>`. What all four programs share keeps its shape.
"""

from xdsl.ir import Block, Operation, OpResult, Region, SSAValue

from ttxform.analysis.axis import HINTS
from ttxform.analysis.axis.hints import hint_vector
from ttxform.analysis.flow import receivers_in
from ttxform.analysis.graphs import reachable
from ttxform.dialects import arith, scf, tt
from ttxform.dialects.intrinsics import AssumeOp
from ttxform.ir.constants import dense
from ttxform.ir.effects import is_hoistable, is_pointwise
from ttxform.ir.traits import Elementwise
from ttxform.ir.types import TensorType, dims_of, element_type, i1, i32
from ttxform.ir.values import set_type, users
from ttxform.ir.walk import ancestors, enclosing, nested_ops
from ttxform.rewrite.rewriter import Rewriter

_ACCESSES = (tt.LoadOp, tt.StoreOp)
_ALONG_AN_AXIS = (tt.ExpandDimsOp, tt.ReduceOp, tt.ScanOp)
_VIEWS = (tt.SplatOp, tt.UnsplatOp, tt.BroadcastOp, tt.TransOp, tt.ReshapeOp, tt.JoinOp, tt.SplitOp)
_OTHERS = (scf.ForOp, scf.IfOp, scf.YieldOp, tt.AssertOp, AssumeOp)


def _has_rule(op: Operation, varying: set[SSAValue]) -> bool:
    if enclosing(op, (scf.WhileOp, scf.ExecuteRegionOp, tt.CombiningOp, tt.MapElementwiseOp)):
        return False
    if isinstance(op, scf.ForOp):
        return varying.isdisjoint(op.bounds)
    if isinstance(op, scf.IfOp):
        return op.condition not in varying or _can_predicate(op, varying)
    if op.has_trait(Elementwise):
        return is_pointwise(op) and not op.regions
    return isinstance(op, (*_ACCESSES, *_ALONG_AN_AXIS, *_VIEWS, *_OTHERS))


def _can_predicate(branch: scf.IfOp, varying: set[SSAValue]) -> bool:
    """One arm is empty, and the other is harmless for programs that would not take it, once masked."""
    return (
        not branch.results
        and not all(map(_holds_work, branch.regions))
        and all(
            is_hoistable(op) or op.operands[1] not in varying
            for op in nested_ops(branch)
            if isinstance(op, arith.DivisionOp)
        )
    )


def _holds_work(arm: Region) -> bool:
    return arm.first_block is not None and arm.block.first_op is not arm.block.last_op


def varying_values(root: Operation, program: SSAValue) -> set[SSAValue] | None:
    """What may differ between programs, or None if they cannot run in lockstep.

    Loaded tensors count too: loading shared ones once would cost a layout conversion.
    """
    ops = nested_ops(root)
    handed_to = receivers_in(ops)

    def affected(value: SSAValue) -> list[SSAValue]:
        computed = (x for op in users(value) if not isinstance(op, _OTHERS) for x in op.results)
        return [*handed_to.get(value, ()), *computed]

    loaded = [op.result for op in ops if isinstance(op, tt.LoadOp) and dims_of(op.result.type)]
    varying = set(reachable([program, *loaded], affected))
    touched = [op for op in ops if not varying.isdisjoint((*op.operands, *op.results))]
    return varying if all(_has_rule(op, varying) for op in touched) else None


class _Lockstep:
    def __init__(self, varying: set[SSAValue], count: int) -> None:
        self.varying, self.count = varying, count
        self.active: dict[Operation, SSAValue] = {}
        """For each branch that only some programs take, which ones."""

    def dims(self, value: SSAValue) -> tuple[int, ...]:
        """In one program."""
        return dims_of(value.type)[value in self.varying :]

    def spread(self, before: Operation, value: SSAValue, dims: tuple[int, ...]) -> SSAValue:
        """`value` for each program. It has the shape `dims`, or is a scalar."""
        rewriter, wanted = Rewriter(before), TensorType(element_type(value.type), (self.count, *dims))
        if not dims_of(value.type):
            return rewriter.add(tt.SplatOp(value, type=wanted))
        axis = int(value in self.varying)
        while len(dims_of(value.type)) < wanted.rank:
            value = rewriter.add(tt.ExpandDimsOp(value, axis=axis))
        return value if value.type == wanted else rewriter.add(tt.BroadcastOp(value, type=wanted))

    def taking(self, op: Operation, dims: tuple[int, ...]) -> SSAValue | None:
        """The programs that reach `op`, if not all do."""
        branch = next((outer for outer in ancestors(op) if outer in self.active), None)
        return None if branch is None else self.spread(op, self.active[branch], dims)

    def visit(self, op: Operation) -> None:
        varies = not self.varying.isdisjoint((*op.operands, *op.results))
        if isinstance(op, (scf.ForOp, scf.IfOp, scf.YieldOp)):
            self._control(op)
        elif not varies:
            return
        elif isinstance(op, AssumeOp):
            Rewriter(op).erase(op)
        elif isinstance(op, tt.SplatOp):
            Rewriter(op).replace_with(op, spread := self.spread(op, op.src, self.dims(op.result)))
            self.varying.add(spread)
        elif isinstance(op, tt.UnsplatOp):
            Rewriter(op).replace(op, reshape := tt.ReshapeOp(op.src, type=op.result.type))
            self.varying.add(reshape.result)
        else:
            self._compute(op)

    def _compute(self, op: Operation) -> None:
        common = max((self.dims(operand) for operand in op.operands), key=len)
        op.operands = [self.spread(op, operand, common) for operand in op.operands]
        if isinstance(op, _ALONG_AN_AXIS):
            op.axis += 1
        elif isinstance(op, tt.TransOp):
            op.order = (0, *(dim + 1 for dim in op.order))
        elif isinstance(op, tt.ReshapeOp):
            op.allow_reorder = op.efficient_layout = False
        elif isinstance(op, (*_ACCESSES, tt.AssertOp)) and (taking := self.taking(op, common)):
            self._confine(op, taking)
        if op.results:
            _extend_hints(op, len(self.dims(op.results[0])))

    def _confine(self, op: tt.LoadOp | tt.StoreOp | tt.AssertOp, taking: SSAValue) -> None:
        rewriter = Rewriter(op)
        if isinstance(op, tt.AssertOp):
            true = rewriter.constant(taking.type, 1)
            op.operands[0] = rewriter.add(arith.SelectOp(taking, op.operands[0], true))
        else:
            op.mask = taking if op.mask is None else rewriter.add(arith.AndIOp(op.mask, taking))

    def _control(self, op: scf.ForOp | scf.IfOp | scf.YieldOp) -> None:
        if isinstance(op, scf.IfOp):
            if op.condition in self.varying:
                self._predicate(op)
            return
        results = op.results if isinstance(op, scf.ForOp) else getattr(op.parent_op(), "results", ())
        for index, result in enumerate(results, len(op.operands) - len(results)):
            if result in self.varying:
                op.operands[index] = self.spread(op, op.operands[index], self.dims(result))

    def _predicate(self, branch: scf.IfOp) -> None:
        """The branch is taken if any program takes it, so what they share is safe to run."""
        rewriter, taking = Rewriter(branch), branch.condition
        if inverted := not _holds_work(branch.thenRegion):
            taking = rewriter.add(arith.XOrIOp(taking, rewriter.constant(taking.type, 1)))
        if outer := self.taking(branch, ()):
            taking = rewriter.add(arith.AndIOp(taking, outer))
        self.varying.add(taking)
        self.active[branch] = taking
        body = Block(arg_types=[i1, i1])
        body.add_ops([either := arith.OrIOp(*body.args), tt.ReduceReturnOp([either.result])])
        taken = rewriter.add(tt.ReduceOp([taking], axis=0, regions=[Region(body)]))
        branch.operands[0] = (
            rewriter.add(arith.XOrIOp(taken, rewriter.constant(i1, 1))) if inverted else taken
        )


def _extend_hints(op: Operation, rank: int) -> None:
    """Hints say nothing across programs, but for a scalar's divisibility."""
    for name in HINTS:
        if (old := hint_vector(op.attributes.pop(name, None), max(rank, 1))) is not None:
            new = (1, *old) if rank else old if name == "tt.divisibility" else (1,)
            op.attributes[name] = dense(TensorType(i32, (len(new),)), new)


def run_in_lockstep(root: Operation, varying: set[SSAValue], programs: OpResult) -> None:
    """`programs` is the tensor of program ids that has taken the scalar's place in `varying`."""
    lockstep, ops = _Lockstep(varying, dims_of(programs.type)[0]), nested_ops(root)
    for value in varying - {programs}:
        set_type(value, TensorType(element_type(value.type), (lockstep.count, *dims_of(value.type))))
    for op in ops[ops.index(programs.op) + 1 :]:
        lockstep.visit(op)
