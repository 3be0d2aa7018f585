"""Gives one shared-memory encoding to all descriptors that control flow ties together."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.ir import SSAValue

from ttxform.analysis.origins import defined_values, handed_over
from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import CGA, Encoding, SharedEncoding
from ttxform.dialects.encodings.cga import cga_with_rank, split_cga
from ttxform.dialects.threads import threads_of
from ttxform.ir.values import set_type, users
from ttxform.ir.walk import nested_ops
from ttxform.linear import Shape, row_major

Wish = Callable[[tt.DescriptorAccessOp], SharedEncoding | None]
"""The encoding that an access would have its descriptor take."""
Default = Callable[[tt.TensorDescType, Shape, CGA], SharedEncoding]
"""The encoding where wishes are lacking or differ, given the smallest tensor that is moved."""


def _descriptors(function: tt.FuncOp) -> list[SSAValue]:
    values = defined_values((function, *nested_ops(function)))
    return [value for value in values if isinstance(value.type, tt.TensorDescType)]


def _classes(descriptors: Sequence[SSAValue]) -> list[list[SSAValue[Any]]]:
    """Groups the descriptors that control flow ties together, which must have one type."""
    members = {value: [value] for value in descriptors}
    for value in descriptors:
        for source in handed_over(value):
            large, small = sorted((members[value], members[source]), key=len, reverse=True)
            if large is not small:
                large += small
                members.update(dict.fromkeys(small, large))
    return [group for value, group in members.items() if group[0] is value]


def _crosses_functions(value: SSAValue, function: tt.FuncOp) -> bool:
    """Whether a descriptor enters or leaves by a call. Both sides must then arrive at the same default."""
    if value in function.args:
        if not function.is_public:
            return True
    elif not isinstance(value.owner, tt.MakeTensorDescOp) and not handed_over(value):
        return True
    return any(isinstance(user, (tt.CallOp, tt.ReturnOp)) for user in users(value))


def _choose(
    group: Sequence[SSAValue[Any]], function: tt.FuncOp, wish: Wish, default: Default
) -> SharedEncoding:
    block: tt.TensorDescType = group[0].type
    rank = len(block.dims)
    along_inner = (*[1] * (rank - 1), threads_of(function).ctas)
    split = split_cga(along_inner, along_inner, row_major(rank))
    accesses = [user for value in group for user in users(value) if isinstance(user, tt.DescriptorAccessOp)]
    if not accesses or any(_crosses_functions(value, function) for value in group):
        return default(block, block.dims, split)
    if wishes := list(dict.fromkeys(filter(None, map(wish, accesses)))):
        return wishes[0] if len(wishes) == 1 else default(block, block.dims, split)
    moved = [access.data.type for access in accesses]
    shapes = [((1,) * rank + tensor.dims)[-rank:] for tensor in moved]
    cgas = {cga_with_rank(t.encoding.cga, rank): None for t in moved if isinstance(t.encoding, Encoding)}
    smallest = tuple(min(extents) for extents in zip(*shapes))
    return default(block, smallest, next(iter(cgas)) if len(cgas) == 1 else split)


def assign_encodings(module: ModuleOp, wish: Wish, default: Default) -> None:
    for function in tt.functions_of(module).values():
        if not (descriptors := _descriptors(function)):
            continue
        for group in _classes(descriptors):
            encoding = _choose(group, function, wish, default)
            for value in group:
                set_type(value, value.type.replace(encoding=encoding))
        function.update_function_type()
