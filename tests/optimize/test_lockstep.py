"""Generated kernels compute the same in groups, whether or not merging them would pay."""

from ttxform import Rewriter, parse, run_passes, tt
from ttxform.fuzz.kernels import generate
from ttxform.interp import Baseline, Verdict
from ttxform.interp.launch_file import parse_launch
from ttxform.ir.walk import find_all
from ttxform.syntax.verify import verify
from ttxform.transforms.ttx.program_groups import with_groups


def test_generated_kernels_in_pairs():
    merged = 0
    for seed in range(30):
        kernel = generate(seed)
        module = parse(kernel.text)
        run_passes(module, "inline,canonicalize,cse,symbol-dce")
        (function,) = find_all(module, tt.FuncOp)
        if not find_all(function, tt.AtomicOp) and (found := with_groups(function, 2, 1)):
            baseline = Baseline(module, parse_launch(kernel.launches[0]))
            Rewriter(function).replace(function, found[0])
            verify(module)
            assert (finding := baseline.compare(module)).verdict is Verdict.SAME, f"seed {seed}: {finding}"
            merged += 1
    assert merged >= 8
