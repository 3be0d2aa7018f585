from dataclasses import dataclass
from functools import cached_property
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.ranges import RangeAnalysis
from ttxform.analysis.ranges.descents import is_shifted_down, may_be_negative
from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.history import release_of
from ttxform.ir.constants import splat_raw
from ttxform.ir.types import TensorType, bf16, bit_width, element_type, f16, f32, f64, i32, i64
from ttxform.ir.walk import find_all
from ttxform.releases import Lowering
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.rewriter import Rewriter
from ttxform.targets import Family, Target
from ttxform.transforms.amd.architecture import amd_target
from ttxform.transforms.amd.pointers.rebasing import Tiles, add_corners, needs_waterfall, rebase
from ttxform.transforms.amd.pointers.splitting import resized
from ttxform.transforms.amd.pointers.tracking import WINDOW_BYTES, small_arguments
from ttxform.transforms.base import Pass

_ACCESSES = (tt.LoadOp, tt.StoreOp, tt.AtomicRMWOp, tt.AtomicCASOp, ttg.AsyncCopyGlobalToLocalOp)
_RDNA3 = (Family.RDNA3, Family.RDNA4M)
_RMW_FAMILIES = (Family.CDNA3, Family.CDNA4, *_RDNA3, Family.RDNA4, Family.GFX1250)
_FLOAT_EXTREMA = {
    f32: (*_RDNA3, Family.RDNA4, Family.GFX1250),
    f64: (Family.CDNA3, Family.CDNA4, Family.GFX1250),
}
_NO_FLOAT_ADD = {f16: _RDNA3, bf16: (Family.CDNA3, *_RDNA3), f64: (*_RDNA3, Family.RDNA4)}


def _row_stride(offsets: SSAValue) -> SSAValue | None:
    """The s of `rows[:, None] * s + columns`, which only guides the cache."""
    total = offsets.owner
    if isinstance(total, arith.TruncIOp):
        total = total.operands[0].owner
    for term in total.operands if isinstance(total, arith.AddIOp) else ():
        if isinstance(term.owner, tt.BroadcastOp) and isinstance(
            product := term.owner.src.owner, arith.MulIOp
        ):
            for factor in product.operands:
                if isinstance(factor.owner, tt.SplatOp):
                    return factor.owner.src
    return None


