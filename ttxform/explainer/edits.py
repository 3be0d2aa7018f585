"""Cures as changes to inlined TTIR or to the options: what the front end would make of the author's edit.

A finding is about the final TTGIR. An edit names its op by kind and location, which the passes keep.
"""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.induction import pure_inputs, unspread
from ttxform.analysis.origins import is_kernel_argument
from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.clone import clone
from ttxform.ir.constants import dense, number_attr
from ttxform.ir.locations import UNKNOWN
from ttxform.ir.traits import Elementwise
from ttxform.ir.types import TensorType, bit_width, dims_of, element_type, f16, i32
from ttxform.ir.walk import find_all, nested_ops
from ttxform.pipeline.config import Config
from ttxform.rewrite.rewriter import Rewriter

_SPREADS = (tt.SplatOp, tt.BroadcastOp)
_COMBINERS = {
    "fadd": arith.AddFOp,
    "add": arith.AddIOp,
    "max": arith.MaxSIOp,
    "min": arith.MinSIOp,
    "umax": arith.MaxUIOp,
    "umin": arith.MinUIOp,
}


class Anchor(NamedTuple):
    kind: str
    location: Attribute

    def find(self, module: ModuleOp) -> list[Any]:
        return [op for op in nested_ops(module) if op.name == self.kind and op.location == self.location]


def anchor_of(op: object, kind: str = "") -> Anchor | None:
    """`kind` is the op's name in TTIR, if a pass has made another of it."""
    if not isinstance(op, Operation) or op.location is UNKNOWN:
        return None
    return Anchor(kind or op.name, op.location)


class Edit:
    def change(self, module: ModuleOp) -> None:
        """Changes the kernel's text."""

    def configure(self, config: Config) -> Config:
        return config


@dataclass(frozen=True)
class Together(Edit):
    parts: tuple[Edit, ...]

    def change(self, module: ModuleOp) -> None:
        for part in self.parts:
            part.change(module)


def _kernels(module: ModuleOp, name: str) -> list[tt.FuncOp]:
    return [function for function in tt.defined_functions(module) if function.sym_name == name]


@dataclass(frozen=True)
class Argument(Edit):
    """The launch passes a multiple of 16, or with `is_one` a 1. Triton specializes on both."""

    kernel: str
    index: int
    is_one: bool = False

    def change(self, module: ModuleOp) -> None:
        for kernel in _kernels(module, self.kernel):
            attributes, argument = kernel.argument_attributes(), kernel.args[self.index]
            if self.is_one:
                rewriter = Rewriter(kernel).after_definition(argument)
                rewriter.replace_all_uses_with(argument, rewriter.constant(argument.type, 1))
            else:
                attributes[self.index]["tt.divisibility"] = number_attr(i32, 16)
                kernel.set_argument_attributes(attributes)


@dataclass(frozen=True)
class Hint(Edit):
    """`tl.multiple_of` and its like; without a `size`, their removal."""

    at: Anchor
    names: tuple[str, ...]
    size: int | None

    def change(self, module: ModuleOp) -> None:
        for op in self.at.find(module):
            dims = dims_of(op.results[0].type) or (1,)
            for name in self.names:
                if self.size is None:
                    op.attributes.pop(name, None)
                    continue
                sizes = [self.size if name == "tt.divisibility" else min(self.size, n) for n in dims]
                op.attributes[name] = dense(TensorType(i32, (len(dims),)), sizes)


@dataclass(frozen=True)
class Pad(Edit):
    """A length that is a constant grows."""

    length: int
    padded: int

    def change(self, module: ModuleOp) -> None:
        for op in find_all(module, arith.ConstantOp):
            if arith.constant_int(op.result) == self.length and bit_width(op.result.type) >= 32:
                Rewriter(op).replace(op, arith.ConstantOp.number(op.result.type, self.padded))


@dataclass(frozen=True)
class Option(Edit):
    name: str
    value: int | str

    def configure(self, config: Config) -> Config:
        return replace(config, **{self.name: self.value})


@dataclass(frozen=True)
class Field(Edit):
    """A keyword argument of all ops of one kind, such as a dot's `input_precision`."""

    kind: str
    name: str
    value: int | str

    def change(self, module: ModuleOp) -> None:
        for op in nested_ops(module):
            if op.name == self.kind:
                setattr(op, self.name, self.value)


@dataclass(frozen=True)
class HalfOperands(Edit):
    """The float operands of a dot are cast to f16."""

    at: Anchor

    def change(self, module: ModuleOp) -> None:
        for dot in self.at.find(module):
            rewriter = Rewriter(dot)
            dot.a, dot.b = (
                rewriter.add(arith.TruncFOp(x, type=x.type.with_element(f16))) for x in (dot.a, dot.b)
            )


