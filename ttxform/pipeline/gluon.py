"""The pipeline from Gluon's front-end IR to final TTGIR. The author chose the layouts and the schedule."""

from xdsl.ir import Operation

from ttxform.dialects import tt
from ttxform.dialects.encodings.markers import PendingEncoding
from ttxform.dialects.threads import has_layouts, target_of
from ttxform.ir.constants import splat_raw
from ttxform.ir.diagnostics import error_at
from ttxform.ir.types import TensorType, encoding_of
from ttxform.ir.walk import nested_ops
from ttxform.pipeline.config import Config
from ttxform.pipeline.steps import Step, step, when
from ttxform.releases import Pipeline
from ttxform.targets import parse_target


def _is_unfinished(op: Operation) -> bool:
    if isinstance(op, tt.FuncOp):
        return not op.is_public and not splat_raw(op.attributes.get("noinline"))
    return any(isinstance(encoding_of(value.type), PendingEncoding) for value in op.results)


def takes_gluon_pipeline(module: Operation, target: str | None = None) -> bool:
    """Whether all its tensors have encodings. They must be for `target`, if that is named."""
    if not has_layouts(module) or (own := target_of(module)) is None:
        return False
    types = (value.type for op in nested_ops(module) for value in (*op.operands, *op.results))
    if any(isinstance(given, TensorType) and given.encoding is None for given in types):
        return False
    if target and parse_target(target) != own:
        raise error_at(module, f"the module has layouts for {own}, not for {target}")
    return True


def is_gluon_source(module: Operation, from_front_end: bool = False) -> bool:
    """Whether it has layouts, but is no final TTGIR. A simple kernel does not show that by itself."""
    return has_layouts(module) and (from_front_end or any(map(_is_unfinished, nested_ops(module))))


def gluon_steps(config: Config) -> list[Step]:
    nvidia, release = config.target.is_nvidia, config.release
    return [
        step("gluon-inline"),
        step("gluon-infer-coalesced-encodings"),
        step("gluon-resolve-auto-encodings"),
        *when(nvidia, step("triton-nvidia-tma-lowering"), step("gluon-canonicalize")),
        step("sccp"),
        step("triton-loop-aware-cse"),
        step("gluon-canonicalize"),
        *when(not nvidia and release.has(Pipeline.GLUON_UNROLLING), step("triton-loop-unroll")),
        step("tritongpu-combine-tensor-select-and-if"),
        step("symbol-dce"),
        *when(nvidia and release.has(Pipeline.CGA_ASSIGNMENT), step("triton-nvidia-check-matmul-two-cta")),
        *when(
            not nvidia and release.has(Pipeline.WARP_PIPELINES),
            step("tritonamdgpu-warp-pipeline"),
            step("ttx-amd-number-warps"),
        ),
        step("ttx-fit-release"),
    ]
