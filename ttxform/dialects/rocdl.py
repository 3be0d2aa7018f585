"""The scheduling ops of MLIR's `rocdl` that Triton's AMD passes leave in TTGIR. Nothing moves across them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.declaration import OwnDialect
from ttxform.ir.attribute import Interned
from ttxform.ir.concurrency import Barrier
from ttxform.ir.constants import int_attr, splat_raw
from ttxform.ir.constraints import INT
from ttxform.ir.fields import result_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import attr_prop, int_prop
from ttxform.ir.traits import Pure
from ttxform.ir.types import i16
from ttxform.releases import Release, Spelling

if TYPE_CHECKING:
    from ttxform.ir.attribute_reader import AttributeReader
    from ttxform.ir.attribute_writer import AttributeWriter
    from ttxform.ir.op_text import Parts, Reader, Writer

_GROUP_NAMES = """non_mem_non_sideeffect valu salu mfma_wmma all_vmem vmem_read vmem_write all_ds
    ds_read ds_write transcendental ldsdma"""
INSTRUCTION_GROUPS = {word: 1 << bit for bit, word in enumerate(_GROUP_NAMES.split())}
_ALL_GROUPS = sum(INSTRUCTION_GROUPS.values())
_GROUP_SETS = {"none": 0, "all": _ALL_GROUPS}


class SchedGroupMask(Interned):
    """A set of `INSTRUCTION_GROUPS`."""

    name = "rocdl.sched_group_mask"
    bits: int

    @classmethod
    def read(cls, reader: AttributeReader) -> Interned:
        reader.saw_spelling(Spelling.NAMED_SCHEDULING_MASKS)
        return cls(reader.bit_set(INSTRUCTION_GROUPS | _GROUP_SETS))

    def write(self, writer: AttributeWriter) -> str:
        whole = [word for word, bits in _GROUP_SETS.items() if bits == self.bits]
        return "|".join(whole or [word for word, bit in INSTRUCTION_GROUPS.items() if bit & self.bits])

    def spell(self, writer: AttributeWriter) -> str:
        return f"#rocdl<sched_group_mask {self.write(writer)}>"

    def verify(self) -> None:
        require(0 <= self.bits <= _ALL_GROUPS, "has a mask with unknown instruction groups")


class SetPrioOp(Op):
    name = "rocdl.s.setprio"
    priority = int_prop(i16)
    syntax = "$priority attr-dict"


class SBarrierOp(Op):
    name = "rocdl.s.barrier"
    traits = traits_def(Barrier())
    syntax = "attr-dict"


class IglpOptOp(Op):
    name = "rocdl.iglp.opt"
    variant = int_prop()
    syntax = "$variant attr-dict"


class ThreadIdXOp(Op):
    name = "rocdl.workitem.id.x"
    res = result_def(INT)
    traits = traits_def(Pure())
    syntax = "attr-dict `:` type($res)"


class SchedulingBarrierOp(Op):
    """Up to 3.8 the mask was written as a number."""

    mask: SchedGroupMask = attr_prop(SchedGroupMask)

    @staticmethod
    def read_mask(reader: Reader, parts: Parts) -> None:
        named = reader.peek_identifier()
        parts.attributes["mask"] = SchedGroupMask.read(reader) if named else int_attr(reader.integer())

    def write_mask(self, writer: Writer) -> str:
        named = writer.release.has(Spelling.NAMED_SCHEDULING_MASKS)
        return f" {self.mask.write(writer) if named else self.mask.bits}"

    def modernize(self, reader: Reader) -> None:
        if (bits := splat_raw(self.properties.get("mask"))) is not None:
            reader.saw_spelling(Spelling.NAMED_SCHEDULING_MASKS.earlier)
            self.mask = SchedGroupMask(bits)

    def properties_in(self, release: Release) -> dict[str, Attribute]:
        return self.properties | (
            {} if release.has(Spelling.NAMED_SCHEDULING_MASKS) else {"mask": int_attr(self.mask.bits)}
        )


class SchedBarrierOp(SchedulingBarrierOp):
    name = "rocdl.sched.barrier"
    syntax = "custom<mask>($mask) attr-dict"


class SchedGroupBarrierOp(SchedulingBarrierOp):
    name = "rocdl.sched.group.barrier"
    size = int_prop()
    groupId = int_prop()
    syntax = "custom<mask>($mask) `,` $size `,` $groupId attr-dict"


ROCDL = OwnDialect("rocdl")
