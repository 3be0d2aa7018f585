"""Reductions, scans and other ops with a scalar body. The body runs on whole arrays where it can."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import Region

from ttxform.dialects import tt
from ttxform.interp.machine import Divergence, Machine
from ttxform.interp.numbers import BOOL, F64, Value, dtype_of, full, is_float, rounded, signed
from ttxform.interp.table import rule
from ttxform.ir.walk import block_ops

_USUAL_COMBINERS: dict[str | None, np.ufunc] = {
    "arith.addf": np.add,
    "arith.addi": np.add,
    "arith.maxnumf": np.fmax,
    "arith.minnumf": np.fmin,
    "arith.maxsi": np.maximum,
    "arith.minsi": np.minimum,
    "arith.xori": np.bitwise_xor,
}


def _apply(machine: Machine, body: Region, arguments: Sequence[Value]) -> list[Value]:
    shape = arguments[0].shape
    try:
        return [full(result, shape) for result in machine.run(body, arguments)]
    except Divergence:
        rows = [machine.run(body, scalars) for scalars in zip(*[x.reshape(-1) for x in arguments])]
        return [np.array(column).reshape(shape) for column in zip(*rows)]


def _sole_op(machine: Machine, body: Region) -> str | None:
    """The name of the one op that a combiner applies to its two arguments, seen through calls."""
    for _ in range(len(machine.functions) + 1):
        block = body.first_block
        if block is None or len(ops := block_ops(block)) < 2 or len(block.args) != 2:
            return None
        takes_both = tuple(ops[0].operands) in (block.args, block.args[::-1])
        if len(ops) > 2 or not takes_both or list(ops[1].operands) != list(ops[0].results):
            return None
        if not isinstance(ops[0], tt.CallOp) or ops[0].callee not in machine.functions:
            return ops[0].name
        body = machine.functions[ops[0].callee].body
    return None


def _shortcut(machine: Machine, op: Any, method: str, source: Value) -> Value | None:
    """For the usual combiners. Floats are summed in f64, so that the order hardly matters."""
    if op not in machine.state:
        machine.state[op] = _USUAL_COMBINERS.get(_sole_op(machine, op.combineOp))
    if machine.state[op] is None or source.dtype == BOOL:
        return None
    combine = getattr(machine.state[op], method)
    if is_float(source.dtype):
        return rounded(combine(source.astype(F64), op.axis), source.dtype, machine.options.sum_rounding)
    return combine(source, op.axis, source.dtype)


@rule("tt.reduce")
def reduce(machine: Machine, op: Any, sources: Value) -> Value:
    if (result := _shortcut(machine, op, "reduce", sources[0])) is not None:
        return result
    parts = [np.moveaxis(source, op.axis, 0) for source in sources]
    while (count := len(parts[0])) > 1:
        pairs = [x[: count - 1 : 2] for x in parts] + [x[1::2] for x in parts]
        merged = _apply(machine, op.combineOp, pairs)
        parts = [np.concatenate([new, old[-1:]]) for new, old in zip(merged, parts)] if count % 2 else merged
    return [x[0] for x in parts]


@rule("tt.scan")
def scan(machine: Machine, op: Any, sources: Value) -> Value:
    if op.reverse:
        sources = [np.flip(source, op.axis) for source in sources]
    result = _shortcut(machine, op, "accumulate", sources[0])
    results = _scan_by_doubling(machine, op, sources) if result is None else [result]
    return [np.flip(x, op.axis) for x in results] if op.reverse else results


def _scan_by_doubling(machine: Machine, op: Any, sources: Value) -> list[Value]:
    parts = [np.moveaxis(source, op.axis, 0) for source in sources]
    for reach in (1 << level for level in range((len(parts[0]) - 1).bit_length())):
        merged = _apply(machine, op.combineOp, [x[:-reach] for x in parts] + [x[reach:] for x in parts])
        parts = [np.concatenate([old[:reach], new]) for old, new in zip(parts, merged)]
    return [np.moveaxis(x, 0, op.axis) for x in parts]


@rule("tt.map_elementwise")
def map_elementwise(machine: Machine, op: Any, sources: Value) -> Value:
    pack = op.pack
    packed = _apply(machine, op.scalarOp, [x.reshape(-1)[i::pack] for x in sources for i in range(pack)])
    groups = [packed[start : start + pack] for start in range(0, len(packed), pack)]
    return [np.stack(group, -1).reshape(sources[0].shape) for group in groups]


@rule("tt.histogram")
def histogram(machine: Machine, op: Any, x: Value, mask: Value) -> Value:
    bins, x = op.result.type.size, signed(x).astype(np.int64)
    counted = (x >= 0) & (x < bins) & (True if mask is None else mask)
    return np.bincount(x[counted], minlength=bins).astype(dtype_of(op.result.type))
