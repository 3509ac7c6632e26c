// flags: -lcuda -lnvrtc -lnvJitLink
// Kernels that are compiled and linked as the program runs, by each way that ends in a cubin.
#include <cuda.h>
#include <nvJitLink.h>
#include <nvrtc.h>

#include <string>
#include <vector>

#include "kit.h"

const char* const kCaller = R"(
#include "scale.h"
extern "C" __global__ void spread(int* out) {
  out[threadIdx.x * 8] = scale(threadIdx.x);
})";
const char* const kHeader = "__device__ int scale(int);";
const char* const kCallee = "__device__ int scale(int value) { return 3 * value + 1; }";

struct Part {
  nvJitLinkInputType type;
  std::string bytes;
};

Part compile(const char* source, const char* name, nvJitLinkInputType type) {
  nvrtcProgram program;
  const char* const header_name = "scale.h";
  nvrtcCreateProgram(&program, source, name, 1, &kHeader, &header_name);
  const bool is_ptx = type == NVJITLINK_INPUT_PTX, is_cubin = type == NVJITLINK_INPUT_CUBIN;
  const char* flags[] = {is_cubin ? "-arch=sm_90" : "-arch=compute_90", "-rdc=true", "-dlto"};
  if (nvrtcCompileProgram(program, is_ptx || is_cubin ? 2 : 3, flags) != NVRTC_SUCCESS) {
    std::exit(2);
  }
  size_t size = 0;
  (is_ptx ? nvrtcGetPTXSize : is_cubin ? nvrtcGetCUBINSize : nvrtcGetLTOIRSize)(program, &size);
  std::string bytes(size, 0);
  (is_ptx ? nvrtcGetPTX : is_cubin ? nvrtcGetCUBIN : nvrtcGetLTOIR)(program, bytes.data());
  nvrtcDestroyProgram(&program);
  return {type, bytes};
}

std::string link(const std::vector<Part>& parts, bool optimizes) {
  nvJitLinkHandle handle;
  const char* flags[] = {"-arch=sm_90", "-lto"};
  nvJitLinkCreate(&handle, optimizes ? 2 : 1, flags);
  for (const Part& part : parts) {
    nvJitLinkAddData(handle, part.type, part.bytes.data(), part.bytes.size(), "part");
  }
  if (nvJitLinkComplete(handle) != NVJITLINK_SUCCESS) {
    std::exit(3);
  }
  size_t size = 0;
  nvJitLinkGetLinkedCubinSize(handle, &size);
  std::string cubin(size, 0);
  nvJitLinkGetLinkedCubin(handle, cubin.data());
  nvJitLinkDestroy(&handle);
  return cubin;
}

void run(const char* name, nvJitLinkInputType callers, nvJitLinkInputType callees) {
  const std::string cubin =
      link({compile(kCaller, "spread.cu", callers), compile(kCallee, "scale.cu", callees)},
           callers == NVJITLINK_INPUT_LTOIR || callees == NVJITLINK_INPUT_LTOIR);
  Buffer<int> out(std::vector<int>(256, 0));
  CUmodule module = nullptr;
  CUfunction spread = nullptr;
  void* arguments[] = {&out.data};
  if (cuModuleLoadData(&module, cubin.data()) != CUDA_SUCCESS ||
      cuModuleGetFunction(&spread, module, "spread") != CUDA_SUCCESS ||
      cuLaunchKernel(spread, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr) != CUDA_SUCCESS) {
    std::exit(4);
  }
  exact(name, out);
}

void load_for_another_gpu() {
  nvrtcProgram program;
  nvrtcCreateProgram(&program, "__global__ void idle() {}", nullptr, 0, nullptr, nullptr);
  const char* const flag = "-arch=sm_75";
  nvrtcCompileProgram(program, 1, &flag);
  size_t size = 0;
  nvrtcGetCUBINSize(program, &size);
  std::string cubin(size, 0);
  nvrtcGetCUBIN(program, cubin.data());
  CUmodule module = nullptr;
  printf("a cubin for another GPU = %d\n", cuModuleLoadData(&module, cubin.data()));
}

int main() {
  run("link-time code", NVJITLINK_INPUT_LTOIR, NVJITLINK_INPUT_LTOIR);
  run("PTX", NVJITLINK_INPUT_PTX, NVJITLINK_INPUT_PTX);
  run("cubins", NVJITLINK_INPUT_CUBIN, NVJITLINK_INPUT_CUBIN);
  run("link-time code calls PTX", NVJITLINK_INPUT_LTOIR, NVJITLINK_INPUT_PTX);
  run("a cubin calls link-time code", NVJITLINK_INPUT_CUBIN, NVJITLINK_INPUT_LTOIR);
  load_for_another_gpu();
}
