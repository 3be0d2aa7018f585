"""What each op does. Importing this fills the tables of `interp/table.py`."""

from ttxform.interp.rules import (
    access,
    arithmetic,
    control,
    descriptors,
    dots,
    libdevice,
    reductions,
    views,
)

__all__ = ["access", "arithmetic", "control", "descriptors", "dots", "libdevice", "reductions", "views"]
