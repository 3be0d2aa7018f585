"""Runs programs of a launch, and collects what they leave behind."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from xdsl.ir import Operation

import ttxform.interp.rules  # noqa: F401 (fills the rule tables)
from ttxform.dialects import tt
from ttxform.interp.groups import group_size, whole_groups, working_for
from ttxform.interp.launch import Launch, bind, module_of
from ttxform.interp.machine import Machine, Options
from ttxform.interp.memory import Memory
from ttxform.interp.numbers import Value, full
from ttxform.interp.races.race import Race
from ttxform.interp.stops import Spinning, Stop, Unsupported
from ttxform.ir.types import dims_of

SAMPLED_PROGRAMS = 5
# Past this many steps, about a quarter of a second, only the first and the last program are run.
_SAMPLING_STEPS = 100_000
# How far to look for a program that stores anything.
_SEARCHED_PROGRAMS = 64


@dataclass
class Outcome:
    memory: Memory
    programs: list[tuple[int, ...]] = field(default_factory=list)
    returned: list[list[Value]] = field(default_factory=list)
    """By each of those programs."""
    reordered: bool = False
    steps: int = 0
    races: list[Race] = field(default_factory=list)
    outside_window: dict[Operation, int] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return not any(self.returned) and not any(buffer.stored_as for buffer in self.memory.named.values())


def execute(
    function: tt.FuncOp,
    launch: Launch,
    options: Options,
    programs: Iterable[tuple[int, ...]] | None = None,
    within: Memory | None = None,
) -> Outcome:
    """Runs `programs` one after the other, or else a sample of the grid.

    With `within`, the memory of an earlier run, only what that run accessed is taken to exist.
    """
    outcome = Outcome(Memory(launch.buffers))
    for name, buffer in outcome.memory.named.items():
        buffer.earlier = within and within.named[name]
        buffer.notes_reads = within is None and bool(launch.summary)
    machine = Machine(module_of(function), outcome.memory, launch.grid, options)
    with np.errstate(all="ignore"):
        try:
            arguments = bind(launch, function, outcome.memory)
            sample = launch.sampled_programs(_SEARCHED_PROGRAMS) if programs is None else []
            groups = (
                whole_groups(sample, group_size(function), launch.grid) if programs is None else [programs]
            )
            for done, group in enumerate(groups):
                enough = done >= SAMPLED_PROGRAMS or (done >= 2 and outcome.steps > _SAMPLING_STEPS)
                if enough and (not outcome.is_empty or outcome.steps > options.max_steps):
                    break
                for program in group:
                    machine.program, machine.steps = working_for(program, function, launch.grid), 0
                    machine.watch.start_program(program)
                    outcome.returned.append(_returned(function, machine.call(function.sym_name, arguments)))
                    outcome.programs.append(program)
                    outcome.steps += machine.steps
        except Stop as stop:
            if isinstance(stop, Spinning) and programs is None:
                # As in a scan across programs: each needs those before it.
                return execute(function, launch, options, islice(launch.all_programs(), SAMPLED_PROGRAMS))
            stop.at(function).notes.append(f"in program {machine.program} of @{function.sym_name}")
            raise
    for buffer in outcome.memory.named.values():
        buffer.notes_reads = False
    outcome.reordered, outcome.races = machine.reordered, machine.watch.finish()
    outcome.outside_window = machine.outside_window
    outcome.memory.on_access = None
    return outcome


def _returned(function: tt.FuncOp, values: list[Value]) -> list[Value]:
    for value, of in zip(values, function.function_type.outputs):
        if not isinstance(value, (np.ndarray, np.generic)):
            raise Unsupported(f"returns a {of}, which cannot be compared")
    return [full(value, dims_of(of)) for value, of in zip(values, function.function_type.outputs)]
