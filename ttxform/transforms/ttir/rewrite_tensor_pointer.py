from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

from xdsl.ir import Attribute, Block, SSAValue

from ttxform.analysis.origins import AdvancingOrigins, defined_values, is_kernel_argument
from ttxform.dialects import arith, scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.diagnostics import error_at
from ttxform.ir.types import TensorType, i64, is_float
from ttxform.ir.values import defining_op, users
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.block_addresses import BlockAddresses
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.splitting import Parts, hand_over_parts, select_as_branch, split_merge
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class RewriteTensorPointer(Pass):
    """Replaces the block pointers of Triton 3.6 and 3.7 by tensors of pointers."""

    name = "triton-rewrite-tensor-pointer"

    def run(self, module: ModuleOp) -> None:
        found = [value for value in defined_values(nested_ops(module)) if tt.block_type(value.type)]
        if not found:
            return
        pointers = [select_as_branch(value) for value in found]
        for family in AdvancingOrigins(module).families(pointers):
            _rewrite(family)


def _rewrite(family: Sequence[SSAValue]) -> None:
    """Splits each block pointer into a base, r extents, r strides and r offsets."""
    block = tt.block_type(family[0].type)
    assert block is not None
    makers = [value.owner for value in family if isinstance(value.owner, tt.MakeTensorPtrOp)]
    fixed = _fixed_fields(family, makers, block.rank)
    names = ["", *(f".{name}.{dim}" for name in ("shape", "stride", "offset") for dim in range(block.rank))]
    base = makers[0].base.type if makers else tt.PointerType(block.element_type)
    carried: dict[str, Attribute] = {
        name: i64 if name else base for name, same in zip(names, fixed) if not same
    }

    parts: Parts = {}
    for value in family:
        if isinstance(op := value.owner, tt.MakeTensorPtrOp):
            offsets = [Rewriter(op).add(arith.ExtSIOp(offset, type=i64)) for offset in op.offsets]
            parts[value] = [
                own for own, same in zip([op.base, *op.shape, *op.strides, *offsets], fixed) if not same
            ]
        elif is_kernel_argument(value):
            raise error_at(defining_op(value), "a kernel cannot take a block pointer: make it in the kernel")
        elif not isinstance(op, tt.AdvanceOp):
            parts[value] = split_merge(value, carried)
    pending = list(parts)
    while pending:
        own = iter(parts[value := pending.pop()])
        fields = [same or next(own) for same in fixed]
        for user in users(value):
            if isinstance(user, tt.AdvanceOp):
                parts[user.result] = _advance(user, parts[value])
                pending.append(user.result)
                user.operands = []
            elif isinstance(user, (tt.LoadOp, tt.StoreOp)):
                _lower_access(user, block, fields)
    hand_over_parts(parts)


def _fixed_fields(
    family: Sequence[SSAValue], makers: Sequence[tt.MakeTensorPtrOp], rank: int
) -> list[SSAValue | None]:
    """The value of each field on which all makers agree, and which therefore need not be carried along."""
    if not makers or not all(map(_stays_in_scope, family)):
        return [None] * (1 + 3 * rank)
    columns = zip(*([maker.base, *maker.shape, *maker.strides] for maker in makers))
    return [*(column[0] if len(set(column)) == 1 else None for column in columns), *[None] * rank]


def _stays_in_scope(value: SSAValue) -> bool:
    """Whether what all makers of `value` use is sure to exist where `value` does: no call lies between."""
    branched_to = isinstance(value.owner, Block) and value.owner.first_use is not None
    return branched_to or isinstance(defining_op(value), (tt.BlockPointerOp, scf.LoopOp, scf.IfOp))


def _advance(op: tt.AdvanceOp, parts: list[SSAValue]) -> list[SSAValue]:
    add, kept = Rewriter(op).add, len(parts) - len(op.offsets)
    steps = zip(parts[kept:], op.offsets)
    return [
        *parts[:kept],
        *(add(arith.AddIOp(old, add(arith.ExtSIOp(step, type=i64)))) for old, step in steps),
    ]


def _lower_access(op: tt.LoadOp | tt.StoreOp, block: TensorType, fields: list[SSAValue]) -> None:
    rewriter = Rewriter(op)
    addresses = BlockAddresses(rewriter, block, expand_dims=True)
    shape, strides, corner = (fields[1 + n * block.rank :][: block.rank] for n in range(3))
    coordinates, checked = addresses.coordinates(corner), op.boundaryCheck or ()
    pointers = addresses.pointers(fields[0], coordinates, strides)
    mask = addresses.mask([coordinates[dim] for dim in checked], [shape[dim] for dim in checked])
    if isinstance(op, tt.StoreOp):
        rewriter.insert(tt.StoreOp(pointers, op.value, mask, cachePolicy=op.cachePolicy))
        rewriter.erase(op)
        return
    if op.padding == "nan" and not is_float(block.element_type):
        raise error_at(op, f"cannot pad a block of {block.element_type} with NaN")
    other = None
    if op.padding is not None:
        fill = rewriter.constant(block.element_type, nan if op.padding == "nan" else 0)
        other = rewriter.add(tt.SplatOp(fill, type=block))
    load = tt.LoadOp(pointers, mask, mask and other, cachePolicy=op.cachePolicy, isVolatile=op.isVolatile)
    rewriter.replace_with(op, rewriter.add(load))
