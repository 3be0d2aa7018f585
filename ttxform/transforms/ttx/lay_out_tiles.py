"""Chooses one layout for all accesses to a tile, by what the whole kernel then costs.

Coalescing looks at each access alone: it takes the widest vectors, and deals lanes and then warps to the
contiguous dimension. So a mask of bytes makes a kernel of floats convert layouts, a short row is reduced
across warps, and the part of a tile beyond the row's end is computed. With narrower vectors that part lies in
registers of its own, which LLVM drops.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple, cast

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.induction import unspread
from ttxform.analysis.versions import is_rare, version_of
from ttxform.cost.accesses import access_of
from ttxform.cost.tile_demand import ACCESSES, TileDemand, broadcasts_to, busy_cycles
from ttxform.cost.transactions import LINE_BYTES
from ttxform.dialects import arith, scf, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import BlockedEncoding, spread
from ttxform.ir.types import dims_of, encoding_of
from ttxform.ir.values import producer
from ttxform.ir.walk import enclosing, nested_ops
from ttxform.linear import bits_of
from ttxform.rewrite.relayout import convert_result, convert_tensor_operands
from ttxform.transforms import policy
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose
from ttxform.transforms.layouts.optimize import optimize_layouts
from ttxform.transforms.ttx.relaying import keeping_order
from ttxform.transforms.ttx.tiles import edges

_OWN_LAYOUTS = (
    tt.ScanOp,
    tt.GatherOp,
    tt.HistogramOp,
    tt.TransOp,
    tt.ReshapeOp,
    tt.JoinOp,
    tt.SplitOp,
    tt.CallOp,
)
_MAX_ACCESSES = 64
_TIE = 1.02


class _Cut(NamedTuple):
    """What goes to the contiguous dimension. The other lanes and warps go to the others."""

    width: int
    lanes: int
    warps: int


def _powers_up_to(most: int) -> list[int]:
    return [*bits_of(most), most]


def _encoding_of(pointers: SSAValue) -> BlockedEncoding:
    return cast(BlockedEncoding, encoding_of(pointers.type))


def _minor(pointers: SSAValue) -> int:
    return next((dim for dim in _encoding_of(pointers).order if dims_of(pointers.type)[dim] > 1), 0)


def _used_length(access: tt.PointerAccessOp, minor: int) -> int:
    """How much of the dimension its mask lets through, if that ends at a constant."""
    dims = dims_of(access.ptr.type)
    ends = [
        end + edge.slack
        for edge in edges(access)
        if (lanes := producer(unspread(edge.below), tt.MakeRangeOp))
        and (end := arith.constant_int(edge.above))
        and dims_of(edge.below.type)[minor:][:1] == (lanes.end,) == (dims[minor],)
    ]
    return max(1, min([dims[minor], *ends]))


class _Tile:
    """The largest tensors that some code accesses, and those that it loads and broadcasts to their shape."""

    def __init__(self, ops: list[Operation], widest: SSAValue, axes: AxisAnalysis) -> None:
        self.dims, self.old, self.minor = dims_of(widest.type), _encoding_of(widest), _minor(widest)
        self.lanes, self.warps = prod(self.old.threads_per_warp), prod(self.old.warps_per_cta)
        whole = [op for op in ops if isinstance(op, ACCESSES) and dims_of(op.ptr.type) == self.dims]
        spread_out = [
            op for op in ops if isinstance(op, tt.LoadOp) and broadcasts_to(dims_of(op.ptr.type), self.dims)
        ]
        self.accesses = list(dict.fromkeys([*whole, *spread_out]))
        smallest = min(access_of(op).element_bytes for op in whole)
        self.narrowest = 2 if smallest < 4 else 1
        # A loop streams, and single sectors for each warp proved too little for that.
        self.in_loop = any(enclosing(op, scf.LoopOp) for op in whole)
        old_run = self.old.size_per_thread[self.minor] * self.old.threads_per_warp[self.minor]
        self.shortest_run = min(old_run, LINE_BYTES // 2 // smallest) * self.in_loop
        length = max(_used_length(op, self.minor) for op in whole)
        usual = [op for op in ops if not is_rare(op)]
        self.demand = TileDemand(usual, axes, self.accesses, self.dims, self.minor, length)

    def cuts(self) -> list[_Cut]:
        """Those that give no element to two threads, and make neither vectors nor runs too short."""
        widest = self.old.size_per_thread[self.minor]
        rest = prod(self.dims) // self.dims[self.minor]
        every = product(*map(_powers_up_to, (widest, self.lanes, self.warps)))
        return [
            cut
            for cut in map(_Cut._make, every)
            if cut.width >= min(widest, self.narrowest)
            and cut.width * cut.lanes >= self.shortest_run
            and prod(cut) <= self.dims[self.minor]
            and self.lanes * self.warps <= rest * cut.lanes * cut.warps
        ]

    def encoding(self, cut: _Cut) -> BlockedEncoding:
        order = (self.minor, *(dim for dim in self.old.order if dim != self.minor))
        others = [1 if dim == self.minor else n for dim, n in enumerate(self.dims)]
        rest = spread(others, [1] * len(others), order, self.warps // cut.warps, self.lanes // cut.lanes)
        lists = zip((rest.size_per_thread, rest.threads_per_warp, rest.warps_per_cta), cut)
        sizes, lanes, warps = ((*old[: self.minor], n, *old[self.minor + 1 :]) for old, n in lists)
        return BlockedEncoding(sizes, lanes, warps, order, self.old.cga)

    def lay_out(self, encoding: BlockedEncoding) -> None:
        for op in self.accesses:
            convert_tensor_operands(op, encoding)
            if op.results and encoding_of(op.results[0].type) != encoding:
                convert_result(op, 0, encoding)


def _widest(ops: list[Operation]) -> SSAValue | None:
    """The pointers of the largest tile, if its accesses all run along one dimension and leave a choice."""
    if all(map(is_rare, (op for op in ops if isinstance(op, (tt.ReduceOp, ttg.ConvertLayoutOp))))):
        return None
    pointers = [op.ptr for op in ops if isinstance(op, ACCESSES) and dims_of(op.ptr.type)]
    if not 0 < len(pointers) <= _MAX_ACCESSES or any(isinstance(op, _OWN_LAYOUTS) for op in ops):
        return None
    if not all(
        isinstance(encoding_of(x.type), BlockedEncoding) and not _encoding_of(x).cga for x in pointers
    ):
        return None
    widest = max(pointers, key=lambda x: (prod(dims_of(x.type)), prod(_encoding_of(x).size_per_thread)))
    alike = all(_minor(x) == _minor(widest) for x in pointers if dims_of(x.type) == dims_of(widest.type))
    return widest if alike else None


def _choose(tile: _Tile) -> BlockedEncoding | None:
    before, cuts = tile.demand.total(), tile.cuts()
    # Where memory sets the pace, the search could not find enough.
    if not cuts or 1 - before.dram / busy_cycles(before) < policy.LEAST_SAVED_TIME:
        return None
    demands = {cut: tile.demand.total(tile.encoding(cut)) for cut in reversed(cuts)}
    times = {cut: busy_cycles(demand) for cut, demand in demands.items()}
    best = min(times, key=times.__getitem__)
    if not tile.in_loop:
        # Integer instructions run at half rate, so a near tie between lanes goes to the fewest.
        alike = [cut for cut in times if cut.width == best.width and cut.lanes >= min(best.lanes, 8)]
        near = [cut for cut in alike if times[cut] <= _TIE * times[best]]
        best = min(near, key=lambda cut: demands[cut].issue)
    allowed = {name: (n, sorted({x[i] for x in cuts})) for i, (name, n) in enumerate(zip(best._fields, best))}
    candidate = choose(
        "lay-out-tiles", tile.accesses[0], allowed, saved_time=1 - times[best] / busy_cycles(before)
    )
    if candidate and (best := _Cut(**candidate.parameters)) not in times:
        candidate.refuse("threads would share elements")
    return tile.encoding(best) if candidate else None


@dataclass(frozen=True)
class LayOutTiles(Pass):
    """Gives the accesses to a tile one layout that also suits its reductions and its masks."""

    name = "ttx-lay-out-tiles"

    def run(self, module: ModuleOp) -> None:
        for function in tt.defined_functions(module):
            ops = nested_ops(function)
            if not any(
                op.dialect_name() == "ttng" or isinstance(op, (tt.AnyDotOp, ttg.LocalAllocOp)) for op in ops
            ):
                self._rewrite(function, ops)

    def _rewrite(self, function: tt.FuncOp, ops: list[Operation]) -> None:
        copies: dict[object, list[Operation]] = {}
        versions = cache(lambda block: version_of(block.first_op))
        for op in ops:
            copies.setdefault(versions(op.parent), []).append(op)
        axes = cache(lambda: AxisAnalysis(function))
        tiles = [_Tile(copy, widest, axes()) for copy in copies.values() if (widest := _widest(copy))]
        if chosen := [(tile, encoding) for tile in tiles if (encoding := _choose(tile))]:
            with keeping_order(function):
                for tile, encoding in chosen:
                    tile.lay_out(encoding)
                optimize_layouts(function)
