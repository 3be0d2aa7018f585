"""Lets the descriptor stores of a loop run on while the loop does: each waits for the one before it.

    ttng.async_tma_store_wait {pendings = 0, read_only}    // the buffer is free again
    ttg.local_store %tile, %buffer
    ttng.fence_async_shared
    ttng.async_tma_copy_local_to_global %desc[%x, %y] %buffer

It is assumed that accesses through other arguments, and stores at other coordinates, go elsewhere.
"""

from itertools import combinations

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.analysis.induction import is_invariant
from ttxform.analysis.memory import accesses_global, bases
from ttxform.analysis.origins import handed_over, is_kernel_argument
from ttxform.analysis.pipelining import stages_of
from ttxform.dialects import scf, tt, ttg, ttng
from ttxform.ir.concurrency import Barrier
from ttxform.ir.effects import operands_read, operands_written
from ttxform.ir.values import producer, users
from ttxform.ir.walk import ancestors, find_all, is_defined_inside, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.nvidia.tma_copies import buffer_type, row_indices, start_store

Store = tt.DescriptorWriteOp | tt.DescriptorScatterOp
_STORES = (tt.DescriptorWriteOp, tt.DescriptorScatterOp)


def pipeline_descriptor_stores(root: Operation, num_stages: int) -> list[scf.ForOp]:
    """Returns the loops whose `tt.make_tensor_descriptor` ops must now take turns with two tensor maps."""
    by_loop: dict[scf.LoopOp, list[Store]] = {}
    for store in find_all(root, _STORES):
        loop = next((op for op in ancestors(store) if not isinstance(op, scf.IfOp)), None)
        if isinstance(loop, scf.LoopOp) and store.desc.type.encoding is not None:
            by_loop.setdefault(loop, []).append(store)
    taken = [
        (loop, stores)
        for loop, stores in by_loop.items()
        if (stages_of(loop, num_stages) if isinstance(loop, scf.ForOp) else num_stages) > 1
        and not must_complete(loop, stores)
    ]
    rotating: list[scf.ForOp] = []
    for loop, stores in taken:
        made_on_device = not all(is_kernel_argument(store.desc) for store in stores)
        if isinstance(loop, scf.ForOp) and made_on_device and find_all(loop, tt.MakeTensorDescOp):
            rotating.append(loop)
        _protect_tensor_maps(loop, stores)
        _defer_waits(loop, stores)
    return rotating


def _tensor_maps(handle: SSAValue) -> list[SSAValue]:
    """The scratch memory in which the descriptor `handle` may have been built."""
    views = (producer(base, ttng.ReinterpretTensorDescOp) for base in bases(handle))
    return [scratch for view in views if view for scratch in bases(view.rawDesc)]


def _memory(handle: SSAValue, creations: list[ttng.TensormapCreateOp]) -> set[SSAValue]:
    """The bases of a pointer or descriptor, also where that is already lowered to a tensor map."""
    maps = set(_tensor_maps(handle))
    described = (op.global_address for op in creations if not maps.isdisjoint(bases(op.desc_ptr)))
    return {base for start in (handle, *described) for base in bases(start)}


def _orders_memory(op: Operation) -> bool:
    """Whether `op` may tell other threads that earlier stores are done, or access memory it does not name."""
    if op.has_trait(Barrier, value_if_unregistered=True) or getattr(op, "sem", "relaxed") != "relaxed":
        return True
    return accesses_global(op) and not operands_read(op) and not operands_written(op)


def _coordinates(store: Store) -> list[SSAValue]:
    return [operand for operand in store.operands[1:] if operand is not store.src]


def _kind(store: Store) -> str | None:
    """Reductions of one kind may land in any order."""
    return store.kind if isinstance(store, tt.DescriptorReduceOp) else None


def _repeats_its_tile(store: Store, loop: scf.LoopOp) -> bool:
    def stays(value: SSAValue) -> bool:
        return (
            is_invariant(value, loop) if isinstance(loop, scf.ForOp) else not is_defined_inside(value, loop)
        )

    return _kind(store) is None and all(map(stays, (store.desc, *_coordinates(store))))


def must_complete(loop: scf.LoopOp, stores: list[Store]) -> bool:
    """Whether the loop shows that something in it may depend on one of its stores."""
    ops = nested_ops(loop)
    if any(map(_orders_memory, ops)) or any(_repeats_its_tile(store, loop) for store in stores):
        return True
    creations = find_all(loop.get_toplevel_object(), ttng.TensormapCreateOp)  # pyright: ignore[reportArgumentType]
    memory = {store: _memory(store.desc, creations) for store in stores}
    for first, second in combinations(stores, 2):
        same_tile = _kind(first) is None and _coordinates(first) == _coordinates(second)
        if memory[first] & memory[second] and (same_tile or _kind(first) != _kind(second)):
            return True
    written = set[SSAValue]().union(*memory.values())
    others = (op for op in ops if op not in memory and accesses_global(op))
    handles = (handle for op in others for handle in (*operands_read(op), *operands_written(op)))
    return any(written & _memory(handle, creations) for handle in handles)


def _wait_for_buffer() -> ttng.TMAStoreWaitOp:
    return ttng.TMAStoreWaitOp(pendings=0, read_only=True)


def _protect_tensor_maps(loop: scf.LoopOp, stores: list[Store]) -> None:
    """Waits before a tensor map is rewritten that a store in flight may have yet to read.

    Two maps in turn are enough where each is stored through at once: that store waits for the one before.
    """
    descriptors = reachable([store.desc for store in stores], handed_over)
    maps = {scratch for store in stores for scratch in _tensor_maps(store.desc)}
    for op in nested_ops(loop):
        if isinstance(op, tt.MakeTensorDescOp) and op.result in descriptors:
            at_once = all(user in stores and user.parent is op.parent for user in users(op.result))
            if not (at_once and isinstance(loop, scf.ForOp)):
                Rewriter(op).insert(_wait_for_buffer())
        elif isinstance(op, ttng.TensormapCreateOp) and not maps.isdisjoint(bases(op.desc_ptr)):
            Rewriter(op).insert(_wait_for_buffer())


def _defer_waits(loop: scf.LoopOp, stores: list[Store]) -> None:
    types = dict.fromkeys(buffer_type(store, mutable=True) for store in stores)
    buffers = {of: Rewriter(loop).add(ttg.LocalAllocOp(type=of)) for of in types}
    for store in stores:
        rewriter, buffer = Rewriter(store), buffers[buffer_type(store, mutable=True)]
        rows = row_indices(store, rewriter)
        rewriter.insert([_wait_for_buffer(), ttg.LocalStoreOp(store.src, buffer)])
        start_store(store, rows, buffer, rewriter)
        rewriter.erase(store)
    frees = [ttg.LocalDeallocOp(buffer) for buffer in buffers.values()]
    Rewriter(loop).after(loop).insert([ttng.TMAStoreWaitOp(pendings=0), *frees])
