"""What a module must hold for one of Triton's passes to change more than its dead ops and constants.

Most kernels need none of the passes that are not native, and so no hand-over at all.
"""

from collections.abc import Callable
from functools import cached_property

from ttxform.analysis.pipelining import invites_pipelining
from ttxform.dialects import scf, tt
from ttxform.dialects.builtin import ModuleOp, inherited_int
from ttxform.ir.walk import nested_ops

_PIPELINER_MARKS = {"tt.num_stages", "tt.latency", "tt.self_latency", "loop.stage", "tt.warp_specialize"}


class Census:
    def __init__(self, module: ModuleOp) -> None:
        self.module = module
        self.ops = nested_ops(module)
        self.names = {op.name for op in self.ops}

    def has(self, *prefixes: str) -> bool:
        return any(name.startswith(prefixes) for name in self.names)

    @cached_property
    def marks(self) -> set[str]:
        return {name for op in self.ops for name in op.attributes}

    def in_a_loop(self, *prefixes: str) -> bool:
        loops = [op for op in self.ops if isinstance(op, scf.LoopOp)] if self.has(*prefixes) else []
        return any(op.name.startswith(prefixes) for loop in loops for op in nested_ops(loop))


def _several_ctas(census: Census) -> bool:
    return inherited_int(census.module, "ttg.num-ctas") not in (None, 1)


def _pipelined_loop(census: Census) -> bool:
    return bool(census.marks & _PIPELINER_MARKS) or any(
        invites_pipelining(op)
        for loop in census.ops
        if isinstance(loop, scf.LoopOp)
        for op in nested_ops(loop)
    )


def _specialized_loop(census: Census) -> bool:
    return "tt.warp_specialize" in census.marks


def _tensor_memory(census: Census) -> bool:
    return census.has("ttng.tmem_", "ttng.tc_gen5_")


def _descriptors(census: Census) -> bool:
    signatures = [op.function_type for op in census.ops if isinstance(op, tt.FuncOp)]
    taken = any(
        isinstance(given, tt.TensorDescType) for signature in signatures for given in signature.inputs
    )
    return taken or census.has("tt.descriptor_", "tt.make_tensor_descriptor")


_NEEDS: dict[str, Callable[[Census], bool]] = {
    "triton-nvidia-gpu-assign-cga-layouts": _several_ctas,
    "triton-nvidia-gpu-optimize-cta-locality": _several_ctas,
    "triton-nvidia-gpu-plan-cta": _several_ctas,
    "tritongpu-fuse-nested-loops": lambda census: bool(census.marks & {"tt.flatten", "ttg.always-fuse"}),
    "nvgpu-warp-specialization": _specialized_loop,
    "tritongpu-automatic-warp-specialization": _specialized_loop,
    "tritongpu-optimize-partition-warps": lambda census: census.has("ttg.warp_specialize"),
    "tritongpu-assign-latencies": _pipelined_loop,
    "tritongpu-schedule-loops": _pipelined_loop,
    "tritongpu-pipeline": _pipelined_loop,
    "tritongpu-prefetch": lambda census: census.in_a_loop("tt.dot"),
    "tritongpu-hoist-tmem-alloc": _tensor_memory,
    "tritongpu-promote-lhs-to-tmem": _tensor_memory,
    "triton-nvidia-gpu-remove-tmem-tokens": _tensor_memory,
    "triton-nvidia-optimize-tmem-layouts": _tensor_memory,
    "triton-nvidia-tmem-load-reduce": _tensor_memory,
    "triton-nvidia-interleave-tmem": _tensor_memory,
    "triton-nvidia-mma-lowering": _tensor_memory,
    "triton-nvidia-gpu-lower-clc": lambda census: census.has("ttng.clc_"),
    "triton-nvidia-gpu-hoist-mbarrier-lifecycle": lambda census: census.in_a_loop("ttng.init_barrier"),
    "tritonamdgpu-optimize-descriptor-encoding": _descriptors,
    "tritonamdgpu-convert-tensor-ops": _descriptors,
    "tritonamdgpu-schedule-loops": _pipelined_loop,
    "tritonamdgpu-pipeline": _pipelined_loop,
    "tritonamdgpu-coalesce-async-copy": lambda census: census.has("ttg.async_copy_global_to_local"),
    "tritonamdgpu-in-thread-transpose": lambda census: census.has("ttg.local_load"),
    "tritonamdgpu-move-up-prologue-loads": lambda census: "amd.pipeliner_part" in census.marks,
    "tritonamdgpu-block-pingpong": lambda census: census.in_a_loop("tt.dot"),
    "tritonamdgpu-optimize-buffer-op-ptr": lambda census: census.in_a_loop("amdg.buffer_"),
    "tritonamdgpu-prepare-if-combining": lambda census: (
        sum(isinstance(op, scf.IfOp) for op in census.ops) > 1
    ),
}


def may_change(name: str, census: Census) -> bool:
    return name not in _NEEDS or _NEEDS[name](census)
