// Writes a large module, or times loading it and launching some of its kernels.
//
//   module write KERNELS      prints PTX, of about 20 KB for each kernel
//   module outline KERNELS    prints the same kernels without their arithmetic
//   module use KERNELS FATBIN USED
//
// ptxas would take minutes over the module. So its fat binary gets the machine code of the outline,
// from which warpsim only takes register counts, and is registered here as nvcc's stubs would.

#include <cuda_runtime.h>

#include <fstream>
#include <sstream>
#include <vector>

#include "host.cuh"

extern "C" {
void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFatBinaryEnd(void** module);
void __cudaRegisterFunction(void** module, const char* handle, char* device_function,
                            const char* name, int thread_limit, uint3* thread, uint3* block,
                            dim3* block_size, dim3* grid_size, int* warp_size);
}

namespace bench {
namespace {

constexpr int kSteps = 224;
constexpr unsigned kFactor = 1664525;
constexpr int kShift = 13;

struct FatBinaryWrapper {
  int magic = 0x466243b1;
  int version = 1;
  const void* image = nullptr;
  void* unused = nullptr;
};

std::string name_of(int kernel) { return "mix" + std::to_string(kernel); }

void print_kernel(int kernel, int steps) {
  std::printf(".visible .entry %s(.param .u64 out)\n{\n", name_of(kernel).c_str());
  std::printf(".reg .b32 %%r<%d>;\n.reg .b64 %%rd<2>;\nmov.u32 %%r0, %%tid.x;\n", 3 * steps + 1);
  for (int step = 0; step < steps; ++step) {
    const int r = 3 * step;
    std::printf("mad.lo.u32 %%r%d, %%r%d, %u, %d;\n", r + 1, r, kFactor, kernel + step);
    std::printf("shr.u32 %%r%d, %%r%d, %d;\n", r + 2, r + 1, kShift);
    std::printf("xor.b32 %%r%d, %%r%d, %%r%d;\n", r + 3, r + 1, r + 2);
  }
  std::printf("ld.param.u64 %%rd0, [out];\ncvta.to.global.u64 %%rd1, %%rd0;\n");
  std::printf("st.global.u32 [%%rd1], %%r%d;\nret;\n}\n", 3 * steps);
}

void print_module(int kernels, int steps) {
  std::printf(".version 8.0\n.target sm_90\n.address_size 64\n");
  for (int kernel = 0; kernel < kernels; ++kernel) {
    print_kernel(kernel, steps);
  }
}

unsigned result_of(int kernel) {
  unsigned value = 0;
  for (int step = 0; step < kSteps; ++step) {
    value = value * kFactor + kernel + step;
    value ^= value >> kShift;
  }
  return value;
}

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    fail(std::string("CUDA: ") + cudaGetErrorString(status));
  }
}

/// The address of each name serves as its kernel's handle.
void register_module(FatBinaryWrapper& wrapper, std::vector<std::string>& names) {
  void** module = __cudaRegisterFatBinary(&wrapper);
  for (std::string& name : names) {
    __cudaRegisterFunction(module, name.data(), name.data(), name.data(), -1, nullptr, nullptr,
                           nullptr, nullptr, nullptr);
  }
  __cudaRegisterFatBinaryEnd(module);
}

void use_module(int kernels, const char* path, int used) {
  // The runtime may refer to these three until the program ends.
  static const std::string image = (std::stringstream() << std::ifstream(path).rdbuf()).str();
  static FatBinaryWrapper wrapper;
  static std::vector<std::string> names;
  if (image.empty() || used < 1 || used > kernels) {
    fail("The fat binary is missing, or USED is not from 1 to KERNELS.");
  }
  wrapper.image = image.data();
  for (int kernel = 0; kernel < kernels; ++kernel) {
    names.push_back(name_of(kernel));
  }
  unsigned* results = nullptr;
  check(cudaMallocManaged(&results, used * sizeof *results));

  const int64_t start_ns = cpu_ns();
  register_module(wrapper, names);
  for (int kernel = 0; kernel < used; ++kernel) {
    unsigned* out = results + kernel;
    void* arguments[] = {&out};
    const void* handle = names[kernel].data();
    check(cudaLaunchKernel(handle, dim3(1), dim3(1), arguments, 0, nullptr));
  }
  check(cudaDeviceSynchronize());
  report("module_cpu_ns", cpu_ns() - start_ns);

  for (int kernel = 0; kernel < used; ++kernel) {
    if (results[kernel] != result_of(kernel)) {
      fail("The result of " + names[kernel] + " is wrong.");
    }
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  const std::string command = argc > 1 ? argv[1] : "";
  if (argc == 3 && (command == "write" || command == "outline")) {
    bench::print_module(std::atoi(argv[2]), command == "write" ? bench::kSteps : 0);
  } else if (argc == 5 && command == "use") {
    bench::use_module(std::atoi(argv[2]), argv[3], std::atoi(argv[4]));
  } else {
    bench::fail("Usage: module write|outline KERNELS, or module use KERNELS FATBIN USED");
  }
}
