"""Correct kernels, which use most of what Numba offers."""

import math

import numpy as np
from numba import cuda, float32, int32, vectorize
from numba.cuda.random import create_xoroshiro128p_states, xoroshiro128p_uniform_float32


@cuda.jit
def product(out, a, b):
    left = cuda.shared.array((16, 16), float32)
    right = cuda.shared.array((16, 16), float32)
    x, y = cuda.grid(2)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    total = float32(0)
    for k in range(0, a.shape[1], 16):
        left[ty, tx] = a[y, k + tx] if y < a.shape[0] and k + tx < a.shape[1] else 0
        right[ty, tx] = b[k + ty, x] if x < b.shape[1] and k + ty < b.shape[0] else 0
        cuda.syncthreads()
        for i in range(16):
            total += left[ty, i] * right[i, tx]
        cuda.syncthreads()
    if y < out.shape[0] and x < out.shape[1]:
        out[y, x] = total


@cuda.jit
def histogram(bins, values):
    own = cuda.shared.array(0, int32)
    if cuda.threadIdx.x < bins.size:
        own[cuda.threadIdx.x] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        cuda.atomic.add(own, values[i] % bins.size, 1)
    cuda.syncthreads()
    if cuda.threadIdx.x < bins.size:
        cuda.atomic.add(bins, cuda.threadIdx.x, own[cuda.threadIdx.x])


@cuda.jit
def draw(out, states):
    i = cuda.grid(1)
    out[i] = xoroshiro128p_uniform_float32(states, i)


@cuda.jit
def count(out, empty_tuples):
    out[0] = len(empty_tuples)


TRIPLE = 'extern "C" __device__ int triple(int* result, int x) { *result = 3 * x; return 0; }'
triple = cuda.declare_device("triple", "int32(int32)")


@cuda.jit(link=[cuda.CUSource(TRIPLE)])
def call_cuda_cpp(out):
    out[0] = triple(out[0])


@vectorize(["float32(float32, float32)"], target="cuda")
def length(x, y):
    return math.sqrt(x * x + y * y)


matrix = (np.arange(400) % 7).astype(np.float32).reshape(20, 20)
result = cuda.device_array_like(matrix)
product[(2, 2), (16, 16)](result, matrix, matrix)
assert (result.copy_to_host() == matrix @ matrix).all()

stream = cuda.stream()
counts = cuda.to_device(np.zeros(10, np.int32), stream)
histogram[3, 64, stream, 40](counts, cuda.to_device(np.arange(1000), stream))
stream.synchronize()
assert (counts.copy_to_host() == 100).all()

numbers = cuda.managed_array(256, np.float32)
draw[2, 128](numbers, create_xoroshiro128p_states(256, seed=1))
cuda.synchronize()
assert 0.4 < numbers.mean() < 0.6

assert (length(np.full(5, 3, np.float32), np.full(5, 4, np.float32)) == 5).all()
assert cuda.reduce(lambda a, b: a + b)(np.arange(1000)) == 499500

# Numba fails to give this kernel line information.
count[1, 1](counts, ((), ()))
assert counts[0] == 2
call_cuda_cpp[1, 1](counts)
assert counts[0] == 6
