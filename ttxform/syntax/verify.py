"""Checks a module: each op against its definition, block structure, dominance and isolation."""

from functools import cache
from typing import Any, cast

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from ttxform.analysis.dominance import dominator_tree
from ttxform.dialects.builtin import ModuleOp, UnregisteredOp
from ttxform.dialects.encodings.tensors import lowers_generic_layouts, verify_tensor_encoding
from ttxform.dialects.threads import Threads, threads_of, verify_launch_attributes
from ttxform.dialects.tt import CallOp, FuncOp, functions_of
from ttxform.ir.conformity import check_fields, checked_traits
from ttxform.ir.diagnostics import error_at
from ttxform.ir.op import Op
from ttxform.ir.traits import IsolatedFromAbove, IsTerminator, NoTerminator
from ttxform.ir.types import TensorType
from ttxform.ir.walk import block_ops, successors_of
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


def _check_op(op: Operation, threads: Threads) -> None:
    if isinstance(op, UnregisteredOp):
        return
    if not isinstance(op, Op):
        # An IRDL op's `verify_` checks its fields and traits.
        return op.verify_()
    check_fields(op)
    for value in (*op.operands, *op.results):
        _check_type(op, value.type, threads)
    for trait in checked_traits(type(op)):
        trait.verify(op)
    op.verify_()


@cache
def _is_context_free(kind: type[Operation]) -> bool:
    """Whether two ops of this class with one signature, in the functions of one module, are equally valid."""
    plain = issubclass(kind, Op) and not kind.region_fields and not kind.has_trait(IsTerminator)
    return (
        plain
        and kind.name.partition(".")[0] in ("tt", "ttg", "amdg", "arith", "math", "ub")
        and kind is not CallOp
    )


class _Verifier:
    def __init__(self) -> None:
        self.threads = Threads()
        self.visible: dict[SSAValue, None] = {}
        self.valid_signatures = set[tuple[Any, ...]]()
        self.calls: list[CallOp] = []

    def op(self, op: Operation) -> None:
        try:
            for operand in op.operands:
                if operand not in self.visible:
                    raise VerifyException(
                        "uses a value whose definition does not dominate it, or is outside its function"
                    )
            if op.attributes:
                verify_launch_attributes(op)
            kind = type(op)
            if _is_context_free(kind):
                types = [id(value.type) for value in (*op.operands, *op.results)]
                signature = (
                    kind,
                    self.threads,
                    len(op.results),
                    successors_of(op),
                    op.regions,
                    *types,
                    *op.properties.items(),
                )
                if signature not in self.valid_signatures:
                    _check_op(op, self.threads)
                    self.valid_signatures.add(signature)
                return
            if op.next_op is not None and (op.has_trait(IsTerminator) or successors_of(op)):
                raise VerifyException("must be the last op of its block")
            _check_op(op, self.threads)
        except VerifyException as failure:
            raise error_at(op, f"'{op.name}' {failure}") from None
        except LayoutError as failure:
            raise error_at(op, f"'{op.name}' has an invalid layout: {failure.message}") from None
        if isinstance(op, CallOp):
            self.calls.append(op)
        if op.regions:
            self.regions(op)

    def regions(self, op: Operation) -> None:
        inner = _Verifier() if op.has_trait(IsolatedFromAbove) else self
        for region in op.regions:
            if inner is not self:
                inner.threads = self.threads.inside(op, region)
            if isinstance(op, FuncOp):
                inner.valid_signatures = self.valid_signatures
            inner.region(op, region)
        if isinstance(op, ModuleOp):
            functions = functions_of(op)
            for call in inner.calls:
                try:
                    call.verify_callee(functions)
                except VerifyException as failure:
                    raise error_at(call, f"'{call.name}' {failure}") from None
        elif inner is not self:
            self.calls += inner.calls

    def region(self, owner: Operation, region: Region) -> None:
        entry = region.first_block
        if entry is None:
            return
        if entry.first_use is not None:
            raise error_at(entry.first_use.operation, "the entry block of a region cannot be branched to")
        outside = len(self.visible)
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
    verifier = _Verifier()
    verifier.threads = threads_of(module)
    verifier.op(module)
