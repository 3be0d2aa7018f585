"""Lets a loop carry one scalar offset in the place of a tensor of indices that all advance alike.

Partitions have few registers to spare, and the loader would carry the tensor once for each layout.
"""

from xdsl.ir import Operation

from ttxform.dialects import arith, scf, tt
from ttxform.ir.types import TensorType
from ttxform.ir.values import producer
from ttxform.ir.walk import find_all
from ttxform.rewrite.loops import add_carried
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.slots import drop_values


def carry_offsets(root: Operation) -> None:
    for loop in find_all(root, scf.ForOp):
        for indices in loop.iter_args:
            update = producer(loop.next_value(indices), arith.AddIOp)
            if not update or update.lhs is not indices or not isinstance(indices.type, TensorType):
                continue
            rewriter, scalar = Rewriter(loop), indices.type.element_type
            if (number := arith.constant_int(update.rhs)) is not None:
                step = rewriter.constant(scalar, number)
            elif splat := producer(update.rhs, tt.SplatOp):
                step = splat.src
            else:
                continue
            initial, result = loop.initial_value(indices), loop.final_value(indices)
            offset, final = add_carried(loop, rewriter.constant(scalar, 0))
            loop.set_next(offset, rewriter.before(update).add(arith.AddIOp(offset, step)))
            places = Rewriter(loop).at_start(loop.body), Rewriter(loop).after(loop)
            for rewriter, old, distance in zip(places, (indices, result), (offset, final)):
                spread = rewriter.add(tt.SplatOp(distance, type=indices.type))
                rewriter.replace_all_uses_with(old, rewriter.add(arith.AddIOp(initial, spread)))
            drop_values([indices])
