"""Arithmetic on several narrow floats in one register."""

from xdsl.irdl import traits_def

from ttxform.dialects.encodings import distributed_encoding, layout_of
from ttxform.dialects.encodings.inference import fp4_to_fp_result
from ttxform.dialects.tt.types import NUMBER_TENSOR
from ttxform.ir.constraints import FLOAT, tensor_of
from ttxform.ir.fields import tensor_result, var_tensor_operand
from ttxform.ir.op import Op, require
from ttxform.ir.properties import enum_prop, numbered
from ttxform.ir.traits import Pure
from ttxform.ir.types import TensorType, i8
from ttxform.linear import LinearLayout
from ttxform.linear.movement import stays_in_thread

_FP8 = ("f8E4M3FN", "f8E5M2")
_NARROW = ("i8", "f8E8M0FNU", *_FP8)
# The instructions on pairs, each as the result's element type and then the operands'.
_HALVES = "f16 f16 f16, bf16 bf16 bf16"
_NARROWING = f"{_HALVES}, f32 f32 f32, f16 f32 f32, bf16 f32 f32"
_SUMS = f"{_NARROWING}, f32 f16 f32, f32 bf16 f32"
_PAIR_INSTRUCTIONS = {
    "add": _SUMS,
    "sub": _SUMS,
    "mul": f"{_NARROWING}, f16 f16 bf16, bf16 bf16 f16",
    "fma": "f16 f16 f16 f16, bf16 bf16 bf16 bf16, f32 f32 f32 f32, f32 f16 f32 f32, f32 bf16 f32 f32",
    "min": _HALVES,
    "max": _HALVES,
}


def _has_instruction(kind: str, result: str, operands: list[str]) -> bool:
    if result not in _FP8:
        return " ".join([result, *operands]) in _PAIR_INSTRUCTIONS[kind].split(", ")
    accumulates = kind == "mul" or operands[-1] == result
    return kind not in ("min", "max") and accumulates and all(operand in _NARROW for operand in operands)


def _same_threads(a: LinearLayout, b: LinearLayout) -> bool:
    return stays_in_thread(a, b) and set(a.register) - {0} == set(b.register) - {0}


def _unpacked(fp4: TensorType, result: TensorType) -> LinearLayout:
    axis = next((dim for dim, (a, b) in enumerate(zip(fp4.dims, result.dims)) if 2 * a == b), None)
    require(axis is not None, "needs fp4 operands with the result's shape, halved along one axis")
    dims = tuple(extent << (dim == axis) for dim, extent in enumerate(fp4.dims))
    return fp4_to_fp_result(distributed_encoding(fp4), fp4.dims, axis or 0).linear_layout(dims)


class PackedArithOp(Op):
    name = "ttng.packed_arith"
    op_kind = enum_prop(numbered("add sub mul fma min max"))
    args = var_tensor_operand(NUMBER_TENSOR)
    result = tensor_result(tensor_of(FLOAT))
    traits = traits_def(Pure())
    syntax = "$op_kind $args attr-dict `:` functional-type(operands, results)"

    def verify_(self) -> None:
        result, count = self.result.type, 3 if self.op_kind == "fma" else 2
        require(len(self.args) == count, f"takes {count} operands for {self.op_kind}")
        element, operands = str(result.element_type), [str(arg.type.element_type) for arg in self.args]
        supported = _has_instruction(self.op_kind, element, operands)
        require(supported, f"has no instruction for {self.op_kind}({', '.join(operands)}) -> {element}")
        layout, width = layout_of(result), 4 if element in _FP8 else 2
        require(layout.distinct_registers >= width, f"needs at least {width} elements in each thread")
        packed_shapes = {arg.type.dims for arg in self.args if arg.type.element_type == i8}
        require(len(packed_shapes) <= 1, "needs its fp4 operands packed along one axis")
        for number, arg in enumerate(self.args):
            unpacked = _unpacked(arg.type, result) if arg.type.element_type == i8 else layout_of(arg.type)
            alike = unpacked.shape == layout.shape and _same_threads(unpacked, layout)
            require(alike, f"needs operand {number} shaped and laid out as its result")
