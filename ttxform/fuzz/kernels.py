"""Long kernels that mix every op, with their launches. The same seed always gives the same one."""

from typing import Any

from ttxform.fuzz import data, indices, statements
from ttxform.fuzz.draft import BITS, Draft, Val, is_float
from ttxform.fuzz.parameters import Kernel, launch_dtype


def generate(seed: int) -> Kernel:
    draft = Draft(seed)
    if draft.chance(0.2):
        positive = draft.compare(
            "sgt", Val(draft.pick("%n", "%m", "%d"), "i32", ()), draft.constant(0, "i32")
        )
        draft.line(f"llvm.intr.assume {positive} : i1")
    first = data.value(draft, draft.pick(*data.INTEGERS, *data.FLOATS, "f32"), draft.shape())
    # Whatever the launch, something is stored: a tile's mask always lets its first element through.
    statements.store(draft, first, may_mask=draft.is_tiled and bool(first.shape))
    if draft.chance(0.1):
        statements.early_return(draft)
    while draft.fuel > 0:
        statements.statement(draft)
    aligned = {name: name in draft.described or draft.chance(0.85) for name in draft.buffers}
    parameters = []
    for name, scalar in draft.buffers.items():
        marks = ["tt.divisibility = 16 : i32"] * aligned[name] + [
            "tt.pointer_range = 32 : i32"
        ] * draft.never_backwards
        parameters.append(f"%{name}: !tt.ptr<{scalar}>" + f" {{{', '.join(marks)}}}" * bool(marks))
    parameters += ["%n: i32", "%m: i32 {tt.divisibility = 16 : i32}", "%k: i32", "%d: i32", "%s: i32"]
    pick = draft.pick
    scalars = [
        (pick(draft.random.randint(20, 200), 64, 136), pick(32, 48, 128), pick(3, 4), pick(3, 8, 24), 1),
        (draft.random.randint(1, 9), pick(16, 32), pick(0, 0, 1, 2), pick(1, 2, 7), pick(1, 2, 3)),
    ]
    return Kernel(draft.text(parameters), [_launch(draft, aligned, values) for values in scalars])


def _launch(draft: Draft, aligned: dict[str, bool], scalars: tuple[int, ...]) -> dict[str, Any]:
    arguments, buffers = [], {}
    for name, scalar in draft.buffers.items():
        limit = data.INPUT_BOUND if is_float(scalar) else min(1 << BITS[scalar] - 1, 3000) - 1
        buffers[name] = {
            "dtype": launch_dtype(scalar),
            "numel": 2 * indices.INPUT_REACH,
            "fill": {"randint": [-limit, limit + 1]},
        }
        origin = 0 if draft.never_backwards else indices.INPUT_REACH
        arguments.append({"name": name, "buffer": name, "offset": origin + (16 if aligned[name] else 1)})
    arguments += [{"name": name, "value": number} for name, number in zip(indices.SCALARS, scalars)]
    return {"grid": [indices.PROGRAMS], "args": arguments, "buffers": buffers}
