// The members that cudaDeviceProp had up to CUDA 12, filled from the device's attributes. warpsim
// puts this before a source that nvcc refuses without it.
#pragma once

#ifdef __cplusplus
#include <cuda_runtime.h>

struct cudaDevicePropOfCuda12 : cudaDeviceProp {
  int clockRate;
  int memoryClockRate;
  int deviceOverlap;
  int kernelExecTimeoutEnabled;
  int computeMode;
  int maxTexture1DLinear;
  int singleToDoublePrecisionPerfRatio;
};

inline cudaError_t cudaGetDeviceProperties(cudaDevicePropOfCuda12* all, int device) {
  const cudaError_t status = cudaGetDeviceProperties(static_cast<cudaDeviceProp*>(all), device);
  if (status == cudaSuccess) {
    cudaDeviceGetAttribute(&all->clockRate, cudaDevAttrClockRate, device);
    cudaDeviceGetAttribute(&all->memoryClockRate, cudaDevAttrMemoryClockRate, device);
    cudaDeviceGetAttribute(&all->deviceOverlap, cudaDevAttrGpuOverlap, device);
    cudaDeviceGetAttribute(&all->kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout, device);
    cudaDeviceGetAttribute(&all->computeMode, cudaDevAttrComputeMode, device);
    cudaDeviceGetAttribute(&all->maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth, device);
    cudaDeviceGetAttribute(&all->singleToDoublePrecisionPerfRatio,
                           cudaDevAttrSingleToDoublePrecisionPerfRatio, device);
  }
  return status;
}

#define cudaDeviceProp cudaDevicePropOfCuda12
#endif
