"""Offsets, masks and pointers. Their ranges are tracked, so they stay in bounds and never overflow."""

from math import prod
from typing import NamedTuple

from ttxform.fuzz.draft import Draft, Shape, Val, spell

SCALARS = {"n": 200, "m": 128, "k": 4, "d": 24, "s": 3}
"""The integer parameters and their largest values. `m` is a multiple of 16; `d` and `s` are positive."""
PROGRAMS = 2
INPUT_REACH = 1 << 26
"""Inputs are read at most this many elements before or after their pointers."""
_STORE_SLOT = 1 << 16


class Index(NamedTuple):
    value: Val
    low: int
    high: int
    evident: bool = True
    """Its range follows from the kernel alone. The passes take other dividends as non-negative."""


def _scalar_index(draft: Draft) -> Index:
    kind = draft.pick(
        "constant", "program", "parameter", "parameter", *["counter"] * 3 * bool(draft.counters)
    )
    if kind == "constant":
        number = draft.pick(0, 1, 3, 4, 16, 32, -1, -8, -16)
        return Index(draft.constant(number, "i32"), number, number)
    if kind == "program":
        program, block = draft.emit("tt.get_program_id x : i32", "i32", ()), draft.pick(1, 16, 64)
        return Index(draft.with_constant("arith.muli", program, block), 0, (PROGRAMS - 1) * block)
    if kind == "counter":
        counter, block = draft.pick(*draft.counters), draft.pick(1, 16, 32)
        return Index(draft.with_constant("arith.muli", counter, block), 0, int(counter.bound) * block, False)
    name = draft.pick(*SCALARS)
    return Index(Val(f"%{name}", "i32", ()), 0, SCALARS[name], False)


