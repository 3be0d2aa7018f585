"""Which accesses Intel's 2D block instructions can do. Only alignment is decided here, not tile shapes."""

from xdsl.ir import SSAValue

from ttxform.analysis.addresses import AddressAnalysis, Congruence, Grid
from ttxform.analysis.axis.info import step_of
from ttxform.analysis.flow import backward_slice
from ttxform.analysis.origins import AdvancingOrigins
from ttxform.dialects import scf, tt, ttig
from ttxform.dialects.encodings import DotOperandEncoding, layout_of
from ttxform.ir.traits import ConvertsLayout
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.values import users
from ttxform.ir.walk import enclosing

# The hardware wants 64 bytes, but the code generator moves the excess into the x offset, in units of 4.
BASE_ALIGNMENT = 4
PITCH_ALIGNMENT = 16


def pointers_layout(pointers: TensorType, grid: Grid) -> str | None:
    """Lines must be contiguous and aligned, and one aligned pitch apart."""
    if pointers.rank < 2:
        return None
    last = pointers.rank - 1
    for layout, fast, slow in ((ttig.COLUMN_MAJOR, last - 1, last), (ttig.ROW_MAJOR, last, last - 1)):
        pitch = grid.strides[slow]
        if (
            (pointers.dims[fast] == 1 or grid.strides[fast].constant == step_of(pointers))
            and pitch.even
            and (pitch.constant or 0) >= 0
            and pitch.size.is_multiple_of(PITCH_ALIGNMENT)
            and grid.line_starts(fast).is_multiple_of(BASE_ALIGNMENT)
        ):
            return layout
    return None


def descriptor_layout(
    access: tt.DescriptorLoadOp | tt.DescriptorStoreOp,
    makers: list[tt.MakeTensorDescOp],
    addresses: AddressAnalysis,
) -> str | None:
    shape, bits = makers[0].shape, bit_width(access.data.type)
    if len(shape) < 2 or not access.indices or any(maker.shape != shape for maker in makers):
        return None
    for maker in makers:
        base, pitch, inner = (addresses[value].every for value in (maker.base, *maker.strides[-2:]))
        aligned = _as_promised(base, BASE_ALIGNMENT) and _as_promised(pitch, _count(PITCH_ALIGNMENT, bits))
        if not aligned or inner.constant != 1:
            return None
    unit, column = max(2, _count(BASE_ALIGNMENT, bits)), access.indices[-1]
    whole = all(addresses[value].every.is_multiple_of(unit) for value in (shape[-1], column))
    return ttig.ROW_MAJOR if whole and not _follows_inner_loop(column) else None


def _count(size: int, bits: int) -> int:
    """The elements in `size` bytes."""
    return max(1, size * 8 // bits)


def _as_promised(number: Congruence, unit: int) -> bool:
    """Whether a number may have the alignment that a descriptor promises, or nothing is known of it."""
    return number.modulus == 1 or bool(number.is_multiple_of(unit))


def _follows_inner_loop(index: SSAValue) -> bool:
    """Whether an index follows an inner loop's counter. Intel's pass never marks such an access."""
    for value in backward_slice([index], lambda op: True):
        loop = value.owner.parent_op()
        if isinstance(loop, scf.ForOp) and value is loop.induction_var and enclosing(loop, scf.ForOp):
            return True
    return False


def block_pointer_layout(
    load: tt.LoadOp, origins: AdvancingOrigins, addresses: AddressAnalysis
) -> str | None:
    history = [value.owner for value in origins.history(load.ptr)]
    makers = [value.owner for value in origins.of(load.ptr)]
    layouts = {
        _made_layout(maker, addresses) if isinstance(maker, tt.MakeTensorPtrOp) else None for maker in makers
    }
    if len(layouts) != 1 or (layout := layouts.pop()) is None:
        return None
    fast, bits = -1 if layout == ttig.ROW_MAJOR else -2, bit_width(load.result.type)
    steps = [op.offsets[fast] for op in history if isinstance(op, tt.AdvanceOp)]
    if not all(addresses[step].every.is_multiple_of(_count(BASE_ALIGNMENT, bits)) for step in steps):
        return None
    # Both would need a transposing load that is slower than ordinary ones.
    if (bits == 8 and layout == ttig.COLUMN_MAJOR) or _is_transposed_operand_a(load.result, fast):
        return None
    return layout


def _made_layout(maker: tt.MakeTensorPtrOp, addresses: AddressAnalysis) -> str | None:
    rank, bits = maker.block_type.rank, bit_width(maker.block_type)
    fast = next((dim for dim, stride in enumerate(maker.strides) if addresses[stride].constant == 1), -1)
    if rank < 2 or fast < rank - 2:
        return None
    needs = (
        (maker.strides[2 * rank - 3 - fast], _count(PITCH_ALIGNMENT, bits)),
        (maker.base, BASE_ALIGNMENT),
        (maker.shape[fast], _count(BASE_ALIGNMENT, bits)),
        (maker.offsets[fast], _count(BASE_ALIGNMENT, bits)),
    )
    if not all(addresses[value].every.is_multiple_of(unit) for value, unit in needs):
        return None
    return ttig.ROW_MAJOR if fast == rank - 1 else ttig.COLUMN_MAJOR


def _is_transposed_operand_a(loaded: SSAValue, fast: int) -> bool:
    """Whether it only serves as operand A of a dot whose lanes run across the order in memory."""
    uses = [user.results[0] if user.has_trait(ConvertsLayout) else loaded for user in users(loaded)]
    tensor, *others = dict.fromkeys(value.type for value in uses or [loaded])
    if others or not isinstance(tensor, TensorType) or not isinstance(tensor.encoding, DotOperandEncoding):
        return False
    return tensor.encoding.op_idx == 0 and layout_of(tensor).lane_order[0] != tensor.rank + fast
