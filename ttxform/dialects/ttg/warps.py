"""Warp specialization: groups of warps that run different code at the same time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from xdsl.ir import Block, Region, SSAValue
from xdsl.irdl import traits_def

from ttxform.dialects.scf import exits, require_same_types
from ttxform.dialects.threads import threads_of
from ttxform.ir.constraints import I32
from ttxform.ir.control_flow import Edge, RegionFlowOp
from ttxform.ir.fields import region_def, result_def, var_operand_def, var_region_def, var_result_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import ints_prop, opt_ints_prop, unit_prop
from ttxform.ir.traits import (
    IsolatedFromAbove,
    IsTerminator,
    Pure,
    RecursivelySpeculatable,
    RecursiveMemoryEffect,
    Within,
)
from ttxform.ir.values import types_of
from ttxform.ir.walk import enclosing
from ttxform.releases import Release, Spelling

if TYPE_CHECKING:
    from ttxform.ir.op_text import Reader, Writer


class WarpIdOp(Op):
    name = "ttg.warp_id"
    omitUniformHint = unit_prop()
    result = result_def(I32)
    traits = traits_def(Pure())
    syntax = "attr-dict"


class WarpYieldOp(Op):
    name = "ttg.warp_yield"
    values = var_operand_def()
    traits = traits_def(IsTerminator(), Pure(), Within("ttg.warp_specialize"))
    syntax = "($values^)? attr-dict (`:` type($values)^)?"

    def verify_(self) -> None:
        parent = cast(Op, self.parent_op())
        require_same_types(self.values, "operands", parent.results, "its parent has results")


class WarpReturnOp(Op):
    name = "ttg.warp_return"
    traits = traits_def(IsTerminator(), Pure(), Within("ttg.warp_specialize.partitions"))
    syntax = "attr-dict"


class WarpSpecializePartitionsOp(RegionFlowOp):
    """Holds the partitions, which see nothing from outside but the captures, as their arguments."""

    name = "ttg.warp_specialize.partitions"
    explicitCaptures = var_operand_def()
    partitionRegions = var_region_def()
    traits = traits_def(
        IsolatedFromAbove(),
        IsTerminator(),
        RecursiveMemoryEffect(),
        RecursivelySpeculatable(),
        Within("ttg.warp_specialize"),
    )

    def edges(self) -> list[Edge]:
        entries = [region.blocks[0] for region in self.regions]
        return [Edge(self, 0, entry, entry.args) for entry in entries] + exits(self, WarpReturnOp)

    def operands_in(self, release: Release) -> Sequence[SSAValue]:
        return self.operands if release.has(Spelling.CAPTURES_ON_PARTITIONS) else ()

    def verify_(self) -> None:
        for number, region in enumerate(self.partitionRegions):
            if region.first_block is None:
                return require(False, f"needs a block in partition {number}")
            arguments = region.first_block.args
            require_same_types(arguments, f"partition {number} arguments", self.operands, "captures")


class WarpSpecializeOp(RegionFlowOp):
    """The function's own warps run `defaultRegion`, while more warps run each partition."""

    name = "ttg.warp_specialize"
    partitionNumWarps = ints_prop()
    warpGroupStartIds = opt_ints_prop()
    requestedRegisters = opt_ints_prop()
    actualRegisters = opt_ints_prop()
    defaultPassthrough = var_result_def()
    defaultRegion = region_def()
    partitionOpHolder = region_def()
    traits = traits_def(RecursiveMemoryEffect(), RecursivelySpeculatable())

    @property
    def partitions(self) -> WarpSpecializePartitionsOp:
        return cast(WarpSpecializePartitionsOp, self.partitionOpHolder.block.last_op)

    @property
    def worker_warps(self) -> int:
        """Those of the partitions, with idle ones that fill the last warp group."""
        return -(-sum(self.partitionNumWarps) // 4) * 4

    def edges(self) -> list[Edge]:
        """Enters both regions at once, and leaves when both have ended. The default one gives the results."""
        entries = [Edge(self, 0, region.first_block, ()) for region in self.regions]
        ends = [edge for edge in self.partitions.edges() if edge.target is None]
        return entries + exits(self, WarpYieldOp) + ends

    @classmethod
    def read(cls, reader: Reader) -> Op:
        start = reader.pos
        captures = reader.delimited("()", reader.value)
        attributes = reader.dictionary() if reader.accept_keyword("attributes") else {}
        reader.expect_keyword("default")
        default, partitions, warps = reader.region(), [], []
        while reader.accept_keyword(f"partition{len(partitions)}"):
            arguments = reader.delimited("()", reader.argument)
            reader.expect_keyword("num_warps")
            reader.expect("(")
            warps.append(reader.integer())
            reader.expect(")")
            partitions.append(reader.region(arguments))
        reader.expect(":")
        types_start = reader.pos
        inputs, outputs = reader.function_type()
        reader.check_types(captures, inputs, types_start)
        holder = WarpSpecializePartitionsOp.create(operands=captures, regions=partitions)
        holder.text_offset = start
        op = cls(type=outputs, regions=[default, Region(Block([holder]))], partitionNumWarps=warps)
        op.add_attributes(attributes)
        return op

    def modernize(self, reader: Reader) -> None:
        """Moves the captures to the partitions. In 3.6 they were this op's own operands."""
        holder = self.regions[1].first_block if len(self.regions) == 2 else None
        if self.operands and holder and holder.last_op and not holder.last_op.operands:
            reader.saw_spelling(Spelling.CAPTURES_ON_PARTITIONS.earlier)
            holder.last_op.operands, self.operands = list(self.operands), ()

    def operands_in(self, release: Release) -> Sequence[SSAValue]:
        return () if release.has(Spelling.CAPTURES_ON_PARTITIONS) else self.partitions.operands

    def write(self, writer: Writer) -> str:
        captures, line = self.partitions.operands, f"\n{writer.indent}"
        text = f"({writer.values(captures)})"
        text += writer.attribute_dictionary(self, elide=("partitionNumWarps",), keyword=True)
        text += f"{line}default {writer.region(self.defaultRegion, entry_arguments=False)}"
        for number, (region, warps) in enumerate(zip(self.partitions.regions, self.partitionNumWarps)):
            arguments = ", ".join(map(writer.argument, region.blocks[0].args))
            body = writer.region(region, entry_arguments=False)
            text += f"{line}partition{number}({arguments}) num_warps({warps}) {body}"
        return f"{text} : {writer.function_type(types_of(captures), types_of(self.results))}"

    def verify_(self) -> None:
        require(self.defaultRegion.first_block, "needs a block in its default region")
        holder = self.partitionOpHolder
        only = holder.first_block and holder.first_block is holder.last_block and holder.block.first_op
        require(
            isinstance(only, WarpSpecializePartitionsOp), "needs its second region to hold the partitions"
        )
        count = len(self.partitions.regions)
        for name in ("partitionNumWarps", "warpGroupStartIds"):
            entries = getattr(self, name)
            require(entries is None or len(entries) == count, f"needs {count} entries in '{name}'")
        for warps in self.partitionNumWarps:
            require(warps > 0 and warps.bit_count() == 1, f"needs a power of two of warps, not {warps}")
        require(not enclosing(self, WarpSpecializeOp), "cannot stand inside another")
        require(threads_of(self).warps % 4 == 0, "needs a multiple of 4 warps")
