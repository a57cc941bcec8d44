"""Runs PyTorch beside ctk-core, whose functions are in the library that the argument names."""

import ctypes
import sys
from concurrent.futures import ThreadPoolExecutor

import torch

guest = ctypes.CDLL(sys.argv[1])
for name in ["prepare", "work_and_drop", "use_and_drop", "fill_tensor"]:
    getattr(guest, name).restype = ctypes.c_bool

x = torch.ones(1024, device="cuda")
x * 2 + 1
for on_another_thread in [True, False]:
    assert guest.prepare()
    graph = torch.cuda.CUDAGraph()
    with ThreadPoolExecutor(1) as threads, torch.cuda.graph(graph):
        y = x * 2
        succeeded = threads.submit(guest.work_and_drop).result() if on_another_thread else guest.work_and_drop()
        z = y + 1
    assert succeeded
    assert guest.fill_tensor(ctypes.c_uint64(x.data_ptr()), ctypes.c_size_t(1024), ctypes.c_float(20))
    graph.replay()
    assert z.tolist() == [41] * 1024
    x.fill_(1)

free, _ = torch.cuda.mem_get_info()
assert guest.use_and_drop(ctypes.c_size_t(free * 7 // 10))
torch.empty(free * 8 // 10, dtype=torch.uint8, device="cuda")
print("PyTorch", torch.__version__, "is undisturbed")
