"""Barriers and waits, which have no effect trait: nothing moves across them. And the pipeliner's marks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.scf import require_same_types
from ttxform.dialects.ttg.types import TOKEN
from ttxform.ir.concurrency import AsyncWork, Barrier, CompletesAsync
from ttxform.ir.constraints import I1, INDEX, INT, any_of
from ttxform.ir.fields import operand_def, region_def, result_def, var_operand_def, var_result_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import int_prop
from ttxform.ir.traits import IsTerminator, Pure, SingleBlock, Within
from ttxform.releases import Release, Spelling

if TYPE_CHECKING:
    from ttxform.ir.op_text import Reader, Writer

BARRIER_SPACES = {"local": 1, "global_read": 2, "global_write": 4, "tensor_read": 8, "tensor_write": 16}
BARRIER_SPACE_SETS = {"none": 0, "all": 31}


class AsyncWaitOp(Op):
    """Waits until at most `num` groups of copies are pending."""

    name = "ttg.async_wait"
    asyncToken = var_operand_def(TOKEN)
    num = int_prop()
    retToken = result_def(TOKEN)
    traits = traits_def(CompletesAsync(AsyncWork.COPY))
    syntax = "($asyncToken^)? attr-dict"


class AsyncCommitGroupOp(Op):
    name = "ttg.async_commit_group"
    inputTokens = var_operand_def(TOKEN)
    asyncToken = result_def(TOKEN)
    syntax = "(`tokens` $inputTokens^)? attr-dict"


class BarrierOp(Op):
    """`addrSpace` is a bit mask of `BARRIER_SPACES`: the accesses that are complete after it."""

    name = "ttg.barrier"
    addrSpace = int_prop()
    traits = traits_def(Barrier())

    @classmethod
    def read(cls, reader: Reader) -> Op:
        if reader.op_name == cls.name:
            op = cls(addrSpace=reader.bit_set(BARRIER_SPACES | BARRIER_SPACE_SETS))
        else:
            op = cls.create()
        op.add_attributes(reader.optional_dictionary())
        return op

    def modernize(self, reader: Reader) -> None:
        if reader.op_name != self.name:
            self.addrSpace = BARRIER_SPACES["local"]

    def name_in(self, release: Release) -> str:
        """Picks one of 3.6's two barriers: that for shared memory, or that for everything."""
        if release.has(Spelling.BARRIER_SPACES):
            return self.name
        return "ttg.local_barrier" if self.addrSpace == BARRIER_SPACES["local"] else "gpu.barrier"

    def properties_in(self, release: Release) -> dict[str, Attribute]:
        return self.properties if release.has(Spelling.BARRIER_SPACES) else {}

    def write(self, writer: Writer) -> str:
        if not writer.release.has(Spelling.BARRIER_SPACES):
            return writer.attribute_dictionary(self)
        whole = [word for word, bits in BARRIER_SPACE_SETS.items() if bits == self.addrSpace]
        words = whole or [word for word, bit in BARRIER_SPACES.items() if bit & self.addrSpace]
        # Triton neither writes nor reads other attributes here.
        return f" {'|'.join(words)}"

    def verify_(self) -> None:
        require(0 <= self.addrSpace <= BARRIER_SPACE_SETS["all"], "has an unknown address space")


class PredicateStageOp(Op):
    name = "ttg.predicate_stage"
    iv = operand_def(any_of(INT, INDEX))
    ub = operand_def()
    step = operand_def()
    maxStage = int_prop()
    stage = int_prop()
    result = result_def(I1)
    traits = traits_def(Pure())
    syntax = """$iv `,` $ub `,` $step `maxStage` $maxStage `stage` $stage attr-dict `:`
        type($iv) `->` type($result)"""

    def verify_(self) -> None:
        require_same_types([self.ub, self.step], "a bound and a step", [self.iv, self.iv], "a counter")


class MaskOp(Op):
    name = "ttg.mask"
    pred = operand_def(I1)
    outputs = var_result_def()
    region = region_def()
    traits = traits_def(SingleBlock())


class MaskReturnOp(Op):
    name = "ttg.mask.return"
    values = var_operand_def()
    traits = traits_def(IsTerminator(), Pure(), Within("ttg.mask"))
    syntax = "$values attr-dict `:` type($values)"
