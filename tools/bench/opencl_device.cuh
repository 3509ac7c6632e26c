// Memory and launches through PoCL. cuda_device.cuh has the same functions.

#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <functional>

#include "host.cuh"

#define KERNEL_NAMED(name) #name

namespace bench::device {

template <typename T>
using Pointer = cl_mem;

inline void check(cl_int status) {
  if (status != CL_SUCCESS) {
    fail("OpenCL: error " + std::to_string(status));
  }
}

/// Calls one of OpenCL's functions that return an object, and their status by the last argument.
template <typename Function, typename... Arguments>
auto create(Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto object = function(arguments..., &status);
  check(status);
  return object;
}

inline cl_device_id find_pocl() {
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  check(clGetPlatformIDs(platforms.size(), platforms.data(), &count));
  for (size_t i = 0; i < std::min<size_t>(count, platforms.size()); ++i) {
    std::array<char, 256> name{};
    check(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, name.size(), name.data(), nullptr));
    if (std::string(name.data()) == "Portable Computing Language") {
      cl_device_id cpu = nullptr;
      check(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &cpu, nullptr));
      return cpu;
    }
  }
  fail("PoCL is not among the OpenCL platforms.");
}

/// The kernels are read from the working folder.
struct Pocl {
  Pocl() {
    cl_device_id cpu = find_pocl();
    context = create(clCreateContext, nullptr, 1, &cpu, nullptr, nullptr);
    queue = create(clCreateCommandQueue, context, cpu, 0);
    const char* source = "#include \"kernels.cuh\"\n";
    program = create(clCreateProgramWithSource, context, 1, &source, nullptr);
    check(clBuildProgram(program, 1, &cpu, "-I.", nullptr, nullptr));
  }

  cl_context context;
  cl_command_queue queue;
  cl_program program;
};

inline const Pocl& pocl() {
  static const Pocl instance;
  return instance;
}

inline cl_mem upload(void* host, size_t bytes) {
  return create(clCreateBuffer, pocl().context, CL_MEM_COPY_HOST_PTR, bytes, host);
}

inline void download(void* host, cl_mem memory, size_t bytes) {
  check(clEnqueueReadBuffer(pocl().queue, memory, CL_TRUE, 0, bytes, host, 0, nullptr, nullptr));
}

/// Returns a function that queues the launch.
template <typename... Arguments>
std::function<void()> prepare(const char* name, Shape shape, Arguments... arguments) {
  cl_kernel kernel = create(clCreateKernel, pocl().program, name);
  cl_uint index = 0;
  (check(clSetKernelArg(kernel, index++, sizeof arguments, &arguments)), ...);
  const cl_uint dimensions = shape.grid_threads[1] > 1 ? 2 : 1;
  return [=] {
    check(clEnqueueNDRangeKernel(pocl().queue, kernel, dimensions, nullptr, shape.grid_threads,
                                 shape.block_threads, 0, nullptr, nullptr));
  };
}

inline void synchronize() { check(clFinish(pocl().queue)); }

}  // namespace bench::device
