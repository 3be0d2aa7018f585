"""Synchronizing the CTAs of a cluster, and taking over the work of a cluster that has not started."""

from xdsl.irdl import traits_def

from ttxform.dialects.threads import threads_of
from ttxform.dialects.tt.functions import FuncOp
from ttxform.dialects.tt.program import PROGRAM_AXES
from ttxform.dialects.tt.types import TRITON_TENSOR
from ttxform.dialects.ttg.memdesc_checks import is_plain_vector
from ttxform.dialects.ttg.types import MemDescType
from ttxform.dialects.ttng.barrier_checks import verify_barrier_of_each_cta
from ttxform.ir.concurrency import AsyncWork, Barrier, Rendezvous, StartsAsync
from ttxform.ir.constraints import I1, I32, exactly
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import operand_def, result_def, tensor_result, typed_operand
from ttxform.ir.op import Op, require
from ttxform.ir.properties import bool_prop, enum_prop
from ttxform.ir.traits import Pure
from ttxform.ir.types import TensorType, i64, int_type
from ttxform.ir.walk import enclosing

_RESPONSE = exactly(int_type(128))


class ClusterOp(Op):
    syntax = "attr-dict"

    def verify_(self) -> None:
        require(threads_of(self).ctas > 1, "needs a cluster of two CTAs or more")


class FenceMBarrierInitReleaseClusterOp(ClusterOp):
    name = "ttng.fence_mbarrier_init_release_cluster"
    traits = traits_def(Rendezvous())


class ClusterBarrierOp(ClusterOp):
    name = "ttng.cluster_barrier"
    relaxed = bool_prop(default=False)
    traits = traits_def(Barrier())

    def verify_(self) -> None:
        super().verify_()
        function = enclosing(self, FuncOp)
        require(function and function.is_public, "must stand in a kernel, not in a function that it calls")


class ClusterArriveOp(Op):
    name = "ttng.cluster_arrive"
    relaxed = bool_prop()
    traits = traits_def(Rendezvous())
    syntax = "attr-dict"


class ClusterWaitOp(Op):
    name = "ttng.cluster_wait"
    traits = traits_def(Rendezvous())
    syntax = "attr-dict"


class CLCTryCancelSyncOp(Op):
    name = "ttng.clc_try_cancel_sync"
    response = tensor_result(TRITON_TENSOR)
    syntax = "attr-dict `:` type($response)"

    def verify_(self) -> None:
        require(self.response.type.with_encoding(None) is TensorType(i64, (2,)), "gives a tensor of two i64")


def _verify_response(buffer: MemDescType) -> None:
    fits = buffer.element_type == i64 and buffer.dims == (2,) and is_plain_vector(buffer)
    require(fits, "needs a whole buffer of two i64 for the response, without a swizzle")
    require(not any(map(any, buffer.encoding.cga)), "needs a copy of the response in every CTA")


class CLCTryCancelOp(Op):
    name = "ttng.clc_try_cancel"
    result = typed_operand(MemDescType)
    mbarrier = typed_operand(MemDescType)
    traits = traits_def(
        Effects(Effect.WRITE_SHARED, writes="result mbarrier"), StartsAsync(AsyncWork.BULK_LOAD)
    )
    syntax = "$result `,` $mbarrier attr-dict `:` qualified(type($result)) `,` qualified(type($mbarrier))"

    def verify_(self) -> None:
        _verify_response(self.result.type)
        verify_barrier_of_each_cta(self, self.mbarrier.type)


class CLCLoadResultOp(Op):
    name = "ttng.clc_load_result"
    src = typed_operand(MemDescType)
    clcResult = result_def(_RESPONSE)
    traits = traits_def(Effects(Effect.READ_SHARED, reads="src"))
    syntax = "$src attr-dict `:` qualified(type($src)) `->` type($clcResult)"

    def verify_(self) -> None:
        _verify_response(self.src.type)


class CLCIsCanceledOp(Op):
    name = "ttng.clc_is_canceled"
    clcResult = operand_def(_RESPONSE)
    is_canceled = result_def(I1)
    traits = traits_def(Pure())
    syntax = "$clcResult attr-dict `:` type($clcResult) `->` type($is_canceled)"


class CLCGetProgramIdOp(Op):
    name = "ttng.clc_get_program_id"
    clcResult = operand_def(_RESPONSE)
    dim = enum_prop(PROGRAM_AXES)
    result = result_def(I32)
    traits = traits_def(Pure())
    syntax = "$clcResult `,` $dim attr-dict `:` type($clcResult) `->` type($result)"
