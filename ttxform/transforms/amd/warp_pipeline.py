"""Gluon's `warp_pipeline_stage`: the front end ends each stage with a marker, and the lowering wants regions.

Barriers and waits stand between stages. The lowering puts half of the warps one stage behind the others.
"""

from dataclasses import dataclass
from typing import NamedTuple

from xdsl.ir import Attribute, Block, Operation, Region

from ttxform.dialects import amdg, scf, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.concurrency import Barrier
from ttxform.ir.constants import UNIT, string_attr
from ttxform.ir.diagnostics import error_at
from ttxform.ir.effects import is_effect_free
from ttxform.ir.types import TensorType
from ttxform.ir.values import types_of
from ttxform.ir.walk import block_ops, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass

_BORDER, _STAGE, _PRIORITY, _EMPTY, _PIPELINED = (
    f"triton.warp_pipeline.{word}"
    for word in ("border", "stage", "priority", "empty_cluster", "pipelined_for")
)


class _Stage(NamedTuple):
    ops: list[Operation]
    border: Operation | None


def _stands_between(op: Operation) -> bool:
    return isinstance(op, ttg.AsyncWaitOp | amdg.TokenWaitOp) or op.get_trait(Barrier) is not None


def _is_scalar_step(op: Operation) -> bool:
    """Such as the arithmetic that unrolling puts between the last stage of one copy and the next."""
    scalar = not any(isinstance(value.type, TensorType) for value in (*op.operands, *op.results))
    return scalar and not op.regions and is_effect_free(op)


def _stages(ops: list[Operation]) -> list[_Stage]:
    stages, current = list[_Stage](), list[Operation]()
    for op in ops:
        if _BORDER in op.attributes:
            stages.append(_Stage(current, op))
            current = []
        elif isinstance(op, scf.LoopOp):
            raise error_at(
                op, "a stage of a warp pipeline cannot hold a loop; put the stages inside the loop"
            )
        elif not _stands_between(op):
            current.append(op)
        elif all(map(_is_scalar_step, current)) and not any(x.owner in current for x in op.operands):
            for step in reversed(current):
                Rewriter(step).move_after(step, op)
        else:
            raise error_at(
                op, f"a stage of a warp pipeline cannot hold '{op.name}'; put it between two stages"
            )
    return [*stages, _Stage(current, None)] if current else stages


def _enclose(stage: _Stage) -> None:
    ops, border = stage
    marks: dict[str, Attribute] = {_STAGE: string_attr("last_cluster")}
    if border is not None:
        marks = {_STAGE: border.attributes.pop(_BORDER)}
        if _PRIORITY in border.attributes:
            marks[_PRIORITY] = border.attributes.pop(_PRIORITY)
        if ops:
            Rewriter(border).erase(border)
        else:
            border.attributes[_EMPTY], ops = UNIT, [border]
    inside = {inner for op in ops for inner in (op, *nested_ops(op))}
    leaving = {
        result: uses
        for op in ops
        for result in op.results
        if (uses := [use for use in result.uses if use.operation not in inside])
    }
    rewriter, end = Rewriter(ops[0]), scf.YieldOp(list(leaving))
    region = scf.ExecuteRegionOp(type=types_of(leaving), regions=[Region(Block([end]))], no_inline=True)
    rewriter.insert(region).attributes.update(marks)
    for op in ops:
        rewriter.move_before(op, end)
    for result, uses in zip(region.results, leaving.values()):
        for use in uses:
            use.operation.operands[use.index] = result


def _unrolled_run(ops: list[Operation]) -> list[Operation]:
    """Outside a loop, the first stage reaches back to a loop, a barrier or a wait."""
    borders = [number for number, op in enumerate(ops) if _BORDER in op.attributes]
    start = borders[0]
    while start and not isinstance(ops[start - 1], scf.LoopOp) and not _stands_between(ops[start - 1]):
        start -= 1
    return ops[start : borders[-1] + 1]


@dataclass(frozen=True)
class WarpPipeline(Pass):
    """Encloses each stage of a Gluon kernel's warp pipeline in an `scf.execute_region`."""

    name = "tritonamdgpu-warp-pipeline"

    def run(self, module: ModuleOp) -> None:
        borders = [op for op in nested_ops(module) if _BORDER in op.attributes]
        for block, border in {op.parent: op for op in borders if op.parent}.items():
            holder, ops = block.parent_op(), block_ops(block)[:-1]
            stages = _stages(ops if isinstance(holder, scf.ForOp) else _unrolled_run(ops))
            if len(stages) < 2:
                raise error_at(border, "a warp pipeline needs two stages or more")
            for stage in stages:
                _enclose(stage)
            if isinstance(holder, scf.ForOp):
                holder.attributes[_PIPELINED] = UNIT
