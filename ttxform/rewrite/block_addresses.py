"""The pointers and the mask of a block within a strided tensor, in 64-bit arithmetic."""

from collections.abc import Iterable, Sequence

from xdsl.ir import Attribute, SSAValue

from ttxform.dialects import arith, tt
from ttxform.ir.types import TensorType, i1, i32, i64
from ttxform.rewrite.rewriter import Rewriter


class BlockAddresses:
    """Emits through `rewriter` for a block of the shape and encoding of `data`.

    A *coordinate* is a tensor with the block's rank that spans at most one of its dimensions.
    """

    def __init__(self, rewriter: Rewriter, data: TensorType, *, expand_dims: bool = False) -> None:
        self._add, self._constant, self._data = rewriter.add, rewriter.constant, data
        # A reshape has no encoding that it can be sure to take for free.
        self._expand_dims = expand_dims or data.encoding is not None

    def widen(self, value: SSAValue) -> SSAValue:
        wide = value.type.with_element(i64) if isinstance(value.type, TensorType) else i64
        return self._add(arith.ExtSIOp(value, type=wide))

    def coordinates(self, corner: Sequence[SSAValue]) -> list[SSAValue]:
        """The coordinates of the block at i64 indices. Extra indices are for leading extents of 1."""
        dropped = len(corner) - self._data.rank
        unit = self._data.with_dims((1,) * self._data.rank)
        return [
            self._splat(index, unit) if dim < 0 else self.coordinate(index, dim)
            for dim, index in enumerate(corner, -dropped)
        ]

    def coordinate(self, start: SSAValue, dim: int) -> SSAValue:
        line = self._line_type(i32, dim)
        starts = self._splat(start, line)
        steps = self.widen(self._add(tt.MakeRangeOp(start=0, end=line.size, type=line)))
        return self.put_on_axis(self._add(arith.AddIOp(starts, steps)), dim)

    def put_on_axis(self, line: SSAValue, dim: int) -> SSAValue:
        assert isinstance(line.type, TensorType)
        scalar = line.type.element_type
        if not self._expand_dims:
            dims = tuple(extent if axis == dim else 1 for axis, extent in enumerate(self._data.dims))
            return self._add(tt.ReshapeOp(line, type=TensorType(scalar, dims)))
        if line.type != (wanted := self._line_type(scalar, dim)):
            from ttxform.dialects.ttg import ConvertLayoutOp

            line = self._add(ConvertLayoutOp(line, type=wanted))
        for axis in range(self._data.rank):
            if axis != dim:
                line = self._add(tt.ExpandDimsOp(line, axis=axis))
        return line

    def pointers(
        self, base: SSAValue, coordinates: Iterable[SSAValue], strides: Iterable[SSAValue]
    ) -> SSAValue:
        pointers = self._splat(base, self._data)
        for coordinate, stride in zip(coordinates, strides):
            offsets = self._add(arith.MulIOp(coordinate, self._splat(stride, coordinate.type)))
            pointers = self._add(tt.AddPtrOp(pointers, self._broadcast(offsets, i64)))
        return pointers

    def mask(self, coordinates: Iterable[SSAValue], shape: Iterable[SSAValue]) -> SSAValue | None:
        """True where each coordinate lies in `[0, extent)`."""
        mask = None
        for coordinate, extent in zip(coordinates, shape):
            zero = self._splat(self._constant(i64, 0), coordinate.type)
            above = self._add(arith.CmpIOp(coordinate, zero, predicate="sge"))
            below = self._add(arith.CmpIOp(coordinate, self._splat(extent, coordinate.type), predicate="slt"))
            inside = self._broadcast(self._add(arith.AndIOp(above, below)), i1)
            mask = inside if mask is None else self._add(arith.AndIOp(mask, inside))
        return mask

    def _line_type(self, scalar: Attribute, dim: int) -> TensorType:
        encoding = self._data.encoding
        if encoding is not None:
            from ttxform.dialects.encodings import SliceEncoding, distributed_encoding

            encoding = distributed_encoding(self._data)
            for axis in reversed(range(self._data.rank)):
                if axis != dim:
                    encoding = SliceEncoding(axis, encoding)
        return TensorType(scalar, (self._data.dims[dim],), encoding)

    def _splat(self, scalar: SSAValue, like: Attribute) -> SSAValue:
        assert isinstance(like, TensorType)
        return self._add(tt.SplatOp(scalar, type=like.with_element(scalar.type)))

    def _broadcast(self, coordinate: SSAValue, scalar: Attribute) -> SSAValue:
        return self._add(tt.BroadcastOp(coordinate, type=self._data.with_element(scalar)))
