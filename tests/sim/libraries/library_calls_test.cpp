// Library calls as a user meets them: in the profile, under `check`, and in a build.
#include <string>

#include "shared/profile/read.h"
#include "shared/support/files.h"
#include "tests/support/catch.h"
#include "tests/support/end_to_end.h"

namespace warpsim {
namespace {

using Catch::Contains;

constexpr std::string_view kScenes = R"(
#include <cublas_v2.h>
#include <dlfcn.h>
#include <cstdio>
#include <string>
__global__ void fill(float* v) { v[threadIdx.x] = 2; }
__global__ void branch(float* v) { if (v[threadIdx.x] > 0) printf("."); }
struct Range { void* address; size_t bytes, use; float* host; };
int main(int, char** words) {
  const std::string scene = words[1];
  float *a, *c, *pinned, host[64] = {}, one = 1, zero = 0;
  cudaMalloc(&a, 256);
  cudaMalloc(&c, 256);
  cudaMallocHost(&pinned, 256);
  pinned[0] = 0;
  cublasHandle_t blas;
  cublasCreate(&blas);
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  const auto N = CUBLAS_OP_N;
  fill<<<1, 64>>>(a);
  if (scene == "right" || scene == "race" || scene == "unwaited") {
    cublasSetStream(blas, scene == "race" ? stream : nullptr);
    cublasSgemm(blas, N, N, 8, 8, 8, &one, a, 8, a, 8, &zero, c, 8);
    if (scene != "race") branch<<<1, 1>>>(c);
  }
  if (scene == "unwaited") {
    cublasScopy(blas, 64, c, 1, pinned, 1);
    printf("%g", pinned[0]);
  }
  if (scene == "long") cublasSaxpy(blas, 33, &one, a, 2, c, 1);
  if (scene == "batch") cublasSgemmStridedBatched(blas, N, N, 4, 4, 4, &one, a, 4, 0, a, 4, 0, &zero, c, 4, 16, 5);
  if (scene == "scalar") cublasSdot(blas, 64, a, 1, a, 1, c);
  if (scene == "zero") {
    cublasStrsm(blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, N, CUBLAS_DIAG_UNIT, 8, 8, &zero, nullptr, 8, a, 8);
    cudaMemcpy(host, a, 256, cudaMemcpyDefault);
    printf("%g ", host[63]);
  }
  if (scene == "host") cublasSscal(blas, 64, &one, host, 1);
  if (scene == "freed") { cudaFree(c); cublasScopy(blas, 64, a, 1, c, 1); c = nullptr; }
  if (scene == "unbuilt") printf("%d ", cublasStrttp(blas, CUBLAS_FILL_MODE_LOWER, 4, a, 4, c));
  if (scene == "idle") printf("%d ", dlopen("libopenblas.so.0", RTLD_NOW | RTLD_NOLOAD) != nullptr);
  if (scene == "own") {
    Range ranges[] = {{a, 256, 1}, {c, 4, 2}};
    reinterpret_cast<int (*)(const char*, cudaStream_t, double, int, Range*, size_t)>(
        dlsym(RTLD_DEFAULT, "warpsimLibraryCall"))("own::sum", nullptr, 1, 0, ranges, 2);
    ranges[1].host[0] = ranges[0].host[0] + ranges[0].host[63];
    cudaMemcpyAsync(pinned, c, 4, cudaMemcpyDefault, stream);
    cudaStreamSynchronize(stream);
    printf("%g ", pinned[0]);
  }
  printf("%d", cudaDeviceSynchronize());
  cudaFree(a);
  cudaFree(c);
  cudaFreeHost(pinned);
})";

test::Result play(const std::string& command, const std::string& scene, test::Words options = {}) {
  const TemporaryFolder folder;
  options.insert(options.begin(), {command, "--json", folder.file("profile.json")});
  options.insert(options.end(), {test::source_file("scenes.cu", kScenes), "-lcublas", "--", scene});
  test::Result result = test::invoke(options);
  INFO(result.errors);
  result.profile = read_profile(read_file(folder.file("profile.json")), "profile.json");
  return result;
}

TEST_CASE("a library call stands between its kernels in every view, without counters") {
  const TemporaryFolder folder;
  const test::Result result =
      play("run", "right",
           {"--html", folder.file("page.html"), "--timeline", folder.file("trace.json")});
  REQUIRE(result.profile.library_calls.size() == 1);
  const LibraryCallRecord& call = result.profile.library_calls.front();
  CHECK(call.name == "cublasSgemm");
  CHECK(call.flops == 2 * 8 * 8 * 8);
  CHECK(call.read_bytes == 2 * 256);
  CHECK(call.written_bytes == 256);
  const TimeSpan time = call.time.value_or(TimeSpan{});
  CHECK(result.launch("fill").start_ns < time.start_ns);
  CHECK(result.launch("branch").start_ns >= time.end_ns());
  CHECK_THAT(result.prose(), Contains("cublasSgemm: 1 call, ~") && Contains("have no counters"));
  CHECK_THAT(read_file(folder.file("page.html")), Contains("cublasSgemm: 1 call"));
  CHECK_THAT(read_file(folder.file("trace.json")), Contains("cublasSgemm (estimated)"));
}

TEST_CASE("check takes what a library call wrote as set") {
  const test::Result result = play("check", "right");
  CHECK(result.output == ".0");
  CHECK(result.profile.findings.empty());
}

TEST_CASE("a library call races with a kernel in another stream") {
  const Diagnostic race = play("check", "race").diagnostic(DiagnosticKind::Race);
  CHECK_THAT(race.cause, Contains("cublasSgemm"));
  CHECK(race.location.line == test::line_with(kScenes, "void fill"));
  CHECK(race.related.at(0).location.line == test::line_with(kScenes, "cublasSgemm(blas"));
}

TEST_CASE("under check, a host that does not wait finds no results of a library call") {
  CHECK(play("check", "unwaited").output.starts_with("0"));
}

TEST_CASE("an operand outside its allocation is a finding at the call") {
  const Diagnostic overrun = play("run", "long").diagnostic(DiagnosticKind::OutOfBounds);
  CHECK_THAT(overrun.cause, Contains("cublasSaxpy reads x") && Contains("260 bytes"));
  CHECK(overrun.location.line == test::line_with(kScenes, "cublasSaxpy"));
  CHECK_THAT(play("run", "batch").diagnostic(DiagnosticKind::OutOfBounds).cause,
             Contains("320 bytes"));
  CHECK_THAT(play("run", "freed").diagnostic(DiagnosticKind::UseAfterFree).cause,
             Contains("writes y"));
}

TEST_CASE("the host's memory as an operand is an illegal address") {
  const test::Result result = play("run", "host");
  CHECK_THAT(result.diagnostic(DiagnosticKind::InvalidPointer).cause, Contains("cublasSscal"));
  CHECK(result.output == "700");
}

TEST_CASE("device memory as a scalar of the host's names the pointer mode") {
  const Diagnostic finding = play("run", "scalar").diagnostic(DiagnosticKind::HostAccess);
  CHECK_THAT(finding.remedy, Contains("cublasSetPointerMode"));
  CHECK(finding.location.line == test::line_with(kScenes, "cublasSdot"));
}

TEST_CASE("with an alpha of 0 the factors may be null") {
  CHECK(play("run", "zero").output == "0 0");
}

TEST_CASE("a routine that is not built fails under its name") {
  const test::Result result = play("run", "unbuilt");
  CHECK(result.output == "15 0");
  CHECK_THAT(result.diagnostic(DiagnosticKind::Unsupported).cause, Contains("cublasStrttp"));
}

TEST_CASE("a program that computes nothing with cuBLAS does not load OpenBLAS") {
  CHECK(play("run", "idle").output == "0 0");
}

TEST_CASE("a caller may compute a library call by itself, which is no wait") {
  const test::Result result = play("check", "own");
  CHECK(result.output == "4 0");
  CHECK(result.profile.library_calls.at(0).name == "own::sum");
  CHECK_THAT(result.diagnostic(DiagnosticKind::Race).cause, Contains("own::sum"));
}

TEST_CASE("a build that is given only NVIDIA's headers links warpsim's library") {
  const TemporaryFolder folder;
  write_file(folder.file("app.c"), R"(
    #include <cublas_v2.h>
    int main(void) { cublasHandle_t blas; return cublasCreate(&blas); })");
  write_file(folder.file("Makefile"),
             "test:\n\tgcc -I" INCLUDES " app.c -lcublas -o app\n\t./app\n");
  const test::Result result = test::run({"make", "-C", folder.path()});
  INFO(result.errors);
  CHECK(result.status == 0);
}

}  // namespace
}  // namespace warpsim
