"""Applies each edit to ever smaller groups of its sites, keeping what still shows the fault."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ttxform.dialects import cf, scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError
from ttxform.ir.clone import clone
from ttxform.ir.traits import ConstantLike
from ttxform.ir.walk import nested_ops
from ttxform.reduce.edits import DROP_DEAD_OPS, Edit, sweep
from ttxform.syntax.verify import verify
from ttxform.syntax.writer import write_module

_HEAVY = (tt.CallOp, scf.LoopOp, scf.IfOp, cf.CondBranchOp)
# Inlining grows the module, and calls that multiply must not be followed without end.
_MAX_GROWTH = 4


def count_ops(module: ModuleOp) -> int:
    return len(nested_ops(module))


def _weight(module: ModuleOp) -> tuple[int, ...]:
    """The size of a candidate. Each one that is kept is lighter than the last, so the search ends."""
    ops = nested_ops(module)
    calls = sum(isinstance(op, tt.CallOp) for op in ops)
    work = sum(1 if op.has_trait(ConstantLike) else 4 if isinstance(op, _HEAVY) else 2 for op in ops)
    arguments = sum(len(op.args) for op in ops if isinstance(op, tt.FuncOp))
    return calls, work, sum(len(op.operands) + len(op.attributes) for op in ops) + arguments


@dataclass
class Search:
    best: ModuleOp
    shows_fault: Callable[[str], bool]
    on_progress: Callable[["Search", str], None]
    """Is called after each try, with the edit's name."""
    text: str = ""
    """Of `best`."""
    tries: int = 0
    _rejected: set[int] = field(default_factory=set)

    def run(self, edits: Sequence[Edit]) -> None:
        self._most_ops = _MAX_GROWTH * count_ops(self.best)
        if self.best.has_locations:
            self._try(self._copy(has_locations=False), "drop locations")
        # Clearing away dead ops is quick progress, but some faults need an op that is dead.
        for self._sweeping in (True, False):
            while any([self._exhaust(edit) for edit in (*edits, DROP_DEAD_OPS)]):
                pass

    def _copy(self, has_locations: bool) -> ModuleOp:
        copy = clone(self.best)
        copy.release, copy.has_locations = self.best.release, has_locations
        return copy

    def _exhaust(self, edit: Edit) -> bool:
        before = self.best
        size = len(edit.sites(self.best))
        while size:
            # From the end: dropping a late op often takes many earlier ones with it.
            end = len(edit.sites(self.best))
            while end > 0:
                start = max(0, end - size)
                kept = self._try_sites(edit, start, end)
                end = min(start, len(edit.sites(self.best))) if kept else start
            size = 0 if size == 1 else min((size + 1) // 2, len(edit.sites(self.best)))
        return self.best is not before

    def _try_sites(self, edit: Edit, start: int, end: int) -> bool:
        candidate = self._copy(self.best.has_locations)
        for site in reversed(edit.sites(candidate)[start:end]):
            if (site[0] if isinstance(site, tuple) else site).parent is not None:
                edit.apply(site)
        if self._sweeping:
            sweep(candidate)
        if _weight(candidate) >= _weight(self.best) or count_ops(candidate) > self._most_ops:
            return False
        return self._try(candidate, edit.name)

    def _try(self, candidate: ModuleOp, what: str) -> bool:
        try:
            verify(candidate)
        except TtxformError:
            return False
        text = write_module(candidate)
        if hash(text) in self._rejected:
            return False
        self.tries += 1
        if kept := self.shows_fault(text):
            self.best, self.text = candidate, text
        else:
            self._rejected.add(hash(text))
        self.on_progress(self, what)
        return kept
