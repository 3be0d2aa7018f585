"""An allocation with all its views and accesses, so that its encoding can be priced and changed."""

from dataclasses import dataclass, field
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.memory import bases
from ttxform.analysis.origins import defined_values, handed_over
from ttxform.cost.banks import BankReport, bank_conflicts
from ttxform.dialects import arith, ttg
from ttxform.dialects.encodings import SharedEncoding, layout_of
from ttxform.dialects.encodings.memory_inference import memdesc_trans_result
from ttxform.ir.control_flow import edges_from
from ttxform.ir.traits import DirectCopy
from ttxform.ir.types import bit_width
from ttxform.ir.values import set_type, users
from ttxform.ir.walk import nested_ops
from ttxform.linear import LinearLayout
from ttxform.targets import Target

_FLIP = (1, 0)


@dataclass
class Buffer:
    """A two-dimensional tile, or a ring of them."""

    allocation: ttg.LocalAllocOp
    views: dict[SSAValue[Any], bool]
    """Whether each is transposed."""
    reads: list[LinearLayout] = field(default_factory=list)
    """The layouts in registers, with the coordinates of the allocation."""
    writes: list[LinearLayout] = field(default_factory=list)
    copies: list[Any] = field(default_factory=list)
    """Those that come straight from global memory."""

    @property
    def type(self) -> Any:
        return self.allocation.result.type

    @property
    def tile(self) -> tuple[int, ...]:
        return self.type.dims[-2:]

    def report(
        self, held: LinearLayout, encoding: SharedEncoding, target: Target, is_store: bool = False
    ) -> BankReport:
        memory = encoding.linear_layout(self.tile)
        return bank_conflicts(
            held,
            memory,
            bit_width(self.type.element_type),
            target,
            padding=encoding.padding,
            is_store=is_store,
        )

    def cycles(self, encoding: SharedEncoding, target: Target) -> int:
        reading = sum(self.report(held, encoding, target).cycles for held in self.reads)
        return reading + sum(self.report(held, encoding, target, True).cycles for held in self.writes)

    def set_encoding(self, encoding: SharedEncoding) -> None:
        flipped = memdesc_trans_result(encoding, self.tile, _FLIP)
        for view, transposed in self.views.items():
            set_type(view, view.type.replace(encoding=flipped if transposed else encoding))


def _follow_views(views: dict[SSAValue[Any], bool], members: list[SSAValue[Any]]) -> bool:
    """Gives each member its orientation. False if one is a view of another kind, or has both."""
    for _ in members:
        for value in (value for value in members if value not in views):
            op = value.owner
            is_view = isinstance(op, (ttg.MemDescIndexOp, ttg.MemDescTransOp))
            known = [
                views[source]
                for source in (op.operands[:1] if is_view else handed_over(value))
                if source in views
            ]
            if known and len(value.type.dims) >= 2:
                views[value] = known[0] != (isinstance(op, ttg.MemDescTransOp) and op.order == _FLIP)
        if len(views) == len(members):
            return all(views[source] == views[value] for value in members for source in handed_over(value))
    return False


def _with_accesses(buffer: Buffer) -> Buffer | None:
    if buffer.allocation.src is not None:
        buffer.writes.append(layout_of(buffer.allocation.src.type))  # pyright: ignore[reportArgumentType]
    for view, transposed in buffer.views.items():
        for op in users(view):
            if isinstance(op, (ttg.LocalLoadOp, ttg.LocalStoreOp)) and len(view.type.dims) == 2:
                is_load = isinstance(op, ttg.LocalLoadOp)
                held = layout_of((op.result if is_load else op.src).type)  # pyright: ignore[reportAttributeAccessIssue, reportArgumentType]
                (buffer.reads if is_load else buffer.writes).append(
                    held.transpose(_FLIP) if transposed else held
                )
            elif op.has_trait(DirectCopy) and not transposed:
                buffer.copies.append(op)
            elif not _only_passes_on(op):
                return None
    return buffer


def _only_passes_on(op: Operation) -> bool:
    passing = (arith.SelectOp, ttg.LocalDeallocOp, ttg.MemDescIndexOp, ttg.MemDescTransOp)
    return isinstance(op, passing) or bool(edges_from(op))


def find_buffers(root: Operation) -> list[Buffer]:
    """Those whose every use is understood, and that share no view with another allocation."""
    members: dict[SSAValue, list[SSAValue[Any]]] = {}
    shared = set[SSAValue]()
    for value in defined_values(nested_ops(root)):
        if isinstance(value.type, ttg.MemDescType):
            allocations = bases(value)
            shared.update(allocations if len(allocations) > 1 else ())
            members.setdefault(allocations[0], []).append(value)
    buffers: list[Buffer] = []
    for first, values in members.items():
        allocation, views = first.owner, {first: False}
        if not isinstance(allocation, ttg.LocalAllocOp) or first in shared:
            continue
        encoding = allocation.result.type.encoding
        is_tile = isinstance(encoding, SharedEncoding) and encoding.rank == 2 and not encoding.cga
        if is_tile and _follow_views(views, values) and (buffer := _with_accesses(Buffer(allocation, views))):
            buffers.append(buffer)
    return buffers
