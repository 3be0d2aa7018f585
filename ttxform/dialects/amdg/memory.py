"""AMD's other loads and stores."""

from __future__ import annotations

from xdsl.irdl import traits_def

from ttxform.dialects.encodings import DotOperandEncoding
from ttxform.dialects.history import NAME_SPANS
from ttxform.dialects.tt.cache_hints import CACHE_HINTS, CacheHintedOp, verify_cache_policy
from ttxform.dialects.tt.types import CACHE_MODIFIERS, PTR, TRITON_TENSOR
from ttxform.dialects.ttg.buffers import verify_masked_copy
from ttxform.dialects.ttg.types import TOKEN, MemDescType
from ttxform.ir.concurrency import AsyncWork, StartsAsync
from ttxform.ir.constraints import I1, INT, tensor_of
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import (
    operand_def,
    opt_operand_def,
    result_def,
    tensor_operand,
    tensor_result,
    typed_operand,
)
from ttxform.ir.op import Op, require
from ttxform.ir.properties import bool_prop, enum_prop, int_prop
from ttxform.releases import Release


class LocalLoadPackedTransposedOp(Op):
    """Loads pairs of fp4 and packs them along the other axis: one extent doubles, the other halves."""

    name = "amdg.local_load_packed_transposed"
    src = typed_operand(MemDescType)
    token = opt_operand_def(TOKEN)
    result = tensor_result(TRITON_TENSOR)
    traits = traits_def(Effects(Effect.READ_SHARED, reads="src"))
    syntax = "$src (`token` $token^)? attr-dict `:` qualified(type($src)) `->` type($result)"

    def name_in(self, release: Release) -> str:
        return self.name if release.has(NAME_SPANS[self.name]) else "amdg.local_load_packed_tranposed"

    def verify_(self) -> None:
        source, result = self.src.type, self.result.type
        if not isinstance(result.encoding, DotOperandEncoding):
            return require(False, "gives a dot operand")
        k, other = result.encoding.k_dim, result.rank - 2 + result.encoding.op_idx
        require(
            getattr(source.encoding, "order", ())[:2] == (other, k),
            "needs a buffer whose K is not contiguous",
        )
        repacked = list(source.dims)
        if source.rank == result.rank:
            repacked[k], repacked[other] = repacked[k] // 2, repacked[other] * 2
        require(
            tuple(repacked) == result.dims,
            f"repacks {list(source.dims)} to {repacked}, not {list(result.dims)}",
        )


class AsyncCopyLocalToGlobalOp(CacheHintedOp):
    name = "amdg.async_copy_local_to_global"
    src = typed_operand(MemDescType)
    dst = tensor_operand(tensor_of(PTR))
    mask = opt_operand_def(tensor_of(I1))
    contiguity = int_prop(default=1)
    token = result_def(TOKEN)
    traits = traits_def(
        Effects(Effect.READ_SHARED | Effect.WRITE_GLOBAL, reads="src", writes="dst"),
        StartsAsync(AsyncWork.COPY),
    )
    syntax = f"""$src `,` $dst (`mask` $mask^)? {CACHE_HINTS} attr-dict `:`
        qualified(type($src)) `->` type($dst)"""

    def verify_(self) -> None:
        require(self.src.type.is_shared, "copies from shared memory")
        verify_masked_copy(self.dst.type, self.mask)
        verify_cache_policy(self.cachePolicy, stores=True)


class MaskedAccessOp(Op):
    """One thread's access through an LLVM pointer, to any kind of memory."""

    ptr = operand_def()
    cache = enum_prop(CACHE_MODIFIERS, default="none")
    forceNoAlias = bool_prop(default=False)


_MODIFIER, _NO_ALIAS = "(`cacheModifier` `=` $cache^)?", "(`forceNoAlias` $forceNoAlias^)?"


class MaskedLoadOp(MaskedAccessOp):
    name = "amdg.masked_load"
    mask = operand_def(I1)
    falseVal = operand_def()
    multicastMask = opt_operand_def(INT)
    isVolatile = bool_prop(default=False)
    result = result_def()
    syntax = f"""$ptr `,` $mask `,` $falseVal (`,` $multicastMask^)? {_MODIFIER}
        (`volatile` $isVolatile^)? {_NO_ALIAS} attr-dict `:` functional-type(operands, results)"""


class MaskedStoreOp(MaskedAccessOp):
    name = "amdg.masked_store"
    value = operand_def()
    mask = operand_def(I1)
    syntax = f"$ptr `,` $value `,` $mask {_MODIFIER} {_NO_ALIAS} attr-dict `:` type(operands)"
