"""Each dot: the instruction that runs it, and why not a better one."""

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
from ttxform.cost.demand import Demand, dot_demand
from ttxform.dialects import tt, ttg
from ttxform.dialects.encodings import MmaEncoding, NVMMASharedEncoding, layout_of
from ttxform.dialects.threads import threads_of
from ttxform.explainer import edits
from ttxform.explainer.findings import Cause, Finding, Kind, Severity
from ttxform.explainer.profile import Profile
from ttxform.ir.traits import Dot, SharedMemoryDot, TensorMemoryDot
from ttxform.ir.types import f32
from ttxform.ir.walk import find_all, nested_ops
from ttxform.targets import Target

Obstacles = dict[Attribute, list[Cause]]
"""By the location of the dot."""

_SCALAR = "scalar multiply-adds"
_INSTRUCTIONS = {"ttg.nvidia_mma": str(Mma.SYNC), "ttg.amd_mfma": "mfma", "ttg.amd_wmma": "wmma"}
_ROOMY = 128


def _causes(dot: Operation, choice: MmaChoice, scaled: bool) -> list[Cause]:
    code, what = ("scaled-in-registers", "scaled ") if scaled else ("no-instruction", "")
    merged: dict[Any, list[str]] = {}
    for mma, obstacle in choice.obstacles:
        merged.setdefault(obstacle, []).append(str(mma))
    return [
        Cause(
            code,
            f"no {what}{' or '.join(names)}: {obstacle.reason}",
            cure=obstacle.cure,
            edit=obstacle.setting and edits.setting(dot, *obstacle.setting),
        )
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
    at = edits.anchor_of(dot) if a == b == c == f32 else None
    return [
        Cause("no-instruction", text, None, "cast the operands to f16 or bf16", at and edits.HalfOperands(at))
    ]


def dot_obstacles(module: Operation, target: Target | None) -> Obstacles:
    """What keeps each dot off the tensor cores. Ask before rewriting widens operands and splits scales."""
    if target is None:
        return {}
    found: Obstacles = {}
    for dot in find_all(module, tt.AnyDotOp):
        warps = threads_of(dot).warps
        if isinstance(dot, tt.DotScaledOp):
            found[dot.location] = _causes(dot, choose_scaled_mma(dot, target, warps), scaled=True)
        elif isinstance(dot, tt.DotOp) and (target.mfma_version or target.wmma_version):
            found[dot.location] = _amd_causes(dot, target)
        elif isinstance(dot, tt.DotOp):
            found[dot.location] = _causes(dot, choose_mma(dot, target, warps), scaled=False)
    return found


def dot_findings(profile: Profile, obstacles: Obstacles) -> list[Finding]:
    dots = [op for op in nested_ops(profile.module) if op.has_trait(Dot)]
    return [_finding(dot, profile, list(obstacles.get(dot.location, ()))) for dot in dots]


def instruction_of(dot: Any) -> str:
    if dot.has_trait(SharedMemoryDot):
        return str(Mma.TCGEN05 if dot.has_trait(TensorMemoryDot) else Mma.WARP_GROUP)
    encoding = dot.d.type.encoding
    return _INSTRUCTIONS.get(encoding.name, "dpas") if isinstance(encoding, MmaEncoding) else _SCALAR


def _other_cause(target: Target | None) -> Cause:
    if target and not (
        instructions_of(target) or target.mfma_version or target.wmma_version or target.is_intel
    ):
        return Cause("no-instruction", f"Triton uses no matrix instructions on {target}")
    return Cause("layout", "its result has a blocked layout, which no matrix instruction gives")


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


def _finding(dot: Any, profile: Profile, causes: list[Cause]) -> Finding:
    instruction, (*batch, m, n), k = instruction_of(dot), dot.d.type.dims, dot.a.type.dims[-1]
    threads = threads_of(dot)
    causes += _transposed_operands(dot) if dot.has_trait(SharedMemoryDot) else []
    title = (
        f"a {'x'.join(map(str, (*batch, m, n, k)))} dot of {dot.a.type.element_type} runs on {instruction}"
    )
    if instruction == _SCALAR:
        title, causes = f"{title}, not on tensor cores", causes or [_other_cause(profile.target)]
    best: dict[Any, Demand] = {dot: dot_demand(dot, threads.warps, threads.ctas, on_tensor_cores=True)}
    # Without tensor cores, each thread reads whole rows and columns of the operands.
    reads = (x.owner for x in dot.operands if isinstance(x.owner, ttg.LocalLoadOp) and instruction == _SCALAR)
    saved = profile.timing.saved_by({**best, **dict.fromkeys(reads, Demand())})
    facts = {
        "instruction": instruction,
        "tensor_cores": instruction != _SCALAR,
        "shape": [*batch, m, n, k],
        "element_type": str(dot.a.type.element_type),
    }
    return Finding(Kind.DOT, Severity.SLOW if causes else Severity.OK, dot, title, causes, facts, saved)
