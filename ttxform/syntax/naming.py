"""The SSA names that Triton gives: from name locations, from the op, or numbers.

A region is named before the regions inside it, and each of those starts from its parent's counters.
"""

import re
from functools import cache

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ttxform.ir.locations import variable_name
from ttxform.ir.op import Op
from ttxform.ir.walk import block_ops
from ttxform.releases import NEWEST, Release
from ttxform.syntax.spellings import has_results_in

_INVALID_BYTE = re.compile(rb"[^A-Za-z0-9$._-]")
_DEFAULT_ARGUMENT = re.compile(r"(arg)?[0-9]+")


@cache
def _name_in(location: Attribute) -> str | None:
    if not (label := variable_name(location)):
        return None
    data = label.encode(errors="surrogateescape")
    name = _INVALID_BYTE.sub(lambda byte: b"_" if byte[0] == b" " else b"%X" % byte[0][0], data).decode()
    return f"_{name}" if name[0].isdigit() else name


class Names:
    def __init__(
        self, root: Operation, from_locations: bool, generic: bool, release: Release = NEWEST
    ) -> None:
        self.values: dict[SSAValue, str] = {}
        self.blocks: dict[Block, int] = {}
        self.result_lists: dict[Operation, str] = {}
        """What stands left of `=`, for ops with several results."""
        self._from_locations, self._generic, self._release = from_locations, generic, release
        self._used: dict[str, None] = {}
        self._next_value = self._next_argument = self._next_conflict = 0
        if root.results:
            self._name_results(root)
        self._name_nested(list(root.regions))

    def _name_nested(self, regions: list[Region]) -> None:
        counters, used = (self._next_value, self._next_argument, self._next_conflict), len(self._used)
        for region in reversed(regions):
            self._name_nested(self._name_region(region))
            while len(self._used) > used:
                self._used.popitem()
            if not self._generic:
                self._next_value, self._next_argument, self._next_conflict = counters

    def _name_region(self, region: Region) -> list[Region]:
        nested: list[Region] = []
        for number, block in enumerate(region.blocks):
            self.blocks[block] = number
            for argument in block.args:
                name = self._from_locations and (_name_in(argument.location) or self._kept_name(argument))
                if number == 0:
                    name = name or f"arg{self._next_argument}"
                    self._next_argument += 1
                self.values[argument] = self._fresh(name or None)
            for op in block_ops(block):
                if op.results and (self._release is NEWEST or has_results_in(op, self._release)):
                    self._name_results(op)
                nested += op.regions
        return nested

    def _kept_name(self, argument: SSAValue) -> str | None:
        """A name that the reader kept, less its suffix if that came from a conflict here."""
        name = argument.name_hint
        if name is None or _DEFAULT_ARGUMENT.fullmatch(name):
            return None
        stem, _, suffix = name.rpartition("_")
        conflict = self._next_conflict
        while f"{stem}_{conflict}" in self._used:
            conflict += 1
        return stem if stem in self._used and suffix == str(conflict) else name

    def _name_results(self, op: Operation) -> None:
        located = _name_in(op.location) if self._from_locations else None
        own = op.result_name if isinstance(op, Op) and not self._generic else lambda _: None
        if len(op.results) == 1:
            self.values[op.results[0]] = self._fresh(located or own(0))
            return
        starts = [index for index in range(len(op.results)) if index == 0 or own(index)]
        heads: list[str] = []
        for start, end in zip(starts, [*starts[1:], len(op.results)]):
            head = self._fresh(located or own(start))
            heads.append(head if end - start == 1 else f"{head}:{end - start}")
            for index in range(start, end):
                self.values[op.results[index]] = head if end - start == 1 else f"{head}#{index - start}"
        self.result_lists[op] = ", ".join(heads)

    def _fresh(self, stem: str | None) -> str:
        if stem is None:
            self._next_value += 1
            return f"%{self._next_value - 1}"
        name = stem
        while name in self._used:
            name = f"{stem}_{self._next_conflict}"
            self._next_conflict += 1
        self._used[name] = None
        return f"%{name}"
