"""The orders that the standard pipelines depend on, each with its reason. A test holds them all.

Triton's own passes otherwise stand in Triton's order.
"""

from collections.abc import Iterator, Sequence

_CONVERT = "convert-triton-to-tritongpu"
_LAYOUTS = "tritongpu-remove-layout-conversions"

PREPARES = (
    ("ttx-legalize-tma", "ttx-verify-tma", "what can be repaired is no error"),
    ("ttx-note-layouts", "ttx-shrink-tiles", "the notes are of the kernel as Triton would lay it out"),
    (
        "ttx-version-arguments",
        "ttx-version-full-tiles",
        "known strides show which masks keep accesses narrow",
    ),
    ("ttx-align-rows", "ttx-version-full-tiles", "the aligned loop is wide once its ragged end is peeled"),
    ("ttx-merge-programs", "ttx-share-periods", "a merged tile holds more periods"),
    ("ttx-write-hints", "ttx-spread-gathers", "it weighs gathers against the accesses that are wide"),
    ("ttx-write-hints", "tritongpu-coalesce", "coalescing reads the hints"),
    ("ttx-correct-hints", "ttx-order-accesses", "it predicts layouts from the hints"),
    ("ttx-correct-hints", "tritongpu-pipeline", "copies get their widths from the hints"),
    ("ttx-spread-gathers", "ttx-order-accesses", "it must see every access whose layout changes"),
    ("ttx-order-accesses", _CONVERT, "it reads TTIR"),
    (_CONVERT, "tritongpu-coalesce", "tensors need encodings"),
    ("tritongpu-coalesce", _LAYOUTS, "accesses keep the layouts that they have"),
    ("tritongpu-F32DotTC", "tritongpu-accelerate-matmul", "the dots that it makes need tensor cores too"),
    ("ttx-unbranch-loads", "ttx-fetch-ahead", "only that gives latencies to loads for a dot in a branch"),
    ("ttx-fetch-ahead", "tritongpu-assign-latencies", "a loop with latencies is left as it is"),
    ("tritongpu-assign-latencies", "tritongpu-schedule-loops", "the schedule follows from the latencies"),
    ("tritongpu-schedule-loops", "tritongpu-pipeline", "it expands the schedule"),
    ("tritonamdgpu-schedule-loops", "tritonamdgpu-pipeline", "it expands the schedule"),
    ("tritonamdgpu-pipeline", "ttx-amd-pad-lds", "the pipeliner makes the buffers"),
    (
        "triton-nvidia-optimize-descriptor-encoding",
        "triton-nvidia-tma-lowering",
        "buffers take that encoding",
    ),
    ("tritonamdgpu-canonicalize-pointers", "tritonamdgpu-convert-buffer-ops", "it needs scalar bases"),
    ("ttx-amd-force-buffer-ops", "tritonamdgpu-canonicalize-pointers", "it reads the marks on arguments"),
)
"""The first run of the first pass comes before every run of the second."""

FINISHES = (
    ("tritongpu-accelerate-matmul", _LAYOUTS, "it leaves conversions around each dot"),
    ("tritonamdgpu-accelerate-matmul", _LAYOUTS, "it leaves conversions around each dot"),
    ("ttx-amd-pad-lds", _LAYOUTS, "it leaves conversions before each copy"),
    (_LAYOUTS, "tritongpu-reorder-instructions", "it places the conversions that stay"),
    (_LAYOUTS, "ttx-defer-reductions", "the axis is cut to suit the final encoding"),
    (_LAYOUTS, "ttx-drop-barriers", "final layouts decide which ops hold a barrier"),
    ("triton-nvidia-tma-lowering", "triton-nvidia-gpu-fence-insertion", "it changes what fills a buffer"),
    (_LAYOUTS, "ttx-regroup-fp4", "it mends only what no layout pass has"),
    ("canonicalize", "ttx-correct-hints", "lowering infers alignment from the final IR"),
    ("canonicalize", "ttx-fit-release", "it makes `arith.negf`, which old releases cannot compile"),
)
"""The last run of the second pass comes after every run of the first."""


def broken_orders(names: Sequence[str]) -> Iterator[str]:
    """Describes each order that a pipeline with these passes breaks. It need not have every pass."""
    for orders, pick in ((PREPARES, min), (FINISHES, max)):
        for first, second, reason in orders:
            early, late = ([n for n, name in enumerate(names) if name == one] for one in (first, second))
            if early and late and pick(early) > pick(late):
                yield f"{first} must run before {second}: {reason}"
