"""Sizes past which input is refused. Each is far above what real kernels need."""

MAX_FILE_BYTES = 256 << 20
# Each `elif` is one level. Triton's front end runs out of Python's stack at about 150.
MAX_REGION_DEPTH = 500
MAX_ATTRIBUTE_DEPTH = 100
# Triton nests one location, and one alias, for each variable that a loop carries.
MAX_LOCATION_DEPTH = 10_000
# Parts of one attribute or location with its aliases spelled out. Aliases can double this per line.
MAX_ATTRIBUTE_PARTS = 100_000
MAX_INTEGER_BITS = 1024
# Triton's own limit.
MAX_TENSOR_ELEMENTS = 1 << 20
# Ops that inlining may copy in a module; calls of calls multiply.
MAX_INLINED_OPS = 500_000
# Not a reason to refuse: the location of an inlined op lists at most this many of its callers.
MAX_CALL_FRAMES = 32
# Ops that unrolling may add to a module; nested factors multiply.
MAX_UNROLLED_OPS = 200_000
# For one program of a launch. An op counts one step, and one more for each 1,024 elements that it yields.
MAX_INTERPRETER_STEPS = 20_000_000
# For `run` on a launch that is made up, whose sizes are small but may make a loop endless.
MAX_MADE_UP_STEPS = 500_000
# The same for each of the launches that `check` makes up, which goes on with the others.
MAX_TRIAL_STEPS = 100_000
# The same for its launches at the edges, such as with negative or huge sizes.
MAX_EDGE_STEPS = 10_000
# Of one buffer, how much a run may touch.
MAX_INTERPRETER_BYTES = 2 << 30
# Places of elements that `layout --json` lists.
MAX_LISTED_PLACES = 1 << 22
# Not a reason to refuse: `explain` shows no lines of a larger file.
MAX_PYTHON_FILE_BYTES = 8 << 20
# Not a reason to refuse: the race check judges and then forgets its list of accesses at this many elements.
MAX_REMEMBERED_ACCESSES = 1 << 22
# Not a reason to refuse: the results of a user's pass that reaches more objects are not cached.
MAX_FINGERPRINT_OBJECTS = 100_000
