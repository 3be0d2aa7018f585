"""The analyses against the values of generated kernels."""

import numpy as np
import pytest

from ttxform.analysis.axis import AxisAnalysis, Mode
from ttxform.analysis.axis.info import step_of
from ttxform.analysis.ranges import RangeAnalysis
from ttxform.fuzz.kernels import generate
from ttxform.interp.arrays import find_kernel
from ttxform.interp.execute import execute
from ttxform.interp.launch_file import parse_launch
from ttxform.interp.machine import Options
from ttxform.interp.numbers import full, is_float, signed, unsigned
from ttxform.ir.types import dims_of, element_type, is_int
from ttxform.syntax.parse import parse_module


def runs(values, dim, length):
    return values.swapaxes(dim, -1).reshape(-1, min(length, values.shape[dim]))


def assert_axes_hold(info, values, step):
    for dim, (contiguity, divisibility, constancy) in enumerate(info.axes):
        same = runs(unsigned(values), dim, constancy)
        assert (same == same[:, :1]).all()
        if not is_float(values.dtype):
            counting = runs(signed(values), dim, contiguity)
            assert (np.diff(counting) == step).all()
            assert (counting[:, 0].astype(np.int64) % divisibility == 0).all()
    assert info.value is None or (signed(values) == info.value).all()


@pytest.mark.parametrize("seed", range(1000, 1025))
def test_analyses_hold_for_interpreted_values(seed):
    kernel = generate(seed)
    module = parse_module(kernel.text)
    axes = [AxisAnalysis(module, mode) for mode in (Mode.SOUND, Mode.SHARP)]
    ranges = [RangeAnalysis(module, trust_indices=trust) for trust in (False, True)]
    checked = []

    def check(value, held):
        checked.append(value)
        # A combiner runs on many scalars at once.
        scalars = not dims_of(value.type)
        for analysis in axes:
            values = held.reshape(-1, 1).T if scalars else full(held, dims_of(value.type))
            assert_axes_hold(analysis[value], values, step_of(value.type))
        for analysis in ranges if is_int(element_type(value.type)) else ():
            low, high = analysis[value]
            assert low <= signed(held).min() and signed(held).max() <= high

    for launch in kernel.launches:
        execute(find_kernel(module), parse_launch(launch), Options(on_value=check))
    assert checked
