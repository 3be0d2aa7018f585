"""The least and greatest value of every integer."""

from ttxform.analysis.ranges.analysis import RangeAnalysis, SignEvidence, index_arithmetic
from ttxform.analysis.ranges.interval import Interval, decide

__all__ = ["Interval", "RangeAnalysis", "SignEvidence", "decide", "index_arithmetic"]
