"""Triton's `tt` dialect."""

from ttxform.dialects.declaration import OwnDialect
from ttxform.dialects.tt.block_pointers import *
from ttxform.dialects.tt.cache_hints import *
from ttxform.dialects.tt.descriptors import *
from ttxform.dialects.tt.dots import *
from ttxform.dialects.tt.elementwise import *
from ttxform.dialects.tt.functions import *
from ttxform.dialects.tt.memory import *
from ttxform.dialects.tt.program import *
from ttxform.dialects.tt.reductions import *
from ttxform.dialects.tt.types import *
from ttxform.dialects.tt.views import *

TT = OwnDialect("tt")
