"""MLIR's `arith`. xDSL's own rejects tensors in casts, comparisons and selects."""

from ttxform.dialects.arith.arithmetic import *
from ttxform.dialects.arith.casts import *
from ttxform.dialects.arith.comparisons import *
from ttxform.dialects.arith.constant import *
from ttxform.dialects.declaration import OwnDialect

Arith = OwnDialect("arith")
