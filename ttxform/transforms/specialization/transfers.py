"""Which loads go through shared memory, and which of them fill one slot together."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from xdsl.ir import Block, Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.graphs import reachable
from ttxform.analysis.pipelining import LEAST_COPY_BITS
from ttxform.cost.banks import consecutive_registers, offsets_of
from ttxform.cost.shared_memory import buffer_bytes
from ttxform.dialects import arith, scf, tt, ttg
from ttxform.dialects.encodings import (
    BlockedEncoding,
    NVMMASharedEncoding,
    SwizzledSharedEncoding,
    equivalent,
    layout_of,
    spread,
)
from ttxform.ir.constants import splat_raw
from ttxform.ir.traits import Dot, IsTerminator
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.values import producer, users
from ttxform.ir.walk import block_ops, enclosing, find_all, holder_in, nested_ops
from ttxform.transforms.nvidia.tma_layouts import with_rank
from ttxform.transforms.specialization.scopes import Scope, Unsuitable
from ttxform.transforms.specialization.slices import Slice

COPYING_WARPS = 4
WIDEST_COPY_BITS = 128
_TMA_ALIGNMENT = 128
_SMALL_BYTES = 1024


class Transfer(NamedTuple):
    load: Any
    tile: ttg.MemDescType
    layout: BlockedEncoding | None = None
    """In which the loader's threads copy through pointers. None for TMA."""

    @property
    def vector(self) -> int:
        return max(self.layout.size_per_thread) if self.layout else 0

    @property
    def allocations(self) -> list[ttg.LocalAllocOp]:
        """Those that would hold the same bytes as the slot, which takes their place."""
        found = (op for op in users(self.load.result) if isinstance(op, ttg.LocalAllocOp))
        return [op for op in found if equivalent(op.result.type.encoding, self.tile.encoding, self.tile.dims)]

    @property
    def views(self) -> list[Any]:
        """The ops that only name the slot, each after its source."""

        def viewing(op: Operation) -> list[Operation]:
            return [user for user in users(op.results[0]) if isinstance(user, ttg.MemDescTransOp)]

        return list(reachable(self.allocations, viewing))

    @property
    def values(self) -> list[SSAValue]:
        return [self.load.result, *(op.result for op in self.views)]

    def users_of(self, values: list[SSAValue]) -> list[Operation]:
        """The ops beside the load that use these values, or hold a user, in order. Views do not count."""
        block, views = self.load.parent, self.views
        holders = {holder_in(block, op) for value in values for op in users(value) if op not in views}
        return [op for op in block_ops(block) if op in holders]


@dataclass(eq=False)
class Group:
    """Loads of one block that fill one slot of a ring."""

    transfers: list[Transfer] = field(default_factory=list)

    @property
    def block(self) -> Block:
        return self.transfers[0].load.parent

    @property
    def by_tma(self) -> bool:
        return self.transfers[0].layout is None


def descriptor_tile(access: tt.DescriptorAccessOp) -> ttg.MemDescType:
    tensor, encoding = access.data.type, access.desc.type.encoding
    if not isinstance(encoding, NVMMASharedEncoding) or encoding.fp4_padded:
        raise Unsuitable("a descriptor has no plain nvmma_shared encoding")
    tile = ttg.MemDescType(tensor.element_type, tensor.dims, with_rank(encoding, tensor.rank), mutable=True)
    if buffer_bytes(tile) % _TMA_ALIGNMENT:
        raise Unsuitable(f"a descriptor's block is no multiple of {_TMA_ALIGNMENT} bytes")
    return tile


def _fills_with_zero(load: tt.LoadOp) -> bool:
    other = producer(load.other, arith.ConstantOp)
    return load.other is None or (other is not None and splat_raw(other.value) == 0)


