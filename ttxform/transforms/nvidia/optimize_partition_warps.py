"""Gives each partition of a `ttg.warp_specialize` the fewest warps whose registers hold its tensors."""

from dataclasses import dataclass
from typing import Any

from xdsl.ir import Region

from ttxform.dialects import tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import is_distributed, layout_of
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import bit_width
from ttxform.ir.walk import find_all, nested_ops
from ttxform.transforms.base import Pass

_REGISTER_FILE = 1 << 16
_WITH_TENSORS, _WITHOUT_TENSORS = 88, 24


def _registers_needed(partition: Region) -> int:
    """Over all its threads, taking its largest tensor for half of what it holds."""

    def words(tensor: Any) -> int:
        layout, is_pointer = layout_of(tensor), isinstance(tensor.element_type, tt.PointerType)
        elements = layout.size("register") << sum(map(bool, (*layout.lane, *layout.warp)))
        return elements * (64 if is_pointer else bit_width(tensor)) // 32

    types = {value.type for op in nested_ops(partition) for value in (*op.operands, *op.results)}
    return 2 * max(map(words, filter(is_distributed, types)), default=0)


def _fewest_warps(op: ttg.WarpSpecializeOp, needs: list[int], floors: list[int]) -> list[int]:
    warps, default = list(op.partitionNumWarps), threads_of(op)

    def can_halve(index: int) -> bool:
        if warps[index] <= floors[index]:
            return False
        half = warps[index] // 2
        share = _REGISTER_FILE // default.lanes // (default.warps + sum(warps) - half)
        return needs[index] // default.lanes // half <= share

    while (index := next(filter(can_halve, range(len(warps))), None)) is not None:
        warps[index] //= 2
    return warps


@dataclass(frozen=True)
class OptimizePartitionWarps(Pass):
    """Shrinks the partitions of specialized loops, and estimates the registers that each needs."""

    name = "tritongpu-optimize-partition-warps"

    def run(self, module: ModuleOp) -> None:
        for op in find_all(module, ttg.WarpSpecializeOp):
            from ttxform.transforms.nvidia.partition_layouts import lay_out_afresh, least_warps

            partitions, before = op.partitions.regions, list(op.partitionNumWarps)
            needs = [_registers_needed(partition) for partition in partitions]
            warps = _fewest_warps(op, needs, list(map(least_warps, partitions, before)))
            for partition, need, old, new in zip(partitions, needs, before, warps):
                if need and new != old:
                    lay_out_afresh(op, partition, new)
            op.partitionNumWarps = tuple(warps)
            op.requestedRegisters = tuple(_WITH_TENSORS if need else _WITHOUT_TENSORS for need in needs)
