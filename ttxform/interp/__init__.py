"""Runs Triton IR on the CPU, one program at a time and a whole tensor per step."""

from ttxform.interp.arrays import run_kernel
from ttxform.interp.check import Baseline, Finding, Verdict, check_modules
from ttxform.interp.stops import Fault, Stop, Unsupported

__all__ = ["Baseline", "Fault", "Finding", "Stop", "Unsupported", "Verdict", "check_modules", "run_kernel"]
