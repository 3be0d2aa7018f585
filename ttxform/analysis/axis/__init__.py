"""Contiguity, divisibility and constancy of every value, and the width of memory accesses."""

from ttxform.analysis.axis.analysis import AxisAnalysis, Mode
from ttxform.analysis.axis.hints import HINTS, write_hints
from ttxform.analysis.axis.info import MAX, Axis, AxisInfo, pointee_bits

__all__ = ["HINTS", "MAX", "Axis", "AxisAnalysis", "AxisInfo", "Mode", "pointee_bits", "write_hints"]
