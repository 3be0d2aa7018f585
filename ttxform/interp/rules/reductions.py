"""Reductions, scans and other ops with a scalar body. The body runs on whole arrays where it can."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import Region

from ttxform.dialects import arith, tt
from ttxform.interp.machine import Divergence, Machine
from ttxform.interp.numbers import F64, Value, dtype_of, full, rounded, signed
from ttxform.interp.table import rule
from ttxform.ir.walk import block_ops


def _apply(machine: Machine, body: Region, arguments: Sequence[Value]) -> list[Value]:
    shape = arguments[0].shape
    try:
        return [full(result, shape) for result in machine.run(body, arguments)]
    except Divergence:
        rows = [machine.run(body, scalars) for scalars in zip(*[x.reshape(-1) for x in arguments])]
        return [np.array(column).reshape(shape) for column in zip(*rows)]


def _is_float_sum(machine: Machine, body: Region) -> bool:
    """Such a sum is taken in f64, so that it hardly depends on the order of its terms."""
    for _ in range(len(machine.functions) + 1):
        block = body.first_block
        if block is None or len(ops := block_ops(block)) != 2 or len(block.args) != 2:
            return False
        takes_both = tuple(ops[0].operands) in (block.args, block.args[::-1])
        if not takes_both or list(ops[1].operands) != list(ops[0].results):
            return False
        if not isinstance(ops[0], tt.CallOp) or ops[0].callee not in machine.functions:
            return isinstance(ops[0], arith.AddFOp)
        body = machine.functions[ops[0].callee].body
    return False


@rule("tt.reduce")
def reduce(machine: Machine, op: Any, sources: Value) -> Value:
    if _is_float_sum(machine, op.combineOp):
        return rounded(sources[0].astype(F64).sum(op.axis), sources[0].dtype)
    parts = [np.moveaxis(source, op.axis, 0) for source in sources]
    while (count := len(parts[0])) > 1:
        pairs = [x[: count - 1 : 2] for x in parts] + [x[1::2] for x in parts]
        merged = _apply(machine, op.combineOp, pairs)
        parts = [np.concatenate([new, old[-1:]]) for new, old in zip(merged, parts)] if count % 2 else merged
    return [x[0] for x in parts]


@rule("tt.scan")
def scan(machine: Machine, op: Any, sources: Value) -> Value:
    direction = slice(None, None, -1 if op.reverse else 1)
    parts = [np.moveaxis(source, op.axis, 0)[direction] for source in sources]
    if _is_float_sum(machine, op.combineOp):
        parts = [rounded(parts[0].astype(F64).cumsum(0), parts[0].dtype)]
    else:
        for reach in (1 << level for level in range((len(parts[0]) - 1).bit_length())):
            merged = _apply(machine, op.combineOp, [x[:-reach] for x in parts] + [x[reach:] for x in parts])
            parts = [np.concatenate([old[:reach], new]) for old, new in zip(parts, merged)]
    return [np.moveaxis(x[direction], 0, op.axis) for x in parts]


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
