import ttxform
from ttxform import arith, tt


def test_thousands_of_pointers_keep_their_own_base_and_offset():
    bases, count = 7, 3000
    arguments = ", ".join(f"%p{n}: !tt.ptr<i32> {{tt.pointer_range = 32 : i32}}" for n in range(bases))
    body = "".join(
        f"%c{n} = arith.constant {n} : i32\n"
        f"%p{n} = tt.addptr %p{n - bases}, %c{n} : !tt.ptr<i32>, i32\n"
        f"tt.store %p{n}, %c{n} : !tt.ptr<i32>\n"
        for n in range(bases, count)
    )
    module = ttxform.parse(f"tt.func public @chains({arguments}) {{\n{body}tt.return\n}}")
    ttxform.run_passes(module, "tritonamdgpu-canonicalize-pointers,canonicalize")
    addresses = [op.ptr.owner for op in module.walk() if isinstance(op, tt.StoreOp)]
    assert [(address.ptr.index, arith.constant_int(address.offset)) for address in addresses] == [
        (n % bases, sum(range(n, bases - 1, -bases))) for n in range(bases, count)
    ]
