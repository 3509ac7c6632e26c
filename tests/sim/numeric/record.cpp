// Records what a GPU of compute capability 9.0 gives for every form that ptxas accepts. With ptxas
// on the PATH:
//
//   cmake --build build -t record_arithmetic &&
//     build/tests/sim/numeric/record_arithmetic > tests/sim/numeric/recording.txt
//
// A line is a spelling and the hash of its results or, for an approximate form, some of the results
// themselves. Given a file name, the program also writes every LaneResults there, in the same
// order, which shows the samples behind a hash that differs.
#include <cuda.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>
#include <sstream>
#include <stdexcept>

#include "tests/sim/numeric/form_kernel.h"
#include "tests/sim/numeric/samples.h"

namespace warpsim::numeric::test {
namespace {

struct Assembly {
  bool succeeded;
  std::string messages;
  std::string cubin;
};

std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

Assembly assemble(const std::string& ptx) {
  const auto folder = std::filesystem::temp_directory_path() / fmt::format("forms-{}", getpid());
  std::filesystem::create_directory(folder);
  std::ofstream(folder / "forms.ptx") << ptx;
  const std::string command =
      fmt::format("cd '{}' && ptxas -arch=sm_90 forms.ptx -o cubin 2> log", folder.string());
  // NOLINTNEXTLINE(bugprone-command-processor): no text of the command comes from outside.
  const bool succeeded = std::system(command.c_str()) == 0;
  Assembly assembly{succeeded, contents_of(folder / "log"), contents_of(folder / "cubin")};
  std::filesystem::remove_all(folder);
  return assembly;
}

/// Puts each form on a line of its own, and drops those on the lines that ptxas complains of.
std::vector<Form> accepted(std::vector<Form> forms) {
  std::string ptx = kModuleHead + kernel_head("all");
  const size_t first_line = std::ranges::count(ptx, '\n') + 1;
  for (const Form& form : forms) {
    ptx += statement_of(form);
  }
  std::istringstream messages(assemble(ptx + "}\n").messages);
  for (std::string message; std::getline(messages, message);) {
    size_t line = 0;
    if (std::sscanf(message.c_str(), "ptxas forms.ptx, line %zu;", &line) == 1) {
      forms.at(line - first_line).spelling.clear();
    }
  }
  const size_t dropped =
      std::erase_if(forms, [](const Form& form) { return form.spelling.empty(); });
  // Some checks are made only once the earlier ones pass.
  return dropped == 0 ? forms : accepted(std::move(forms));
}

std::string kernel_name(size_t index) { return fmt::format("form{}", index); }

std::string cubin_of(std::span<const Form> forms) {
  std::string ptx = kModuleHead;
  for (size_t n = 0; n < forms.size(); ++n) {
    ptx += kernel_head(kernel_name(n)) + statement_of(forms[n]) + kernel_tail(forms[n]);
  }
  const Assembly assembly = assemble(ptx);
  if (!assembly.succeeded) {
    throw std::runtime_error("ptxas failed:\n" + assembly.messages);
  }
  return assembly.cubin;
}

void check(CUresult status) {
  if (status != CUDA_SUCCESS) {
    throw std::runtime_error(
        fmt::format("the CUDA driver gave error {}", static_cast<int>(status)));
  }
}

/// Holds the first GPU until the program ends.
class Gpu {
 public:
  Gpu() {
    CUcontext context = nullptr;
    check(cuInit(0));
    check(cuDeviceGet(&device_, 0));
    check(cuDevicePrimaryCtxRetain(&context, device_));
    check(cuCtxSetCurrent(context));
    check(cuMemAlloc(&sources_, kSampleCount * sizeof(LaneSources)));
    check(cuMemAlloc(&results_, kSampleCount * sizeof(LaneResults)));
  }

  std::string name() const {
    std::array<char, 256> text{};
    check(cuDeviceGetName(text.data(), text.size(), device_));
    return text.data();
  }

  void load(const std::string& cubin) { check(cuModuleLoadData(&module_, cubin.data())); }

  std::vector<LaneResults> run(const std::string& kernel, const std::vector<LaneSources>& samples) {
    CUfunction function = nullptr;
    std::array<void*, 2> arguments{&sources_, &results_};
    std::vector<LaneResults> results(kSampleCount);
    check(cuModuleGetFunction(&function, module_, kernel.c_str()));
    check(cuMemcpyHtoD(sources_, samples.data(), kSampleCount * sizeof(LaneSources)));
    check(cuMemsetD8(results_, 0, kSampleCount * sizeof(LaneResults)));
    check(cuLaunchKernel(function, kSampleCount / kBlockSize, 1, 1, kBlockSize, 1, 1, 0, nullptr,
                         arguments.data(), nullptr));
    check(cuMemcpyDtoH(results.data(), results_, kSampleCount * sizeof(LaneResults)));
    return results;
  }

 private:
  CUdevice device_ = 0;
  CUmodule module_ = nullptr;
  CUdeviceptr sources_ = 0;
  CUdeviceptr results_ = 0;
};

void print_line(const Form& form, const std::vector<LaneResults>& results) {
  fmt::print("{}", form.spelling);
  if (form.is_approximate()) {
    for (size_t n = 0; n < kSampleCount; n += kApproximateStride) {
      fmt::print(" {:x}", results[n].first);
    }
  } else {
    fmt::print(" {:x}", hash_of(form, results));
  }
  fmt::print("\n");
}

void record(const char* raw_path) {
  // The time that ptxas takes grows faster than a module's size.
  constexpr size_t kFormsPerModule = 200;
  const std::vector<Form> forms = accepted(candidate_forms());
  fmt::print(stderr, "ptxas accepts {} forms\n", forms.size());
  std::vector<std::string> cubins;
  for (size_t n = 0; n < forms.size(); n += kFormsPerModule) {
    cubins.push_back(
        cubin_of(std::span(forms).subspan(n, std::min(kFormsPerModule, forms.size() - n))));
  }

  Gpu gpu;
  std::ofstream raw(raw_path, std::ios::binary);
  fmt::print("# {}, written by record_arithmetic\n", gpu.name());
  for (size_t n = 0; n < forms.size(); ++n) {
    if (n % kFormsPerModule == 0) {
      gpu.load(cubins[n / kFormsPerModule]);
    }
    const auto results = gpu.run(kernel_name(n % kFormsPerModule), samples_of(forms[n]));
    print_line(forms[n], results);
    raw.write(reinterpret_cast<const char*>(results.data()), kSampleCount * sizeof(LaneResults));
  }
}

}  // namespace
}  // namespace warpsim::numeric::test

int main(int argc, char** argv) {
  try {
    warpsim::numeric::test::record(argc > 1 ? argv[1] : "/dev/null");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "record_arithmetic: %s\n", error.what());
    return 1;
  }
}
