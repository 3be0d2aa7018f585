"""Triton's `ttg` dialect: what all GPUs share. Its encodings are in `dialects/encodings`."""

from ttxform.dialects.declaration import OwnDialect
from ttxform.dialects.ttg.buffer_views import *
from ttxform.dialects.ttg.buffers import *
from ttxform.dialects.ttg.registers import *
from ttxform.dialects.ttg.synchronization import *
from ttxform.dialects.ttg.types import *
from ttxform.dialects.ttg.warps import *

TTG = OwnDialect("ttg")
