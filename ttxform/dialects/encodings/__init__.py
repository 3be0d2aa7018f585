"""The encodings of `ttg`, `ttng` and `gluon`. `inference` says how they change across ops."""

from ttxform.dialects.encodings.amd_mfma import AMDMfmaEncoding
from ttxform.dialects.encodings.amd_wmma import AMDWmmaEncoding, wmma_cta_layout
from ttxform.dialects.encodings.base import (
    DistributedEncoding,
    DotParent,
    Encoding,
    MemoryEncoding,
    MmaEncoding,
    SharedEncoding,
    equivalent,
)
from ttxform.dialects.encodings.blocked import BlockedEncoding, default_encoding, spread
from ttxform.dialects.encodings.cga import CGA
from ttxform.dialects.encodings.derived import DotOperandEncoding, SliceEncoding, dot_operand
from ttxform.dialects.encodings.linear import (
    ExplicitEncoding,
    GenericLinearEncoding,
    LinearEncoding,
    explicit_encoding,
)
from ttxform.dialects.encodings.markers import (
    SHARED_MEMORY,
    TENSOR_MEMORY,
    AutoEncoding,
    CoalescedEncoding,
    PendingEncoding,
    SharedMemorySpace,
    TensorMemorySpace,
)
from ttxform.dialects.encodings.nvidia_mma import NvidiaMmaEncoding
from ttxform.dialects.encodings.nvmma_shared import NVMMASharedEncoding, default_nvmma_encoding
from ttxform.dialects.encodings.partitioned import PartitionedSharedEncoding
from ttxform.dialects.encodings.shared_linear import (
    PaddedSharedEncoding,
    SharedLinearEncoding,
    plain_shared_layout,
)
from ttxform.dialects.encodings.swizzled import (
    AMDRotatingSharedEncoding,
    SwizzledSharedEncoding,
    operand_swizzle,
)
from ttxform.dialects.encodings.tensor_memory import (
    TensorMemoryEncoding,
    TensorMemoryLayout,
    TensorMemoryScalesEncoding,
)
from ttxform.dialects.encodings.tensors import (
    distributed_encoding,
    is_distributed,
    layout_of,
    verify_tensor_encoding,
)

__all__ = [
    "CGA",
    "SHARED_MEMORY",
    "TENSOR_MEMORY",
    "AMDMfmaEncoding",
    "AMDRotatingSharedEncoding",
    "AMDWmmaEncoding",
    "AutoEncoding",
    "BlockedEncoding",
    "CoalescedEncoding",
    "DistributedEncoding",
    "DotOperandEncoding",
    "DotParent",
    "Encoding",
    "ExplicitEncoding",
    "GenericLinearEncoding",
    "LinearEncoding",
    "MemoryEncoding",
    "MmaEncoding",
    "NVMMASharedEncoding",
    "NvidiaMmaEncoding",
    "PaddedSharedEncoding",
    "PartitionedSharedEncoding",
    "PendingEncoding",
    "SharedEncoding",
    "SharedLinearEncoding",
    "SharedMemorySpace",
    "SliceEncoding",
    "SwizzledSharedEncoding",
    "TensorMemoryEncoding",
    "TensorMemoryLayout",
    "TensorMemoryScalesEncoding",
    "TensorMemorySpace",
    "default_encoding",
    "default_nvmma_encoding",
    "distributed_encoding",
    "dot_operand",
    "equivalent",
    "explicit_encoding",
    "is_distributed",
    "layout_of",
    "operand_swizzle",
    "plain_shared_layout",
    "spread",
    "verify_tensor_encoding",
    "wmma_cta_layout",
]
