"""The warps, lanes and CTAs that run an op. Every encoding there must use exactly those."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation, Region

from ttxform.dialects.builtin import inherited_attribute
from ttxform.ir.constants import IntArray, splat_raw
from ttxform.ir.op import require
from ttxform.ir.walk import ancestors

if TYPE_CHECKING:
    from ttxform.targets import Target

NUM_WARPS = "ttg.num-warps"
THREADS_PER_WARP = "ttg.threads-per-warp"
NUM_CTAS = "ttg.num-ctas"
TARGET = "ttg.target"


class Threads(NamedTuple):
    warps: int = 0
    """0 where the module does not say, as in TTIR."""
    lanes: int = 32
    ctas: int = 1

    @property
    def per_cta(self) -> int:
        return self.warps * self.lanes

    def inside(self, op: Operation, region: Region) -> Threads:
        """The threads of one of the regions of an op that these threads run."""
        if op.name == "ttg.warp_specialize.partitions" and (parent := op.parent_op()):
            counts, index = parent.properties.get("partitionNumWarps"), op.regions.index(region)
            if isinstance(counts, IntArray) and index < len(counts.values):
                return self._replace(warps=counts.values[index])
        if not op.attributes:
            return self
        given = (splat_raw(op.attributes.get(name)) for name in (NUM_WARPS, THREADS_PER_WARP, NUM_CTAS))
        return Threads(*(new or old for new, old in zip(given, self)))


def threads_of(op: Operation) -> Threads:
    threads = Threads()
    path = [op, *ancestors(op)]
    for inner, outer in reversed(list(pairwise(path))):
        if region := inner.parent_region():
            threads = threads.inside(outer, region)
    return threads


def ctas_of(module: Operation) -> int:
    return splat_raw(module.attributes.get(NUM_CTAS)) or 1


def has_layouts(module: Operation) -> bool:
    """Whether a module is TTGIR, and not TTIR."""
    return NUM_WARPS in module.attributes


def target_of(op: Operation) -> Target | None:
    """The module's target; None where it names none, or one that we do not know."""
    from ttxform.targets import TargetError, parse_target

    name = inherited_attribute(op, TARGET)
    try:
        return parse_target(name.data) if isinstance(name, StringAttr) else None
    except TargetError:
        return None


def verify_launch_attributes(op: Operation) -> None:
    for name in (NUM_WARPS, THREADS_PER_WARP, NUM_CTAS, TARGET):
        if name in op.attributes and op.name != "builtin.module":
            allowed = name == NUM_WARPS and op.name == "tt.func"
            require(allowed, f"cannot have '{name}', which belongs on the module")
