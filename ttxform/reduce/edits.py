"""The ways to make a module smaller. Each names its sites, and applies to any subset of them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

from xdsl.ir import Attribute, Block, Operation, SSAValue

from ttxform.dialects import cf, scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.intrinsics import PoisonOp
from ttxform.ir.effects import Effect, effects_of, is_dead
from ttxform.ir.traits import ConstantLike, IsolatedFromAbove, IsTerminator
from ttxform.ir.types import element_type, is_float, is_int
from ttxform.ir.values import is_unused
from ttxform.ir.walk import ancestors, block_ops, find_all, nested_ops
from ttxform.rewrite.blocks import erase_unreachable_blocks
from ttxform.rewrite.calls import fits_at, inline_call
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.slots import drop_values


class Edit(NamedTuple):
    name: str
    sites: Callable[[ModuleOp], Sequence[Any]]
    apply: Callable[[Any], None]
    """Is given later sites first. An op that an earlier call removed has no parent."""


def _ops(keep: Callable[[Any], object]) -> Callable[[ModuleOp], list[Operation]]:
    return lambda module: [op for op in nested_ops(module) if not op.has_trait(IsTerminator) and keep(op)]


def _is_called(function: tt.FuncOp) -> bool:
    calls = find_all(cast(Operation, function.parent_op()), tt.CallOp)
    return any(call.callee == function.sym_name for call in calls)


def _free_function(op: Operation) -> tt.FuncOp | None:
    """The function whose arguments `op` can see, if no caller depends on its signature."""
    holder = next((parent for parent in ancestors(op) if parent.has_trait(IsolatedFromAbove)), None)
    return holder if isinstance(holder, tt.FuncOp) and not _is_called(holder) else None


def _constant(op: Operation, of: Attribute) -> SSAValue:
    scalar, rewriter = element_type(of), Rewriter(op)
    return rewriter.constant(of, 1) if is_int(scalar) or is_float(scalar) else rewriter.add(PoisonOp(type=of))


def _argument(op: Operation, of: Attribute) -> SSAValue:
    if (function := _free_function(op)) is None:
        return _constant(op, of)
    attributes = function.argument_attributes()
    argument = cast(Block, function.body.first_block).insert_arg(of, len(attributes), op.location)
    function.update_function_type()
    function.set_argument_attributes([*attributes, {}])
    return argument


def _replacing(make: Callable[[Operation, Attribute], SSAValue]) -> Callable[[Operation], None]:
    def apply(op: Operation) -> None:
        Rewriter(op).replace_with(
            op, *[make(op, result.type) if result.first_use else None for result in op.results]
        )

    return apply


def _same_typed_operands(module: ModuleOp) -> list[tuple[Operation, int]]:
    ops = [op for op in nested_ops(module) if len(op.results) == 1]
    return [
        (op, i)
        for i in (0, 1, 2)
        for op in ops
        if i < len(op.operands) and op.operands[i].type == op.results[0].type
    ]


def _bypass(site: tuple[Operation, int]) -> None:
    op, index = site
    Rewriter(op).replace_with(op, op.operands[index])


def _return_operands(op: Operation) -> None:
    """Cuts off what follows from the op, but keeps what it was computed from alive."""
    function = _free_function(op)
    if function is None or len(function.returns()) != 1 or function.res_attrs:
        return
    (end,) = function.returns()
    sources = [
        value
        for value in op.operands
        if isinstance(value.owner, Operation) and value.owner.parent is end.parent
    ]
    _replacing(_argument)(op)
    end.operands = [*end.operands, *(value for value in dict.fromkeys(sources) if value.first_use is None)]
    function.update_function_type()


def _arms(module: ModuleOp) -> list[tuple[Operation, int]]:
    branches = find_all(module, (scf.IfOp, cf.CondBranchOp))
    return [*((op, 0) for op in (*branches, *find_all(module, scf.LoopOp))), *((op, 1) for op in branches)]


def _take_arm(site: tuple[Operation, int]) -> None:
    """Replaces a branch by one of its arms, and a loop by its first round."""
    op, index = site
    rewriter = Rewriter(op)
    if isinstance(op, cf.CondBranchOp):
        rewriter.replace(op, cf.BranchOp(list(op.edges()[index].values), successors=[op.successors[index]]))
        return
    arguments = list(op.inits) if isinstance(op, scf.WhileOp) else []
    if isinstance(op, scf.ForOp):
        arguments = [op.lowerBound, *op.initArgs]
    block = op.regions[index].first_block
    values = rewriter.inline_body(block, op, arguments) if block else []
    if isinstance(op, scf.WhileOp):
        values = values[1:]
        rewriter.inline_body(op.after.block, op, values)
    rewriter.replace_with(op, *values)


def _carried_values(module: ModuleOp) -> list[tuple[Operation, int]]:
    return [(op, result.index) for op in find_all(module, (scf.ForOp, scf.IfOp)) for result in op.results]


def _drop_carried(site: tuple[Any, int]) -> None:
    op, slot = site
    result = op.results[slot]
    if isinstance(op, scf.ForOp):
        result.replace_all_uses_with(op.initArgs[slot])
        op.iter_args[slot].replace_all_uses_with(op.initArgs[slot])
    else:
        result.replace_all_uses_with(_argument(op, result.type))
    drop_values([result])


def _free_functions(module: ModuleOp) -> list[tt.FuncOp]:
    return [function for function in find_all(module, tt.FuncOp) if not _is_called(function)]


def _returned_values(module: ModuleOp) -> list[tuple[Operation, int]]:
    functions = [function for function in _free_functions(module) if not function.res_attrs]
    return [
        (function, index) for function in functions for index in range(len(function.function_type.outputs))
    ]


def _drop_returned(site: tuple[tt.FuncOp, int]) -> None:
    function, index = site
    for end in function.returns():
        end.operands = [*end.operands[:index], *end.operands[index + 1 :]]
    function.update_function_type()


def _unused_arguments(module: ModuleOp) -> list[tuple[Operation, int]]:
    return [
        (f, argument.index) for f in _free_functions(module) for argument in f.args if not argument.first_use
    ]


def _drop_argument(site: tuple[tt.FuncOp, int]) -> None:
    function, index = site
    attributes = function.argument_attributes()
    function.args[index].block.erase_arg(function.args[index])
    function.update_function_type()
    function.set_argument_attributes(attributes[:index] + attributes[index + 1 :])


def _inline(call: tt.CallOp) -> None:
    callee = tt.functions_of(cast(Operation, call.get_toplevel_object())).get(call.callee)
    if callee and callee.body.first_block and not callee.is_ancestor(call) and fits_at(callee, call):
        inline_call(call, callee)


def _drop_mask(op: Any) -> None:
    if isinstance(op, tt.LoadOp):
        op.other = None
    op.mask = None


def _erase(op: Operation) -> None:
    Rewriter(op).erase(op)


def _computes(op: Operation) -> bool:
    return (
        bool(op.results) and not op.has_trait(ConstantLike) and not isinstance(op.parent_op(), tt.CombiningOp)
    )


# These leave the arguments of each kernel as they are, so a launch for it stays valid.
KEEPING_ARGUMENTS = [
    Edit("drop functions", _free_functions, _erase),
    Edit(
        "drop stores",
        _ops(lambda op: is_unused(op) and effects_of(op) & Effect.WRITES and not isinstance(op, tt.FuncOp)),
        _erase,
    ),
    Edit("drop returned values", _returned_values, _drop_returned),
    Edit("inline calls", _ops(lambda op: isinstance(op, tt.CallOp)), _inline),
    Edit("flatten loops and branches", _arms, _take_arm),
    Edit("drop carried values", _carried_values, _drop_carried),
    Edit("drop masks", _ops(lambda op: isinstance(op, tt.PointerAccessOp) and op.access_mask), _drop_mask),
    Edit("bypass ops", _same_typed_operands, _bypass),
    Edit(
        "replace values by constants",
        _ops(lambda op: _computes(op) and not tt.is_pointer(op.results[0].type)),
        _replacing(_constant),
    ),
    Edit(
        "drop hints",
        _ops(lambda op: op.attributes and not isinstance(op, ModuleOp)),
        lambda op: op.attributes.clear(),
    ),
]
DROP_DEAD_OPS = Edit("drop dead ops", _ops(is_dead), _erase)
ALL_EDITS = [
    *KEEPING_ARGUMENTS[:4],
    Edit("replace values by arguments", _ops(_computes), _replacing(_argument)),
    *KEEPING_ARGUMENTS[4:],
    Edit("return values early", _ops(lambda op: op.operands), _return_operands),
    Edit("drop arguments", _unused_arguments, _drop_argument),
]


def sweep(module: ModuleOp) -> None:
    """Removes what edits have left dead."""
    for function in find_all(module, tt.FuncOp):
        erase_unreachable_blocks(function.body)
    for op in reversed(nested_ops(module)):
        if op.parent is not None and is_dead(op):
            _erase(op)
    for function in _free_functions(module):
        if (
            not function.is_public
            and len(block_ops(module.body.block)) > 1
            and any(f.is_public for f in tt.functions_of(module).values())
        ):
            _erase(function)
