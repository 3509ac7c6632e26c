"""CUDA C++ in a string, with PyCUDA."""

import numpy as np
import pycuda.autoinit  # noqa: F401
from pycuda import driver, gpuarray
from pycuda.compiler import SourceModule

SOURCE = """
__global__ void spread(float* out) {
  const int stride = STRIDE;
  out[stride * threadIdx.x] = 1;  // far apart
}
"""

values = np.zeros(32 * 8, np.float32)
spread = SourceModule(SOURCE.replace("STRIDE", "8")).get_function("spread")
spread(driver.InOut(values), block=(32, 1, 1))
print((2 * gpuarray.to_gpu(values)).get().sum())
