"""Triton's `ttng` dialect, for NVIDIA GPUs. Its encodings are in `dialects/encodings`."""

from ttxform.dialects.declaration import OwnDialect
from ttxform.dialects.ttng.barriers import *
from ttxform.dialects.ttng.clusters import *
from ttxform.dialects.ttng.mma import *
from ttxform.dialects.ttng.packed import *
from ttxform.dialects.ttng.tensor_memory import *
from ttxform.dialects.ttng.tma import *
from ttxform.dialects.ttng.types import *

TTNG = OwnDialect("ttng")
