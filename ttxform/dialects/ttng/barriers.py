"""Fences, and barriers that live in shared memory."""

from xdsl.irdl import traits_def

from ttxform.dialects.tt.types import TRITON_TENSOR
from ttxform.dialects.ttg.types import MEMDESC, MemDescType
from ttxform.ir.constraints import I1, I32
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import operand_def, opt_operand_def, tensor_operand, typed_operand, var_operand_def
from ttxform.ir.op import Op
from ttxform.ir.properties import bool_prop, int_prop, opt_int_prop, unit_prop


class FenceAsyncSharedOp(Op):
    name = "ttng.fence_async_shared"
    bCluster = bool_prop()
    syntax = "attr-dict"


class MBarrierOp(Op):
    alloc = typed_operand(MemDescType)
    traits = traits_def(Effects(Effect.WRITE_SHARED))


class InitBarrierOp(MBarrierOp):
    name = "ttng.init_barrier"
    count = int_prop()
    syntax = "$alloc `,` $count attr-dict `:` qualified(type($alloc))"


class InvalBarrierOp(MBarrierOp):
    name = "ttng.inval_barrier"
    syntax = "$alloc attr-dict `:` qualified(type($alloc))"


class BarrierExpectOp(MBarrierOp):
    name = "ttng.barrier_expect"
    pred = operand_def(I1)
    size = int_prop()
    fromCTA = opt_int_prop()
    syntax = "$alloc `,` $size attr-dict `,` $pred `:` qualified(type($alloc))"


class WaitBarrierOp(MBarrierOp):
    name = "ttng.wait_barrier"
    phase = operand_def(I32)
    pred = opt_operand_def(I1)
    deps = var_operand_def(MEMDESC)
    traits = traits_def(Effects(Effect.SHARED))
    syntax = """$alloc `,` $phase (`,` $pred^)? (`deps` $deps^)? attr-dict `:`
        qualified(type($alloc)) (`,` type($deps)^)?"""


class ArriveBarrierOp(MBarrierOp):
    name = "ttng.arrive_barrier"
    pred = opt_operand_def(I1)
    count = int_prop()
    fromCTA = opt_int_prop()
    ctaMask = int_prop(default=0)
    multicastCTA = int_prop(default=0)
    traits = traits_def(Effects(Effect.SHARED))
    syntax = "$alloc `,` $count (`,` $pred^)? attr-dict `:` qualified(type($alloc))"


class AsyncCopyMbarrierArriveOp(Op):
    name = "ttng.async_copy_mbarrier_arrive"
    barrier = typed_operand(MemDescType)
    noIncrement = unit_prop()
    traits = traits_def(Effects(Effect.WRITE_SHARED))
    syntax = "$barrier attr-dict `:` qualified(type($barrier))"


class AsyncSharedStoreOp(Op):
    name = "ttng.async_shared_store"
    src = tensor_operand(TRITON_TENSOR)
    dst = typed_operand(MemDescType)
    mbarrier = typed_operand(MemDescType)
    traits = traits_def(Effects(Effect.WRITE_SHARED))
    syntax = """$src `,` $dst `,` $mbarrier attr-dict `:`
        type($src) `->` qualified(type($dst)) `,` qualified(type($mbarrier))"""
