"""Layout conversions that a neighbouring op makes needless."""

from xdsl.ir import Operation

from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.encodings import DotOperandEncoding, NvidiaMmaEncoding
from ttxform.dialects.encodings.base import DistributedEncoding, equivalent
from ttxform.dialects.encodings.inference import cat_compatible, relabel_compatible, split_result
from ttxform.dialects.encodings.tensors import layout_of
from ttxform.ir.clone import clone
from ttxform.ir.constants import DenseAttr, splat_raw
from ttxform.ir.types import TensorType, i1
from ttxform.ir.values import producer, set_type
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule


def moves_nothing(conversion: ttg.ConvertLayoutOp) -> bool:
    source = conversion.src.type
    return equivalent(source.encoding, conversion.result.type.encoding, source.dims)


def _have_layouts(*tensors: TensorType) -> bool:
    return all(isinstance(tensor.encoding, DistributedEncoding) for tensor in tensors)


def _can_relabel(source: TensorType, result: TensorType) -> bool:
    return _have_layouts(source, result) and relabel_compatible(layout_of(source), layout_of(result))


def _can_produce(op: Operation | None, wanted: TensorType) -> bool:
    """Whether `op` could give its result in another layout at no cost.

    `cat` and a reordering reshape permute by layout, so a second copy would disagree with the first.
    """
    if isinstance(op, tt.CatOp):
        fits = _have_layouts(op.lhs.type, wanted) and cat_compatible(
            layout_of(op.lhs.type), layout_of(wanted)
        )
        return fits and op.result.has_one_use()
    if isinstance(op, tt.ReshapeOp):
        if any(isinstance(of.encoding, DotOperandEncoding) for of in (op.result.type, wanted)):
            return False
        free = op.allow_reorder and not op.efficient_layout and op.result.has_one_use()
        return free and _can_relabel(op.src.type, wanted)
    return isinstance(op, (tt.SplatOp, tt.MakeRangeOp, tt.HistogramOp, ttg.LocalLoadOp))


@rule
def convert_in_producer(op: ttg.ConvertLayoutOp, rewriter: Rewriter) -> None:
    source, wanted = op.src, op.result.type
    if source.type is wanted:
        return rewriter.replace_with(op, source)
    # Matmul lowering and the pipeliner look for this conversion.
    if isinstance(source.type.encoding, NvidiaMmaEncoding) and isinstance(
        wanted.encoding, DotOperandEncoding
    ):
        return
    origin = producer(source, Operation)
    if isinstance(origin, ttg.ConvertLayoutOp):
        rewriter.replace(op, ttg.ConvertLayoutOp(origin.src, type=wanted))
    elif (raw := splat_raw(arith.constant_value(source))) is not None:
        rewriter.replace(op, arith.ConstantOp.of(DenseAttr(wanted, (raw,))))
    elif origin and _can_produce(origin, wanted):
        copy = clone(origin)
        set_type(copy.results[0], wanted)
        copy.location = op.location
        # A load stays where it is, as the buffer may be written in between.
        place = origin if isinstance(origin, ttg.LocalLoadOp) else op
        rewriter.replace_with(op, rewriter.before(place).add(copy))


@rule
def transpose_to_conversion(op: tt.TransOp, rewriter: Rewriter) -> None:
    """Turns a transpose in the identity order, which only renames the encoding, into a conversion."""
    if list(op.order) == sorted(op.order):
        rewriter.replace(op, ttg.ConvertLayoutOp(op.src, type=op.result.type))


def _accepts(op: Operation, conversion: ttg.ConvertLayoutOp) -> bool:
    """Whether `op` gives the same results from the conversion's source."""
    source = conversion.src.type
    if isinstance(op, tt.ReshapeOp):
        return moves_nothing(conversion) or (op.allow_reorder and _can_relabel(source, op.result.type))
    if isinstance(op, tt.TransOp):
        return moves_nothing(conversion)
    if isinstance(op, tt.SplitOp):
        encoding = source.encoding
        halves = split_result(encoding, source.dims) if isinstance(encoding, DistributedEncoding) else None
        return halves is not None and halves is op.outLHS.type.encoding
    return not (isinstance(op, tt.GatherOp) and op.efficient_layout)


@rule
def skip_operand_conversion(
    op: tt.ReshapeOp | tt.TransOp | tt.SplitOp | tt.GatherOp | ttg.LocalAllocOp | ttg.LocalStoreOp,
    rewriter: Rewriter,
) -> None:
    if (conversion := producer(op.src, ttg.ConvertLayoutOp)) and _accepts(op, conversion):
        rewriter.set_operand(op, 0, conversion.src)


@rule
def count_without_converting(op: tt.HistogramOp, rewriter: Rewriter) -> None:
    """histogram(convert x, mask) -> histogram(x, convert mask)"""
    if conversion := producer(op.src, ttg.ConvertLayoutOp):
        if op.mask:
            op.mask = rewriter.add(ttg.ConvertLayoutOp(op.mask, type=conversion.src.type.with_element(i1)))
        rewriter.set_operand(op, 0, conversion.src)


RULES = [convert_in_producer, transpose_to_conversion, skip_operand_conversion, count_without_converting]
