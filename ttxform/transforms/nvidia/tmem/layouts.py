"""Gives an access to tensor memory another layout than the default, where that suits the ops around it."""

from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.cost.banks import consecutive_registers, offsets_of
from ttxform.dialects import scf, tt, ttg, ttng
from ttxform.dialects.encodings import LinearEncoding, TensorMemoryEncoding, layout_of
from ttxform.dialects.threads import threads_of
from ttxform.dialects.ttg.memdesc_checks import allocation_layout
from ttxform.dialects.ttng.register_layouts import matrix_encoding, row_wise_encoding
from ttxform.ir.control_flow import sources
from ttxform.ir.traits import Elementwise
from ttxform.ir.types import TensorType, bit_width, encoding_of
from ttxform.ir.values import defining_op, users
from ttxform.rewrite.relayout import convert_operand, convert_result
from ttxform.transforms.layouts.legality import rule_of
from ttxform.transforms.layouts.rules import LayoutRule
from ttxform.transforms.nvidia.tmem.accesses import default_registers

_Held = tuple[Any, Any]
"""A tensor, and the layout that it would have."""


def _tensors(values: Any) -> list[Any]:
    return [value for value in values if isinstance(value.type, TensorType)]


def _rule(op: Operation) -> LayoutRule | None:
    inputs, outputs = len(_tensors(op.operands)), len(_tensors(op.results))
    return LayoutRule(inputs, outputs) if isinstance(op, tt.LoadOp) else rule_of(op, inputs, outputs, 0)


def _moves_single_elements(tensor: Any, buffer: Any) -> bool:
    return consecutive_registers(offsets_of(layout_of(tensor.type), allocation_layout(buffer.type))) == 1


def _matrix_encoding(buffer: Any, at: Operation) -> LinearEncoding | None:
    of = buffer.type
    if not isinstance(of.encoding, TensorMemoryEncoding):
        return None
    return matrix_encoding(of.encoding, of.dims, threads_of(at).warps, bit_width(of.element_type))


def _is_reduced_by_rows(value: SSAValue) -> bool:
    def same_elements(tensor: SSAValue) -> list[SSAValue]:
        passing = [
            op for op in users(tensor) if isinstance(op, ttg.ConvertLayoutOp) or op.has_trait(Elementwise)
        ]
        return [result for op in passing for result in op.results]

    readers = (op for tensor in reachable([value], same_elements) for op in users(tensor))
    return any(isinstance(op, tt.ReduceOp) and op.axis == 1 for op in readers)


def _has_slow_store(value: SSAValue, layout: LinearEncoding) -> bool:
    """Whether `layout` spreads to a store to shared memory that now moves one narrow element at a time."""

    def onward(held: _Held) -> list[_Held]:
        found: list[_Held] = []
        for op in users(held[0]):
            if isinstance(op, ttg.ConvertLayoutOp):
                found.append((op.result, held[1]))
            elif (rule := _rule(op)) and rule.outputs and (given := rule.result(held[1])):
                found += [(result, given) for result in _tensors(op.results)]
        return found

    readers = (op for tensor, _ in reachable([(value, layout)], onward) for op in users(tensor))
    stores = (op for op in readers if isinstance(op, ttg.LocalStoreOp) and bit_width(op.src.type) < 32)
    return any(_moves_single_elements(op.src, op.dst) for op in stores)


def _buffer_loads_behind(value: SSAValue, layout: LinearEncoding) -> list[ttg.LocalLoadOp]:
    """The loads from shared memory that `layout` spreads back to; none if some op is in its way."""
    wanted: dict[SSAValue, Any] = {value: layout}
    pending, loads = [value], list[ttg.LocalLoadOp]()
    while pending:
        tensor = pending.pop()
        op, needed, inputs = defining_op(tensor), wanted[tensor], []
        if encoding_of(tensor.type) is needed or isinstance(op, ttg.ConvertLayoutOp):
            continue
        if isinstance(op, ttg.LocalLoadOp):
            loads.append(op)
        elif isinstance(op, scf.IfOp) or (isinstance(op, scf.ForOp) and tensor.owner is not op):
            inputs = sources(tensor)
        elif (rule := _rule(op)) and (needed := rule.source(needed)):
            inputs = _tensors(op.operands)
        else:
            return []
        for source in inputs:
            if source not in wanted:
                pending.append(source)
            if wanted.setdefault(source, needed) is not needed:
                return []
    return loads


def relayout_load(op: ttng.TMEMLoadOp) -> None:
    if op.red is not None:
        return
    layout = None
    if threads_of(op).warps == 8 and _is_reduced_by_rows(op.result):
        layout = row_wise_encoding(default_registers(op.src.type, op))
    if layout is None and (matrix := _matrix_encoding(op.src, op)) and _has_slow_store(op.result, matrix):
        layout = matrix
    if layout is not None and layout is not op.result.type.encoding:
        convert_result(op, 0, layout)


def relayout_store(op: ttng.TMEMStoreOp) -> None:
    layout = _matrix_encoding(op.dst, op)
    if layout is None or not (loads := _buffer_loads_behind(op.src, layout)):
        return
    if all(
        bit_width(load.result.type) == 16 and _moves_single_elements(load.result, load.src) for load in loads
    ):
        convert_operand(op, op.operands.index(op.src), layout)
