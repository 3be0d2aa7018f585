"""Intel's `ttig` dialect. Up to 2025 its prefix was `triton_intel_gpu`; such IR keeps that spelling."""

from ttxform.dialects.declaration import OwnDialect
from ttxform.dialects.ttig.attributes import *
from ttxform.dialects.ttig.encodings import *
from ttxform.dialects.ttig.ops import *

TTIG = OwnDialect("ttig")
TritonIntelGPU = OwnDialect("triton_intel_gpu")