class _Converter:
    def __init__(self, options: "ConvertBufferOps", module: ModuleOp, target: Target) -> None:
        self.options, self.module, self.target = options, module, target
        self.small = {
            a: small for f in find_all(module, tt.FuncOp) for a, small in small_arguments(f).items()
        }
        self.rebased: dict[Operation, SSAValue] = {}
        """The accesses whose base may have to move down, with their offsets."""

    @cached_property
    def ranges(self) -> RangeAnalysis:
        return RangeAnalysis(self.module, branches=False)

    @cached_property
    def axes(self) -> AxisAnalysis:
        return AxisAnalysis(self.module)

    @cached_property
    def tiles(self) -> Tiles:
        return Tiles(self.ranges)

    def _stays_in_window(self, op: Operation, base: SSAValue, offsets: SSAValue) -> bool:
        if self.small.get(base) and not self.options.analyze_small_tensor_ofst:
            descends = self.options.signed_offsets and may_be_negative(offsets, op, lambda: self.ranges)
            return not descends or self._admit_descent(op, offsets)
        low, high = self.ranges.at(offsets, op)
        return low >= 0 and -(-(high + 1) * bit_width(tt.pointee_type(base.type)) // 8) <= WINDOW_BYTES

    def _admit_descent(self, op: Operation, offsets: SSAValue) -> bool:
        """Whether offsets that may be negative suit a buffer op. Notes it if its base is to move."""
        is_bounded = self.tiles.is_bounded(offsets, op)
        if not (is_bounded and self.tiles.is_tight(offsets)) and is_shifted_down(offsets, op, self.ranges):
            return False
        if is_bounded:
            if needs_waterfall(offsets):
                return False
            self.rebased[op] = offsets
        return True

    def _has_instruction(self, op: Any) -> bool:
        family = self.target.family
        if isinstance(op, tt.AtomicOp) and op.scope == "sys":
            return False
        if isinstance(op, tt.AtomicCASOp):
            return element_type(op.result.type) in (i32, i64)
        if isinstance(op, tt.AtomicRMWOp):
            return self.options.allow_buffer_atomics and family in _RMW_FAMILIES and self._has_rmw(op)
        if isinstance(op, ttg.AsyncCopyGlobalToLocalOp) and family not in (Family.CDNA3, Family.CDNA4):
            return False
        return not getattr(op, "isVolatile", False)

    def _has_rmw(self, op: tt.AtomicRMWOp) -> bool:
        element, family = element_type(op.result.type), self.target.family
        if element not in (f16, bf16, f32, f64, i32, i64):
            return False
        if bit_width(element) == 16 and self.axes.vector_width(op.ptr, op.mask) % 2:
            return False
        if op.atomic_rmw_op == "exch":
            return release_of(op).has(Lowering.BUFFER_EXCHANGE)
        if op.atomic_rmw_op in ("max", "min"):
            return family in _FLOAT_EXTREMA.get(element, ())
        return op.atomic_rmw_op != "fadd" or family not in _NO_FLOAT_ADD.get(element, ())

    def buffer_width(self, op: Any) -> int | None:
        """The vector width, if the access can become a buffer op."""
        pointers = op.operands[0]
        address = pointers.owner
        if not isinstance(address, tt.AddPtrOp) or not isinstance(splat := address.ptr.owner, tt.SplatOp):
            return None
        if element_type(address.offset.type) not in (i32, i64) or not self._has_instruction(op):
            return None
        if not self._stays_in_window(op, splat.src, address.offset):
            return None
        needs_width = isinstance(op, (tt.LoadOp, tt.StoreOp))
        return self.axes.vector_width(pointers, op.mask) if needs_width else 1


def _convert(op: Any, width: int) -> Any:
    from ttxform.dialects import amdg

    rewriter, address = Rewriter(op), op.operands[0].owner
    base, offsets = address.ptr.owner.src, address.offset
    stride = _row_stride(offsets)
    place = {
        "ptr": base,
        "offsets": resized(rewriter, offsets, i32),
        "stride": None if stride is None else resized(rewriter, stride, i32),
    }
    if not isinstance(op, tt.AtomicCASOp):
        place["mask"] = None if arith.constant_int(op.mask) == -1 else op.mask
    # A lane outside the window reads as all zero bits, which -0.0 is not.
    other = getattr(op, "other", None)
    other = None if splat_raw(arith.constant_value(other)) == 0 or place.get("mask") is None else other
    if isinstance(op, tt.LoadOp):
        new = amdg.BufferLoadOp(
            **place, other=other, contiguity=width, cachePolicy=op.cachePolicy, type=op.result.type
        )
    elif isinstance(op, tt.StoreOp):
        new = amdg.BufferStoreOp(op.value, **place, contiguity=width, cachePolicy=op.cachePolicy)
    elif isinstance(op, tt.AtomicRMWOp):
        kind: dict[str, Any] = {"atomic_rmw_op": op.atomic_rmw_op, "sem": op.sem, "scope": op.scope}
        new = amdg.BufferAtomicRMWOp(**place, **kind, value=op.val, type=op.result.type)
    elif isinstance(op, tt.AtomicCASOp):
        new = amdg.BufferAtomicCASOp(
            **place, cmp=op.cmp, val=op.val, sem=op.sem, scope=op.scope, type=op.result.type
        )
    else:
        hints = {"contiguity": op.contiguity, "cachePolicy": op.cachePolicy}
        new = amdg.BufferLoadToLocalOp(op.result, **place, **hints, other=other)
    # The pipeliner has used its mark by now.
    op.attributes.pop("amd.pipeliner_part", None)
    rewriter.replace(op, new)
    return new


@dataclass(frozen=True)
class ConvertBufferOps(Pass):
    """Turns accesses that stay within 2 GiB of a scalar base into buffer ops."""

    name = "tritonamdgpu-convert-buffer-ops"
    gfx_arch: str = ""
    allow_buffer_atomics: bool = True
    analyze_small_tensor_ofst: bool = False
    signed_offsets: bool = False

    def run(self, module: ModuleOp) -> None:
        converter = _Converter(self, module, amd_target(module, self.gfx_arch, self.name))
        accesses = [op for op in find_all(module, _ACCESSES) if isinstance(op.operands[0].type, TensorType)]
        # All decisions come first, while the analyses hold. A converted load may be another's offsets.
        widths = {op: width for op in accesses if (width := converter.buffer_width(op)) is not None}
        tiles = add_corners(converter.tiles, converter.rebased) if converter.rebased else {}
        for op, width in widths.items():
            new = _convert(op, width)
            if op in tiles:
                new.ptr, new.offsets = rebase(Rewriter(new), new.ptr, new.offsets, tiles[op])
        apply_patterns(module)
