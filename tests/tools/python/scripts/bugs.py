"""The mistakes of a first course, one in each kernel."""

import numpy as np
from numba import cuda, float32


@cuda.jit(device=True)
def put(out, i):
    out[i] = 1  # past the end


@cuda.jit
def unguarded(out):
    put(out, cuda.grid(1))


@cuda.jit
def reverse(a):
    tile = cuda.shared.array(64, float32)
    t = cuda.threadIdx.x
    tile[t] = a[t]  # the write
    a[t] = tile[63 - t]  # the read


@cuda.jit
def accumulate(total):
    total[0] += 1  # never set


short = cuda.device_array(100, np.float32)  # the allocation
unguarded[1, 128](short)
reverse[1, 64](cuda.to_device(np.ones(64, np.float32)))
total = cuda.device_array(1, np.int32)
accumulate[1, 1](total)
cuda.synchronize()
reverse[1, 2048](short)  # too many threads
