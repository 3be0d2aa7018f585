"""Which descriptors can leave the TMA for masked pointer accesses, with the kernel launched as before."""

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.origins import Origins, defined_values, is_kernel_argument
from ttxform.analysis.tma import Requirement
from ttxform.dialects import tt
from ttxform.ir.values import defining_op, users
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.descriptors import has_pointer_form
from ttxform.rewrite.splitting import hands_over

UNMENDABLE = (Requirement.NAN_PADDING, Requirement.BLOCK_SIDES)
"""These make no more sense with pointers."""


def rewritable_families(module: Operation) -> dict[SSAValue, list[SSAValue]]:
    """For each such descriptor, all that must be rewritten with it, since one may stand for another."""
    ops = nested_ops(module)
    defined = {op.sym_name for op in ops if isinstance(op, tt.FuncOp) and op.body.first_block}

    def passes_on(op: Operation) -> bool:
        if isinstance(op, tt.ReturnOp):
            return not getattr(op.parent_op(), "is_public", True)
        return op.callee in defined if isinstance(op, tt.CallOp) else hands_over(op)

    def is_rewritable(value: SSAValue) -> bool:
        source = defining_op(value)
        made_here = isinstance(source, tt.MakeTensorDescOp) or (
            passes_on(source) and not is_kernel_argument(value)
        )
        return made_here and all(
            has_pointer_form(user) if isinstance(user, tt.DescriptorAccessOp) else passes_on(user)
            for user in users(value)
        )

    descriptors = [value for value in defined_values(ops) if isinstance(value.type, tt.TensorDescType)]
    families = [family for family in Origins(module).families(descriptors) if all(map(is_rewritable, family))]
    return {value: family for family in families for value in family}
