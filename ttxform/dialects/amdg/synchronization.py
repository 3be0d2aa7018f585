"""Barriers, waits and scheduling hints. Nothing moves across those that have no effect trait."""

from __future__ import annotations

from xdsl.irdl import traits_def

from ttxform.dialects.ttg.types import TOKEN, MemDescType
from ttxform.ir.attribute import KeywordAttr
from ttxform.ir.constraints import I1, I32
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import operand_def, result_def, typed_operand, var_operand_def
from ttxform.ir.op import Op
from ttxform.ir.properties import attr_prop, int_prop, opt_int_prop


class CondBarrierOp(Op):
    """Only threads whose operand is true take the barrier."""

    name = "amdg.cond_barrier"
    pred = operand_def(I1)
    syntax = "$pred attr-dict"


class ClusterBarrierArriveOp(Op):
    name = "amdg.cluster_barrier_arrive"
    syntax = "attr-dict"


class ClusterBarrierWaitOp(Op):
    name = "amdg.cluster_barrier_wait"
    syntax = "attr-dict"


class TokenWaitOp(Op):
    asyncToken = var_operand_def(TOKEN)
    retToken = result_def(TOKEN)
    syntax = "($asyncToken^)? attr-dict"


class AsyncWaitOp(TokenWaitOp):
    name = "amdg.async_wait"
    num_inst = int_prop()


class AsyncTDMWaitOp(TokenWaitOp):
    name = "amdg.async_tdm_wait"
    num = int_prop()
    syntax = "$asyncToken attr-dict"


class AsyncTDMIntrinsicWaitOp(TokenWaitOp):
    name = "amdg.async_tdm_intrinsic_wait"
    count = int_prop()


class MemoryCounterWaitOp(Op):
    name = "amdg.memory_counter_wait"
    load = opt_int_prop()
    store = opt_int_prop()
    ds = opt_int_prop()
    syntax = "oilist(`load` `(` $load `)` | `store` `(` $store `)` | `ds` `(` $ds `)`) attr-dict"


class MBarrierOp(Op):
    alloc = typed_operand(MemDescType)
    traits = traits_def(Effects(Effect.SHARED))


class InitBarrierOp(MBarrierOp):
    name = "amdg.init_barrier"
    count = int_prop()
    traits = traits_def(Effects(Effect.WRITE_SHARED))
    syntax = "$alloc `,` $count attr-dict `:` qualified(type($alloc))"


class WaitBarrierOp(MBarrierOp):
    name = "amdg.wait_barrier"
    phase = operand_def(I32)
    syntax = "$alloc `,` $phase attr-dict `:` qualified(type($alloc))"


class ArriveBarrierOp(MBarrierOp):
    name = "amdg.arrive_barrier"
    count = int_prop()
    result = result_def(I32)
    syntax = "$alloc `,` $count attr-dict `:` qualified(type($alloc)) `->` type($result)"


class AsyncCopyMbarrierArriveOp(Op):
    name = "amdg.async_copy_mbarrier_arrive"
    barrier = typed_operand(MemDescType)
    traits = traits_def(Effects(Effect.SHARED))
    syntax = "$barrier attr-dict `:` qualified(type($barrier))"


class SchedHintVariant(KeywordAttr):
    name = "amdg.SchedHintVariant"
    keywords = ("none", "attention")


class InstructionSchedHintOp(Op):
    name = "amdg.instruction_sched_hint"
    variant: SchedHintVariant = attr_prop(SchedHintVariant)
    syntax = "attr-dict"
