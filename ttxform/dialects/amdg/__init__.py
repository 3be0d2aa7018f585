"""Triton's `amdg` dialect, for AMD GPUs. Its encodings belong to `ttg`, in `dialects/encodings`."""

from ttxform.dialects.amdg.buffers import *
from ttxform.dialects.amdg.memory import *
from ttxform.dialects.amdg.registers import *
from ttxform.dialects.amdg.synchronization import *
from ttxform.dialects.amdg.tdm import *
from ttxform.dialects.declaration import OwnDialect

AMDG = OwnDialect("amdg")
