"""Hardware facts as data. `parse_target("cuda:90")` gives a `Target`."""

from ttxform.targets.target import Family, Target, TargetError, Vendor, parse_target

__all__ = ["Family", "Target", "TargetError", "Vendor", "parse_target"]
