"""MLIR's `cf`: the branches that an early `return` leaves."""

from collections.abc import Sequence

from xdsl.ir import Block, SSAValue
from xdsl.irdl import traits_def

from ttxform.dialects.declaration import OwnDialect
from ttxform.ir.attribute_writer import AttributeWriter
from ttxform.ir.constraints import I1
from ttxform.ir.control_flow import ControlFlowOp, Edge
from ttxform.ir.fields import operand_def, successor_def, var_operand_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import opt_ints_prop, str_prop
from ttxform.ir.traits import IsTerminator, Pure
from ttxform.ir.values import types_of


class BranchingOp(ControlFlowOp):
    """Its last operand groups hold the arguments of its successors, in order."""

    traits = traits_def(IsTerminator(), Pure())

    def set_edge(self, index: int, target: Block, arguments: Sequence[SSAValue]) -> None:
        self.edges()[index].send(arguments)
        self.successors[index] = target

    def verify_(self) -> None:
        for edge in self.edges():
            if types_of(edge.values) != types_of(edge.receivers):
                given, wanted = (AttributeWriter().types(types_of(x)) for x in (edge.values, edge.receivers))
                require(False, f"passes ({given}) to a block that takes ({wanted})")


class BranchOp(BranchingOp):
    name = "cf.br"
    destOperands = var_operand_def()
    dest = successor_def()
    syntax = "$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict"

    def edges(self) -> list[Edge]:
        return [Edge(self, 0, self.dest, self.dest.args)]


class CondBranchOp(BranchingOp):
    name = "cf.cond_br"
    condition = operand_def(I1)
    trueDestOperands = var_operand_def()
    falseDestOperands = var_operand_def()
    branch_weights = opt_ints_prop()
    trueDest = successor_def()
    falseDest = successor_def()
    syntax = """$condition (`weights` `(` $branch_weights^ `)`)? `,`
        $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,`
        $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict"""

    def edges(self) -> list[Edge]:
        taken, other = self.successors
        return [Edge(self, 1, taken, taken.args, when=True), Edge(self, 2, other, other.args, when=False)]


class AssertOp(Op):
    name = "cf.assert"
    arg = operand_def(I1)
    msg = str_prop()
    syntax = "$arg `,` $msg attr-dict"


Cf = OwnDialect("cf")
