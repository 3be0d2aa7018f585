"""Copies a slice into a partition, with the code for its rings woven in."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from xdsl.ir import Block, Operation, SSAValue

from ttxform.dialects import arith, scf, tt, ttg
from ttxform.ir.clone import clone
from ttxform.ir.constants import DenseAttr
from ttxform.ir.traits import View
from ttxform.ir.types import dims_of, i32
from ttxform.ir.values import set_type
from ttxform.ir.walk import block_ops, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.specialization.cuts import Cut, Share, limit_hints, operand_cuts
from ttxform.transforms.specialization.slices import Part, Slice

Action = Callable[[], object]


class Copier:
    """Actions run where the copy of an op would stand, whether or not the slice has that op."""

    def __init__(self, needed: Slice, share: Share, end: Operation) -> None:
        """The copies go before `end`."""
        self.slice, self.share, self.rewriter = needed, share, Rewriter(end)
        self.copies: dict[Part, SSAValue] = {}
        self.before: dict[Operation, list[Action]] = defaultdict(list)
        self.after: dict[Operation, list[Action]] = defaultdict(list)
        self.counters: dict[Hashable, SSAValue] = {}
        """What each counter is at the place being written. Loops and branches carry them."""
        self._changed_in: dict[Operation, dict[Hashable, None]] = defaultdict(dict)

    def __getitem__(self, part: Part) -> SSAValue[Any]:
        return part[0] if self.slice.scope.is_shared(part[0]) else self.copies[part]

    def counts_at(self, op: Operation, counter: Hashable) -> None:
        """Announces that an action at `op` changes a counter, which starts at 0."""
        if counter not in self.counters:
            self.counters[counter] = self.rewriter.constant(i32, 0)
        for holder in self.slice.scope.around(op):
            self._changed_in[holder][counter] = None

    def copy_all(self) -> None:
        self._copy_ops(self.slice.scope.ops)

    def _copy_ops(self, ops: Iterable[Operation]) -> None:
        for op in ops:
            self.rewriter.location = op.location
            for action in self.before.get(op, ()):
                action()
            if op in self.slice.ops:
                if isinstance(op, scf.ForOp):
                    self._copy_loop(op)
                elif isinstance(op, scf.IfOp):
                    self._copy_branch(op)
                for cut in self.slice.ops[op]:
                    self.copy(op, cut)
            for action in self.after.get(op, ()):
                action()

    def _carried(self, op: Operation) -> list[tuple[int, Cut]]:
        return [(x.index, cut) for x in op.results for cut in self.slice.values.get(x, ())]

    def _send(self, op: Operation, values: Any) -> list[SSAValue]:
        carried = [self[values[index], cut] for index, cut in self._carried(op)]
        return carried + [self.counters[counter] for counter in self._changed_in[op]]

    def _receive(self, op: Operation, old: Any, new: Any) -> None:
        carried = self._carried(op)
        self.copies.update(((old[index], cut), value) for (index, cut), value in zip(carried, new))
        self.counters.update(zip(self._changed_in[op], new[len(carried) :]))

    def _copy_block(self, block: Block, op: Operation) -> list[SSAValue]:
        *ops, end = block_ops(block)
        self._copy_ops(ops)
        for action in self.before.get(end, ()):
            action()
        return self._send(op, end.operands)

    def _copy_loop(self, loop: scf.ForOp) -> None:
        def body(counter: SSAValue, *carried: SSAValue) -> list[SSAValue]:
            self.copies[loop.induction_var, None] = counter
            self._receive(loop, loop.iter_args, carried)
            return self._copy_block(loop.body, loop)

        lower, upper, step = (self[bound, None] for bound in loop.bounds)
        copy = self.rewriter.build_for(lower, upper, step, self._send(loop, loop.initArgs), body)
        copy.unsignedCmp = loop.unsignedCmp
        copy.attributes |= {name: x for name, x in loop.attributes.items() if not name.startswith("tt.")}
        self._receive(loop, loop.results, copy.results)

    def _copy_branch(self, branch: scf.IfOp) -> None:
        entering = dict(self.counters)

        def arm(block: Block | None) -> list[SSAValue]:
            self.counters = dict(entering)
            return self._copy_block(block, branch) if block else self._send(branch, ())

        then, otherwise = (region.first_block for region in branch.regions)
        copy = self.rewriter.build_if(self[branch.condition, None], lambda: arm(then), lambda: arm(otherwise))
        self._receive(branch, branch.results, copy.results)

    def copy(self, op: Operation, cut: Cut) -> None:
        """Writes the copy of `op` that gives one cut of its results."""
        captured = (x for inner in nested_ops(op) for x in inner.operands)
        copy: Any = clone(op, {x: self.copies[x, None] for x in captured if (x, None) in self.copies})
        copy.operands = [self[part] for part in zip(op.operands, operand_cuts(op, cut))]
        for result in copy.results:
            set_type(result, self.share.type(result.type, cut))
        if isinstance(copy, ttg.MemDescTransOp):
            set_type(copy.result, copy.infer_types()[0])
        elif isinstance(copy, arith.ConstantOp) and isinstance(copy.value, DenseAttr):
            copy.value = copy.value.replace(type=copy.result.type)
        elif isinstance(copy, tt.MakeRangeOp) and cut is not None:
            copy.start += self.share.part * copy.result.type.size
            copy.end = copy.start + copy.result.type.size
        if cut is not None and copy.results and dims_of(copy.results[0].type):
            limit_hints(copy, dims_of(copy.results[0].type), cut)
        self.rewriter.insert(copy)
        results = self._fit_view(copy) if copy.has_trait(View) else copy.results
        self.copies.update(((old, cut), new) for old, new in zip(op.results, results))

    def _fit_view(self, view: Any) -> list[SSAValue]:
        """A view moves no data, so it dictates its layout. A conversion then gives the expected one."""
        if isinstance(view, tt.ReshapeOp):
            natural = [view.result_type(view.src.type, view.result.type.dims)]
        else:
            natural = view.infer_types() or [result.type for result in view.results]
        results: list[SSAValue] = []
        for result, of in zip(view.results, natural):
            expected = result.type
            set_type(result, of)
            results.append(
                result if of == expected else self.rewriter.add(ttg.ConvertLayoutOp(result, type=expected))
            )
        return results
