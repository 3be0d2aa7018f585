from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.addresses import AddressAnalysis
from ttxform.analysis.origins import AdvancingOrigins
from ttxform.dialects import tt, ttig
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.constants import int_attr, string_attr
from ttxform.ir.types import TensorType, encoding_of, i64
from ttxform.ir.walk import nested_ops
from ttxform.transforms.base import Pass
from ttxform.transforms.intel.block_io import block_pointer_layout, descriptor_layout, pointers_layout
from ttxform.transforms.intel.flat_tiles import find_flat_tile, load_as_tile, store_as_tile

_ACCESSES = (tt.LoadOp, tt.StoreOp, tt.DescriptorLoadOp, tt.DescriptorStoreOp)


@dataclass(frozen=True)
class MaterializeBlockPointer(Pass):
    """Marks the loads and stores whose addresses suit Intel's 2D block I/O."""

    name = "tritonintelgpu-materialize-block-pointer"

    skip_accumulator_loads: bool = False
    """Leave loads of pointer tensors in the accumulator's layout unmarked: older backends fail on them."""

    def run(self, module: ModuleOp) -> None:
        accesses = {
            op: names
            for op in nested_ops(module)
            if isinstance(op, _ACCESSES) and (names := ttig.block_io_names(op))
        }
        if not accesses:
            return
        marker = _Marker(module, [operand for op in accesses for operand in op.operands])
        for op, names in accesses.items():
            if self.skip_accumulator_loads and _loads_accumulator(op):
                op.attributes.pop(names.layout, None)
            elif (layout := marker.layout_of(op, names)) is not None:
                op.attributes[names.layout] = string_attr(layout)


def _loads_accumulator(op: Operation) -> bool:
    return isinstance(op, tt.LoadOp) and isinstance(encoding_of(op.ptr.type), ttig.DpasEncoding)


class _Marker:
    def __init__(self, module: ModuleOp, operands: list[SSAValue]) -> None:
        self.addresses, self.origins = AddressAnalysis(module, operands), AdvancingOrigins(module)

    def layout_of(self, op: Operation, names: ttig.BlockIONames) -> str | None:
        """The block I/O layout to mark an access with. Also makes the changes that go with the mark."""
        if isinstance(op, (tt.DescriptorLoadOp, tt.DescriptorStoreOp)):
            return self._through_descriptor(op, names)
        assert isinstance(op, (tt.LoadOp, tt.StoreOp))
        if not isinstance(pointers := op.ptr.type, TensorType):
            if isinstance(op, tt.LoadOp) and tt.block_type(pointers):
                return block_pointer_layout(op, self.origins, self.addresses)
            return None
        if (tile := find_flat_tile(op.ptr, self.addresses)) is None:
            return pointers_layout(pointers, self.addresses[op.ptr])
        if not (
            load_as_tile(op, tile) if isinstance(op, tt.LoadOp) else store_as_tile(op, tile, self.addresses)
        ):
            return None
        op.attributes[names.stride] = int_attr(tile.pitch, i64)
        return ttig.ROW_MAJOR

    def _through_descriptor(
        self, op: tt.DescriptorLoadOp | tt.DescriptorStoreOp, names: ttig.BlockIONames
    ) -> str | None:
        sources = [value.owner for value in self.origins.of(op.desc)]
        makers = [source for source in sources if isinstance(source, tt.MakeTensorDescOp)]
        if len(makers) < len(sources) or len({maker.padding for maker in makers}) != 1:
            return None
        op.attributes[names.padding] = int_attr(ttig.DESCRIPTOR_PADDINGS[makers[0].padding])
        return descriptor_layout(op, makers, self.addresses)
