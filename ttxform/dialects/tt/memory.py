"""Loads, stores and atomics through pointers."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import traits_def

from ttxform.dialects.tt.cache_hints import CACHE_HINTS, CacheHintedOp, verify_cache_policy
from ttxform.dialects.tt.types import PTR_LIKE, TRITON_TYPE, block_type, pointee_type
from ttxform.ir.constraints import BOOL_LIKE, I64, INT_LIKE
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import operand_def, opt_operand_def, result_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import bool_prop, enum_prop, ints_prop, numbered, opt_enum_prop, unit_prop
from ttxform.ir.traits import Atomic, SameEncoding, SameShape
from ttxform.ir.types import bit_width, i1, with_element

MEMORY_SEMANTICS = numbered("relaxed acquire release acq_rel", start=1)
MEMORY_SCOPES = numbered("gpu cta sys", start=1)
RMW_KINDS = numbered("and or xor add fadd max min umax umin exch", start=1)


class SameShapeAsPointers(SameShape):
    def verify(self, op: Operation) -> None:
        if block_type(op.operands[0].type) is None:
            super().verify(op)


class PointerAccessOp(Op):
    """An access to global memory at each of the addresses `ptr`."""

    ptr = operand_def(PTR_LIKE)
    traits = traits_def(SameShapeAsPointers(), SameEncoding())

    @property
    def access_mask(self) -> SSAValue | None:
        return getattr(self, "mask", None)

    def infer_types(self) -> Sequence[Attribute]:
        return [pointee_type(self.ptr.type) for _ in self.result_fields]

    def verify_(self) -> None:
        data = pointee_type(self.ptr.type)
        for field, group in zip(
            self.operand_fields + self.result_fields, self.operand_groups() + self.result_groups()
        ):
            if field.name not in ("ptr", "mask") and group and group[0].type != data:
                require(False, f"accesses {data}, but its '{field.name}' is {group[0].type}")


class PlainAccessOp(PointerAccessOp, CacheHintedOp):
    """Up to 3.7, `ptr` may be a block pointer. Then `boundaryCheck` lists the axes that are masked."""

    boundaryCheck = ints_prop(default=())

    def verify_(self) -> None:
        super().verify_()
        verify_cache_policy(self.cachePolicy, stores=not self.results)
        if block := block_type(self.ptr.type):
            require(self.access_mask is None, "takes no mask with a block pointer")
            require(set(self.boundaryCheck) <= set(range(block.rank)), "checks an axis that its block lacks")


class LoadOp(PlainAccessOp):
    name = "tt.load"
    mask = opt_operand_def(BOOL_LIKE)
    other = opt_operand_def(TRITON_TYPE)
    padding = opt_enum_prop(numbered("zero nan", start=1))
    isVolatile = bool_prop(default=False)
    result = result_def(TRITON_TYPE)
    traits = traits_def(Effects(reads="ptr"))
    syntax = f"$ptr (`,` $mask^)? (`,` $other^)? {CACHE_HINTS} attr-dict `:` type($ptr)"

    def effects(self) -> int:
        return Effect.READ_GLOBAL | Effect.OTHER if "isVolatile" in self.properties else Effect.READ_GLOBAL


class StoreOp(PlainAccessOp):
    name = "tt.store"
    value = operand_def(TRITON_TYPE)
    mask = opt_operand_def(BOOL_LIKE)
    ignore_cta = unit_prop()
    traits = traits_def(Effects(Effect.WRITE_GLOBAL, writes="ptr"))
    syntax = f"$ptr `,` $value (`,` $mask^)? {CACHE_HINTS} attr-dict `:` type($ptr)"


class AtomicOp(PointerAccessOp):
    sem = enum_prop(MEMORY_SEMANTICS)
    scope = enum_prop(MEMORY_SCOPES)
    traits = traits_def(Atomic(), Effects(Effect.GLOBAL, reads="ptr", writes="ptr"))


def _verify_one_way(op: AtomicOp, ordering: str) -> None:
    require(op.sem in (ordering, "relaxed"), f"is {ordering} or relaxed, not {op.sem}")
    require(bit_width(pointee_type(op.ptr.type)) >= 8, "needs elements of 8 bits or more")


class AtomicLoadOp(AtomicOp):
    name = "tt.atomic_load"
    mask = opt_operand_def(BOOL_LIKE)
    result = result_def(TRITON_TYPE)
    syntax = "$sem `,` $scope `,` $ptr (`,` $mask^)? attr-dict `:` functional-type(operands, results)"

    def verify_(self) -> None:
        super().verify_()
        _verify_one_way(self, "acquire")


class AtomicStoreOp(AtomicOp):
    name = "tt.atomic_store"
    value = operand_def(TRITON_TYPE)
    mask = opt_operand_def(BOOL_LIKE)
    traits = traits_def(Effects(Effect.WRITE_GLOBAL, writes="ptr"))
    syntax = "$sem `,` $scope `,` $ptr `,` $value (`,` $mask^)? attr-dict `:` type($ptr)"

    def verify_(self) -> None:
        super().verify_()
        _verify_one_way(self, "release")


class AtomicRMWOp(AtomicOp):
    name = "tt.atomic_rmw"
    atomic_rmw_op = enum_prop(RMW_KINDS)
    val = operand_def(TRITON_TYPE)
    mask = opt_operand_def(BOOL_LIKE)
    result = result_def(TRITON_TYPE)
    syntax = """$atomic_rmw_op `,` $sem `,` $scope `,` $ptr `,` $val (`,` $mask^)? attr-dict `:`
        functional-type(operands, results)"""


class AtomicCASOp(AtomicOp):
    name = "tt.atomic_cas"
    cmp = operand_def(TRITON_TYPE)
    val = operand_def(TRITON_TYPE)
    result = result_def(TRITON_TYPE)
    syntax = "$sem `,` $scope `,` $ptr `,` $cmp `,` $val attr-dict `:` functional-type(operands, results)"


class AtomicPollOp(Op):
    name = "tt.atomic_poll"
    ptr = operand_def(PTR_LIKE)
    expected = operand_def(INT_LIKE)
    timeout = opt_operand_def(I64)
    sem = enum_prop(MEMORY_SEMANTICS)
    scope = enum_prop(MEMORY_SCOPES)
    result = result_def(BOOL_LIKE)
    traits = traits_def(Effects(Effect.GLOBAL, reads="ptr", writes="ptr"), SameEncoding())
    syntax = """$sem `,` $scope `,` $ptr `,` $expected (`timeout` $timeout^)? attr-dict `:`
        type($ptr) `,` type($expected) `->` type($result)"""

    def infer_types(self) -> Sequence[Attribute]:
        return [with_element(self.expected.type, i1)]

    def verify_(self) -> None:
        require(pointee_type(self.ptr.type) == self.expected.type, "expects a value of the type it reads")
        require(self.result.type == self.infer_types()[0], "gives one i1 for each pointer")
        require(self.sem in ("acquire", "relaxed"), f"is acquire or relaxed, not {self.sem}")
        require(bit_width(self.expected.type) in (16, 32, 64), "polls integers of 16, 32 or 64 bits")