def _combine(draft: Draft, op: str, a: Index, b: Index) -> Index:
    function = {"addi": int.__add__, "subi": int.__sub__, "muli": int.__mul__, "minsi": min, "maxsi": max}[op]
    corners = [function(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
    return Index(
        draft.apply(f"arith.{op}", a.value, b.value), min(corners), max(corners), a.evident and b.evident
    )


def _uniform(draft: Draft, index: Index, shape: Shape) -> Index:
    return index._replace(value=draft.splat(index.value, shape))


def _number(draft: Draft, number: int, shape: Shape) -> Index:
    return Index(draft.constant(number, "i32", shape), number, number)


def _parameter(draft: Draft, name: str, shape: Shape) -> Index:
    return Index(draft.splat(Val(f"%{name}", "i32", ()), shape), 0, SCALARS[name], False)


def _tile_line(draft: Draft, length: int) -> Index:
    """The coordinates of this program's tile, or of this trip's."""
    if draft.tile_loop is not None and draft.tile_loop[0] == length:
        start = Index(draft.tile_loop[1], 0, SCALARS["n"], False)
    elif length == draft.extents[1]:
        return Index(draft.range(length), 0, length - 1)
    else:
        program = draft.emit("tt.get_program_id x : i32", "i32", ())
        start = Index(draft.with_constant("arith.muli", program, length), 0, (PROGRAMS - 1) * length)
    return _combine(
        draft, "addi", _uniform(draft, start, (length,)), Index(draft.range(length), 0, length - 1)
    )


def _unflattened(draft: Draft, line: Index) -> Index:
    """`i / d * stride + i % d`, perhaps computed in 64 bits."""
    stride = _parameter(draft, draft.pick("d", "d", "m"), line.value.shape)
    operands = [line.value, _parameter(draft, "d", line.value.shape).value, stride.value]
    wide = draft.chance(0.3)
    i, d, step = (draft.cast("extsi", x, "i64") if wide else x for x in operands)
    rows = draft.apply("arith.muli", draft.apply("arith.divsi", i, d), step)
    flat = draft.apply("arith.addi", rows, draft.apply("arith.remsi", i, d))
    return Index(draft.cast("trunci", flat, "i32") if wide else flat, 0, (line.high + 1) * stride.high, False)


def _line(draft: Draft, length: int) -> Index:
    """Positions along one axis."""
    if draft.is_tiled and draft.chance(0.9):
        return _tile_line(draft, length)
    start = draft.pick(0, 0, 0, 0, 4, 3)
    index, shape = Index(draft.range(length, start), start, start + length - 1), (length,)
    for _ in range(draft.pick(0, 1, 1, 1, 2, 3)):
        op = draft.pick("addi", "addi", "addi", "subi", "minsi", "maxsi", "scale", "remsi", "divsi", "andi")
        if op == "scale":
            index = _combine(draft, "muli", index, _number(draft, draft.pick(2, -1), shape))
        elif op == "andi":
            bits = draft.pick(3, 15, 31, 60)
            index = Index(draft.with_constant("arith.andi", index.value, bits), 0, bits)
        elif op not in ("remsi", "divsi"):
            index = _combine(draft, op, index, _uniform(draft, _scalar_index(draft), shape))
        elif index.low >= 0 or index.evident:
            value = draft.with_constant(f"arith.{op}", index.value, draft.pick(2, 3, 4, 8, 16))
            index = Index(value, min(index.low, 0), max(index.high, 0), index.evident)
    return index


def _stride(draft: Draft, inner: int, shape: Shape) -> Index:
    if draft.chance(0.5):
        return _parameter(draft, draft.pick("m", "m", "n", "d") if inner > 1 else "s", shape)
    return _number(draft, inner, shape)


def _bounded(draft: Draft, line: Val) -> Val:
    if draft.is_tiled and line.shape:
        [length] = line.shape
        end = draft.limits.setdefault(length, draft.pick("n", "n", "n", "m", 1, length // 2 + 1, 2 * length))
        bound = (
            _parameter(draft, end, line.shape) if isinstance(end, str) else _number(draft, end, line.shape)
        )
        return draft.compare("slt", line, bound.value)
    limit = draft.splat(
        draft.pick(Val("%n", "i32", ()), Val("%m", "i32", ()), _scalar_index(draft).value), line.shape
    )
    return draft.compare(draft.pick("slt", "slt", "slt", "slt", "sle", "sge", "ult", "ne"), line, limit)


def mask_of(draft: Draft, lines: list[Val], shape: Shape) -> Val:
    """Bounds on some of the axes."""
    if not shape:
        return _bounded(draft, _scalar_index(draft).value)
    axes = draft.random.sample(
        range(len(shape)), len(shape) if draft.is_tiled else draft.random.randint(1, len(shape))
    )
    mask, *others = [draft.along(_bounded(draft, lines[axis]), axis, shape) for axis in axes]
    for other in others:
        mask = draft.apply("arith.andi", mask, other)
    return mask


def position_mask(draft: Draft, shape: Shape) -> Val:
    return mask_of(draft, [_line(draft, extent).value for extent in shape], shape)


def position(draft: Draft, shape: Shape) -> Val:
    """An index, to be used as data."""
    if not shape:
        return _scalar_index(draft).value
    axis = draft.random.randrange(len(shape))
    return draft.along(_line(draft, shape[axis]).value, axis, shape)


def advance(draft: Draft, pointers: Val, offset: Val) -> Val:
    if draft.chance(0.15):
        offset = draft.cast("extsi", offset, "i64")
    pointers = draft.splat(pointers, offset.shape)
    return draft.emit(f"tt.addptr {pointers}, {offset} : TYPE, {offset.type}", pointers.scalar, offset.shape)


def _pointers(draft: Draft, buffer: str, scalar: str, terms: list[Val], shape: Shape) -> Val:
    """Adds the terms, scalars first, to the pointer or to each other."""
    draft.buffers[buffer] = scalar
    pointers, pending = Val(f"%{buffer}", f"!tt.ptr<{scalar}>", ()), None
    for term in terms:
        pending = (
            term if pending is None else draft.apply("arith.addi", draft.splat(pending, term.shape), term)
        )
        if term is terms[-1] or draft.chance(0.5):
            pointers, pending = advance(draft, pointers, pending), None
    return draft.splat(pointers, shape)


def _axis_order(draft: Draft, shape: Shape) -> list[int]:
    """The dimensions, fastest first."""
    return list(range(len(shape)))[:: -1 if draft.chance(0.8) else 1]


def input_pointers(
    draft: Draft, scalar: str, shape: Shape, extra: Index | None = None
) -> tuple[Val, Val | None]:
    """Pointers into the input of that type, and perhaps a mask."""
    parts, lines, inner = [_scalar_index(draft)], [_line(draft, extent) for extent in shape], 1
    for axis in _axis_order(draft, shape):
        line = lines[axis]
        if inner == 1 and line.low >= 0 and draft.chance(0.15):
            line = _unflattened(draft, line)
        elif inner > 1 or draft.chance(0.2):
            line = _combine(draft, "muli", line, _stride(draft, inner, line.value.shape))
        parts.append(line._replace(value=draft.along(line.value, axis, shape)))
        inner *= shape[axis]
    parts += [extra] if extra else []
    terms, lowest = [part.value for part in parts], sum(min(part.low, 0) for part in parts)
    if draft.never_backwards and lowest < 0:
        terms.insert(0, draft.constant(-(lowest // 64) * 64, "i32"))
    mask = (
        mask_of(draft, [line.value for line in lines], shape)
        if draft.chance(0.9 if draft.is_tiled else 0.5)
        else None
    )
    return _pointers(draft, f"in_{scalar}", scalar, terms, shape), mask


def output_pointers(draft: Draft, scalar: str, shape: Shape, again: bool = False) -> tuple[Val, Val | None]:
    """Pointers to distinct elements of the output, in a place of their own or `again` in the last one."""
    draft.stores += not again
    program = draft.emit("tt.get_program_id x : i32", "i32", ())
    start = draft.with_constant("arith.muli", program, _STORE_SLOT // PROGRAMS)
    terms = [draft.with_constant("arith.addi", start, draft.stores * _STORE_SLOT + draft.pick(0, 0, 0, 1))]
    if draft.counters and draft.chance(0.7):
        terms.append(draft.with_constant("arith.muli", draft.counters[-1], prod(shape)))
    lines, inner = (
        [_tile_line(draft, n).value if draft.is_tiled else draft.range(n) for n in shape],
        draft.pick(1, 1, 1, 1, 2),
    )
    for axis in _axis_order(draft, shape):
        line = lines[axis] if inner == 1 else draft.with_constant("arith.muli", lines[axis], inner)
        terms.append(draft.along(line, axis, shape))
        inner *= shape[axis]
    mask = mask_of(draft, lines, shape) if draft.is_tiled or draft.chance(0.4) else None
    return _pointers(draft, f"out_{scalar}", scalar, terms, shape), mask


def load(draft: Draft, pointers: Val, mask: Val | None, bound: float) -> Val:
    scalar = pointers.scalar.removeprefix("!tt.ptr<")[:-1]
    masking = (
        "" if mask is None else f", {mask}, {draft.constant(draft.pick(0, 0, 1, -2), scalar, mask.shape)}"
    )
    return draft.emit(
        f"tt.load {pointers}{masking} : {spell(pointers.scalar, pointers.shape)}",
        scalar,
        pointers.shape,
        bound,
    )


def load_block(draft: Draft, scalar: str, shape: Shape, bound: float) -> Val:
    """Loads through a descriptor of rank 2 whose edges may cut the block."""
    draft.buffers[f"in_{scalar}"] = scalar
    draft.described.append(f"in_{scalar}")
    rows, pitch = draft.with_constant("arith.addi", Val("%n", "i32", ()), 1), draft.constant(64, "i64")
    # A branch may imply that n is negative, and a descriptor without rows is no valid kernel.
    positive = draft.fresh("i32")
    draft.line(f"{positive} = arith.maxsi {rows}, %s : i32")
    sizes = f"[{positive}, {draft.constant(48, 'i32')}], [{pitch}, {draft.constant(1, 'i64')}]"
    descriptor, kind = draft.fresh(scalar), f"<{'x'.join(map(str, shape))}x{scalar}>"
    draft.line(f"{descriptor} = tt.make_tensor_descriptor %in_{scalar}, {sizes} : <{scalar}>, {kind}")
    corner = f"{_scalar_index(draft).value}, {draft.constant(draft.pick(0, 16, 32), 'i32')}"
    return draft.emit(
        f"tt.descriptor_load {descriptor}[{corner}] : !tt.tensordesc{kind} -> TYPE", scalar, shape, bound
    )
