"""Attributes without fields: memory spaces, and the encodings that Gluon has yet to choose."""

from ttxform.ir.attribute import Interned


class SharedMemorySpace(Interned):
    name = "ttg.shared_memory"
    alias = "smem"


class TensorMemorySpace(Interned):
    name = "ttng.tensor_memory"


class PendingEncoding(Interned):
    """Stands in for a tensor's encoding until a Gluon pass infers it. Views pass it on unchanged."""


class AutoEncoding(PendingEncoding):
    name = "gluon.auto_encoding"


class CoalescedEncoding(PendingEncoding):
    name = "gluon.coalesced_encoding"


SHARED_MEMORY = SharedMemorySpace()
TENSOR_MEMORY = TensorMemorySpace()
