"""Seeded generators of valid encodings. Each takes a `Random` and gives an encoding and a shape."""

from ttxform.dialects import encodings as enc
from ttxform.ir.types import TensorType, f16
from ttxform.linear import LinearLayout, bits_of, log2


def power(rng, low, high):
    return 1 << rng.randint(log2(low), log2(high))


def permutation(rng, rank):
    return tuple(rng.sample(range(rank), rank))


def factors(rng, total, rank):
    parts = [1] * rank
    for _ in bits_of(total):
        parts[rng.randrange(rank)] *= 2
    return tuple(parts)


def random_shape(rng, rank, low=1):
    return tuple(power(rng, low, max(low, (512, 128, 32, 8)[rank - 1])) for _ in range(rank))


def random_cga(rng, rank):
    used, bases = [1] * rank, []
    for _ in range(rng.choice([0, 0, 0, 1, 2])):
        dim = rng.randrange(rank + 1)
        bases.append(tuple(used[d] * (d == dim) for d in range(rank)))
        if dim < rank:
            used[dim] *= 2
    return tuple(bases)


def grown(shape, cga):
    """The shape that gives each CTA `shape`."""
    return tuple(extent << sum(1 for basis in cga if basis[d]) for d, extent in enumerate(shape))


def blocked(rng, rank=None):
    rank = rank or rng.randint(1, 3)
    sizes = (
        factors(rng, power(rng, 1, 16), rank),
        factors(rng, 32, rank),
        factors(rng, power(rng, 1, 8), rank),
    )
    return enc.BlockedEncoding(*sizes, permutation(rng, rank), random_cga(rng, rank)), random_shape(rng, rank)


def nvidia_mma(rng):
    if rng.random() < 0.4:
        instruction = 16, power(rng, 8, 128), 16
        warps = power(rng, 4, 8), power(rng, 1, 2)
        return enc.NvidiaMmaEncoding(3, 0, warps, instruction, random_cga(rng, 2)), random_shape(rng, 2)
    rank = rng.choice([2, 2, 3])
    instruction = (1, rng.choice([16, 16, 8]), 8)[-rank:]
    warps = factors(rng, power(rng, 1, 8), rank)
    return enc.NvidiaMmaEncoding(2, 0, warps, instruction, random_cga(rng, rank)), random_shape(rng, rank)


def amd_mfma(rng):
    rank = rng.choice([2, 2, 3])
    m, n = rng.choice([(32, 32), (16, 16), (16, 16), (64, 4), (4, 64)])
    tiles = rng.choice([(), (), (1, 2, 1)[-rank:], (1, 2, 2)[-rank:]])
    bits = 64 if m == 16 and rng.random() < 0.3 else 32
    warps, transposed = factors(rng, power(rng, 1, 8), rank), m == 64 or rng.random() < 0.5
    encoding = enc.AMDMfmaEncoding(3, warps, (m, n, 16), transposed, random_cga(rng, rank), tiles, bits)
    return encoding, random_shape(rng, rank)


def amd_wmma(rng):
    rank = rng.choice([2, 2, 3])
    version, instruction = rng.choice(
        [(1, (16, 16, 16)), (2, (16, 16, 16)), (2, (16, 16, 32)), (3, (16, 16, 64)), (3, (32, 16, 128))]
    )
    tiles = (1, power(rng, 1, 2), power(rng, 1, 2))[-rank:]
    grid = enc.wmma_cta_layout(factors(rng, power(rng, 2, 8), rank), tiles)
    encoding = enc.AMDWmmaEncoding(version, grid, rng.random() < 0.5, instruction, random_cga(rng, rank))
    return encoding, random_shape(rng, rank)


def dot_operand(rng, parents=(nvidia_mma, amd_mfma, amd_wmma, lambda rng: blocked(rng, rng.randint(2, 3)))):
    parent, shape = rng.choice(parents)(rng)
    options = [(i, width) for i in (0, 1) for width in (0, 1, 2, 4, 8, 16) if parent.allows_k_width(i, width)]
    op_idx, width = rng.choice(options)
    return enc.DotOperandEncoding(op_idx, parent, width), shape


