"""Finds the rescaling of an accumulator, as in attention, which gets warps of its own.

The softmax then holds no accumulator in its registers, and does not wait for the dot before.
"""

from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.dialects import scf, ttg, ttng
from ttxform.dialects.encodings import SwizzledSharedEncoding
from ttxform.ir.effects import is_effect_free, is_pointwise
from ttxform.ir.traits import ConvertsLayout, Spreads, producer_with
from ttxform.ir.types import TensorType, is_float
from ttxform.ir.values import users
from ttxform.ir.walk import is_defined_inside
from ttxform.transforms.specialization.blackwell.loans import Loan


class Correction(NamedTuple):
    loan: Loan
    factors: list[SSAValue[Any]]
    """The small tensors that the default partition sends for it."""


def plain_buffer(tensor: TensorType) -> ttg.MemDescType:
    encoding = SwizzledSharedEncoding(1, 1, 1, tuple(reversed(range(tensor.rank))))
    return ttg.MemDescType(tensor.element_type, tensor.dims, encoding, mutable=True)


def _before_spreading(value: SSAValue) -> SSAValue[Any]:
    while op := producer_with(value, Spreads, ConvertsLayout):
        value = op.operands[0]
    return value


def _correction(loan: Loan, loop: scf.ForOp) -> Correction | None:
    load, store = loan.accesses[0], loan.accesses[-1]
    if not (
        len(loan.accesses) == 2 and isinstance(load, ttng.TMEMLoadOp) and isinstance(store, ttng.TMEMStoreOp)
    ):
        return None
    chain = reachable(loan.accesses[:1], lambda op: [user for result in op.results for user in users(result)])
    between = [op for op in chain if op not in loan.accesses]
    if store not in chain or not all(is_pointwise(op) and is_effect_free(op) for op in between):
        return None
    inputs = (_before_spreading(x) for op in chain for x in op.operands if x.owner not in chain)
    factors = [x for x in dict.fromkeys(inputs) if is_defined_inside(x, loop)]

    def is_small(value: SSAValue[Any]) -> bool:
        of = value.type
        return (
            isinstance(of, TensorType) and is_float(of.element_type) and of.size <= max(store.src.type.dims)
        )

    computed_here = all(isinstance(x.owner, Operation) and x.owner.parent is load.parent for x in factors)
    return Correction(loan, factors) if computed_here and all(map(is_small, factors)) else None


def plan_corrections(loop: scf.ForOp, loans: list[Loan]) -> list[Correction]:
    """Only where the default partition needs nothing else of the buffer, and has others to work on."""
    blocks, buffers = [loan.accesses[0].parent for loan in loans], [loan.buffer for loan in loans]
    apart = [x for x, block in zip(loans, blocks) if blocks.count(block) > 1 and buffers.count(x.buffer) == 1]
    return [found for loan in apart if (found := _correction(loan, loop))]
