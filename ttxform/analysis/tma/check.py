"""Gathers the verdicts on a module."""

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.tma.accesses import as_access, check_access
from ttxform.analysis.tma.descriptors import check_block, check_fields, check_host_fields
from ttxform.analysis.tma.facts import Facts
from ttxform.analysis.tma.findings import Finding
from ttxform.dialects import tt
from ttxform.ir.walk import nested_ops


def check_tma(module: Operation) -> list[Finding]:
    """A verdict on each rule for each descriptor and access, in the order of the text."""
    ops = nested_ops(module)
    accesses = {op: access for op in ops if (access := as_access(op))}
    wanted: list[SSAValue] = [access.column for access in accesses.values()]
    wanted += [operand for op in ops if isinstance(op, tt.MakeTensorDescOp) for operand in op.operands]
    if not wanted:
        return []
    facts, findings = Facts(module, wanted), []
    for op in ops:
        if isinstance(op, tt.FuncOp) and op.is_public:
            for argument in op.args:
                if isinstance(argument.type, tt.TensorDescType):
                    findings += [*check_block(op, argument), *check_host_fields(op, argument)]
        elif isinstance(op, tt.MakeTensorDescOp):
            findings += [*check_block(op, op.result), *check_fields(op, facts)]
        elif op in accesses:
            findings += check_access(accesses[op], facts)
    return findings
