"""Applies patterns and folds until nothing changes, erasing dead ops and gathering constants on the way."""

from collections.abc import Iterable, Sequence

from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.pattern_rewriter import RewritePattern

from ttxform.dialects.arith import ConstantOp
from ttxform.ir.diagnostics import error_at
from ttxform.ir.effects import is_dead
from ttxform.ir.locations import UNKNOWN
from ttxform.ir.traits import ConstantLike, IsolatedFromAbove
from ttxform.ir.walk import block_ops, nested_ops
from ttxform.rewrite.folding import fold
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import RuleSet

_MAX_SWEEPS = 10
# Patterns that undo each other would otherwise never end a sweep.
_MAX_REWRITES_PER_OP = 200


class _Driver(Rewriter):
    def __init__(self, root: Operation, rules: RuleSet, top_down: bool) -> None:
        super().__init__(root)
        self.root, self.rules, self.top_down = root, rules, top_down
        self.worklist: dict[Operation, None] = {}

    def enqueue(self, op: Operation | None) -> None:
        while op is not None and op is not self.root:
            self.worklist[op] = None
            op = op.parent_op()

    handle_operation_insertion = handle_operation_modification = enqueue

    def handle_operation_removal(self, op: Operation) -> None:
        for erased in (op, *nested_ops(op)) if op.regions else (op,):
            for operand in erased._operands:
                if (definition := getattr(operand, "op", None)) is not None:
                    self.enqueue(definition)

    def gather_constants(
        self, block: Block, entry: Block, known: dict[tuple[Attribute, ...], Operation]
    ) -> None:
        """Leaves one of each constant, at the top of the entry block of its isolated region."""
        at_top = block is entry
        for op in block_ops(block):
            if op.has_trait(ConstantLike):
                first = known.setdefault((op.results[0].type, *op.properties.values()), op)
                if first is not op:
                    first.location = first.location if first.location is op.location else UNKNOWN
                    self.replace_with(op, first.results[0])
                elif not at_top and entry.first_op:
                    op.location = op.location if block is entry else UNKNOWN
                    self.move_before(op, entry.first_op)
                continue
            at_top = False
            self.gather_nested_constants(op, entry, known)

    def gather_nested_constants(
        self, op: Operation, entry: Block | None, known: dict[tuple[Attribute, ...], Operation]
    ) -> None:
        for region in op.regions:
            isolated = entry is None or op.has_trait(IsolatedFromAbove)
            top, seen = (region.first_block, {}) if isolated else (entry, known)
            for block in region.blocks:
                self.gather_constants(block, top or block, seen)

    def sweep(self) -> bool:
        self.gather_nested_constants(self.root, None, {})
        ops = nested_ops(self.root, parents_first=self.top_down)
        self.worklist = worklist = dict.fromkeys(reversed(ops) if self.top_down else ops)
        budget, rewrites = _MAX_REWRITES_PER_OP * (len(ops) + 100), 0
        while worklist:
            op = worklist.popitem()[0]
            if op.parent is not None and self.simplify(op):
                rewrites += 1
                if rewrites > budget:
                    raise error_at(op, f"rewriting does not end: patterns keep changing '{op.name}'")
        return rewrites > 0

    def simplify(self, op: Operation) -> bool:
        if is_dead(op):
            self.erase(op)
            return True
        if (folded := fold(op)) is not None:
            self.apply_fold(op, folded if isinstance(folded, (list, tuple)) else [folded])  # pyright: ignore
            return True
        for rewrite in self.rules[type(op)]:
            self.has_done_action, self._current_operation = False, op
            rewrite(op, self.before(op))
            if self.has_done_action:
                return True
        return False

    def apply_fold(self, op: Operation, folded: Sequence[SSAValue | Attribute]) -> None:
        if not op.results or folded[0] is op.results[0]:
            self.notify_op_modified(op)
            return
        self.before(op)
        self.replace_with(
            op, *[new if isinstance(new, SSAValue) else self.add(ConstantOp.of(new)) for new in folded]
        )


def apply_patterns(
    root: Operation, patterns: RuleSet | Iterable[RewritePattern] = (), *, top_down: bool = False
) -> bool:
    """Rewrites all that `root` holds, and tells whether anything changed."""
    driver = _Driver(root, patterns if isinstance(patterns, RuleSet) else RuleSet(patterns), top_down)
    sweeps = 0
    while sweeps < _MAX_SWEEPS and driver.sweep():
        sweeps += 1
    return sweeps > 0
