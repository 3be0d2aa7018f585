"""Room on Python's stack for deeply nested IR, which readers, writers and some passes follow by recursion."""

import sys

_DEFAULT_LIMIT = 1000
# The default limit covers this many, beside the frames of a program that calls us.
_FRAMES_AT_HAND = 400
FRAMES_PER_REGION = 30
FRAMES_PER_LOCATION = 10


def make_room(frames: int) -> None:
    """Raises the recursion limit for good, as the IR lives on, perhaps in another thread."""
    if frames > _FRAMES_AT_HAND and sys.getrecursionlimit() < (needed := _DEFAULT_LIMIT + 2 * frames):
        sys.setrecursionlimit(needed)
