"""The names of the machine's NVIDIA cards, asked of NVML: starting CUDA would break later forks."""

import ctypes
from functools import cache


@cache
def installed_cards() -> list[str]:
    try:
        nvml = ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        return []
    count, names = ctypes.c_uint(), list[str]()
    if nvml.nvmlInit_v2() == 0:
        nvml.nvmlDeviceGetCount_v2(ctypes.byref(count))
        for index in range(count.value):
            handle, name = ctypes.c_void_p(), ctypes.create_string_buffer(96)
            if nvml.nvmlDeviceGetHandleByIndex_v2(index, ctypes.byref(handle)) == 0:
                nvml.nvmlDeviceGetName(handle, name, len(name))
                names.append(name.value.decode())
        nvml.nvmlShutdown()
    return sorted(set(filter(None, names)))
