"""Canonical forms of pointers, loads and stores."""

from ttxform.dialects import arith, tt
from ttxform.ir.types import bit_width
from ttxform.ir.values import producer
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule


@rule
def cast_pointer_directly(op: tt.IntToPtrOp, rewriter: Rewriter) -> None:
    """int_to_ptr(ptr_to_int p) -> bitcast p, within one address space"""
    if inner := producer(op.src, tt.PtrToIntOp):
        old, new = (getattr(value.type, "element_type", value.type) for value in (inner.src, op.result))
        if getattr(old, "address_space", None) == getattr(new, "address_space", None):
            rewriter.replace(op, tt.BitcastOp(inner.src, type=op.result.type))


@rule
def add_to_pointer(op: tt.IntToPtrOp, rewriter: Rewriter) -> None:
    """int_to_ptr(x + c) -> addptr(int_to_ptr x, c / size), if c is a whole number of elements"""
    total = producer(op.src, arith.AddIOp)
    if total is None or (offset := arith.constant_int(total.rhs)) is None:
        return
    size = bit_width(tt.pointee_type(op.result.type)) // 8
    if size and offset % size == 0:
        base = rewriter.add(tt.IntToPtrOp(total.lhs, type=op.result.type))
        rewriter.replace(op, tt.AddPtrOp(base, rewriter.constant(total.rhs.type, offset // size)))


@rule
def resolve_load_mask(op: tt.LoadOp, rewriter: Rewriter) -> None:
    mask = arith.constant_int(op.operands[1]) if len(op.operands) > 1 and op.mask else None
    if mask:
        op.set_operand_groups([[op.ptr], [], []])
        # Triton loses this mark here, so keeping it would change where its AMD scheduler puts the load.
        op.attributes.pop("amd.pipeliner_part", None)
        rewriter.notify_op_modified(op)
    elif mask == 0 and op.other:
        rewriter.replace_with(op, op.other)


@rule
def resolve_store_mask(op: tt.StoreOp | tt.AtomicStoreOp, rewriter: Rewriter) -> None:
    mask = arith.constant_int(op.mask)
    if mask == 0:
        rewriter.erase(op)
    elif mask and isinstance(op, tt.StoreOp):
        op.mask = None
        rewriter.notify_op_modified(op)


RULES = [cast_pointer_directly, add_to_pointer, resolve_load_mask, resolve_store_mask]
