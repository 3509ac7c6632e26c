// Programs that use the driver API and compile as they run. tests/hardware holds what each call
// answers; here is what warpsim adds: lines, names, and its words on what it cannot do.
#include <filesystem>
#include <regex>
#include <set>

#include "shared/support/files.h"
#include "tests/support/catch.h"
#include "tests/support/end_to_end.h"

namespace warpsim::test {
namespace {

constexpr int kFailure = 125;

/// Launches `spread` of the module that `image()` gives, which a test defines.
std::string host_program(const std::string& image) {
  return "#include <cuda.h>\n#include <cstdio>\n#include <string>\n" + image + R"(
    int main(int, char** words) {
      CUcontext context;
      CUmodule module;
      CUfunction spread;
      CUdeviceptr out;
      int last = 0;
      cuInit(0);
      cuDevicePrimaryCtxRetain(&context, 0);
      cuCtxSetCurrent(context);
      cuMemAlloc(&out, 1024);
      if (cuModuleLoadData(&module, image(words[1]).data()) != CUDA_SUCCESS) return 3;
      cuModuleGetFunction(&spread, module, "spread");
      void* arguments[] = {&out};
      cuLaunchKernel(spread, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr);
      cuMemcpyDtoH(&last, out + 31 * 32, sizeof last);
      printf("last %d\n", last);
    })";
}

std::string loader() {
  return built_with_nvcc(source_file("loader.cpp", host_program(R"(
    #include <fstream>
    #include <iterator>
    std::string image(const char* path) {
      std::ifstream file(path);
      return {std::istreambuf_iterator<char>(file), {}};
    })")),
                         {"-cudart", "none", "-lcuda"});
}

constexpr std::string_view kKernel = R"(extern "C" __global__ void spread(int* out) {
  out[threadIdx.x * 8] = threadIdx.x;
})";

void check_spread(const Result& result, const std::string& place) {
  INFO(result.errors);
  CHECK(result.status == 0);
  CHECK(result.output == "last 31\n");
  CHECK(result.launch("spread").metrics.get(Metric::GlobalStoreSectors) == 32);
  CHECK_THAT(result.prose(), has_text(place + " out[threadIdx.x * 8] = threadIdx.x;"));
}

TEST_CASE("a cubin that a build makes during the run carries its PTX") {
  const TemporaryFolder folder;
  const std::string source = source_file("spread.cu", kKernel);
  const std::string cubin = folder.file("spread.cubin");
  const std::string ptx = folder.file("spread.ptx");
  const std::string by_nvcc = NVCC " -cubin " + source + " -o " + cubin;
  const std::string by_ptxas =
      NVCC " -ptx " + source + " -o " + ptx + " && " PTXAS " -arch sm_90 " + ptx + " -o " + cubin;
  const std::string then_load = " && " + loader() + " " + cubin;
  for (const std::string& build : {by_nvcc, by_ptxas}) {
    check_spread(run({"sh", "-c", build + then_load}), "spread.cu:2");
  }
}

TEST_CASE("a cubin from elsewhere runs if it has line information, and else is refused") {
  const TemporaryFolder folder;
  const std::string cubin = folder.file("spread.cubin");
  Words build = {NVCC, "-cubin", "-arch=sm_90", source_file("spread.cu", kKernel), "-o", cubin};
  REQUIRE(run_captured({.words = build}).exit.succeeded());
  const Result bare = run({loader(), cubin});
  CHECK(bare.status == kFailure);
  CHECK_THAT(bare.prose(), has_text("has no PTX for the H100"));

  build.emplace_back("-lineinfo");
  REQUIRE(run_captured({.words = build}).exit.succeeded());
  CHECK(run({loader(), cubin}).output == "last 31\n");
}

TEST_CASE("PTX of a later version than ptxas knows, or of the first GPUs, runs") {
  const std::string head =
      GENERATE(as<std::string>(), ".version 99.0\n.target sm_80\n.address_size 64",
               ".version 1.4\n.target sm_10, map_f64_to_f32");
  const bool is_old = head.find("sm_10") != std::string::npos;
  // The smallest subnormal number is 1 as an integer, unless it is flushed.
  const std::string ptx = source_file("version.ptx", head + R"(
    .entry spread(.param .u64 out) {
      .reg .u64 %rd;
      .reg .f32 %f;
      ld.param.u64 %rd, [out];
      mov.f32 %f, 0f00000001;
      add.f32 %f, %f, 0f00000000;
      st.global.f32 [%rd + 992], %f;
    })");
  const Result result = run({loader(), ptx});
  INFO(result.errors);
  CHECK(result.output == (is_old ? "last 0\n" : "last 1\n"));
}

