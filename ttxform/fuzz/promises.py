"""What must hold for a case, but does not show when the interpreter runs both builds."""

import re
from dataclasses import replace

from xdsl.ir import Operation

from ttxform.analysis.flow import backward_slice
from ttxform.bridge.wheel import installed_release
from ttxform.dialects import scf
from ttxform.dialects.builtin import ModuleOp
from ttxform.fuzz.builds import build, source_of, transform
from ttxform.fuzz.cases import Case
from ttxform.interp.arrays import find_kernel
from ttxform.interp.execute import execute
from ttxform.interp.launch_file import parse_launch
from ttxform.interp.machine import Options
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.walk import ancestors, enclosing, nested_ops
from ttxform.syntax.writer import write_module

_SENSELESS_HINT = re.compile(r"tt\.(contiguity|divisibility|constancy) = dense<[-0][^>]*>")
_FAMILY = re.compile(r"nvidia_mma<\{versionMajor = \d|tc_gen5_mma|amd_mfma|tensordesc|async_tdm|async_tma")
_WMMA_SHAPE = re.compile(r"amd_wmma<.*instrShape = (\[.*?\])")
_SCHEDULE_HINT = "instruction_sched_hint"


def broken_promise(module: ModuleOp, case: Case) -> str | None:
    """`module` is our build of the case."""
    checks = (_inexact, _optimized_though_resident, _read_before_poll, _senseless_hint, _other_instructions)
    return next(filter(None, (check(module, case) for check in checks)), None)


def _inexact(_: ModuleOp, case: Case) -> str | None:
    """This one tests the interpreter, which would be wrong alike on both builds."""
    for name in case.kernel.zeros:
        launch = parse_launch(case.kernel.launches[0])
        run = execute(find_kernel(source_of(case)), launch, Options(), launch.sampled_programs(2))
        buffer = run.memory.named[name]
        if buffer.elements(buffer.written_indices(buffer.spec.dtype), buffer.spec.dtype).any():
            return f"the interpreter departs from exact arithmetic: {name} should get only zeros"
    return None


def _optimized_though_resident(module: ModuleOp, case: Case) -> str | None:
    if not (case.config.optimize and (case.kernel.waits or case.config.launch_cooperative_grid)):
        return None
    plain = transform(source_of(case), case._replace(config=replace(case.config, optimize=False)))
    if write_module(plain, locations=False) != write_module(module, locations=False):
        return "-O changed a kernel whose programs must all be resident"
    return None


def _precedes(first: Operation, second: Operation) -> bool:
    holders = {op.parent: op for op in (second, *ancestors(second))}
    holder = next(op for op in (first, *ancestors(first)) if op.parent in holders)
    return holder is not holders[holder.parent] and holder.is_before_in_block(holders[holder.parent])


def _read_before_poll(module: ModuleOp, case: Case) -> str | None:
    if case.kernel.announced is None:
        return None
    kernel = find_kernel(module)
    reads = [op for op in nested_ops(kernel) if op.results and effects_of(op) & Effect.READ_GLOBAL]
    sources = {op: backward_slice(op.operands[:1], lambda _: True) for op in reads if not op.regions}
    polls, loads = (
        [op for op, values in sources.items() if kernel.body.blocks[0].args[place] in values]
        for place in case.kernel.announced
    )
    polls = [op for op in polls if enclosing(op, scf.LoopOp)]
    if not loads or not all(any(_precedes(poll, load) for poll in polls) for load in loads):
        return "the data that a flag announces is not loaded after the loop that polls the flag"
    return None


def _senseless_hint(module: ModuleOp, case: Case) -> str | None:
    found = case.kind == "hint" and _SENSELESS_HINT.search(write_module(module, locations=False))
    return f"Triton's lowering may abort on {found[0]}" if found else None


def _instructions(ttgir: str) -> set[str]:
    return {*_FAMILY.findall(ttgir), *(f"amd_wmma of {shape}" for shape in _WMMA_SHAPE.findall(ttgir))}


def _other_instructions(module: ModuleOp, case: Case) -> str | None:
    if case.kind != "setting" or case.release != installed_release():
        return None
    ours, theirs = write_module(module, locations=False), build(source_of(case), case, "ttgir")["ttgir"]
    if extra := _instructions(ours) - _instructions(theirs):
        return f"Triton's own build has no {', '.join(sorted(extra))}"
    if _SCHEDULE_HINT in theirs and _SCHEDULE_HINT not in ours:
        return f"only Triton's own build follows schedule_hint={case.config.schedule_hint}"
    return None
