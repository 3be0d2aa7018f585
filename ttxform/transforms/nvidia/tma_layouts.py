"""A descriptor's block may have leading dimensions of 1 that the tensor moved through it lacks."""

from typing import TypeVar

from ttxform.dialects.encodings import NVMMASharedEncoding, SwizzledSharedEncoding
from ttxform.dialects.encodings.cga import cga_with_rank
from ttxform.linear import row_major

TmaEncoding = TypeVar("TmaEncoding", bound=NVMMASharedEncoding | SwizzledSharedEncoding)


def with_rank(encoding: TmaEncoding, rank: int) -> TmaEncoding:
    """The same bytes, with leading dimensions added or dropped."""
    if encoding.rank == rank:
        return encoding
    cga = cga_with_rank(encoding.cga, rank)
    if isinstance(encoding, NVMMASharedEncoding):
        return encoding.replace(rank=rank, cga=cga)
    return encoding.replace(order=row_major(rank), cga=cga)
