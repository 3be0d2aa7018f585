"""The whole kernel: what it takes of a multiprocessor, and whether it fits, spills or leaves threads idle."""

from math import ceil, prod
from typing import Any

from ttxform.cost.demand import Demand
from ttxform.cost.registers import held_data
from ttxform.cost.resources import Resources
from ttxform.cost.shared_memory import buffer_bytes
from ttxform.dialects import tt, ttg
from ttxform.explainer.dots import instruction_of
from ttxform.explainer.edits import Option
from ttxform.explainer.findings import Cause, Finding, Kind, Severity
from ttxform.explainer.profile import Profile
from ttxform.explainer.wording import location_of, tile, value_name
from ttxform.ir.traits import Dot
from ttxform.ir.types import dims_of
from ttxform.ir.walk import find_all, nested_ops


def resource_figures(profile: Profile) -> list[dict[str, Any]]:
    """What each kernel takes of the GPU; empty for a target or layout that Triton does not lower."""
    return [_figures(profile, resources) for resources in profile.resources]


def _figures(profile: Profile, resources: Resources) -> dict[str, Any]:
    limits, dots = resources.occupancy_limits(), _dots(resources)
    return {
        "kernel": resources.kernel.sym_name,
        "shared_bytes": resources.shared_bytes,
        "shared_limit": resources.target.shared_memory_bytes,
        "tensor_memory_columns": resources.tensor_memory_columns,
        "registers": resources.registers,
        "register_limit": resources.register_limit,
        "spilled_bytes": profile.spilled_bytes(resources),
        "programs_per_multiprocessor": resources.programs_per_multiprocessor,
        "occupancy_bound": [name for name, count in limits.items() if count == min(limits.values())],
        "matrix_instructions": list(dict.fromkeys(map(instruction_of, dots))),
        "excess": resources.excess(),
        "measured_by": profile.usage and profile.usage.source,
        "why_estimated": None if profile.usage else profile.why_estimated,
    }


def _dots(resources: Resources) -> list[Any]:
    return [op for op in nested_ops(resources.kernel) if op.has_trait(Dot)]


def resource_findings(profile: Profile) -> list[Finding]:
    found = (check(profile, each) for each in profile.resources for check in _CHECKS)
    return list(filter(None, found))


def _excess(profile: Profile, resources: Resources) -> Finding | None:
    if (reason := resources.excess()) is None:
        return None
    cause = Cause("too-large", reason, cure="use a smaller block")
    buffers = [op.result.type for op in find_all(resources.kernel, ttg.LocalAllocOp) if op.src is None]
    rings = [buffer for buffer in buffers if len(buffer.dims) > 2]
    if over := max(resources.shared_bytes - resources.target.shared_memory_bytes, 0) if rings else 0:
        stage = sum(buffer_bytes(ring) // ring.dims[0] for ring in rings)
        if profile.stages and (stages := profile.stages - ceil(over / stage)) > 0:
            cure = f"use num_stages={stages}, or a smaller block"
            cause = Cause("too-large", reason, cure=cure, edit=Option("num_stages", stages))
    return Finding(
        Kind.RESOURCES, Severity.UNSAFE, resources.kernel, "the kernel cannot be launched", [cause]
    )


def _spills(profile: Profile, resources: Resources) -> Finding | None:
    if not (spilled := profile.spilled_bytes(resources)):
        return None
    limit, warps, target = resources.register_limit, resources.warps, resources.target
    title = f"each thread spills {'' if profile.usage else 'about '}{spilled:,} bytes of its registers"
    text = f"with {warps} warps a thread may have {limit} registers"
    largest = max(held_data(resources.kernel).items(), key=lambda item: item[1], default=None)
    if largest:
        name = value_name(largest[0], "the largest tensor")
        text += f", and {name} ({tile(largest[0].type)}) alone takes {largest[1]}"
    # Up to this many warps each thread keeps its limit, so more warps have more registers.
    roomiest = target.multiprocessor.registers // (target.multiprocessor.thread_registers + 1 & ~7)
    roomiest //= target.warp_size
    cure, edit = "use a smaller block, or loop over it in parts", None
    if warps < roomiest:
        cure, edit = f"use num_warps={roomiest}", Option("num_warps", roomiest)
    cause = Cause("register-pressure", text, largest and location_of(largest[0]), cure, edit)
    facts = {"spilled_bytes": spilled}
    return Finding(Kind.SPILLS, Severity.SLOW, resources.kernel, title, [cause], facts, profile.timing.spills)


def _idle_threads(profile: Profile, resources: Resources) -> Finding | None:
    """With fewer elements than threads, several warps do the same work."""
    values = (value for op in nested_ops(resources.kernel) for value in op.results)
    elements = max((prod(dims_of(value.type)) for value in values), default=1)
    warps, lanes = resources.warps, resources.target.warp_size
    if (enough := max(elements // lanes, 1)) >= warps or _dots(resources) or not profile.timing.accesses:
        return None
    title = f"{warps * lanes} threads share a block of {elements} element{'s' * (elements > 1)}"
    text = (
        f"{warps - enough} of the {warps} warps repeat the work of the others, and take the place of programs"
    )
    cause = Cause("idle-warps", text, cure=f"use num_warps={enough}", edit=Option("num_warps", enough))
    saved = Demand(issue=profile.timing.total.issue * (1 - enough / warps))
    return Finding(Kind.WARPS, Severity.SLOW, resources.kernel, title, [cause], {"elements": elements}, saved)


def _small_programs(profile: Profile, resources: Resources) -> Finding | None:
    timing = profile.timing
    if not timing.is_bound_by_dispatch or not find_all(resources.kernel, tt.GetProgramIdOp):
        return None
    text = "an SM starts programs more slowly than it finishes these"
    cure = "in a large grid, give each program a larger block or several rows"
    cause = Cause("small-programs", text, cure=cure, doubtful=profile.workload.grid is None)
    title, saved = "each program has too little work", Demand(dispatch=timing.total.dispatch)
    return Finding(Kind.GRID, Severity.SLOW, resources.kernel, title, [cause], saved=saved)


_CHECKS = (_excess, _spills, _idle_threads, _small_programs)
