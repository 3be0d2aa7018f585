"""The least and greatest value of every integer, and its sign."""

from ttxform.analysis.ranges.analysis import RangeAnalysis
from ttxform.analysis.ranges.interval import Interval, decide
from ttxform.analysis.ranges.signs import Sign, Signs

__all__ = ["Interval", "RangeAnalysis", "Sign", "Signs", "decide"]
