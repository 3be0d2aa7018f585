"""Weaves the waits and signals of each kind of ring into the partitions on its two sides."""

from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import tt, ttg, ttng
from ttxform.ir.types import i1, i32
from ttxform.ir.values import users
from ttxform.transforms.nvidia.tma_copies import bytes_per_cta, start_load
from ttxform.transforms.specialization.blackwell.loans import Loan
from ttxform.transforms.specialization.blackwell.roles import Role
from ttxform.transforms.specialization.blackwell.tiles import Tiles, in_order
from ttxform.transforms.specialization.rings import Ring, Slot


def fill_tiles(group: Tiles, loader: Role) -> None:
    ring, rewriter = group.ring, loader.rewriter

    def claim() -> None:
        ring.wait_empty(slot := loader.take_slot(ring), rewriter)
        full, size = ring.full_barrier(slot, rewriter), sum(map(bytes_per_cta, ring.tiles))
        rewriter.insert(ttng.BarrierExpectOp(full, rewriter.constant(i1, 1), size=size))

    def start(number: int) -> None:
        load, slot = loader.last_op(), loader.slots[ring]
        start_load(load, ring.tiles_at(slot, rewriter)[number], ring.full_barrier(slot, rewriter), rewriter)
        rewriter.erase(load)

    loader.uses(ring, group.tiles[0].load)
    loader.before[group.tiles[0].load].append(claim)
    for number, tile in enumerate(group.tiles):
        loader.slice.run(tile.load)
        loader.after[tile.load].append(lambda number=number: start(number))


def protect_tensor_maps(groups: list[Tiles], loader: Role) -> None:
    """Before the loader rewrites a descriptor, every copy that it has started must have landed."""

    def drain(ring: Ring) -> None:
        position, rewriter = loader.counters[ring], loader.rewriter
        for _ in range(ring.depth):
            slot, position = ring.advance(position, rewriter)
            ring.wait_full(slot.a_lap_earlier(rewriter), rewriter)

    for op in loader.slice.ops:
        if isinstance(op, tt.MakeTensorDescOp):
            loader.before[op] += [lambda ring=group.ring: drain(ring) for group in groups]


def multiply_tiles(group: Tiles, issuer: Role) -> None:
    """The dots read the slot itself, and a commit releases it when they are done."""
    ring, rewriter, first = group.ring, issuer.rewriter, group.tiles[0].load
    dots = in_order(first, [dot for tile in group.tiles for dot in tile.dots])

    def view() -> None:
        for tile, slot in zip(group.tiles, ring.tiles_at(issuer.take_slot(ring), rewriter)):
            issuer.copies.update(((buffer, None), slot) for buffer in tile.buffers)

    issuer.uses(ring, first)
    issuer.before[first].append(view)
    issuer.before[dots[0]].append(lambda: ring.wait_full(issuer.slots[ring], rewriter))
    issuer.after[dots[-1]].append(
        lambda: rewriter.insert(ttng.TCGen5CommitOp(ring.empty_barrier(issuer.slots[ring], rewriter)))
    )


def receive(ring: Ring, values: list[SSAValue], op: Operation, reader: Role) -> None:
    """Before `op`, loads the tiles of the next slot into registers and releases it."""
    rewriter = reader.rewriter

    def read() -> None:
        ring.wait_full(slot := reader.take_slot(ring), rewriter)
        for value, tile in zip(values, ring.tiles_at(slot, rewriter)):
            reader.copies[value, None] = rewriter.add(ttg.LocalLoadOp(tile, type=value.type))
        if any(isinstance(value.owner, tt.DescriptorAccessOp) for value in values):
            rewriter.insert(ttng.FenceAsyncSharedOp(bCluster=False))
        ring.signal_empty(slot, rewriter)

    reader.uses(ring, op)
    reader.before[op].append(read)


def send(ring: Ring, value: SSAValue, writer: Role, reader: Role) -> None:
    """Passes a tensor through shared memory as soon as it is computed."""
    op: Any = value.owner

    def write() -> None:
        ring.wait_empty(slot := writer.take_slot(ring), writer.rewriter)
        writer.rewriter.insert(ttg.LocalStoreOp(writer[value, None], *ring.tiles_at(slot, writer.rewriter)))
        ring.signal_full(slot, writer.rewriter)

    writer.uses(ring, op)
    writer.slice.reach(op, [(value, None)])
    writer.after[op].append(write)
    receive(ring, [value], op.next_op, reader)


def lend(loan: Loan, after: Operation | None, storage: SSAValue | None, issuer: Role, borrower: Role) -> None:
    """`storage` holds the two slots of a doubled buffer."""
    ring, first, last = loan.ring, loan.accesses[0], loan.accesses[-1]

    def view(role: Role) -> None:
        if storage is not None:
            index = ttg.MemDescIndexOp(storage, role.next_slot(ring).number)
            role.copies[loan.buffer, None] = role.rewriter.add(index)

    def offer() -> None:
        issuer.rewriter.insert(
            ttng.TCGen5CommitOp(ring.full_barrier(issuer.take_slot(ring), issuer.rewriter))
        )

    def borrow() -> None:
        view(borrower)
        ring.wait_full(borrower.take_slot(ring), borrower.rewriter)

    def give_back() -> None:
        if loan.buffer.type.is_shared:
            borrower.rewriter.insert(ttng.FenceAsyncSharedOp(bCluster=False))
        ring.signal_empty(borrower.slots[ring], borrower.rewriter)

    issuer.uses(ring, first)
    for dot in users(loan.buffer):
        if isinstance(dot, ttng.MMAv5Op):
            issuer.before[dot].append(lambda: view(issuer))
    block: Any = first.parent
    (issuer.after[after] if after else issuer.before[block.first_op]).append(offer)
    issuer.after[last].append(lambda: ring.wait_empty(issuer.next_slot(ring), issuer.rewriter))
    borrower.uses(ring, first)
    borrower.before[first].append(borrow)
    borrower.after[last].append(give_back)


def finish(done: Ring, issuer: Role, default: Role) -> None:
    """Ends both copies. Commits arrive in order, so after this one no dot runs and no signal is under way."""
    own, other = (Slot(*[role.rewriter.constant(i32, 0)] * 2) for role in (issuer, default))
    issuer.rewriter.insert(ttng.TCGen5CommitOp(done.full_barrier(own, issuer.rewriter)))
    done.wait_full(other, default.rewriter)
