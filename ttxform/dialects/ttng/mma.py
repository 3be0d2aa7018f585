"""Matrix products that read their operands from memory: Hopper's and Blackwell's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.encodings import (
    DotOperandEncoding,
    NvidiaMmaEncoding,
    NVMMASharedEncoding,
    SharedLinearEncoding,
    TensorMemoryEncoding,
)
from ttxform.dialects.history import release_of
from ttxform.dialects.scf import require_same_types
from ttxform.dialects.threads import threads_of
from ttxform.dialects.tt.dots import (
    INPUT_PRECISIONS,
    SCALED_ELEMENT_TYPES,
    has_nvidia_instruction,
    verify_product_shapes,
)
from ttxform.dialects.tt.types import NUMBER_TENSOR
from ttxform.dialects.ttg.memdesc_checks import allocation_layout
from ttxform.dialects.ttg.types import MEMDESC, TENSOR_OR_MEMDESC, TOKEN, MemDescType
from ttxform.dialects.ttng.barrier_checks import verify_barrier_of_each_cta
from ttxform.dialects.ttng.tensor_memory import (
    TokenOrderedOp,
    compute_capability,
    require_tensor_memory_target,
)
from ttxform.ir.concurrency import AsyncWork, CompletesAsync, ForwardsOperands, Rendezvous, StartsAsync
from ttxform.ir.constraints import I1
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import (
    operand_def,
    opt_operand_def,
    opt_result_def,
    tensor_operand,
    tensor_result,
    typed_operand,
    var_operand_def,
    var_result_def,
)
from ttxform.ir.op import Op, require
from ttxform.ir.properties import bool_prop, enum_prop, int_prop, unit_prop
from ttxform.ir.traits import TensorMemoryDot, WarpGroupDot
from ttxform.ir.types import TensorType, bit_width, f16, f32, i32
from ttxform.ir.values import types_of
from ttxform.releases import Lowering

if TYPE_CHECKING:
    from ttxform.ir.op_text import Parts, Reader, Writer


_DESCRIBABLE = (NVMMASharedEncoding, SharedLinearEncoding)
_FP8 = ("f8E4M3FN", "f8E5M2")
# For each operand type of `tcgen05.mma`: its kind, which A and B share, and the accumulators it allows.
_MMA_KINDS = {
    "f32": ("tf32", (f32,)),
    "f16": ("f16", (f16, f32)),
    "bf16": ("f16", (f32,)),
    "i8": ("i8", (i32,)),
    **dict.fromkeys(_FP8, ("f8", (f16, f32))),
}


class WarpGroupDotOp(Op):
    """`d = a @ b + c`, or without `c` where `useC` is false."""

    name = "ttng.warp_group_dot"
    a = operand_def(TENSOR_OR_MEMDESC)
    b = typed_operand(MemDescType)
    c = tensor_operand(NUMBER_TENSOR)
    useC = opt_operand_def(I1)
    inputPrecision = enum_prop(INPUT_PRECISIONS, default="ieee")
    maxNumImpreciseAcc = int_prop(default=0)
    isAsync = bool_prop(default=False)
    d = tensor_result(NUMBER_TENSOR)
    traits = traits_def(
        Effects(Effect.READ_SHARED, reads="a b"), WarpGroupDot(), StartsAsync(AsyncWork.WARP_GROUP_DOT)
    )
    syntax = "$a `,` $b `,` $c (`,` $useC^)? attr-dict `:` type($a) `*` qualified(type($b)) `->` type($d)"

    def infer_types(self) -> Sequence[Attribute]:
        return [self.c.type]

    def verify_(self) -> None:
        a, b, d = cast(TensorType | MemDescType, self.a.type), self.b.type, self.d.type
        require_same_types([self.c], "an accumulator", self.results, "a result")
        verify_product_shapes(a.dims, b.dims, d.dims)
        if not (isinstance(d.encoding, NvidiaMmaEncoding) and d.encoding.is_hopper):
            return require(False, "needs an accumulator with a #ttg.nvidia_mma encoding of version 3")
        require(
            isinstance(a.encoding, (*_DESCRIBABLE, DotOperandEncoding)), f"cannot read A from {a.encoding}"
        )
        require(isinstance(b.encoding, _DESCRIBABLE), f"cannot read B from {b.encoding}")
        require(threads_of(self).warps % 4 == 0, "needs a multiple of 4 warps")
        tile = d.encoding.shape_per_cta(d.dims)
        require(
            len(tile) == 2 and tile[0] % 64 == 0 and tile[1] % 8 == 0, "needs a result of whole 64x8 tiles"
        )
        elements = a.element_type, b.element_type
        require(all(map(has_nvidia_instruction, elements)), f"has no instruction for {elements[0]}")
        if a.element_type.name in _FP8 and d.element_type == f32:
            require(self.maxNumImpreciseAcc >= 32, "needs maxNumImpreciseAcc of 32 or more for fp8 into f32")
        if isinstance(a.encoding, DotOperandEncoding):
            k_width = 32 // bit_width(a.element_type)
            require(
                a.encoding.op_idx == 0 and a.encoding.k_width == k_width, f"needs kWidth = {k_width} on A"
            )


class WarpGroupDotWaitOp(Op):
    name = "ttng.warp_group_dot_wait"
    inputs = var_operand_def(TENSOR_OR_MEMDESC)
    pendings = int_prop()
    warpGroupLocal = unit_prop()
    outputs = var_result_def(TENSOR_OR_MEMDESC)
    traits = traits_def(CompletesAsync(AsyncWork.WARP_GROUP_DOT), ForwardsOperands())
    syntax = "$inputs attr-dict `:` type($inputs, $outputs)"

    def infer_types(self) -> Sequence[Attribute]:
        return types_of(self.inputs)

    def verify_(self) -> None:
        require(self.inputs, "needs something to wait for")
        require_same_types(self.inputs, "operands", self.outputs, "results")


class MMAv5Op(TokenOrderedOp):
    """`d += a @ b` in tensor memory, or `d = a @ b` where `useD` is false. Then arrives on `barriers`."""

    a = typed_operand(MemDescType)
    b = typed_operand(MemDescType)
    d = typed_operand(MemDescType)
    acc_dep = opt_operand_def(TOKEN)
    is_async = unit_prop()
    two_ctas = unit_prop()
    multicast = unit_prop()
    token = opt_result_def(TOKEN)
    traits = traits_def(
        Effects(reads="a b d a_scale b_scale", writes="d barriers"),
        TensorMemoryDot(),
        StartsAsync(AsyncWork.TENSOR_MEMORY_DOT),
    )
    dependency_field = "acc_dep"

    def effects(self: Any) -> int:
        return Effect.TMEM | (Effect.SHARED if self.barriers else Effect.READ_SHARED)

    @classmethod
    def read_barriers(cls, reader: Reader, parts: Parts) -> None:
        barriers, predicates = [], []
        while reader.accept(","):
            barriers.append(reader.value())
            reader.expect("[")
            predicates.append(reader.value())
            reader.expect("]")
        parts.operands[-2:] = barriers, predicates

    def write_barriers(self: Any, writer: Writer) -> str:
        pairs = zip(self.barriers, self.barrier_preds)
        return "".join([f", {writer.value(barrier)}[{writer.value(pred)}]" for barrier, pred in pairs])

    def verify_(self: Any) -> None:
        require_tensor_memory_target(self)
        require(len(self.barriers) == len(self.barrier_preds), "needs a predicate for each barrier")
        require(self.is_async or not self.barriers, "takes barriers only with 'is_async'")
        for barrier in self.barriers:
            verify_barrier_of_each_cta(self, barrier.type)
        accumulator = self.d.type.encoding
        require(isinstance(accumulator, TensorMemoryEncoding), "needs its accumulator in tensor memory")
        require(not accumulator.fp4_padded, "cannot have an accumulator with fp4Padded")
        paired = any(getattr(buffer.type.encoding, "two_ctas", False) for buffer in (self.a, self.d))
        if paired and release_of(self).has(Lowering.CHECKED_TCGEN05):
            require(threads_of(self).ctas > 1, "needs two CTAs or more for a buffer with twoCTAs")
        interleaved = all(map(_interleaves_blocks, (self.a.type, self.d.type)))
        require(not interleaved, "cannot have interleaved blocks of 64 rows in both A and its accumulator")


def _interleaves_blocks(buffer: MemDescType) -> bool:
    """Whether tiles of 64 rows fill all 128 rows of tensor memory."""
    return getattr(buffer.encoding, "block_m", None) == 64 and all(allocation_layout(buffer).columns["row"])


_MMA_TYPES = "attr-dict `:` qualified(type($a)) `,` qualified(type($b)) `,` qualified(type($d))"


class TCGen5MMAOp(MMAv5Op):
    name = "ttng.tc_gen5_mma"
    useD = operand_def(I1)
    pred = operand_def(I1)
    barriers = var_operand_def(MEMDESC)
    barrier_preds = var_operand_def(I1)
    is_unsigned = unit_prop()
    syntax = f"""$a `,` $b `,` $d custom<token>($acc_dep) `,` $useD `,` $pred
        custom<barriers>($barriers, $barrier_preds) {_MMA_TYPES} (`,` type($barriers)^)?"""

    def verify_(self) -> None:
        super().verify_()
        a, b, d = self.a.type, self.b.type, self.d.type
        require(a.rank == 2, "needs operands of rank 2")
        verify_product_shapes(a.dims, b.dims, d.dims)
        (a_kind, sums), (b_kind, _) = (_MMA_KINDS.get(str(of.element_type), (None, ())) for of in (a, b))
        supported = a_kind == b_kind and d.element_type in sums
        require(
            supported, f"has no instruction for {a.element_type} by {b.element_type} into {d.element_type}"
        )
        least = 256 // bit_width(a.element_type)
        require(a.dims[1] >= least, f"needs a K of at least {least}")
        require(
            isinstance(a.encoding, (*_DESCRIBABLE, TensorMemoryEncoding)), f"cannot read A from {a.encoding}"
        )
        require(isinstance(b.encoding, _DESCRIBABLE), f"cannot read B from {b.encoding}")
        columns = min(getattr(d.encoding, "block_n", 0), d.encoding.shape_per_cta(d.dims)[1])
        require(columns <= 256, "needs an accumulator in blocks of at most 256 columns")
        if isinstance(a.encoding, TensorMemoryEncoding):
            require(
                a.encoding.col_stride == 1 and not a.encoding.fp4_padded, "needs A packed in tensor memory"
            )
        stride = 32 // bit_width(d.element_type)
        require(
            getattr(d.encoding, "col_stride", 0) == stride, f"needs colStride = {stride} on its accumulator"
        )
        for buffer in (a, d):
            agrees = getattr(buffer.encoding, "two_ctas", self.two_ctas) == self.two_ctas
            require(agrees, "has 'two_ctas' exactly when its buffers in tensor memory have twoCTAs")
        self._verify_split()

    def _verify_split(self) -> None:
        a, b = self.a.type.encoding.cga, self.b.type.encoding.cga
        require(not any(basis[1] for basis in a), "cannot split A over CTAs along K")
        require(not any(basis[0] for basis in b), "cannot split B over CTAs along K")
        require(not self.two_ctas or b[:1] == ((0, 1),), "needs a pair of CTAs to split B along N")
        if not release_of(self).has(Lowering.CHECKED_TCGEN05):
            return
        d = self.d.type
        # A pair shares out B, but each of the two holds all the pair's columns of the result.
        wanted = tuple((rows[0], columns[1] >> self.two_ctas) for rows, columns in zip(a, b))
        require(d.encoding.cga == wanted, f"needs CGALayout = {list(map(list, wanted))} on its accumulator")
        narrow = d.encoding.shape_per_cta(d.dims)[1] <= 256
        require(narrow or not self.two_ctas, "takes at most 256 columns for a pair of CTAs")


def _unpacked(buffer: MemDescType, elements: str, k_dim: int) -> tuple[int, ...]:
    """The shape in elements. Pairs of fp4 lie along the contiguous dimension, which is usually K."""
    dims, encoding = list(buffer.dims), buffer.encoding
    if elements == "e2m1":
        dims[(-2 if encoding.transposed else -1) if isinstance(encoding, NVMMASharedEncoding) else k_dim] *= 2
    return tuple(dims)


class TCGen5MMAScaledOp(MMAv5Op):
    name = "ttng.tc_gen5_mma_scaled"
    a_scale = typed_operand(MemDescType)
    b_scale = typed_operand(MemDescType)
    useD = operand_def(I1)
    pred = operand_def(I1)
    barriers = var_operand_def(MEMDESC)
    barrier_preds = var_operand_def(I1)
    a_type = enum_prop(SCALED_ELEMENT_TYPES)
    b_type = enum_prop(SCALED_ELEMENT_TYPES)
    syntax = f"""$a `,` $b `,` $d custom<token>($acc_dep) `,` $a_scale `,` $b_scale `,` $useD `,` $pred
        `lhs` `=` $a_type `rhs` `=` $b_type custom<barriers>($barriers, $barrier_preds) {_MMA_TYPES} `,`
        qualified(type($a_scale)) `,` qualified(type($b_scale)) (`,` type($barriers)^)?"""

    def verify_(self) -> None:
        super().verify_()
        a, b = self.a.type, self.b.type
        require(min(a.rank, b.rank) >= 2, "needs operands of rank 2")
        verify_product_shapes(_unpacked(a, self.a_type, -1), _unpacked(b, self.b_type, -2), self.d.type.dims)
        tall = getattr(self.d.type.encoding, "block_m", 0) == 128
        require(
            tall or not release_of(self).has(Lowering.CHECKED_TCGEN05),
            "needs an accumulator with blockM = 128",
        )
        if isinstance(a.encoding, TensorMemoryEncoding):
            stored = {"e2m1": ("i8",), "e4m3": _FP8, "e5m2": _FP8}.get(self.a_type, ())
            require(
                str(a.element_type) in stored,
                f"cannot read {self.a_type} from {a.element_type} in tensor memory",
            )
            padded = self.a_type == "e2m1" and self.b_type in ("e4m3", "e5m2")
            require(a.encoding.fp4_padded == padded, "needs fp4Padded on A exactly for e2m1 by fp8")
        for name, field in ("A", "a_scale"), ("B", "b_scale"):
            if not (scale := getattr(self, field).type).is_shared:
                order = self.scale_order(field)
                fits = getattr(scale.encoding, "block_rep_order", None) == order
                require(fits, f"needs the scales of {name} in a scales encoding with blockRepOrder = {order}")

    def scale_order(self, field: str) -> str:
        """The order of blocks in which the instruction reads `a_scale` or `b_scale` from tensor memory."""
        scales = self.a_scale.type.element_type.name, self.b_scale.type.element_type.name
        nvfp4 = self.a_type == self.b_type == "e2m1" and scales == ("f8E4M3FN",) * 2
        return "kThenMn" if field == "a_scale" and nvfp4 and compute_capability(self) == 107 else "mnThenK"


class TCGen5CommitOp(Op):
    name = "ttng.tc_gen5_commit"
    barrier = typed_operand(MemDescType)
    pred = opt_operand_def(I1)
    descs = var_operand_def(MEMDESC)
    two_ctas = unit_prop()
    traits = traits_def(Effects(Effect.WRITE_SHARED, writes="barrier"), Rendezvous())
    syntax = """$barrier (`,` $pred^)? (`descs` $descs^)? attr-dict `:`
        qualified(type($barrier)) (`,` type($descs)^)?"""

    def verify_(self) -> None:
        require_tensor_memory_target(self)
        require(len(self.descs) <= 4, "takes at most 4 buffers")
        verify_barrier_of_each_cta(self, self.barrier.type)
