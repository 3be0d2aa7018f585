"""Fences, and barriers that live in shared memory."""

from xdsl.irdl import traits_def

from ttxform.dialects.encodings import layout_of
from ttxform.dialects.threads import threads_of
from ttxform.dialects.tt.types import TRITON_TENSOR
from ttxform.dialects.ttg.memdesc_checks import (
    allocation_layout,
    require_mutable,
    require_one_shared_buffer,
    require_same_elements,
    verify_barrier,
)
from ttxform.dialects.ttg.types import MEMDESC, MemDescType
from ttxform.dialects.ttg.warps import WarpSpecializeOp
from ttxform.dialects.ttng.barrier_checks import verify_barrier_of_each_cta, verify_from_cta
from ttxform.ir.concurrency import AsyncWork, CompletesAsync, ProxyFence, Rendezvous, StartsAsync
from ttxform.ir.constraints import I1, I32
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import operand_def, opt_operand_def, tensor_operand, typed_operand, var_operand_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import bool_prop, int_prop, opt_int_prop, unit_prop
from ttxform.ir.types import bit_width
from ttxform.ir.walk import enclosing
from ttxform.linear import bits_of


class FenceAsyncSharedOp(Op):
    name = "ttng.fence_async_shared"
    bCluster = bool_prop()
    traits = traits_def(ProxyFence())
    syntax = "attr-dict"


class MBarrierOp(Op):
    alloc = typed_operand(MemDescType)
    traits = traits_def(Effects(Effect.WRITE_SHARED, writes="alloc"), Rendezvous())

    def verify_(self) -> None:
        verify_barrier(self, self.alloc.type)


class InitBarrierOp(MBarrierOp):
    name = "ttng.init_barrier"
    count = int_prop()
    syntax = "$alloc `,` $count attr-dict `:` qualified(type($alloc))"

    def verify_(self) -> None:
        super().verify_()
        require(self.count >= 1, "needs a count of at least 1")
        require(
            not enclosing(self, WarpSpecializeOp) or threads_of(self).ctas == self.alloc.type.size,
            "cannot set up a barrier that CTAs share inside ttg.warp_specialize",
        )


class InvalBarrierOp(MBarrierOp):
    name = "ttng.inval_barrier"
    syntax = "$alloc attr-dict `:` qualified(type($alloc))"


class BarrierExpectOp(MBarrierOp):
    name = "ttng.barrier_expect"
    pred = operand_def(I1)
    size = int_prop()
    fromCTA = opt_int_prop()
    syntax = "$alloc `,` $size attr-dict `,` $pred `:` qualified(type($alloc))"

    def verify_(self) -> None:
        super().verify_()
        verify_from_cta(self, self.alloc.type, self.fromCTA)


class WaitBarrierOp(MBarrierOp):
    name = "ttng.wait_barrier"
    phase = operand_def(I32)
    pred = opt_operand_def(I1)
    deps = var_operand_def(MEMDESC)
    traits = traits_def(
        Effects(Effect.SHARED, reads="alloc", writes="alloc"),
        CompletesAsync(AsyncWork.BULK_LOAD, AsyncWork.TENSOR_MEMORY_DOT, AsyncWork.COPY),
    )
    syntax = """$alloc `,` $phase (`,` $pred^)? (`deps` $deps^)? attr-dict `:`
        qualified(type($alloc)) (`,` type($deps)^)?"""


class ArriveBarrierOp(MBarrierOp):
    name = "ttng.arrive_barrier"
    pred = opt_operand_def(I1)
    count = int_prop()
    fromCTA = opt_int_prop()
    ctaMask = opt_int_prop()
    multicastCTA = opt_int_prop()
    traits = traits_def(Effects(Effect.SHARED, reads="alloc", writes="alloc"))
    syntax = "$alloc `,` $count (`,` $pred^)? attr-dict `:` qualified(type($alloc))"

    def verify_(self) -> None:
        super().verify_()
        ctas = threads_of(self).ctas
        require(self.count >= 1, "needs a count of at least 1")
        verify_from_cta(self, self.alloc.type, self.fromCTA)
        if self.multicastCTA:
            require(
                0 < self.multicastCTA < ctas,
                f"cannot multicast with the mask {self.multicastCTA} to {ctas} CTAs",
            )
            require(self.fromCTA in (None, ctas - 1), "cannot combine fromCTA with multicastCTA")
            verify_barrier_of_each_cta(self, self.alloc.type)


class AsyncCopyMbarrierArriveOp(Op):
    name = "ttng.async_copy_mbarrier_arrive"
    barrier = typed_operand(MemDescType)
    noIncrement = unit_prop()
    traits = traits_def(Effects(Effect.WRITE_SHARED, writes="barrier"), Rendezvous())
    syntax = "$barrier attr-dict `:` qualified(type($barrier))"

    def verify_(self) -> None:
        verify_barrier(self, self.barrier.type)


class AsyncSharedStoreOp(Op):
    name = "ttng.async_shared_store"
    src = tensor_operand(TRITON_TENSOR)
    dst = typed_operand(MemDescType)
    mbarrier = typed_operand(MemDescType)
    traits = traits_def(Effects(Effect.WRITE_SHARED, writes="dst mbarrier"), StartsAsync(AsyncWork.BULK_LOAD))
    syntax = """$src `,` $dst `,` $mbarrier attr-dict `:`
        type($src) `->` qualified(type($dst)) `,` qualified(type($mbarrier))"""

    def verify_(self) -> None:
        tensor, buffer = self.src.type, self.dst.type
        require(threads_of(self).ctas > 1, "needs a cluster of two CTAs or more")
        require_mutable(buffer)
        require_one_shared_buffer(buffer)
        require_same_elements(tensor, buffer)
        verify_barrier(self, self.mbarrier.type)
        word = allocation_layout(buffer).offset[: len(bits_of(32 // bit_width(tensor)))]
        held = layout_of(tensor).map(allocation_layout(buffer).shape, lambda basis: basis).register
        whole = bit_width(tensor) << len(word) >= 32 and set(word) <= set(held)
        require(whole, "needs layouts that let each thread store 32 bits at once")