def linear(rng):
    shape = random_shape(rng, rng.randint(1, 3), low=2)
    size = TensorType(f16, shape).size
    counts = {"lane": 5, "warp": rng.randint(0, 3), "block": rng.choice([0, 0, 1])}
    bases = bits_of(size) + [0] * rng.randint(0, 2)
    bases += [0] * (sum(counts.values()) - len(bases))
    rng.shuffle(bases)
    columns = {name: tuple(bases.pop() for _ in range(count)) for name, count in counts.items()}
    layout = LinearLayout(shape, {"register": tuple(bases)} | columns)
    return enc.LinearEncoding(layout), rng.choice([shape, random_shape(rng, len(shape))])


def generic_linear(rng):
    """Warp bases that also move along another warp's or a register's bit."""
    layout = linear(rng)[0].layout
    others = [*layout.register, *layout.warp[:1], 0]
    mixed = layout.with_columns(
        warp=[*layout.warp[:1], *(basis ^ rng.choice(others) for basis in layout.warp[1:])]
    )
    return enc.GenericLinearEncoding(mixed), rng.choice([layout.shape, random_shape(rng, layout.rank)])


def sliced(rng):
    parent, shape = distributed(rng)
    if parent.rank == 1:
        return sliced(rng)
    dim = rng.randrange(parent.rank)
    return enc.SliceEncoding(dim, parent), shape[:dim] + shape[dim + 1 :]


def distributed(rng):
    return rng.choice([blocked, blocked, *DISTRIBUTED])(rng)


def swizzled(rng, kind=enc.SwizzledSharedEncoding):
    rank = rng.randint(1, 3)
    cga = random_cga(rng, rank)
    swizzle = power(rng, 1, 16), power(rng, 1, 4), power(rng, 1, 8)
    return kind(*swizzle, permutation(rng, rank), cga), grown(random_shape(rng, rank, low=2), cga)


def rotating(rng):
    encoding, shape = swizzled(rng, enc.AMDRotatingSharedEncoding)
    return encoding.replace(cga=()), shape


def nvmma(rng):
    width, bits, rank = rng.choice([0, 32, 64, 128]), rng.choice([8, 16, 32]), rng.choice([2, 2, 3])
    transposed, padded = rank == 2 and rng.random() < 0.4, (width, bits) == (128, 8) and rng.random() < 0.5
    rows, cols = power(rng, 8, 512), power(rng, max(8 * width // bits, 2), 512)
    shape = (cols, rows) if transposed else (power(rng, 1, 2), rows, cols)[-rank:]
    cga = random_cga(rng, rank)
    return enc.NVMMASharedEncoding(width, transposed, bits, padded, rank, cga), grown(shape, cga)


def shared_linear(rng):
    source, shape = swizzled(rng)
    return enc.SharedLinearEncoding(source.linear_layout(shape), power(rng, 16, 128)), shape


def padded(rng):
    rank = rng.randint(1, 3)
    shape = random_shape(rng, rank, low=2)
    layout = enc.plain_shared_layout(shape, permutation(rng, rank))
    if rng.random() < 0.5:
        layout = layout.with_columns(offset=rng.sample(layout.offset, len(layout.offset)))
    intervals = rng.sample([16, 32, 64, 512], rng.randint(1, 2))
    return enc.PaddedSharedEncoding(layout, tuple((i, power(rng, 1, 8)) for i in intervals)), shape


def tensor_memory(rng):
    block_m, two_ctas = rng.choice([64, 128]), rng.random() < 0.3
    cga = ((1, 0),) if two_ctas else random_cga(rng, 2)
    encoding = enc.TensorMemoryEncoding(block_m, power(rng, 8, 128), rng.choice([1, 2]), cga, two_ctas)
    return encoding, grown((power(rng, block_m, 256), power(rng, 8, 128)), cga)


def tensor_memory_scales(rng):
    cga = random_cga(rng, 2)
    return enc.TensorMemoryScalesEncoding(cga), grown((power(rng, 16, 512), power(rng, 1, 16)), cga)


DISTRIBUTED = [blocked, nvidia_mma, amd_mfma, amd_wmma, dot_operand, linear, sliced]
SHARED = [swizzled, rotating, nvmma, shared_linear, padded]
TENSOR_MEMORY = [tensor_memory, tensor_memory_scales]


def type_text(encoding, shape, element="f16"):
    """A tensor or memdesc type with this encoding."""
    body = f"{'x'.join(map(str, shape))}x{element}, {encoding}"
    if isinstance(encoding, enc.DistributedEncoding):
        return f"tensor<{body}>"
    space = enc.SHARED_MEMORY if isinstance(encoding, enc.SharedEncoding) else enc.TENSOR_MEMORY
    return f"!ttg.memdesc<{body}, {space}, mutable>"
