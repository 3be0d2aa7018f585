"""Up to 3.8, Triton's `plan-cta` takes one dot, so -O makes no second copy of a kernel with several CTAs."""

import pytest

from ttxform.bridge.delegate import TritonDelegate
from ttxform.dialects import tt
from ttxform.ir.walk import find_all
from ttxform.pipeline.config import Config
from ttxform.pipeline.runner import Runner
from ttxform.pipeline.standard import standard_pipeline
from ttxform.releases import Release
from ttxform.syntax.parse import parse_module
from ttxform.targets import parse_target

STRIDED_DOT = """
tt.func public @square(%x: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %stride: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf16>
  %range = tt.make_range {end = 64 : i32, start = 0 : i32} : tensor<64xi32>
  %strides = tt.splat %stride : i32 -> tensor<64xi32>
  %starts = arith.muli %range, %strides : tensor<64xi32>
  %column = tt.expand_dims %starts {axis = 1 : i32} : tensor<64xi32> -> tensor<64x1xi32>
  %row = tt.expand_dims %range {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
  %down = tt.broadcast %column : tensor<64x1xi32> -> tensor<64x64xi32>
  %across = tt.broadcast %row : tensor<1x64xi32> -> tensor<64x64xi32>
  %offsets = arith.addi %down, %across : tensor<64x64xi32>
  %base = tt.splat %x : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>>
  %at = tt.addptr %base, %offsets : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
  %a = tt.load %at : tensor<64x64x!tt.ptr<f16>>
  %product = tt.dot %a, %a, %zero : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf16>
  tt.store %at, %product : tensor<64x64x!tt.ptr<f16>>
  tt.return
}
"""


@pytest.mark.parametrize(("release", "ctas", "dots"), [("3.8", 2, 1), ("3.8", 1, 2), ("3.9", 2, 2)])
def test_copies_of_a_dot(release, ctas, dots):
    config = Config(parse_target("cuda:90"), num_ctas=ctas, optimize=True, release=Release.parse(release))
    module = parse_module(STRIDED_DOT)
    Runner(standard_pipeline("ttir", config), TritonDelegate()).run(module)
    assert len(find_all(module, tt.DotOp)) == dots
