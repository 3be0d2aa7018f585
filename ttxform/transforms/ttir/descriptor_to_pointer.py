from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xdsl.ir import Attribute

from ttxform.analysis.origins import defined_values
from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.types import FunctionType
from ttxform.ir.walk import nested_ops
from ttxform.releases import Release
from ttxform.rewrite.descriptors import descriptor_fields, lower_descriptors
from ttxform.rewrite.splitting import spread_attributes
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class DescriptorToPointer(Pass):
    """Replaces tensor descriptors by masked pointer accesses, for targets without a copy engine."""

    name = "triton-rewrite-tensor-descriptor-to-pointer"

    def run(self, module: ModuleOp) -> None:
        ops = nested_ops(module)
        lower_descriptors([value for value in defined_values(ops) if type(value.type) is tt.TensorDescType])
        for op in ops:
            if isinstance(op, tt.FuncOp) and op.body.first_block is None:
                inputs, op.arg_attrs = _split_types(op.function_type.inputs, op.arg_attrs, module.release)
                outputs, op.res_attrs = _split_types(op.function_type.outputs, op.res_attrs, module.release)
                op.function_type = FunctionType(inputs, outputs)


def _split_types(
    types: Sequence[Attribute], attributes: Any, release: Release
) -> tuple[tuple[Attribute, ...], Any]:
    """One side of a declaration's signature, with its attributes."""
    parts = [
        [*descriptor_fields(of, release).values()] if type(of) is tt.TensorDescType else [of] for of in types
    ]
    flat = tuple(part for group in parts for part in group)
    return flat, spread_attributes(attributes, dict(enumerate(map(len, parts))))
