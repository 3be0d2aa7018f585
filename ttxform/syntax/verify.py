"""Checks a module: each op against its definition, block structure, dominance and isolation."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Any, cast

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from ttxform.analysis.dominance import dominator_tree
from ttxform.dialects.builtin import ModuleOp, UnregisteredOp
from ttxform.dialects.encodings.tensors import lowers_generic_layouts, verify_tensor_encoding
from ttxform.dialects.threads import Threads, threads_of, verify_launch_attributes
from ttxform.dialects.tt import CallOp, functions_of
from ttxform.ir.conformity import check_fields, checked_traits
from ttxform.ir.diagnostics import error_at
from ttxform.ir.memo import OpMemo
from ttxform.ir.op import Op
from ttxform.ir.traits import IsolatedFromAbove, IsTerminator, NoTerminator
from ttxform.ir.types import TensorType
from ttxform.ir.walk import block_ops, enclosing, successors_of
from ttxform.limits import MAX_TENSOR_ELEMENTS
from ttxform.linear import LayoutError

# Triton checks no layouts on these.
_UNCHECKED_DIALECTS = ("arith", "math", "scf", "cf", "ub", "builtin", "llvm", "gpu", "amdg")


def _check_type(op: Operation, given: Attribute, threads: Threads) -> None:
    dialect = op.name.partition(".")[0]
    if not isinstance(given, TensorType):
        if given.name == "ttg.memdesc" and dialect not in _UNCHECKED_DIALECTS:
            cast(Any, given).verify_ctas(op, threads.ctas)
        return
    if dialect == "tt":
        if given.size > MAX_TENSOR_ELEMENTS:
            raise VerifyException(
                f"has {given.size:,} elements in {given}; at most {MAX_TENSOR_ELEMENTS:,} are allowed"
            )
        if given.size.bit_count() != 1:
            raise VerifyException(f"needs extents that are powers of two, unlike {given}")
    if given.encoding is not None and dialect not in _UNCHECKED_DIALECTS:
        _check_encoding(op, given, threads)


def _check_encoding(op: Operation, given: TensorType, threads: Threads) -> None:
    try:
        verify_tensor_encoding(given, *threads)
    except VerifyException as failure:
        raise VerifyException(f"has an invalid layout in {given}: {failure}") from None
    if getattr(given.encoding, "is_generic", False) and not lowers_generic_layouts(op):
        raise VerifyException(f"does not support generic linear encodings, as in {given}")


def _check_signature(op: Operation, threads: Threads, *counts: int) -> bool:
    """Checks all that ops of one signature share, and tells whether that is all there is to check.

    `counts`, of its regions and successors, belong to the signature.
    """
    verify_launch_attributes(op)
    if isinstance(op, UnregisteredOp) or not isinstance(op, Op):
        return False
    check_fields(op)
    for value in (*op.operands, *op.results):
        _check_type(op, value.type, threads)
    if context_free := _is_context_free(type(op)):
        _check_definition(op)
    return context_free


def _check_definition(op: Operation) -> None:
    # An IRDL op's `verify_` checks its fields and traits.
    for trait in checked_traits(type(op)) if isinstance(op, Op) else ():
        trait.verify(op)
    op.verify_()


def _is_context_free(kind: type[Operation]) -> bool:
    """Whether the ops of this class are valid or not wherever they stand."""
    plain = issubclass(kind, Op) and not kind.region_fields and not kind.has_trait(IsTerminator)
    return (
        plain
        and kind.name.partition(".")[0] in ("tt", "ttg", "amdg", "arith", "math", "ub")
        and kind is not CallOp
    )


@lru_cache(maxsize=16)
def _checked_in(*context: Hashable) -> OpMemo[bool]:
    """The ops that were found valid in modules with the same releases and attributes."""
    return OpMemo()


class _Verifier:
    def __init__(self, threads: Threads, module: Any) -> None:
        self.threads, self.module = threads, module
        top = module.get_toplevel_object()
        releases = getattr(top, "release", None), getattr(top, "oldest_release", None)
        self.checked = _checked_in(*releases, *module.attributes.items())
        self.visible: dict[SSAValue, None] = {}
        self.calls: list[CallOp] = []

    def op(self, op: Operation) -> None:
        try:
            for operand in op.operands:
                if operand not in self.visible:
                    raise VerifyException(
                        "uses a value whose definition does not dominate it, or is outside its function"
                    )
            successors = successors_of(op)
            if self.checked.call(_check_signature, op, self.threads, len(op.regions), len(successors)):
                return
            if op.next_op is not None and (op.has_trait(IsTerminator) or successors):
                raise VerifyException("must be the last op of its block")
            _check_definition(op)
        except VerifyException as failure:
            raise error_at(op, f"'{op.name}' {failure}") from None
        except LayoutError as failure:
            raise error_at(op, f"'{op.name}' has an invalid layout: {failure.message}") from None
        if isinstance(op, CallOp):
            self.calls.append(op)
        if op.regions:
            self.regions(op)

    def regions(self, op: Operation) -> None:
        isolated, calls = op.has_trait(IsolatedFromAbove), []
        module = op if isinstance(op, ModuleOp) else self.module
        for region in op.regions:
            inner = _Verifier(self.threads.inside(op, region), module) if isolated else self
            inner.region(op, region)
            calls += inner.calls if isolated else ()
        if not isinstance(op, ModuleOp):
            self.calls += calls
            return
        functions = functions_of(op)
        for call in calls:
            try:
                call.verify_callee(functions)
            except VerifyException as failure:
                raise error_at(call, f"'{call.name}' {failure}") from None

    def region(self, owner: Operation, region: Region) -> None:
        entry = region.first_block
        if entry is None:
            return
        if entry.first_use is not None:
            raise error_at(entry.first_use.operation, "the entry block of a region cannot be branched to")
        outside = len(self.visible)
        if entry is region.last_block:
            self.block(owner, entry)
            return self.forget_after(outside)
        tree = dominator_tree(region)
        pending = [(entry, outside)]
        while pending:
            block, visible = pending.pop()
            self.forget_after(visible)
            self.block(owner, block)
            pending += [(child, len(self.visible)) for child in tree[block]]
        if len(tree) < len(region.blocks):
            # Dominance means nothing in a block that never runs.
            for block in region.blocks:
                self.visible.update(dict.fromkeys(block.args))
                self.visible.update((result, None) for op in block_ops(block) for result in op.results)
            for block in region.blocks:
                if block not in tree:
                    self.block(owner, block)
        self.forget_after(outside)

    def forget_after(self, count: int) -> None:
        for _ in range(len(self.visible) - count):
            self.visible.popitem()

    def block(self, owner: Operation, block: Block) -> None:
        visible = self.visible
        visible.update(dict.fromkeys(block.args))
        for op in block_ops(block):
            self.op(op)
            for result in op.results:
                visible[result] = None
        last = block.last_op
        terminated = last is not None and (last.has_trait(IsTerminator) or isinstance(last, UnregisteredOp))
        if not (terminated or owner.has_trait(NoTerminator) or isinstance(owner, UnregisteredOp)):
            raise error_at(last or owner, f"a block of '{owner.name}' must end in a terminator")


def verify(module: Operation) -> None:
    """Raises a located TtxformError for the first fault."""
    _Verifier(threads_of(module), enclosing(module, ModuleOp) or module).op(module)
