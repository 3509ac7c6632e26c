#include "shared/support/library_paths.h"

#include <algorithm>
#include <array>

namespace warpsim {
namespace {

constexpr auto kSystemPrefixes = std::to_array<std::string_view>(
    {"/usr/include/", "/usr/lib/gcc/", "/usr/local/cuda/", "/usr/local/cuda-", "/opt/cuda/"});

/// A built program names the headers of a toolkit that may have been installed anywhere.
constexpr auto kToolkitMarks = std::to_array<std::string_view>(
    {"/targets/x86_64-linux/", "/targets/sbsa-linux/", "/targets/aarch64-linux/",
     "/bin/../include/", "/bin/..//include/", "/include/cccl/", "/include/crt/", "/include/c++/",
     "/lib/clang/"});

/// gcc's offload compiler links the device's libc, libm and libgomp, which name their sources as
/// they lay where it was built.
constexpr auto kGccLibraryMarks = std::to_array<std::string_view>(
    {"/newlib/lib", "/libgomp/", "/libgcc/", "/libatomic/", "/libgfortran/"});

/// Numba and Triton compile parts of themselves into a kernel. PyCUDA and PyTorch have headers,
/// which conda puts among those of the environment.
constexpr auto kPythonPackageMarks = std::to_array<std::string_view>(
    {"-packages/numba/", "/numba_cuda/numba/cuda/", "-packages/pycuda/", "-packages/triton/",
     "-packages/torch/", "/include/ATen/", "/include/c10/", "/include/torch/"});

/// The last is of the modules in tools/python/startup.
constexpr auto kInstalledPythonMarks =
    std::to_array<std::string_view>({"/lib/python3", "/lib64/python3", "/site-packages/",
                                     "/dist-packages/", "<frozen ", "/python/_warpsim_"});

template <class Marks>
bool holds_any(std::string_view path, const Marks& marks) {
  return std::ranges::any_of(
      marks, [&](std::string_view mark) { return path.find(mark) != std::string_view::npos; });
}

bool is_under(std::string_view path, std::string_view folder) {
  return !folder.empty() && path.starts_with(folder) &&
         (folder.ends_with('/') || path.substr(folder.size()).starts_with('/'));
}

}  // namespace

bool is_library_path(std::string_view path, const std::vector<std::string>& folders) {
  const auto starts = [&](std::string_view prefix) { return path.starts_with(prefix); };
  const auto is_in = [&](std::string_view folder) { return is_under(path, folder); };
  return std::ranges::any_of(kSystemPrefixes, starts) || holds_any(path, kToolkitMarks) ||
         holds_any(path, kGccLibraryMarks) || holds_any(path, kPythonPackageMarks) ||
         std::ranges::any_of(folders, is_in);
}

bool is_installed_python_path(std::string_view path) {
  return holds_any(path, kInstalledPythonMarks);
}

}  // namespace warpsim
