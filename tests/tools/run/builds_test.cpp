// Programs as people have them: their Makefiles and CMake projects, their libraries and compilers,
// and more than one GPU.
#include <filesystem>

#include "shared/support/files.h"
#include "tests/support/catch.h"
#include "tests/support/end_to_end.h"

namespace warpsim::test {
namespace {

namespace fs = std::filesystem;

constexpr int kFailure = 125;
const fs::path kNvcc = NVCC;
const fs::path kLibraries = fs::path(NVIDIA_RUNTIME).parent_path();

constexpr std::string_view kOldProgram = R"(
#include <cstdio>
template <class F> __global__ void each(int* v, F f) { v[threadIdx.x] = f(threadIdx.x); }
int main() {
  int* v;
  int last = 0;
  cudaMalloc(&v, 32 * sizeof(int));
  each<<<1, 32>>>(v, [] __device__(int i) { return i * i; });
  cudaThreadSynchronize();
  cudaMemcpy(&last, v + 31, sizeof last, cudaMemcpyDeviceToHost);
  printf("last %d\n", last);
}
)";

constexpr std::string_view kPlainProgram = R"(
#include <cstdio>
#include <array>
__global__ void square(int* v) { v[threadIdx.x] = threadIdx.x * threadIdx.x; }
extern "C" int last_square() {
  int* v;
  int last = 0;
  cudaMalloc(&v, 32 * sizeof(int));
  square<<<1, 32>>>(v);
  cudaMemcpy(&last, v + 31, sizeof last, cudaMemcpyDeviceToHost);
  cudaFree(v);
  return last;
}
#ifndef LIBRARY
int main() { printf("last %d\n", last_square()); }
#endif
)";

void check_ran(const Result& result) {
  INFO(result.errors);
  CHECK(result.status == 0);
  CHECK_THAT(result.output, has_text("last 961"));
  REQUIRE(result.profile.launches.size() == 1);
  CHECK(result.profile.launches[0].metrics.get(Metric::GlobalStoreSectors) == 4);
}

void check_refused(const Result& result, const std::string& words) {
  CHECK(result.status == kFailure);
  CHECK_THAT(result.prose(), has_text(words));
}