def _copy_through_pointers(load: tt.LoadOp, axes: AxisAnalysis) -> Transfer | None:
    tensor: Any = load.result.type
    bits, order = bit_width(tensor), tuple(axes.memory_order(load.ptr))
    if bits < 8 or tt.is_pointer(tensor) or not _fills_with_zero(load):
        return None
    wanted = (op.result.type.encoding for op in users(load.result) if isinstance(op, ttg.LocalAllocOp))
    encoding: Any = next(wanted, SwizzledSharedEncoding(1, 1, 1, order))
    tile = ttg.MemDescType(tensor.element_type, tensor.dims, encoding, mutable=True)
    vector = min(
        WIDEST_COPY_BITS // bits,
        axes.alignment(load.ptr, order[0]),
        axes.mask_alignment(load.mask, order[0]) if load.mask else WIDEST_COPY_BITS,
        max(tensor.size // (32 * COPYING_WARPS), LEAST_COPY_BITS // bits, 1),
    )
    sizes = [vector if dim == order[0] else 1 for dim in range(tensor.rank)]
    layout = spread(tensor.dims, sizes, order, COPYING_WARPS, 32)
    offsets = offsets_of(layout_of(tensor.with_encoding(layout)), encoding.linear_layout(tensor.dims))
    if vector * bits < LEAST_COPY_BITS or consecutive_registers(offsets) < vector:
        return None
    return Transfer(load, tile, layout)


def is_inner_dot_loop(loop: Operation | None) -> bool:
    inner = nested_ops(loop) if isinstance(loop, scf.ForOp) else []
    return any(op.has_trait(Dot) for op in inner) and not any(isinstance(op, scf.LoopOp) for op in inner)


def _inputs(scope: Scope, load: Operation) -> Slice | None:
    """What the loader would compute for `load`. None if it cannot, as where that takes a dot."""
    needed = Slice(scope)
    try:
        needed.reach(load, [(operand, None) for operand in load.operands])
    except Unsuitable:
        return None
    return None if any(isinstance(op, tt.DescriptorAccessOp) for op in needed.ops) else needed


def transfers_in(scope: Scope, axes: AxisAnalysis) -> list[Transfer]:
    """All descriptor loads, and the loads through pointers in the loops that multiply.

    A load that gives another its addresses stays a plain load, which the loader makes.
    """
    found: list[Transfer] = []
    indices: set[Operation] = set()
    for op in scope.walk():
        transfer = None
        if isinstance(op, tt.DescriptorLoadOp):
            transfer = Transfer(op, descriptor_tile(op))
        elif isinstance(op, tt.LoadOp) and isinstance(op.result.type, TensorType):
            transfer = (
                _copy_through_pointers(op, axes) if is_inner_dot_loop(enclosing(op, scf.LoopOp)) else None
            )
        if transfer is None:
            continue
        leaves = any(user.has_trait(IsTerminator) for x in transfer.values[1:] for user in users(x))
        if (
            not leaves
            and (op.parent is scope.block or op not in scope.ops)
            and (needed := _inputs(scope, op))
        ):
            found.append(transfer)
            indices.update(needed.ops)
        elif transfer.layout is None:
            raise Unsuitable("a descriptor load cannot move to a partition of its own")
    return [transfer for transfer in found if transfer.load not in indices]


def _first_dot(load: Operation) -> Operation | None:
    def following(op: Operation) -> list[Operation]:
        holders = (holder_in(load.parent, user) for result in op.results for user in users(result))
        return [holder for holder in holders if holder]

    reached = reachable([load], following)
    return next(
        (op for op in block_ops(cast(Block, load.parent)) if op in reached and op.has_trait(Dot)), None
    )


def grouped(transfers: list[Transfer]) -> list[Group]:
    """The operands of one dot share their barriers, and so do small tiles with the load before them."""
    groups: dict[object, Group] = {}
    latest: dict[object, Group] = {}
    for transfer in transfers:
        load = transfer.load
        kind = load.parent, transfer.layout is None
        loop = load.parent_op()
        alone = not is_inner_dot_loop(loop) or find_all(loop, (tt.StoreOp, tt.AtomicOp, tt.DescriptorWriteOp))
        key = load if alone else (kind, _first_dot(load))
        if not alone and key not in groups and kind in latest and buffer_bytes(transfer.tile) <= _SMALL_BYTES:
            groups[key] = latest[kind]
        latest[kind] = groups.setdefault(key, Group())
        latest[kind].transfers.append(transfer)
    return list(dict.fromkeys(groups.values()))