@dataclass(frozen=True)
class Remove(Edit):
    at: Anchor

    def change(self, module: ModuleOp) -> None:
        for op in self.at.find(module):
            Rewriter(op).erase(op)


@dataclass(frozen=True)
class ReduceFirst(Edit):
    """An atomic whose addresses repeat along `dims` reduces its values along them first."""

    at: Anchor
    dims: tuple[int, ...]

    def change(self, module: ModuleOp) -> None:
        for op in self.at.find(module):
            rewriter, value, mask = Rewriter(op), op.val, op.mask
            combiner, half = _COMBINERS[op.atomic_rmw_op], 1 << bit_width(value.type) - 1
            neutral = {"max": -half, "min": half - 1, "umin": -1}.get(op.atomic_rmw_op, 0)
            if mask is not None:
                value = rewriter.add(arith.SelectOp(mask, value, rewriter.constant(value.type, neutral)))
            for dim in self.dims:
                value = _reduced(rewriter, value, dim, combiner)
                mask = mask and _reduced(rewriter, mask, dim, arith.OrIOp)
            if pointers := _first_along(rewriter, op.ptr, self.dims):
                op.ptr, op.val, op.mask = pointers, value, mask
                rewriter.replace_value_with_new_type(op.result, value.type)


def _first_along(rewriter: Rewriter, root: SSAValue, dims: tuple[int, ...]) -> SSAValue | None:
    """A tensor that repeats along `dims`, made again with one element there. None if it cannot be."""
    shape, made = dims_of(root.type), dict[SSAValue, SSAValue]()
    small = tuple(1 if dim in dims else extent for dim, extent in enumerate(shape))

    def repeats(value: SSAValue) -> bool:
        own = dims_of(value.type)
        return len(own) == len(shape) and any(own[dim] > 1 for dim in dims)

    for value in inputs_first([root], lambda x: list(filter(repeats, pure_inputs(x) or ()))):
        op: Any = value.owner
        extents = tuple(map(min, dims_of(value.type), small))
        of = TensorType(element_type(value.type), extents)
        if (number := arith.constant_int(value)) is not None or isinstance(op, tt.MakeRangeOp):
            made[value] = rewriter.constant(of, op.start if number is None else number)
        elif pure_inputs(value) is None or not (op.has_trait(Elementwise) or isinstance(op, _SPREADS)):
            return None
        else:
            made[value] = rewriter.add(copy := clone(op, dict(made)))
            rewriter.replace_value_with_new_type(copy.results[0], of)
    return made[root]


def _reduced(rewriter: Rewriter, value: SSAValue[Any], dim: int, combiner: Any) -> SSAValue[Any]:
    """As with `keep_dims=True`."""
    body = Block(arg_types=[value.type.element_type] * 2)
    body.add_ops([total := combiner(*body.args), tt.ReduceReturnOp([total.result])])
    result = rewriter.add(tt.ReduceOp([value], axis=dim, regions=[Region(body)]))
    if dims_of(result.type):
        return rewriter.add(tt.ExpandDimsOp(result, axis=dim))
    return rewriter.add(tt.SplatOp(result, type=TensorType(result.type, (1,))))


def _argument(value: SSAValue[Any], is_one: bool = False) -> Edit | None:
    function: Any = is_kernel_argument(value) and value.owner.parent_op()
    return Argument(function.sym_name, value.index, is_one) if function else None  # pyright: ignore[reportAttributeAccessIssue]


def hinted(value: SSAValue, size: int, *names: str) -> Edit | None:
    """None for an argument or a value that a loop carries: Triton drops a hint on those."""
    at = anchor_of(value.owner)
    return at and Hint(at, names, size)


def unhinted(op: Operation, name: str) -> Edit | None:
    at = anchor_of(op)
    return at and Hint(at, (name,), None)


def multiple(value: SSAValue, size: int) -> Edit | None:
    return _argument(value) or hinted(value, size, "tt.divisibility")


def unit_stride(stride: SSAValue) -> Edit | None:
    stride = unspread(stride)
    widened = isinstance(stride.owner, arith.ExtSIOp)
    return _argument(unspread(stride.owner.operands[0]) if widened else stride, is_one=True)  # pyright: ignore[reportAttributeAccessIssue]


def setting(op: Operation, name: str, value: int | str) -> Edit:
    is_option = name in (field.name for field in fields(Config))
    return Option(name, value) if is_option else Field(op.name, name, value)
