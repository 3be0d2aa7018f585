"""Asks the installed Triton about layouts.

`ask` runs this file as a child process, which forks a worker and replaces it when it dies: Triton
aborts on input that it does not like. The answer is then None.
"""

import json
import mmap
import os
import subprocess
import sys
import tempfile


def ask(questions):
    """Each question is the name of a method of `Wheel`, then its arguments."""
    command = [sys.executable, __file__]
    done = subprocess.run(command, input=json.dumps(questions), capture_output=True, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


class Wheel:
    def __init__(self):
        from triton._C import libtriton

        self.lib, self.alive = libtriton, []
        self.context = libtriton.ir.context()
        for dialects in (libtriton.ir, libtriton.nvidia, libtriton.amd):
            dialects.load_dialects(self.context)
        self.builder = libtriton.gluon_ir.GluonOpBuilder(self.context)

    def _parse(self, text):
        with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
            file.write(text)
            file.flush()
            self.module = self.lib.ir.parse_mlir_module(file.name, self.context)
        self.alive.append(self.module)
        return self.module

    def _function(self, arguments, body="", lanes=32, warps=4, ctas=1):
        return self._parse(
            f'module attributes {{"ttg.num-warps" = {warps} : i32, "ttg.threads-per-warp" = {lanes} : i32, '
            f'"ttg.num-ctas" = {ctas} : i32, ttg.target = "cuda:90"}} '
            f"{{ tt.func @f({arguments}) {{ {body}\n tt.return }} }}"
        )

    def _value(self, type):
        module, ops = self._function(f"%x: {type}"), []
        module.walk(ops.append)
        self.builder.set_insertion_point_to_start(ops[0].get_block())
        return module.get_function("f").args(0)

    def _gluon_layout(self, type):
        builder = self.builder
        get = (
            builder.get_gluon_layout_from_memdesc
            if "memdesc" in type
            else builder.get_gluon_layout_from_tensor
        )
        return get(self._value(type))

    def reprint(self, type):
        return str(self._value(type).get_type())

    def bases(self, type, shape):
        layout = self.builder.to_linear_layout(self._gluon_layout(type)._to_ir(self.builder), shape)
        fields = {
            "register": "reg_bases",
            "lane": "lane_bases",
            "warp": "warp_bases",
            "offset": "offset_bases",
        }
        fields |= {"row": "rows", "col": "cols", "block": "block_bases"}
        return {name: getattr(layout, field) for name, field in fields.items() if hasattr(layout, field)}

    def view(self, type, shape):
        return self.lib.gluon_ir.get_layout_view(self._gluon_layout(type), shape, False)

    def infer(self, builder_method, type, *arguments):
        value = self._value(type)
        if builder_method == "create_join":
            arguments = (value,)
        if builder_method == "create_fp4_to_fp":
            arguments = (self.builder.get_half_ty(), *arguments)
        return str(getattr(self.builder, builder_method)(value, *arguments).get_type())

    def accepts(self, arguments, body, lanes, warps, ctas):
        return bool(self._function(arguments, body, lanes, warps, ctas))

    def scratch(self, source, result, warps):
        body = f"%y = ttg.convert_layout %x : {source} -> {result}"
        module = self._function(f"%x: {source}", body, warps=warps)
        passes = self.lib.ir.pass_manager(self.context)
        self.lib.nvidia.passes.ttgpuir.add_allocate_shared_memory_nv(passes, 90, 87)
        passes.run(module, "scratch")
        return module.get_int_attr("ttg.shared")

    def allocate(self, text, target):
        """The bytes of shared memory and columns of tensor memory, by the first passes of the lowering."""
        module, passes, lib = self._parse(text), self.lib.ir.pass_manager(self.context), self.lib
        vendor, arch = target.split(":")
        lib.passes.ttgpuir.add_allocate_warp_groups(passes, False)
        lib.passes.convert.add_scf_to_cf(passes)
        lib.passes.gluon.add_inliner(passes)
        if vendor == "cuda":
            lib.nvidia.passes.ttgpuir.add_allocate_shared_memory_nv(passes, int(arch), 87)
            lib.nvidia.passes.ttnvgpuir.add_allocate_tensor_memory(passes)
        else:
            lib.amd.passes.ttgpuir.add_allocate_shared_memory(passes, arch)
        passes.run(module, "allocate")
        return [module.get_int_attr(name) or 0 for name in ("ttg.shared", "ttg.tensor_memory_size")]

    def conflicts(self, tensor, memdesc, shape, bits):
        registers, memory = (self._gluon_layout(type)._to_ir(self.builder) for type in (tensor, memdesc))
        return self.builder.get_shared_bank_conflicts(registers, memory, shape, bits)


def serve():
    wheel, questions = Wheel(), json.load(sys.stdin)
    answered = mmap.mmap(-1, 4)
    while (start := int.from_bytes(answered[:])) < len(questions):
        if os.fork() == 0:
            for index, (method, *arguments) in enumerate(questions[start:], start):
                answered[:] = (index + 1).to_bytes(4)
                try:
                    answer = getattr(wheel, method)(*arguments)
                except (RuntimeError, ValueError, TypeError):
                    answer = None
                print(json.dumps(answer), flush=True)
            os._exit(0)
        if os.wait()[1]:
            print("null", flush=True)
    os._exit(0)


if __name__ == "__main__":
    serve()
