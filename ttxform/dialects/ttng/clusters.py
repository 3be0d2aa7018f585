"""Synchronizing the CTAs of a cluster, and taking over the work of a cluster that has not started."""

from xdsl.irdl import traits_def

from ttxform.dialects.tt.program import PROGRAM_AXES
from ttxform.dialects.tt.types import TRITON_TENSOR
from ttxform.dialects.ttg.types import MemDescType
from ttxform.ir.constraints import I1, I32, exactly
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import operand_def, result_def, tensor_result, typed_operand
from ttxform.ir.op import Op
from ttxform.ir.properties import bool_prop, enum_prop
from ttxform.ir.traits import Pure
from ttxform.ir.types import int_type

_RESPONSE = exactly(int_type(128))


class FenceMBarrierInitReleaseClusterOp(Op):
    name = "ttng.fence_mbarrier_init_release_cluster"
    syntax = "attr-dict"


class ClusterBarrierOp(Op):
    name = "ttng.cluster_barrier"
    relaxed = bool_prop(default=False)
    syntax = "attr-dict"


class ClusterArriveOp(Op):
    name = "ttng.cluster_arrive"
    relaxed = bool_prop()
    syntax = "attr-dict"


class ClusterWaitOp(Op):
    name = "ttng.cluster_wait"
    syntax = "attr-dict"


class CLCTryCancelSyncOp(Op):
    name = "ttng.clc_try_cancel_sync"
    response = tensor_result(TRITON_TENSOR)
    syntax = "attr-dict `:` type($response)"


class CLCTryCancelOp(Op):
    name = "ttng.clc_try_cancel"
    result = typed_operand(MemDescType)
    mbarrier = typed_operand(MemDescType)
    traits = traits_def(Effects(Effect.WRITE_SHARED))
    syntax = "$result `,` $mbarrier attr-dict `:` qualified(type($result)) `,` qualified(type($mbarrier))"


class CLCLoadResultOp(Op):
    name = "ttng.clc_load_result"
    src = typed_operand(MemDescType)
    clcResult = result_def(_RESPONSE)
    traits = traits_def(Effects(Effect.READ_SHARED))
    syntax = "$src attr-dict `:` qualified(type($src)) `->` type($clcResult)"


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
