"""Control flow, calls, and ops that observe the program or only order its threads."""

from typing import Any

import numpy as np

from ttxform.interp.machine import Divergence, Machine, truth
from ttxform.interp.numbers import Value, signed, unsigned, wrapped
from ttxform.interp.stops import Fault, Spinning, Unsupported
from ttxform.interp.table import Function, elementwise, rule

# One trip that changes nothing would be proof, but for shared memory, which is not watched.
_IDLE_TRIPS = 100
# A loop that cannot end within the steps gets this many trips, in which it may show a fault.
_TELLING_TRIPS = 10_000


@rule("scf.for", compact=True)
def for_loop(machine: Machine, op: Any, lower: Value, upper: Value, step: Value, carried: Value) -> Value:
    if lower.size * upper.size * step.size > 1:
        raise Divergence
    start, stop, stride = ((unsigned if op.unsignedCmp else signed)(x).item() for x in (lower, upper, step))
    if stride <= 0 and start < stop:
        raise Fault(f"has the step {stride}, which is not positive")
    carried, dtype = list(carried), lower.dtype
    for trip, index in enumerate(range(start, stop, max(stride, 1))):
        if trip == _TELLING_TRIPS:
            machine.foresee((stop - index) // stride * len(op.body.ops))
        counter = wrapped(np.uint64(index), dtype) if op.unsignedCmp else dtype.type(index)
        carried = machine.run(op.region, [counter, *carried])
    return carried


def _fingerprint(value: Value) -> object:
    return value.tobytes() if isinstance(value, (np.ndarray, np.generic)) else id(value)


@rule("scf.while", compact=True)
def while_loop(machine: Machine, op: Any, carried: Value) -> Value:
    state, repeats = None, 0
    while True:
        previous, state = state, [machine.memory.changes, *map(_fingerprint, carried)]
        repeats = repeats + 1 if state == previous else 0
        if repeats > _IDLE_TRIPS:
            raise Spinning("never ends, or waits for a program that has not run")
        condition, *forwarded = machine.run(op.before, carried)
        if not truth(condition):
            return forwarded
        carried = machine.run(op.after, forwarded)


@rule("scf.if", compact=True)
def branch(machine: Machine, op: Any, condition: Value) -> Value:
    return machine.run(op.thenRegion if truth(condition) else op.elseRegion)


@rule("scf.execute_region")
def execute_region(machine: Machine, op: Any) -> Value:
    return machine.run(op.region)


@rule("tt.call", compact=True)
def call(machine: Machine, op: Any, arguments: Value) -> Value:
    return machine.call(op.callee, arguments)


@rule("builtin.unrealized_conversion_cast", compact=True)
def unrealized_cast(machine: Machine, op: Any, inputs: Value) -> Value:
    if [value.type for value in op.inputs] != [value.type for value in op.outputs]:
        raise Unsupported("has no meaning between different types")
    return list(inputs)


@rule("tt.get_program_id")
def program_id(machine: Machine, op: Any) -> Value:
    return np.int32(machine.program["xyz".index(op.axis)])


@rule("tt.get_num_programs")
def program_count(machine: Machine, op: Any) -> Value:
    return np.int32(machine.grid["xyz".index(op.axis)])


@rule("tt.assert", "cf.assert", compact=True)
def assertion(machine: Machine, op: Any, condition: Value) -> None:
    if not condition.all():
        raise Fault(f"fails: {op.message if op.name == 'tt.assert' else op.msg}")


@rule("llvm.intr.assume")
def assumption(machine: Machine, op: Any, condition: Value) -> None:
    if not condition.all():
        raise Fault("assumes something that is false")


@rule("tt.print")
def print_values(machine: Machine, op: Any, values: Value) -> None:
    if machine.options.on_print is not None:
        shown = [
            x if is_signed or x.dtype.kind != "i" else unsigned(x)
            for x, is_signed in zip(values, op.isSigned)
        ]
        machine.options.on_print(f"pid {machine.program}{op.prefix}{' '.join(map(str, shown))}")


@elementwise("gpu.barrier", "ttg.barrier", "tt.grid_dependency_wait", "tt.grid_dependency_launch_dependents")
def synchronize(op: Any) -> Function:
    """Does nothing, as each op has finished before the next starts. Tokens are None."""
    tokens = None if len(op.results) == 1 else [None] * len(op.results)
    return lambda *_: tokens
