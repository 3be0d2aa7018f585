"""Spreads known encodings over the tensors that wait for one. No conversion is added."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any, cast

from xdsl.ir import Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import DistributedEncoding
from ttxform.dialects.encodings.markers import PendingEncoding
from ttxform.ir.constants import DenseAttr
from ttxform.ir.control_flow import carried_with
from ttxform.ir.diagnostics import error_at
from ttxform.ir.traits import SameEncoding
from ttxform.ir.types import TensorType, encoding_of
from ttxform.ir.values import defining_op, set_type, users
from ttxform.ir.walk import nested_ops
from ttxform.transforms.layouts import rules
from ttxform.transforms.layouts.legality import rule_of

Seeds = list[tuple[SSAValue, DistributedEncoding]]

_AMBIGUOUS = (tt.JoinOp, tt.SplitOp, tt.ReshapeOp, tt.TransOp)
"""Several encodings on one side fit the same on the other, so what comes through is only a proposal."""
_UNRELATED = (rules.Source, rules.Sink, rules.Histogram)


def _tensors(values: Any) -> list[SSAValue]:
    return [value for value in values if isinstance(value.type, TensorType)]


def _across(op: Operation, value: SSAValue, encoding: DistributedEncoding) -> Iterator[tuple[SSAValue, Any]]:
    """What the other tensors of `op` are, if `value` has this encoding."""
    operands, results = _tensors(op.operands), _tensors(op.results)
    if isinstance(op, tt.GatherOp):
        operands = operands[1:]
    if op.has_trait(SameEncoding) or isinstance(op, (tt.PointerAccessOp, tt.GatherOp)):
        alike = [*operands, *results]
        yield from ((other, encoding) for other in alike if value in alike)
    elif (rule := rule_of(op, len(operands), len(results), 0)) and not isinstance(rule, _UNRELATED):
        is_result = value in results
        yield from ((other, encoding) for other in (results if is_result else operands))
        beyond = rule.source(encoding) if is_result else rule.result(encoding)
        yield from ((other, beyond) for other in (operands if is_result else results) if beyond)


def _spread(seeds: Seeds, waiting: Mapping[SSAValue, None]) -> dict[SSAValue, DistributedEncoding]:
    """Proposals are heard only when all that is certain has spread, the nearest to a seed first."""
    found: dict[SSAValue, DistributedEncoding] = {}
    certain, proposals = deque(seeds), deque[tuple[SSAValue, DistributedEncoding]]()
    while certain or proposals:
        is_certain = bool(certain)
        value, encoding = (certain or proposals).popleft()
        if value not in waiting or found.get(value) is encoding:
            continue
        if value in found:
            if is_certain:
                message = f"this tensor would need two layouts, {found[value]} and {encoding}"
                raise error_at(defining_op(value), f"{message}: convert it for one of its uses")
            continue
        found[value] = encoding
        certain += [(other, encoding) for other in carried_with(value)]
        for op in [value.owner, *users(value)]:
            if isinstance(op, Operation):
                (proposals if isinstance(op, _AMBIGUOUS) else certain).extend(_across(op, value, encoding))
    return found


def resolve(module: ModuleOp, kind: type[PendingEncoding], seeds: Seeds, hint: str) -> None:
    """Gives every tensor with an encoding of this kind a real one. `hint` tells the author how to name it."""
    ops = nested_ops(module)
    for op in ops:
        if isinstance(op, tt.FuncOp):
            signature = (*op.function_type.inputs, *op.function_type.outputs)
            if any(isinstance(encoding_of(given), kind) for given in signature):
                raise error_at(op, f"@{op.sym_name} takes or returns #{kind.name}, so it must be inlined")
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    values = [*(x for op in ops for x in op.results), *(x for block in blocks for x in block.args)]
    waiting = {value: None for value in values if isinstance(encoding_of(value.type), kind)}
    found = _spread(seeds, waiting)
    for value in waiting:
        if value not in found:
            raise error_at(defining_op(value), f"nothing decides the layout of this tensor: {hint}")
    for value, encoding in found.items():
        set_type(value, tensor := cast(TensorType, value.type).with_encoding(encoding))
        if isinstance(op := value.owner, arith.ConstantOp):
            op.value = DenseAttr(tensor, cast(DenseAttr, op.value).raw)
    for op in dict.fromkeys(x for value in found for x in (value.owner, *users(value))):
        if isinstance(op, _AMBIGUOUS):
            try:
                op.verify_()
            except VerifyException as failure:
                raise error_at(op, f"the layouts around this '{op.name}' disagree: it {failure}") from None
