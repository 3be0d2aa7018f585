"""The sentences for the places where knowledge about an address or a mask is lost, and their cures."""

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.origins import is_kernel_argument as is_argument
from ttxform.dialects import arith, tt
from ttxform.explainer import edits
from ttxform.explainer.findings import Cause
from ttxform.explainer.wording import location_of, op_word, value_name
from ttxform.ir.types import dims_of

_LEAST_PADDED = 32
"""A smaller constant is a shift or a count of fields, and no length that padding could mend."""


def _is_loaded(value: SSAValue) -> bool:
    return isinstance(value.owner, Operation) and op_word(value.owner) in (
        "load",
        "atomic",
        "read of shared memory",
    )


def _made_by(value: SSAValue) -> str:
    return f"`{value.owner.name}`" if isinstance(value.owner, Operation) else "an argument"


def _hint(function: str, value: SSAValue, need: int) -> str:
    """The call as the author writes it. A tensor of several dimensions takes a number for each."""
    name, rank = value_name(value, "x").strip("`"), len(dims_of(value.type))
    return f"`{name} = tl.{function}({name}, {need if rank < 2 else [need] * rank})`"


def not_a_multiple(value: SSAValue, need: int, role: str) -> Cause:
    name, at, edit = value_name(value), location_of(value), edits.multiple(value, need)
    if tt.is_pointer(value.type):
        text = f"{value_name(value, 'the pointer')} is not known to be aligned to {need} bytes"
        cure = f"if it is, say so with {_hint('multiple_of', value, need)}"
        if is_argument(value):
            cure = "pass a tensor that starts on a 16-byte boundary"
        return Cause("unaligned-pointer", text, at, cure * bool(edit), edit)
    if (number := arith.constant_int(value)) is not None:
        text = f"{role} {name}, which is not a multiple of {need}"
        if number < _LEAST_PADDED:
            cure = f"if the data can be laid out so, make this a multiple of {need}"
            return Cause("odd-constant", text, cure=cure, doubtful=True)
        padded = -(-number // 16) * 16
        cure = f"pad the data, so that {number} becomes {padded}"
        return Cause("odd-constant", text, cure=cure, edit=edits.Pad(number, padded))
    text = f"{role} {name}, which is not known to be a multiple of {need}"
    if is_argument(value):
        variable = name.strip("`") if name.startswith("`") else "n"
        cure = (
            f"pad {name} to a multiple of 16, which Triton notices at launch; if it always is a multiple of "
            f"{need}, say so with `{variable} = {variable} // {need} * {need}`"
        )
        return Cause("unaligned-argument", text, at, cure, edit)
    if isinstance(value.owner, (tt.GetProgramIdOp, tt.MakeRangeOp)):
        return unscaled_index(value, need, role)
    cure = f"if it always is, say so with {_hint('multiple_of', value, need)}" * bool(edit)
    if _is_loaded(value):
        text = f"{role} {name}, which is loaded and may not be a multiple of {need}"
        return Cause("loaded-offset", text, at, cure, edit, doubtful=True)
    text += f": nothing is known of {_made_by(value)}"
    return Cause("unknown-multiple", text, at, cure, edit, doubtful=True)


def unscaled_index(value: SSAValue, need: int, role: str) -> Cause:
    text = f"{role} {value_name(value, 'an index')}, which moves it by single elements"
    cure = f"make each program and row start at a multiple of {need} elements"
    return Cause("unscaled-index", text, location_of(value), cure, doubtful=True)


def not_consecutive(value: SSAValue, need: int) -> Cause:
    name, at, op = value_name(value, "the index"), location_of(value), value.owner
    cure = (
        f"if it counts up in aligned runs, say so with `tl.max_contiguous(tl.multiple_of(x, {need}), {need})`"
    )
    edit = edits.hinted(value, need, "tt.contiguity", "tt.divisibility")
    if _is_loaded(value):
        return Cause("gather", f"{name} is loaded, so neighbours may lie anywhere", at, cure, edit, True)
    if isinstance(op, (tt.SplatOp, tt.BroadcastOp, arith.ConstantOp)):
        cure = "access each element once, and broadcast the values"
        return Cause(
            "repeated-address", "neighbouring elements have the same address", at, cure, doubtful=True
        )
    if isinstance(op, (arith.MinSIOp, arith.MaxSIOp, arith.MinUIOp, arith.MaxUIOp)):
        return Cause(
            "clamped-index", f"{name} is clamped, which can end a run anywhere", at, "use a mask instead"
        )
    if isinstance(op, (arith.DivSIOp, arith.DivUIOp, arith.ShRSIOp, arith.ShRUIOp)):
        cure = "access each element once, and repeat the values with `tl.broadcast_to` or `tl.interleave`"
        text = f"{name} is a quotient, so neighbours share an address"
        return Cause("repeated-address", text, at, cure, doubtful=True)
    if isinstance(op, tt.MakeRangeOp):
        text = f"{name} covers only {op.end - op.start} neighbouring elements"
        return Cause("short-run", text, at, f"make the block at least {need} long in that dimension")
    text = f"{name} is not known to count up after {_made_by(value)}"
    return Cause("not-consecutive", text, at, cure * bool(edit), edit, doubtful=True)


def not_equal(value: SSAValue, need: int, what: str) -> Cause:
    name, at = value_name(value, "an index"), location_of(value)
    if _is_loaded(value):
        cure = f"if it is equal within aligned runs of {need}, say so with `tl.max_constancy(x, {need})`"
        text = f"{what} depends on {name}, which is loaded for each element"
        return Cause("loaded-per-element", text, at, cure, edits.hinted(value, need, "tt.constancy"), True)
    if what == "the mask":
        cure = "if the memory is valid, access it under a coarser mask and apply this one with `tl.where`"
        return Cause(
            "fine-mask",
            f"the mask depends on {name}, which differs between neighbours",
            at,
            cure,
            doubtful=True,
        )
    text = f"the address also adds a term from {name}, which differs between neighbours"
    return Cause(
        "not-consecutive",
        text,
        at,
        "give each term of the index its own dimension of the block",
        doubtful=True,
    )


def unit_strides(names: list[str]) -> str:
    what, they = (
        (f"{names[0]} is", "it is") if len(names) == 1 else (f"{', '.join(names)} are all", "they are")
    )
    return (
        f"lay the data out so that {what} 1, as `.contiguous()` does; "
        f"if {they} 1 already, let Triton specialize on that, or leave the factor out"
    )


def strided(op: Operation, stride: SSAValue, constant: int | None) -> Cause:
    if constant is None:
        text = f"the index is multiplied by {value_name(stride)}, which is not known to be 1"
        cure = unit_strides([value_name(stride, "this stride")])
        return Cause("unknown-stride", text, op.location, cure, edits.unit_stride(stride))
    step = 1 << min(max(constant, 0), 62) if isinstance(op, arith.ShLIOp) else constant
    cure = "let the block run along the dimension that is contiguous in memory"
    if 1 < step <= 8:
        cure = (
            "access the whole span at once, and separate it with `tl.reshape` and `tl.split` (or `tl.join`)"
        )
    return Cause(
        "constant-stride", f"neighbouring elements lie {step} apart", op.location, cure, doubtful=step > 8
    )


def counts_down(op: Operation) -> Cause:
    cure = "access in rising order, and reverse the values with `tl.flip`"
    return Cause("falling-index", "the index is subtracted, so addresses run backwards", op.location, cure)


def diagonal_mask(op: Operation) -> Cause:
    text = "the mask compares two indices, so its edge lies at another element in each row"
    cure = "if the memory is valid, access it without this mask and apply it with `tl.where`"
    return Cause("diagonal-mask", text, op.location, cure, doubtful=True)


def inclusive_bound(op: arith.CmpIOp, bound: SSAValue) -> Cause:
    text = f"the mask compares with {value_name(bound)} by `{op.predicate}`, which Triton cannot see through"
    return Cause("mask-predicate", text, op.location, "write the mask as `index < bound` or `index >= bound`")


def hinted(op: Operation, hint: str, promised: int) -> Cause:
    name = value_name(op.results[0], "the index")
    if isinstance(op, (arith.RemSIOp, arith.DivSIOp)) and promised == 1:
        text = f"{name} divides an index that can be negative, where runs start one element late"
        return Cause("negative-dividend", text, op.location, "make the dividend non-negative")
    text = f"the hint `{hint} = {promised}` on {name} replaces what the analysis would find"
    return Cause("weak-hint", text, op.location, "remove the hint, or promise more", edits.unhinted(op, hint))
