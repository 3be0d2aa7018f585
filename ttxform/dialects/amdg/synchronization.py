"""Barriers, waits and scheduling hints. Nothing moves across those that have no effect trait."""

from __future__ import annotations

from xdsl.irdl import traits_def

from ttxform.dialects.threads import threads_of
from ttxform.dialects.ttg.memdesc_checks import verify_barrier
from ttxform.dialects.ttg.types import TOKEN, MemDescType
from ttxform.ir.attribute import KeywordAttr
from ttxform.ir.concurrency import AsyncWork, CompletesAsync, Rendezvous
from ttxform.ir.constraints import I1, I32
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import operand_def, result_def, typed_operand, var_operand_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import attr_prop, int_prop, opt_int_prop


class CondBarrierOp(Op):
    """Only threads whose operand is true take the barrier."""

    name = "amdg.cond_barrier"
    pred = operand_def(I1)
    traits = traits_def(Rendezvous())
    syntax = "$pred attr-dict"


class ClusterBarrierOp(Op):
    traits = traits_def(Rendezvous())
    syntax = "attr-dict"

    def verify_(self) -> None:
        require(threads_of(self).ctas > 1, "needs a cluster of two CTAs or more")


class ClusterBarrierArriveOp(ClusterBarrierOp):
    name = "amdg.cluster_barrier_arrive"


class ClusterBarrierWaitOp(ClusterBarrierOp):
    name = "amdg.cluster_barrier_wait"


class TokenWaitOp(Op):
    asyncToken = var_operand_def(TOKEN)
    retToken = result_def(TOKEN)
    syntax = "($asyncToken^)? attr-dict"


class AsyncWaitOp(TokenWaitOp):
    name = "amdg.async_wait"
    num_inst = int_prop()
    traits = traits_def(CompletesAsync(AsyncWork.COPY))


class AsyncTDMWaitOp(TokenWaitOp):
    name = "amdg.async_tdm_wait"
    num = int_prop()
    traits = traits_def(CompletesAsync(AsyncWork.TENSOR_DATA_MOVER))
    syntax = "$asyncToken attr-dict"


class AsyncTDMIntrinsicWaitOp(TokenWaitOp):
    name = "amdg.async_tdm_intrinsic_wait"
    count = int_prop()
    traits = traits_def(CompletesAsync(AsyncWork.TENSOR_DATA_MOVER))


class MemoryCounterWaitOp(Op):
    name = "amdg.memory_counter_wait"
    load = opt_int_prop()
    store = opt_int_prop()
    ds = opt_int_prop()
    traits = traits_def(CompletesAsync(AsyncWork.COPY))
    syntax = "oilist(`load` `(` $load `)` | `store` `(` $store `)` | `ds` `(` $ds `)`) attr-dict"


class MBarrierOp(Op):
    alloc = typed_operand(MemDescType)
    traits = traits_def(Effects(Effect.SHARED, reads="alloc", writes="alloc"), Rendezvous())

    def verify_(self) -> None:
        verify_barrier(self, self.alloc.type)
        require(getattr(self, "count", 1) >= 1, "needs a count of at least 1")


class InitBarrierOp(MBarrierOp):
    name = "amdg.init_barrier"
    count = int_prop()
    traits = traits_def(Effects(Effect.WRITE_SHARED, writes="alloc"))
    syntax = "$alloc `,` $count attr-dict `:` qualified(type($alloc))"


class WaitBarrierOp(MBarrierOp):
    name = "amdg.wait_barrier"
    phase = operand_def(I32)
    traits = traits_def(CompletesAsync(AsyncWork.COPY, AsyncWork.TENSOR_DATA_MOVER))
    syntax = "$alloc `,` $phase attr-dict `:` qualified(type($alloc))"


class ArriveBarrierOp(MBarrierOp):
    name = "amdg.arrive_barrier"
    count = int_prop()
    result = result_def(I32)
    syntax = "$alloc `,` $count attr-dict `:` qualified(type($alloc)) `->` type($result)"


class AsyncCopyMbarrierArriveOp(Op):
    name = "amdg.async_copy_mbarrier_arrive"
    barrier = typed_operand(MemDescType)
    traits = traits_def(Effects(Effect.SHARED, reads="barrier", writes="barrier"), Rendezvous())
    syntax = "$barrier attr-dict `:` qualified(type($barrier))"

    def verify_(self) -> None:
        verify_barrier(self, self.barrier.type)


class SchedHintVariant(KeywordAttr):
    name = "amdg.SchedHintVariant"
    keywords = ("none", "attention")


class InstructionSchedHintOp(Op):
    name = "amdg.instruction_sched_hint"
    variant: SchedHintVariant = attr_prop(SchedHintVariant)
    syntax = "attr-dict"
