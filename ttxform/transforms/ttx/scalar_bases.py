from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.induction import Recurrence, recurrence_of, slice_in, unspread
from ttxform.dialects import arith, scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.traits import Spreads, producer_with
from ttxform.ir.types import TensorType, element_type
from ttxform.ir.values import producer
from ttxform.ir.walk import find_all
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.loops import add_carried
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.slots import drop_values
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose


def _spreading_chain(pointers: SSAValue) -> list[Operation]:
    """The ops that make `pointers` of one scalar pointer, in order; none if they are made otherwise."""
    chain: list[Operation] = []
    while isinstance(pointers.type, TensorType):
        op = producer_with(pointers, Spreads) or producer(pointers, tt.AddPtrOp)
        if op is None or op.attributes:
            return []
        chain.append(op)
        pointers = op.operands[0]
    return chain[::-1]


def _spread(rewriter: Rewriter, chain: list[Operation], base: SSAValue) -> SSAValue:
    for op in chain:
        copy = clone(op)
        copy.operands[0] = base
        base = rewriter.add(copy)
    return base


def _carry_base(argument: SSAValue, slot: int, found: Recurrence) -> bool:
    loop, chain = found.loop, _spreading_chain(found.initial)
    number, increment = arith.constant_int(found.increment), unspread(found.increment)
    if not chain or found.update.attributes or (number is None and isinstance(increment.type, TensorType)):
        return False
    if not choose("scalar-bases", found.update):
        return False
    base, final = add_carried(loop, chain[0].operands[0])
    rewriter, copies = Rewriter(found.update).before(loop.yield_op), ValueMap()
    if number is not None:
        increment = rewriter.constant(element_type(found.increment.type), number)
    for part in slice_in(loop, [increment]):
        rewriter.insert(clone(part.owner, copies))  # pyright: ignore[reportArgumentType]
    loop.yield_op.operands[-1] = rewriter.add(tt.AddPtrOp(base, copies.get(increment, increment)))
    rewriter.replace_all_uses_with(argument, _spread(rewriter.at_start(loop.body), chain, base))
    rewriter.replace_all_uses_with(loop.results[slot], _spread(rewriter.after(loop), chain, final))
    drop_values([argument])
    return True


@dataclass(frozen=True)
class ScalarBases(Pass):
    """Lets a loop carry one pointer instead of a tensor of pointers that all advance alike."""

    name = "ttx-scalar-bases"

    def run(self, module: ModuleOp) -> None:
        changed = False
        for loop in find_all(module, scf.ForOp):
            for argument in loop.iter_args:
                found = recurrence_of(argument)
                if found and isinstance(found.update, tt.AddPtrOp):
                    changed |= _carry_base(argument, loop.iter_args.index(argument), found)
        if changed:
            apply_patterns(module)
