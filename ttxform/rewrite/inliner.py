"""Inlines all calls of a module, callees first, and erases the private functions that are left uncalled."""

from collections import Counter
from collections.abc import Callable

from xdsl.ir import Operation

from ttxform.analysis.symbols import callees_first, symbols_named_by
from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.constants import splat_raw
from ttxform.ir.diagnostics import error_at
from ttxform.ir.recursion import FRAMES_PER_REGION, make_room
from ttxform.ir.walk import ancestors, find_all, nested_ops
from ttxform.limits import MAX_INLINED_OPS, MAX_REGION_DEPTH
from ttxform.rewrite.calls import fits_at, inline_call
from ttxform.rewrite.dead_code import erase_dead_code
from ttxform.rewrite.rewriter import Rewriter


class Inliner:
    """`threshold` is the largest callee to inline, in percent of its caller's ops."""

    def __init__(
        self,
        module: ModuleOp,
        simplify: Callable[[Operation], object] | None,
        rounds: int = 4,
        threshold: int | None = None,
    ) -> None:
        self.module, self.simplify, self.rounds, self.threshold = module, simplify, rounds, threshold
        self.functions = tt.functions_of(module)
        for function in self.functions.values() if simplify else ():
            # Most of it is the front end's overflow checks, which would otherwise be folded first.
            erase_dead_code(function)
        self.contents = {name: nested_ops(function) for name, function in self.functions.items()}
        self.calls = {
            name: [op for op in ops if type(op) is tt.CallOp and op.callee in self.functions]
            for name, ops in self.contents.items()
        }
        callees = {name: [call.callee for call in calls] for name, calls in self.calls.items()}
        groups = callees_first(callees)
        self.order = [name for group in groups for name in group]
        self.inlinable = {
            name: function
            for name, *others in groups
            if not others and name not in callees[name] and _may_inline(function := self.functions[name])
        }
        self.mentions: Counter[str] = Counter()
        """How often each function is named. Too high where calls were erased, which only costs a copy."""

    def run(self) -> None:
        if any(self.calls.values()):
            self.check_growth()
            self.mentions.update(symbols_named_by([self.module, *nested_ops(self.module)]))
        for name in self.order:
            self.finish(self.functions[name], self.calls[name])
        self.erase_uncalled()

    def check_growth(self) -> None:
        """Refuses, before any work, calls that multiply without measure."""
        sizes, depths, copied = dict[str, int](), dict[str, int](), 0
        for name in self.order:
            ops = self.contents[name]
            sizes[name] = len(ops)
            depths[name] = max((_depth(op) + 1 for op in ops if op.regions), default=0)
            for call in self.calls[name]:
                if (callee := call.callee) not in self.inlinable:
                    continue
                sizes[name], copied = sizes[name] + sizes[callee], copied + sizes[callee]
                depths[name] = max(depths[name], _depth(call) + depths[callee])
                if copied > MAX_INLINED_OPS:
                    raise error_at(
                        call, f"inlining @{callee} here copies over {MAX_INLINED_OPS:,} ops in all"
                    )
                if depths[name] + 2 > MAX_REGION_DEPTH:
                    raise error_at(
                        call, f"inlining @{callee} here nests regions over {MAX_REGION_DEPTH} deep"
                    )
                make_room(depths[name] * FRAMES_PER_REGION)

    def finish(self, function: tt.FuncOp, calls: list[tt.CallOp]) -> None:
        """Inlines and simplifies in turn: folding may free a call from the branch that held it back."""
        if calls and self.simplify and function.body.first_block is not function.body.last_block:
            # A branch's condition is only known in its very successor, which inlining may split.
            self.simplify(function)
            calls = find_all(function, tt.CallOp)
        for round_number in range(self.rounds + 1):
            # Last first: splitting a block at a call costs as much as the ops that follow.
            ready = calls[::-1] if round_number < self.rounds else []
            inlined = [self.inline(call, function) for call in ready]
            if round_number and not any(inlined):
                return
            if self.simplify:
                self.simplify(function)
            if not (calls := calls and find_all(function, tt.CallOp)):
                return

    def inline(self, call: tt.CallOp, caller: tt.FuncOp) -> bool:
        callee = self.inlinable.get(name := call.callee)
        if callee is None or not fits_at(callee, call):
            return False
        threshold = self.threshold
        if threshold is not None and 100 * len(nested_ops(callee)) > threshold * len(nested_ops(caller)):
            return False
        self.mentions[name] -= 1
        last_use = self.mentions[name] == 0 and not callee.is_public
        if self.calls[name] and not last_use:
            self.mentions.update(inner.callee for inner in find_all(callee, tt.CallOp))
        inline_call(call, callee, consume=last_use)
        if last_use:
            Rewriter(callee).erase(self.functions.pop(name))
        return True

    def erase_uncalled(self) -> None:
        private = {name: f for name, f in self.functions.items() if not f.is_public and f.body.first_block}
        if not private:
            return
        mentions = Counter(symbols_named_by([self.module, *nested_ops(self.module)]))
        pending = [name for name in private if not mentions[name]]
        while pending:
            function = private.pop(pending.pop())
            named = Counter(symbols_named_by([function, *nested_ops(function)]))
            mentions.subtract(named)
            pending += [name for name in named if name in private and not mentions[name]]
            Rewriter(function).erase(function)


def _may_inline(function: tt.FuncOp) -> bool:
    return function.body.first_block is not None and not splat_raw(function.attributes.get("noinline"))


def _depth(op: Operation) -> int:
    """How many regions lie between `op` and its function's body."""
    return next(depth for depth, holder in enumerate(ancestors(op)) if isinstance(holder, tt.FuncOp))
