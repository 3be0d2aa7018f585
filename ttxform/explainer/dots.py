"""Each dot: the instruction that runs it, and why not a better one."""

from math import prod
from typing import Any

from xdsl.ir import Attribute, Operation, SSAValue

from ttxform.analysis.matrix_cores import Instruction, choose_dot_mfma, choose_wmma
from ttxform.analysis.tensor_cores import (
    Mma,
    MmaChoice,
    choose_mma,
    choose_scaled_mma,
    instructions_of,
    shape_per_cta,
)
from ttxform.dialects import tt, ttg
from ttxform.dialects.encodings import MmaEncoding, NVMMASharedEncoding, layout_of
from ttxform.dialects.threads import threads_of
from ttxform.explainer.findings import Cause, Finding, Kind, Severity
from ttxform.ir.traits import Dot, SharedMemoryDot, TensorMemoryDot
from ttxform.ir.walk import find_all, nested_ops
from ttxform.targets import Target

Obstacles = dict[Attribute, list[Cause]]
"""By the location of the dot."""

_SCALAR = "scalar multiply-adds"
_INSTRUCTIONS = {"ttg.nvidia_mma": str(Mma.SYNC), "ttg.amd_mfma": "mfma", "ttg.amd_wmma": "wmma"}
# Rough multiply-adds in the time of one instruction, to rank a dot among other findings.
_SYNC_SPEED = 2048
_ROOMY = 128


def _causes(choice: MmaChoice, scaled: bool) -> list[Cause]:
    code, what = ("scaled-in-registers", "scaled ") if scaled else ("no-instruction", "")
    merged: dict[Any, list[str]] = {}
    for mma, obstacle in choice.obstacles:
        merged.setdefault(obstacle, []).append(str(mma))
    return [
        Cause(code, f"no {what}{' or '.join(names)}: {obstacle.reason}", cure=obstacle.cure)
        for obstacle, names in merged.items()
    ]


def _amd_causes(dot: tt.DotOp, target: Target) -> list[Cause]:
    a, b, c = (value.type.element_type for value in (dot.a, dot.b, dot.c))

    def instruction(*sizes: int) -> Instruction | None:
        if target.mfma_version:
            return choose_dot_mfma(a, b, dot.inputPrecision == "tf32", target, sizes)
        return choose_wmma(dot, target, sizes)

    sizes = (*shape_per_cta(dot.d.type)[-2:], dot.a.type.dims[-1])
    if found := instruction(*sizes):
        text = f"{target} multiplies no {a} by {b} of this shape, so both are widened to {found.operand}"
        return [Cause("widened", text)] if found.operand not in (None, a) else []
    if instruction(_ROOMY, _ROOMY, _ROOMY):
        text = f"no instruction of {target} is as small as {'x'.join(map(str, sizes))}"
        return [Cause("no-instruction", text, cure="use a larger block")]
    text = f"{target} has no matrix instruction for {a} by {b} into {c}"
    return [Cause("no-instruction", text, cure="cast the operands to f16 or bf16")]


def dot_obstacles(module: Operation, target: Target | None) -> Obstacles:
    """What keeps each dot off the tensor cores. Ask before rewriting widens operands and splits scales."""
    if target is None:
        return {}
    found: Obstacles = {}
    for dot in find_all(module, tt.AnyDotOp):
        warps = threads_of(dot).warps
        if isinstance(dot, tt.DotScaledOp):
            found[dot.location] = _causes(choose_scaled_mma(dot, target, warps), scaled=True)
        elif isinstance(dot, tt.DotOp) and (target.mfma_version or target.wmma_version):
            found[dot.location] = _amd_causes(dot, target)
        elif isinstance(dot, tt.DotOp):
            found[dot.location] = _causes(choose_mma(dot, target, warps), scaled=False)
    return found


def dot_findings(module: Operation, target: Target | None, obstacles: Obstacles) -> list[Finding]:
    dots = [op for op in nested_ops(module) if op.has_trait(Dot)]
    return [_finding(dot, target, list(obstacles.get(dot.location, ()))) for dot in dots]


def _instruction(dot: Any) -> str:
    if dot.has_trait(SharedMemoryDot):
        return str(Mma.TCGEN05 if dot.has_trait(TensorMemoryDot) else Mma.WARP_GROUP)
    encoding = dot.d.type.encoding
    return _INSTRUCTIONS.get(encoding.name, "dpas") if isinstance(encoding, MmaEncoding) else _SCALAR


def _other_cause(target: Target | None) -> Cause:
    if target and not (
        instructions_of(target) or target.mfma_version or target.wmma_version or target.is_intel
    ):
        return Cause("no-instruction", f"Triton uses no matrix instructions on {target}")
    return Cause(
        "layout", "its result has a blocked layout", cure="run the target's `accelerate-matmul` pass"
    )


def _transposed_operands(dot: Operation) -> list[Cause]:
    """The instructions that read shared memory transpose only 16-bit elements by themselves."""
    causes = []
    for name, operand in zip("AB", dot.operands):
        buffer: Any = _behind(operand, ttg.MemDescTransOp)
        if not isinstance(buffer.owner, ttg.LocalAllocOp) or buffer.owner.src is None:
            continue
        loaded: Any = _behind(buffer.owner.src, ttg.ConvertLayoutOp)
        if not isinstance(loaded.owner, tt.LOADS) or not isinstance(
            buffer.type.encoding, NVMMASharedEncoding
        ):
            continue
        if layout_of(loaded.type).memory_order[0] != buffer.type.encoding.order[0]:
            text = (
                f"{name} is transposed in registers on its way to shared memory, "
                "so it cannot be copied there asynchronously"
            )
            cure = f"store {name} with K contiguous, or use 16-bit elements"
            causes.append(Cause("transposed-operand", text, loaded.owner.location, cure))
    return causes


def _behind(value: SSAValue, kind: type[Operation]) -> SSAValue:
    return value.owner.operands[0] if isinstance(value.owner, kind) else value


def _finding(dot: Any, target: Target | None, causes: list[Cause]) -> Finding:
    instruction, (*batch, m, n), k = _instruction(dot), dot.d.type.dims, dot.a.type.dims[-1]
    threads = threads_of(dot)
    causes += _transposed_operands(dot) if dot.has_trait(SharedMemoryDot) else []
    products = prod(batch) * m * n * k / max(threads.warps * threads.ctas, 1)
    title = (
        f"a {'x'.join(map(str, (*batch, m, n, k)))} dot of {dot.a.type.element_type} runs on {instruction}"
    )
    if instruction == _SCALAR:
        severity, waste = Severity.SLOW, products / threads.lanes
        title, causes = f"{title}, not on tensor cores", causes or [_other_cause(target)]
    else:
        severity, waste = (Severity.NOTE, products / _SYNC_SPEED) if causes else (Severity.OK, 0)
    facts = {
        "instruction": instruction,
        "tensor_cores": instruction != _SCALAR,
        "shape": [*batch, m, n, k],
        "element_type": str(dot.a.type.element_type),
    }
    return Finding(Kind.DOT, severity, dot, title, causes, facts, waste)
