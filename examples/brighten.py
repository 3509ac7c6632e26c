"""Brightens a picture in two ways that give the same result, and move very different amounts."""

import numpy as np
from numba import cuda

SIDE = 512


@cuda.jit
def brighten_by_rows(brighter, picture):
    x, y = cuda.grid(2)
    brighter[y, x] = 2 * picture[y, x]


@cuda.jit
def brighten_by_columns(brighter, picture):
    x, y = cuda.grid(2)
    brighter[x, y] = 2 * picture[x, y]


original = np.arange(SIDE * SIDE, dtype=np.float32).reshape(SIDE, SIDE)
on_gpu = cuda.to_device(original)
for kernel in (brighten_by_rows, brighten_by_columns):
    result = cuda.device_array_like(on_gpu)
    kernel[(SIDE // 32, SIDE // 8), (32, 8)](result, on_gpu)
    assert (result.copy_to_host() == 2 * original).all()
print("Both are right.")
