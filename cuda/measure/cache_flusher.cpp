#include "cuda/measure/cache_flusher.h"

#include <array>

#include "cuda/measure/checked.h"
#include "cuda/measure/resources.h"

namespace warpsim::cuda {
namespace {

/// The cache does not evict strictly by age, so one filling would leave some lines behind.
constexpr size_t kFillings = 4;
constexpr unsigned kThreadsPerBlock = 256;
constexpr size_t kBytesPerThread = 32;

constexpr const char* kKernel = R"(
.version 7.0
.target sm_70
.address_size 64
.visible .entry warpsim_flush(.param .u64 buffer) {
  .reg .u32 block, threads, thread, word;
  .reg .u64 address;
  ld.param.u64 address, [buffer];
  mov.u32 block, %ctaid.x;
  mov.u32 threads, %ntid.x;
  mov.u32 thread, %tid.x;
  mad.lo.u32 thread, block, threads, thread;
  mad.wide.u32 address, thread, 32, address;
  ld.volatile.global.u32 word, [address];
  ret;
})";

}  // namespace

CacheFlusher::CacheFlusher(CUdevice device)
    : bytes_(kFillings * device_attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)) {
  CHECKED(cuModuleLoadData, &module_, kKernel);
  if (const CUresult result = cuMemAlloc(&buffer_, bytes_); result != CUDA_SUCCESS) {
    cuModuleUnload(module_);
    check(result, "cuMemAlloc");
  }
}

// These fail only in a context that a fault has ended, which frees all that it has.
CacheFlusher::~CacheFlusher() {
  cuMemFree(buffer_);
  cuModuleUnload(module_);
}

void CacheFlusher::flush() const {
  CUfunction kernel = nullptr;
  CHECKED(cuModuleGetFunction, &kernel, module_, "warpsim_flush");
  CUdeviceptr buffer = buffer_;
  std::array<void*, 1> arguments = {&buffer};
  const auto blocks = static_cast<unsigned>(bytes_ / kBytesPerThread / kThreadsPerBlock);
  CHECKED(cuCtxSynchronize);
  CHECKED(cuLaunchKernel, kernel, blocks, 1, 1, kThreadsPerBlock, 1, 1, 0, nullptr,
          arguments.data(), nullptr);
  CHECKED(cuCtxSynchronize);
}

}  // namespace warpsim::cuda
