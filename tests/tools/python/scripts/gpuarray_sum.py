"""A bug of the user's, after PyCUDA's warp-synchronous reduction."""

import numpy as np
import pycuda.autoinit  # noqa: F401
from pycuda import gpuarray
from pycuda.compiler import SourceModule

SOURCE = """
__global__ void clear(float* out) {
  if (threadIdx.x <= 100) out[threadIdx.x] = 0;  // one too far
}
"""

values = gpuarray.to_gpu(np.ones(100, np.float32))
print(gpuarray.sum(values).get())
SourceModule(SOURCE).get_function("clear")(values, block=(128, 1, 1))