size_t times_in(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

std::string plain_source() { return source_file("plain.cu", kPlainProgram); }

std::string shared_build(Words flags = {}) {
  flags.insert(flags.end(), {"-arch=sm_90", "-cudart", "shared"});
  return built_with_nvcc(plain_source(), flags);
}

void succeed(const Words& words) {
  const Captured done = run_captured({.words = words});
  INFO(done.output << done.errors);
  REQUIRE(done.exit.succeeded());
}

TEST_CASE("old sources compile with a refused architecture, a renamed call and a lambda") {
  const Result result = run({source_file("old.cu", kOldProgram), "-arch=sm_20"});
  check_ran(result);
  CHECK(times_in(result.prose(), "refuses sm_20") == 1);
}

TEST_CASE("a build for a newer GPU, with optimization at link time, is adapted") {
  const Result result =
      run({"--gpu", "t4", plain_source(), "-rdc=true", "-gencode", "arch=compute_90,code=lto_90"});
  check_ran(result);
  CHECK(times_in(result.prose(), "too old for sm_90") == 1);
}

TEST_CASE("a program that brings its own old names keeps them, and one in C gets them") {
  const Result result = run({source_file("ported.cu", R"(
    #include <cstdio>
    #if CUDART_VERSION >= 13000
    inline cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
    #endif
    extern "C" int finish();
    int main() { printf("%d %d\n", cudaThreadSynchronize(), finish()); })"),
                             source_file("finish.c", R"(
    #include <cuda_runtime.h>
    int finish(void) { return cudaThreadExit(); })")});
  INFO(result.errors);
  CHECK(result.output == "0 0\n");
}

TEST_CASE("properties and parameters that CUDA 13 dropped are put back, also under make") {
  const TemporaryFolder folder;
  write_file(folder.file("lab.cu"), R"(
    #include <cstdio>
    int main() {
      struct cudaDeviceProp card;
      int clockRate = 0, *v;
      cudaGetDeviceProperties(&card, 0);
      cudaDeviceGetAttribute(&clockRate, cudaDevAttrClockRate, 0);
      cudaMallocManaged(&v, 64);
      cudaMemAdvise(v, 64, cudaMemAdviseSetReadMostly, 0);
      cudaMemPrefetchAsync(v, 64, 0);
      cudaMemPrefetchAsync(v, 64, cudaCpuDeviceId, NULL);
      printf("%d %d %d %s\n", card.warpSize, card.clockRate == clockRate, card.deviceOverlap,
             cudaGetErrorName(cudaGetLastError()));
    })");
  write_file(folder.file("Makefile"),
             "all:\n\t$(NVCC) -arch=sm_35 -cubin lab.cu\n"
             "\t$(NVCC) lab.cu -o lab -lcudart_static\n\t./lab\n");
  const Result result = run({"make", "-s", "-C", folder.path(), "NVCC=" + kNvcc.string()});
  INFO(result.errors);
  CHECK(result.status == 0);
  CHECK_THAT(result.output, has_text("32 1 1 cudaSuccess\n"));
}

TEST_CASE("Thrust and CUB run with the functors and the standard of CUDA 12") {
  const Result result = run({source_file("functors.cu", R"(
    #include <thrust/functional.h>
    #include <cub/warp/warp_reduce.cuh>
    #include <cstdio>
    struct Times : thrust::binary_function<int, int, int> {
      __device__ result_type operator()(int a, int b) const { return a * b; }
    };
    __global__ void most() {
      __shared__ cub::WarpReduce<int>::TempStorage room;
      const int mine = Times()(thrust::identity<int>()(threadIdx.x), 3);
      const int found = cub::WarpReduce<int>(room).Reduce(mine, cub::Max());
      if (threadIdx.x == 0) printf("%d\n", found);
    }
    int main() {
      most<<<1, 32>>>();
      cudaDeviceSynchronize();
    })"),
                             "-std=c++14"});
  INFO(result.errors);
  CHECK(result.output == "93\n");
}

TEST_CASE("a Makefile that names old architectures and links with g++ runs as it is") {
  const TemporaryFolder folder;
  write_file(folder.file("old.cu"), kOldProgram);
  write_file(folder.file("other.cu"), "__global__ void unused() {}");
  write_file(
      folder.file("Makefile"),
      "test: app\n\t./app\napp: old.o other.o\n\tg++ $^ -o $@ -L" + kLibraries.string() +
          " -lcudart\n%.o: %.cu\n\t" + kNvcc.string() +
          " -O2 -gencode arch=compute_20,code=sm_20 "
          "--generate-code=arch=compute_35,code=[sm_35,compute_35] -Xcompiler -Wall -c $< -o $@\n");
  const Result result = run({"make", "-C", folder.path()});
  check_ran(result);
  CHECK(times_in(result.prose(), "refuses sm_20 and sm_35") == 1);
}

TEST_CASE("a fresh CMake project runs its tests, whatever library path they set") {
  const TemporaryFolder folder;
  write_file(folder.file("plain.cu"), kPlainProgram);
  write_file(folder.file("CMakeLists.txt"),
             "cmake_minimum_required(VERSION 3.24)\nset(CMAKE_CUDA_ARCHITECTURES 35)\nproject(p "
             "CUDA)\nadd_executable(app plain.cu)\nenable_testing()\n"
             "add_test(NAME app COMMAND app)\nset_tests_properties(app PROPERTIES ENVIRONMENT "
             "LD_LIBRARY_PATH=" +
                 kLibraries.string() + ")\n");
  check_ran(run(
      {"sh", "-c",
       R"(cmake -S "$0" -B "$0/b" -DCMAKE_CUDA_COMPILER="$1" && cmake --build "$0/b" && ctest -V --test-dir "$0/b")",
       folder.path(), kNvcc}));
}

TEST_CASE("a CMake project that was configured for the static runtime gets the shared one") {
  const TemporaryFolder folder;
  write_file(folder.file("plain.cu"), kPlainProgram);
  write_file(
      folder.file("CMakeLists.txt"),
      "cmake_minimum_required(VERSION 3.24)\nproject(p CUDA)\nadd_executable(app plain.cu)\n");
  succeed({"cmake", "-S", folder.path(), "-B", folder.file("b"),
           "-DCMAKE_CUDA_COMPILER=" + kNvcc.string()});
  const Result result = run({"sh", "-c", R"(cmake --build "$0" && "$0/app")", folder.file("b")});
  check_ran(result);
  CHECK(times_in(result.prose(), "gave the linker the shared one") == 1);
}

TEST_CASE("g++ links the shared runtime where it is given the static one, by name or by path") {
  const TemporaryFolder folder;
  const std::string object = built_with_nvcc(plain_source(), {"-c"});
  for (const std::string& runtime : Words{"-lcudart_static", kLibraries / "libcudart_static.a"}) {
    check_ran(run({"sh", "-c", R"(g++ "$1" -L"$2" "$3" -o "$0" && "$0")", folder.file("app"),
                   object, kLibraries, runtime}));
  }
}

TEST_CASE("neither an RPATH to NVIDIA's runtime nor AddressSanitizer keeps the simulator out") {
  check_ran(run({shared_build({"-Xlinker", "--disable-new-dtags,-rpath," + kLibraries.string()})}));
  check_ran(run({shared_build({"-Xcompiler", "-fsanitize=address"})}));
}

TEST_CASE("a child that escapes to another runtime is named") {
  const std::string program = shared_build();
  check_refused(run({"env", "-i", program}), file_name(program) + " escaped");
  check_refused(run({"env", "-u", "LD_AUDIT", "sh", "-c", program + " || true"}), "escaped");
  CHECK(run({"env", "-i", "/bin/true"}).status == 0);
}

TEST_CASE("every way to start a child is watched") {
  const TemporaryFolder folder;
  write_file(folder.file("start.c"), R"(
    #include <fcntl.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    extern char** environ;
    int main(int count, char** words) {
      char* child[] = {words[2], NULL};
      if (count > 3) unsetenv("LD_AUDIT");
      switch (words[1][0]) {
        case 'l': return execl(child[0], "child", "word", NULL);
        case 'p': return execlp(child[0], "child", NULL);
        case 'e': return execle(child[0], "child", "word", NULL, environ);
        case 'f': return fexecve(open(child[0], O_RDONLY), child, environ);
        case 's': return system(child[0]);
        default: return pclose(popen(child[0], "w"));
      }
    })");
  succeed({"gcc", folder.file("start.c"), "-o", folder.file("start")});
  for (const char* way : {"l", "p", "e", "f", "s", "o"}) {
    CAPTURE(way);
    check_ran(run({folder.file("start"), way, shared_build()}));
    check_refused(run({folder.file("start"), way, shared_build(), "unwatched"}), "escaped");
  }
}

TEST_CASE("kernels run from a library that is opened, closed and opened again") {
  const std::string library = shared_build({"-DLIBRARY", "-shared", "-Xcompiler", "-fPIC"});
  const std::string opener = source_file("opener.cpp", R"(
    #include <dlfcn.h>
    #include <cstdio>
    int main(int, char** argv) {
      for (int round = 0; round < 2; ++round) {
        void* library = dlopen(argv[1], RTLD_NOW);
        printf("%d\n", reinterpret_cast<int (*)()>(dlsym(library, "last_square"))());
        dlclose(library);
      }
    })");
  const Result result = run({opener, "--", library});
  CHECK(result.output == "961\n961\n");
  CHECK(result.profile.launches.size() == 2);
}

TEST_CASE("separately compiled files are linked, and keep their private names and their lines") {
  constexpr std::string_view kOther = R"(
    #include <cstdio>
    __device__ int offset = 5;
    static __device__ int hidden = 100;
    template <class T> __device__ __noinline__ T twice(T x) { return 2 * x; }
    __device__ int far(int* v) {
      printf("far\n");
      v[40] = 1;
      return twice(hidden++);
    })";
  const std::string other = source_file("other.cu", kOther);
  const Result result = run({source_file("near.cu", R"(
    #include <cstdio>
    extern __device__ int offset;
    static __device__ int hidden = 1000;
    template <class T> __device__ __noinline__ T twice(T x) { return 2 * x; }
    __device__ int far(int*);
    __global__ void kernel(int* v) { printf("near %d\n", far(v) + offset + twice(hidden++)); }
    int main() {
      int* v;
      cudaMalloc(&v, 8);
      kernel<<<1, 1>>>(v);
      cudaDeviceSynchronize();
    })"),
                             other, "-rdc=true"});
  CHECK(result.output == "far\nnear 2205\n");
  const SourceLocation blamed = result.diagnostic(DiagnosticKind::OutOfBounds).location;
  CHECK(blamed.file == other);
  CHECK(blamed.line == line_with(kOther, "v[40]"));
}

TEST_CASE("PTX from Clang runs") {
  const std::optional<std::string> clang = find_on_path("clang++");
  REQUIRE(clang);
  const TemporaryFolder folder;
  write_file(folder.file("k.cu"), R"(
    __attribute__((device, noinline)) int cube(int x) { return x * x * x; }
    extern "C" __attribute__((global)) void cubes(int* v) {
      __attribute__((shared)) int line[4];
      const int i = __nvvm_read_ptx_sreg_tid_x();
      line[i] = cube(i);
      __syncthreads();
      v[i] = line[3 - i];
    })");
  succeed({*clang, "-O2", "-S", "--cuda-device-only", "--cuda-gpu-arch=sm_75", "-nocudainc",
           "-nocudalib", "-Xclang", "-target-feature", "-Xclang", "+ptx70", folder.file("k.cu"),
           "-o", folder.file("k.ptx")});
  const Result result = run({folder.file("k.ptx"), "--grid", "1", "--block", "4", "--arg",
                             "v=int[4]", "--save", "v=" + folder.file("v.bin")});
  INFO(result.errors);
  REQUIRE(result.status == 0);
  const std::array<int, 4> expected = {27, 8, 1, 0};
  CHECK(read_file(folder.file("v.bin")) ==
        std::string(reinterpret_cast<const char*>(expected.data()), sizeof expected));
}

TEST_CASE("what was removed from CUDA gets its remedy") {
  check_refused(run({source_file("reference.cu", "texture<float, 2> image;\nint main() {}")}),
                "cudaCreateTextureObject");
  check_refused(
      run({source_file("shuffle.cu",
                       "__global__ void k(int* v) { *v = __shfl_down(*v, 1); }\nint main() {}")}),
      "__shfl_down_sync");
}

TEST_CASE("the driver answers queries, and NVTX does no harm") {
  const std::string source = source_file("driver.cu", R"(
    #include <cuda.h>
    #include <cuda_profiler_api.h>
    #include <nvtx3/nvToolsExt.h>
    #include <cstdio>
    int main() {
      int count = 0, sms = 0;
      char name[64];
      printf("%d ", cuDeviceGetCount(&count));
      cuInit(0);
      nvtxRangePushA("queries");
      cudaProfilerStart();
      cuDeviceGetCount(&count);
      cuDeviceGetName(name, sizeof name, 1);
      cuDeviceGetAttribute(&sms, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 1);
      nvtxRangePop();
      printf("%d %s %d\n", count, name, sms);
    })");
  const Result result = run({"--gpu-count", "2", source, "-lcuda"});
  CHECK(result.status == 0);
  CHECK(result.output == "3 2 NVIDIA H100 80GB HBM3 132\n");
}

TEST_CASE("a closed library that is not even installed is named") {
  const TemporaryFolder folder;
  write_file(folder.file("library.c"), "int f(void) { return 0; }");
  write_file(folder.file("main.c"), "int f(void); int main(void) { return f(); }");
  succeed({"gcc", "-shared", "-Wl,-soname,libcublas.so.99", folder.file("library.c"), "-o",
           folder.file("stand-in.so")});
  succeed({"gcc", folder.file("main.c"), folder.file("stand-in.so"), "-o", folder.file("app")});
  check_refused(run({folder.file("app")}), "app uses libcublas.so.99");
}

TEST_CASE("a cluster's size can be a kernel's attribute, and a bulk copy's is checked") {
  const Result result = run({source_file("attribute.cu", R"(
    #include <cstdio>
    __global__ void kernel(int* v, int bytes) {
      __shared__ __align__(16) int tile[32];
      if (blockIdx.x == 3) {
        printf("%u of %u\n", __clusterRelativeBlockRank(), __clusterSizeInBlocks());
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                     :: "l"(v), "r"(unsigned(__cvta_generic_to_shared(tile))), "r"(bytes));
      }
    }
    int main() {
      int* v;
      cudaMalloc(&v, 128);
      cudaFuncSetAttribute(kernel, cudaFuncAttributeRequiredClusterWidth, 2);
      kernel<<<4, 1>>>(v, 0);
      printf("%s\n", cudaGetErrorName(cudaGetLastError()));
      cudaFuncSetAttribute(kernel, cudaFuncAttributeRequiredClusterHeight, 1);
      cudaFuncSetAttribute(kernel, cudaFuncAttributeRequiredClusterDepth, 1);
      kernel<<<4, 1>>>(v, 100);
      cudaDeviceSynchronize();
    })")});
  CHECK(result.output == "cudaErrorInvalidClusterSize\n1 of 2\n");
  CHECK_THAT(result.diagnostic(DiagnosticKind::Misaligned).cause, has_text("this one has 100"));
}

TEST_CASE("each GPU has its own memory and variables, and reaches a peer's only when allowed") {
  const std::string source = source_file("peers.cu", R"(
    #include <cstdio>
    __device__ int launches;
    __managed__ int all_launches;
    __global__ void add(int* v) { *v += ++launches; ++all_launches; }
    int main(int argc, char**) {
      int *v[2], value = 10;
      cudaEvent_t done;
      for (int gpu : {1, 0}) cudaSetDevice(gpu), cudaMalloc(&v[gpu], 4);
      cudaEventCreate(&done);
      cudaMemcpy(v[0], &value, 4, cudaMemcpyDefault);
      add<<<1, 1>>>(v[0]);
      add<<<1, 1>>>(v[0]);
      cudaEventRecord(done);
      cudaSetDevice(1);
      cudaStreamWaitEvent(0, done);
      cudaMemcpyPeer(v[1], 1, v[0], 0, 4);
      add<<<1, 1>>>(v[1]);
      if (argc == 1) cudaDeviceEnablePeerAccess(0, 0);
      add<<<1, 1>>>(v[0]);
      printf("%s", cudaGetErrorName(cudaDeviceSynchronize()));
      for (int* one : v) cudaMemcpy(&value, one, 4, cudaMemcpyDefault), printf(" %d", value);
      printf(" %d\n", all_launches);
    })");
  const Result allowed = run({"--gpu-count", "2", source});
  CHECK(allowed.output == "cudaSuccess 15 14 4\n");
  REQUIRE(allowed.profile.launches.size() == 4);
  CHECK(allowed.profile.launches[1].device == 0);
  CHECK(allowed.profile.launches[2].device == 1);

  const Result refused = run({"--gpu-count", "2", source, "--", "without"});
  CHECK_THAT(refused.output, has_text("cudaErrorIllegalAddress"));
  CHECK_THAT(refused.prose(), has_text("cudaDeviceEnablePeerAccess(0, 0)"));
}

TEST_CASE("a closed library that looks for the driver is refused only once it is called") {
  const TemporaryFolder folder;
  write_file(folder.file("library.c"), R"(
    #include <dlfcn.h>
    int create(void) { return dlopen("libcuda.so.1", RTLD_NOW) != 0; }
    int found;
    __attribute__((constructor)) static void start(void) { found = create(); })");
  write_file(folder.file("main.c"), R"(
    #include <dlfcn.h>
    int main(int count, char** words) {
      void* library = dlopen(words[1], RTLD_NOW);
      return count > 2 ? ((int (*)(void))dlsym(library, "create"))() : library == 0;
    })");
  const std::string library = folder.file("libcublasLt.so.99");
  succeed({"gcc", "-shared", "-fPIC", folder.file("library.c"), "-o", library});
  succeed({"gcc", folder.file("main.c"), "-o", folder.file("opens")});
  succeed(
      {"gcc", folder.file("main.c"), "-Wl,--no-as-needed", library, "-o", folder.file("links")});
  for (const char* program : {"opens", "links"}) {
    CHECK(run({folder.file(program), library}).status == 0);
    check_refused(run({folder.file(program), library, "call"}), "uses libcublasLt.so.99");
  }
}

TEST_CASE("a Makefile may link with gcc") {
  const TemporaryFolder folder;
  write_file(folder.file("Makefile"), "test:\n\tnvcc -c " + plain_source() +
                                          " -o plain.o\n\tgcc plain.o -L" + kLibraries.string() +
                                          " -lcudart -o plain\n\t./plain\n");
  check_ran(run({"make", "-C", folder.path()}));
}

std::string in_utf16(std::string_view ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char letter : ascii) {
    bytes += {letter, '\0'};
  }
  return bytes;
}

TEST_CASE("a source in UTF-16 runs and is quoted, and a header in it is named") {
  const TemporaryFolder folder;
  const std::string source = folder.file("wide.cu");
  write_file(folder.file("step.h"), "\xEF\xBB\xBF#define STEP 32\r\n");
  write_file(source, in_utf16("#include \"step.h\"\r\n__global__ void k(int* v) {\r\n"
                              "  v[STEP * threadIdx.x] = 1;\r\n}\r\n"
                              "int main() { int* v; cudaMalloc(&v, 4096); k<<<1, 32>>>(v); }\r\n"));
  CHECK_THAT(run({source}).prose(), has_text("wide.cu:3 v[STEP * threadIdx.x] = 1;"));
  write_file(folder.file("step.h"), in_utf16("#define STEP 32\r\nint other;\r\n"));
  const Result refused = run({source});
  check_refused(refused, "step.h: error: this file is saved as UTF-16");
  CHECK(refused.errors.size() < 1000);
}

TEST_CASE("kernels are one if their code is, and else are told apart by file") {
  const std::string header = source_file("common.cuh", R"(
    namespace {
    __global__ void common(float* v, int n) {
      for (int i = threadIdx.x; i < n; i += 32) v[i] = 0;
    }
    })");
  const std::string first = source_file("first.cu", R"(
    static __global__ void k(float* v) { v[threadIdx.x] = 1; }
    void second(float*);
    int main() {
      float* v;
      cudaMalloc(&v, 4096);
      k<<<1, 32>>>(v), common<<<1, 32>>>(v, 64), second(v);
    })");
  const std::string second = source_file("second.cu", R"(
    __global__ void earlier(float* v) { if (*v > 0) *v = 0; }
    static __global__ void k(float* v) { v[32 * threadIdx.x] = 1; }
    void second(float* v) { k<<<1, 32>>>(v), common<<<1, 32>>>(v, 64); })");
  const std::string program = built_with_nvcc(
      first, {second, "-include", header, "-arch=sm_90", "-cudart", "shared", "-lineinfo"});
  const Result result =
      run({"--require", "global_efficiency_pct >= 90", "--require",
           "k (first.cu): global_efficiency_pct == 100", "sh", "-c", R"("$0"; "$0")", program});
  for (const char* words :
       {"8 launches of 3 kernels", "k (first.cu) <<<1, 32>>>, 2 launches",
        "common <<<1, 32>>>, 4 launches", "second.cu:3", "Budget met: k (first.cu)",
        "k (second.cu): global_efficiency_pct is 12.5"}) {
    CHECK_THAT(result.prose(), has_text(words));
  }
  CHECK_THAT(run({"--profile", "off", program}).prose(), has_text("k (second.cu)"));
}

}  // namespace
}  // namespace warpsim::test
