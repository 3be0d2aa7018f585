"""The names of the attributes that Intel's backend puts on modules and memory ops."""

from typing import Any, NamedTuple

from xdsl.ir import Operation

from ttxform.dialects.builtin import inherited_attribute

PREFIX, OLD_PREFIX = "ttig", "triton_intel_gpu"
ROW_MAJOR, COLUMN_MAJOR = "row_major", "column_major"
DESCRIPTOR_PADDINGS = {"zero": 1, "nan": 2}
_BLOCK_IO_FLAGS = ("support_2d_block_io", "support_sg_2d_block")


class BlockIONames(NamedTuple):
    layout: str
    """Holds `ROW_MAJOR` or `COLUMN_MAJOR`: a fact about addresses, which never changes what an op means."""
    stride: str
    padding: str


def block_io_names(op: Operation) -> BlockIONames | None:
    """The attribute names that the module around `op` uses; None if its target has no 2D block I/O."""
    for prefix in (PREFIX, OLD_PREFIX):
        if any(inherited_attribute(op, f"{prefix}.{flag}") is not None for flag in _BLOCK_IO_FLAGS):
            return BlockIONames(f"{prefix}.block_io", f"{prefix}.block_io_stride", f"{prefix}.desc_padding")
    return None


def also_with_old_prefix(*kinds: Any) -> None:
    """Registers a subclass under the old name. It passes for its base wherever a pass asks."""
    for kind in kinds:
        type(kind)(f"Old{kind.__name__}", (kind,), {"name": kind.name.replace(PREFIX, OLD_PREFIX, 1)})
