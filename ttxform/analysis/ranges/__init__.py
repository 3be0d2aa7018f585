"""The least and greatest value of every integer."""

from ttxform.analysis.ranges.analysis import RangeAnalysis, SignEvidence
from ttxform.analysis.ranges.interval import Interval, decide

__all__ = ["Interval", "RangeAnalysis", "SignEvidence", "decide"]