#ifdef HAS_NVRTC
TEST_CASE("NVRTC's cubin is reported by the lines of its text, however its functions are bound") {
  const std::string source = source_file("compiles.cpp", host_program(R"(
    #include <nvrtc.h>
    std::string image(const char* text) {
      nvrtcProgram program;
      size_t size = 0;
      const char* flag = "-arch=sm_90";
      nvrtcCreateProgram(&program, text, "typed.cu", 0, nullptr, nullptr);
      nvrtcCompileProgram(program, 1, &flag);
      nvrtcGetCUBINSize(program, &size);
      std::string cubin(size, 0);
      nvrtcGetCUBIN(program, cubin.data());
      return cubin;
    })"));
  const std::string binding = GENERATE("-fplt", "-fno-plt");
  check_spread(
      run({source, "-lcuda", "-lnvrtc", "-Xcompiler", binding, "--", std::string(kKernel)}),
      "typed.cu:2");
  const std::string overrun = "extern \"C\" __global__ void spread(int* out) { out[256] = 1; }";
  CHECK_THAT(
      "\n" + invoke({"check", source, "-lcuda", "-lnvrtc", "-Xcompiler", binding, "--", overrun})
                 .errors,
      has_text("\ntyped.cu:1:"));
}
#endif

TEST_CASE("every function of cuda.h is there") {
  const std::string header = run_captured({.words = {NVCC, "-E", "-D__CUDA_API_VERSION_INTERNAL",
                                                     source_file("header.c", "#include <cuda.h>")}})
                                 .output;
  const std::string symbols =
      run_captured({.words = {NM, "--dynamic", "--defined-only", RUNTIME}}).output;
  const std::regex declaration(R"(CUresult\s+(cu\w+)\s*\()");
  size_t count = 0;
  for (std::sregex_iterator found(header.begin(), header.end(), declaration), end; found != end;
       ++found, ++count) {
    INFO(found->str(1));
    CHECK(symbols.find(" " + found->str(1) + "@") != std::string::npos);
  }
  CHECK(count > 500);
}

TEST_CASE("mistakes and missing calls are told under the driver's names") {
  const std::string source = source_file("mistaken.cpp", R"(
    #include <cuda.h>
    int main(int count, char**) {
      CUcontext context;
      CUdeviceptr memory;
      CUipcMemHandle handle;
      char bytes[8];
      cuInit(0);
      cuDevicePrimaryCtxRetain(&context, 0);
      cuCtxSetCurrent(context);
      cuMemAlloc(&memory, 4);
      cuMemcpyHtoD(memory, bytes, 8);
      if (count > 1) cuIpcGetMemHandle(&handle, memory);
    })");
  const Result mistaken = run({source, "-lcuda"});
  const Diagnostic& overrun = mistaken.diagnostic(DiagnosticKind::OutOfBounds);
  CHECK_THAT(overrun.cause, has_text("cuMemcpyHtoD did nothing"));
  CHECK_THAT(overrun.cause, has_text("allocation 1 (cuMemAlloc)"));
  CHECK(overrun.location.line == 12);
  const Result missing = run({source, "-lcuda", "--", "more"});
  CHECK(missing.status == kFailure);
  CHECK_THAT(missing.prose(), has_text("sharing memory between processes (cuIpcGetMemHandle)"));
}

TEST_CASE("CuPy is named as having the static runtime") {
  const TemporaryFolder folder;
  const std::string library = folder.file("cupy_backends/runtime.so");
  std::filesystem::create_directory(folder.file("cupy_backends"));
  const std::string source = source_file("counts.cu", R"(
    extern "C" int count() { int devices = 0; cudaGetDeviceCount(&devices); return devices; })");
  REQUIRE(run_captured({.words = {NVCC, "-shared", "-Xcompiler", "-fPIC", source, "-o", library}})
              .exit.succeeded());
  const Result result = run({source_file("opens.c", R"(
    #include <dlfcn.h>
    int main(int count, char** words) {
      return ((int (*)(void))dlsym(dlopen(words[1], RTLD_NOW), "count"))();
    })"),
                             "--", library});
  CHECK(result.status == kFailure);
  CHECK_THAT(result.prose(), has_text("CuPy has CUDA's static runtime"));
}

}  // namespace
}  // namespace warpsim::test
