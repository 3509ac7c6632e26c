"""A kernel whose global accesses are equally bad, beside a kernel of Numba's own."""

import numpy as np
from numba import cuda, float32


@cuda.jit
def copy(source, target):
    ones = cuda.shared.array(32, float32)
    i = cuda.grid(1)
    ones[i] = 1
    cuda.syncthreads()
    value = source[i, 0]  # load
    target[i, 0] = 0.1 * value + ones[31 - i]  # store


values = np.ones((32, 32), np.float32)
copy[1, 32](cuda.to_device(values), cuda.device_array_like(values))
print(cuda.reduce(lambda a, b: a + b)(np.ones(1000, np.float32)))
