"""Applies patterns and folds until nothing changes, erasing dead ops and gathering constants on the way."""

from collections.abc import Iterable
from typing import Literal

from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.pattern_rewriter import PatternRewriterListener, RewritePattern

from ttxform.ir.diagnostics import error_at
from ttxform.ir.effects import is_dead
from ttxform.ir.traits import IsolatedFromAbove
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.blocks import erase_unreachable_blocks, merge_identical_blocks, simplify_block_arguments
from ttxform.rewrite.constants import ConstantGatherer
from ttxform.rewrite.folding import constant_of, constant_op, folds_of
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import RuleSet

RegionSimplification = Literal["disabled", "normal", "aggressive"]
"""Normal drops needless blocks and block arguments; aggressive also merges blocks that are alike."""

MAX_SWEEPS = 10
# Patterns that undo each other would otherwise never end a sweep.
_MAX_REWRITES_PER_OP = 200


class _Driver(Rewriter):
    def __init__(
        self, root: Operation, rules: RuleSet, top_down: bool, listener: PatternRewriterListener
    ) -> None:
        super().__init__(root)
        self.listener = listener
        self.extend_from_listener(listener)
        self.root, self.rules, self.top_down = root, rules, top_down
        self.worklist: dict[Operation, None] = {}
        # Regions that changed. Their ops are looked at again once the body is done, not after every
        # change, which would take quadratic time.
        self.changed_regions: dict[Region | None, None] = {}
        self.operation_insertion_handler.append(self.enqueue)
        self.operation_modification_handler.append(self.enqueue)
        self.operation_removal_handler.append(self.revisit_surroundings)

    def enqueue(self, op: Operation) -> None:
        if (block := op.parent) is not None:
            self.worklist[op] = self.changed_regions[block.parent] = None

    def revisit_surroundings(self, op: Operation) -> None:
        if op.parent is not None:
            self.changed_regions[op.parent.parent] = None
        self.revisit_producers(op)
        for nested in nested_ops(op) if op.regions else ():
            self.revisit_producers(nested)

    def revisit_producers(self, op: Operation) -> None:
        for operand in op.operands:
            if (definition := getattr(operand, "op", None)) is not None:
                self.worklist[definition] = None

    def revisit_holder(self, region: Region | None) -> None:
        del self.changed_regions[region]
        if region is not None and region.parent is not None and region.parent is not self.root:
            self.enqueue(region.parent)

    def sweep(self, regions: RegionSimplification) -> bool:
        gathered = ConstantGatherer(self.root, self.top_down, self.listener)
        branching, ops = gathered.branching_regions, gathered.other_ops
        changed = any([erase_unreachable_blocks(region) for region in branching])
        # The last in the list comes first. Constants wait to the end, by when they may be unused.
        changed |= self.rewrite_ops(gathered.constants + (ops[::-1] if self.top_down else ops))
        for region in branching if regions != "disabled" else ():
            if region.first_block is not region.last_block and self.root.is_ancestor(region):
                changed |= erase_unreachable_blocks(region) | simplify_block_arguments(region)
                while regions == "aggressive" and merge_identical_blocks(region):
                    changed = True
        return changed

    def rewrite_ops(self, ops: list[Operation]) -> bool:
        self.worklist = worklist = dict.fromkeys(ops)
        changed_regions, simplify = self.changed_regions, self.simplify
        # Ops outside the root may define operands, but are not ours to rewrite.
        confined = self.root.parent is not None and not self.root.has_trait(IsolatedFromAbove)
        budget, rewrites = _MAX_REWRITES_PER_OP * (len(ops) + 100), 0
        while worklist or changed_regions:
            if not worklist:
                self.revisit_holder(next(reversed(changed_regions)))
                continue
            op = worklist.popitem()[0]
            if (block := op.parent) is None or (confined and not self.root.is_ancestor(block)):
                continue
            if op.next_op is None and block.parent in changed_regions:
                self.revisit_holder(block.parent)
            if simplify(op):
                rewrites += 1
                if rewrites > budget:
                    raise error_at(op, f"rewriting does not end: patterns keep changing '{op.name}'")
        return rewrites > 0

    def simplify(self, op: Operation) -> bool:
        for result in op.results:
            if result.first_use is not None:
                break
        else:
            if is_dead(op):
                self.erase(op)
                return True
        kind = type(op)
        fold, normalize = folds_of(kind)
        if fold is not None:
            # Calls with a fixed number of arguments are much the quicker.
            if len(operands := op.operands) == 2:
                folded = fold(op, constant_of(operands[0]), constant_of(operands[1]))
            elif len(operands) == 1:
                folded = fold(op, constant_of(operands[0]))
            else:
                folded = fold(op, *map(constant_of, operands))
            if folded is not None:
                self.apply_fold(op, folded)
                return True
        if normalize is not None and normalize(op):
            self.notify_op_modified(op)
            return True
        if rules := self.rules[kind]:
            self.has_done_action, self.current_operation = False, op
            for rewrite in rules:
                self._block, self._next, self.location = op.parent, op, op.location
                rewrite(op, self)
                if self.has_done_action:
                    return True
        return False

    def apply_fold(self, op: Operation, folded: SSAValue | Attribute | list[SSAValue]) -> None:
        self.before(op)
        values = [
            new if isinstance(new, SSAValue) else self.add(constant_op(new, old.type))
            for old, new in zip(op.results, folded if isinstance(folded, list) else [folded])
        ]
        self.replace_with(op, *values)


def apply_patterns(
    root: Operation,
    patterns: RuleSet | Iterable[RewritePattern] = (),
    *,
    top_down: bool = False,
    regions: RegionSimplification = "aggressive",
    max_sweeps: int = MAX_SWEEPS,
    listener: PatternRewriterListener | None = None,
) -> bool:
    """Rewrites all that `root` holds, and tells whether anything changed."""
    rules = patterns if isinstance(patterns, RuleSet) else RuleSet(patterns)
    driver = _Driver(root, rules, top_down, listener or PatternRewriterListener())
    sweeps = 0
    while sweeps < max_sweeps and driver.sweep(regions):
        sweeps += 1
    return sweeps > 0
