"""How many one-op mutations `ttxform check` catches.

    python benchmarks/mutations.py KERNEL.ttir LAUNCH.json [KERNEL.ttir LAUNCH.json]...

In each kernel, one seeded op of each kind is changed, among those that a store depends on.
A mutant is left out if static simplification turns it and the original into the same text, as it does
where a mask always holds. Others that compute the same as the original count as missed.
"""

import sys
from collections import Counter
from random import Random

from ttxform import run_passes, to_text
from ttxform.analysis.flow import backward_slice
from ttxform.dialects import arith, tt
from ttxform.interp import Baseline, Verdict
from ttxform.interp.launch_file import read_launch
from ttxform.ir.clone import clone
from ttxform.ir.constants import number_attr
from ttxform.ir.walk import nested_ops
from ttxform.syntax.parse import load_source, parse_module


def swap_operands(op):
    op.operands = op.operands[::-1]


def change_constant(op):
    whole, real = arith.constant_int(op.result), arith.constant_float(op.result)
    changed = whole + 1 if real is None else 1.0 if real == 0 or abs(real) == float("inf") else 2 * real
    op.value = number_attr(op.result.type, changed)


def drop_mask(op):
    op.set_operand_groups([[] if field.name in ("mask", "other") else group for field, group in groups(op)])


def groups(op):
    return zip(op.operand_fields, op.operand_groups())


def is_number(op):
    return arith.constant_int(op.result) is not None or arith.constant_float(op.result) is not None


MUTATIONS = {
    swap_operands: lambda op: isinstance(op, (arith.SubIOp, arith.SubFOp)),
    change_constant: lambda op: isinstance(op, arith.ConstantOp) and is_number(op),
    drop_mask: lambda op: isinstance(op, (tt.LoadOp, tt.StoreOp)) and op.mask is not None,
}


def reaching_a_store(ops):
    stores = [op for op in ops if isinstance(op, (tt.StoreOp, tt.AtomicOp, tt.DescriptorWriteOp))]
    needed = backward_slice([operand for op in stores for operand in op.operands], lambda _: True)
    return [n for n, op in enumerate(ops) if op in stores or any(result in needed for result in op.results)]


def simplified(module):
    copy = clone(module)
    run_passes(copy, "ttx-simplify-indices,canonicalize,cse,canonicalize")
    return to_text(copy, locations=False)


def main(paths):
    tried, caught, equivalent = Counter(), Counter(), 0
    for kernel, launch in zip(paths[::2], paths[1::2], strict=True):
        module = parse_module(load_source(kernel))
        baseline, ops = Baseline(module, read_launch(launch)), nested_ops(module)
        for mutate, fits in MUTATIONS.items():
            if candidates := [n for n in reaching_a_store(ops) if fits(ops[n])]:
                chosen, mutant = Random(len(ops)).choice(candidates), clone(module)
                mutate(nested_ops(mutant)[chosen])
                if simplified(mutant) == simplified(module):
                    equivalent += 1
                    continue
                tried[mutate.__name__] += 1
                if baseline.compare(mutant).verdict is Verdict.DIFFERENT:
                    caught[mutate.__name__] += 1
                else:
                    line = module.source.position(ops[chosen].text_offset)
                    print(f"missed {mutate.__name__} at {line}: {line.line_text.strip()[:90]}", flush=True)
    for name in tried:
        print(f"{name}: {caught[name]} of {tried[name]}")
    print(f"all: {caught.total()} of {tried.total()}; {equivalent} more are proved equivalent")


if __name__ == "__main__":
    main(sys.argv[1:])
