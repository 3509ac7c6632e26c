#include "sim/device/toolkit.h"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <regex>
#include <sstream>

#include "shared/binary/image.h"
#include "shared/gpu/stand_in.h"
#include "shared/support/cache.h"
#include "shared/support/diagnostic.h"
#include "shared/support/files.h"
#include "shared/support/process.h"
#include "sim/listing/listing.h"

namespace warpsim::device {
namespace {

constexpr const char* kProduct = "product";

/// What tells one version of a program from another.
std::string identity_of(const std::string& program) {
  std::error_code missing;
  return program + " " + std::to_string(std::filesystem::file_size(program, missing)) + " " +
         std::to_string(
             std::filesystem::last_write_time(program, missing).time_since_epoch().count());
}

/// Runs `words` with a file for each of `inputs`, unless the cache has its standard output.
std::string output_of(const RunSettings& settings, std::vector<std::string> words,
                      const std::vector<std::string_view>& inputs, const std::string& ending) {
  std::string recipe = identity_of(words.front());
  for (const std::string_view input : inputs) {
    recipe += "\n" + digest(input);
  }
  for (const std::string& word : words) {
    recipe += "\n" + word;
  }
  const Cache cache(settings.cache_folder);
  const bool has_cache = !settings.cache_folder.empty();
  if (const std::optional<std::string> entry = has_cache ? cache.find(recipe) : std::nullopt) {
    return read_file(*entry + "/" + kProduct);
  }
  const TemporaryFolder folder;
  for (size_t index = 0; index < inputs.size(); ++index) {
    words.push_back(folder.file("input" + std::to_string(index + 1) + ending));
    write_file(words.back(), inputs[index]);
  }
  Captured run = run_captured(
      {.words = words, .environment = {{"LD_AUDIT", std::nullopt}, {"LD_PRELOAD", std::nullopt}}});
  if (!run.exit.succeeded()) {
    throw Error(DiagnosticKind::Toolchain, run.errors);
  }
  if (has_cache) {
    const TemporaryFolder products;
    write_file(products.file(kProduct), run.output);
    cache.store(recipe, products.path(), {}, {});
  }
  return std::move(run.output);
}

std::string first_line_of(const std::string& text) { return text.substr(0, text.find('\n')); }

/// NVIDIA's device runtime is linked into every program with -rdc. Its calls are answered by ours.
/// A user's file has a call for only one kind of default stream, and the library has both.
bool is_device_runtime(const std::string& ptx) {
  return ptx.find("__cudaCDP2Memset3DAsync(") != std::string::npos &&
         ptx.find("__cudaCDP2Memset3DAsync_ptsz(") != std::string::npos;
}

/// Where ptxas says that it is older than the PTX: that with the version that it knows. A package
/// of Python's brings its own compiler, which writes its version whatever it uses.
std::optional<std::string> with_known_version(std::string ptx, const std::string& errors) {
  static const std::regex kComplaint(
      R"(Unsupported (\.version [0-9.]+); current version is '([0-9.]+)')");
  std::smatch parts;
  const size_t at = std::regex_search(errors, parts, kComplaint) ? ptx.find(parts[1]) : ptx.npos;
  if (at == std::string::npos) {
    return std::nullopt;
  }
  return ptx.replace(at, parts.length(1), ".version " + parts.str(2));
}

/// What a tool holds against its input, as "line 7: Unknown symbol 'x'". Most fatal errors are
/// about the toolkit instead, such as a target that it does not know.
std::optional<std::string> complaint_in(const std::string& errors) {
  static const std::regex kComplaint(
      R"((line [0-9]+)?[; ]*(?:error +: (.*)|fatal +: ((?:Parsing|Unresolved|Missing|Input file).*)))");
  std::smatch parts;
  if (!std::regex_search(errors, parts, kComplaint)) {
    return std::nullopt;
  }
  return parts.str(2) + parts.str(3) + (parts[1].matched ? " (" + parts.str(1) + ")" : "");
}

}  // namespace

Target::Target(const gpu::Gpu& gpu, const RunSettings& settings)
    : own_(gpu.architecture.number()),
      number_(gpu::stand_in_for(own_, settings.toolkit_architectures)) {}

std::string Target::name_for(std::string_view ptx) const {
  const std::string name = "sm_" + std::to_string(number_);
  const bool is_specific = !ptx.empty() && binary::entry_of_ptx(ptx).portability ==
                                               binary::Portability::ArchitectureSpecific;
  return is_specific ? name + "a" : name;
}

const binary::Entry* Target::best_in(const binary::Container& container,
                                     binary::EntryKind kind) const {
  const binary::Entry* own = container.best_for(kind, own_);
  return own != nullptr ? own : container.best_for(kind, number_);
}

std::vector<std::string> Target::ptx_in(const binary::FatBinary& binary) const {
  std::vector<std::string> texts;
  for (const binary::Container& container : binary.files()) {
    if (const binary::Entry* best = best_in(container, binary::EntryKind::Ptx)) {
      texts.push_back(best->unpack());
    }
  }
  std::erase_if(texts, is_device_runtime);
  return texts;
}

std::string assemble(const RunSettings& settings, const std::string& ptx,
                     const std::string& options) {
  std::vector<std::string> words = {settings.ptxas.empty() ? "ptxas" : settings.ptxas, "-o",
                                    "/dev/stdout"};
  std::istringstream given(options);
  words.insert(words.end(), std::istream_iterator<std::string>(given), {});
  if (std::ranges::count(words, "-lineinfo") + std::ranges::count(words, "-g") == 0) {
    words.emplace_back("-lineinfo");
  }
  try {
    return output_of(settings, std::move(words), {ptx}, ".ptx");
  } catch (const Error& error) {
    const std::string& errors = error.diagnostic().cause;
    if (const std::optional<std::string> older = with_known_version(ptx, errors)) {
      return assemble(settings, *older, options);
    }
    if (const std::optional<std::string> complaint = complaint_in(errors)) {
      throw Error(DiagnosticKind::BadInput, "ptxas refuses the program's PTX: " + *complaint + ".",
                  "The line is that of the PTX, which nvcc -ptx writes.");
    }
    throw Error(DiagnosticKind::Toolchain, "ptxas failed: " + first_line_of(errors) + ".");
  }
}

std::string link(const RunSettings& settings, const std::vector<std::string>& cubins,
                 const std::string& target) {
  const std::string nvlink = std::filesystem::path(settings.ptxas).replace_filename("nvlink");
  try {
    return output_of(settings, {nvlink, "-o", "/dev/stdout", "-arch=" + target},
                     {cubins.begin(), cubins.end()}, ".cubin");
  } catch (const Error& error) {
    const std::string& errors = error.diagnostic().cause;
    if (const std::optional<std::string> complaint = complaint_in(errors)) {
      throw Error(DiagnosticKind::BadInput,
                  "nvlink refuses the program's code: " + *complaint + ".");
    }
    throw Error(DiagnosticKind::Toolchain, "nvlink failed: " + first_line_of(errors) + ".");
  }
}

std::string disassemble(const RunSettings& settings, const std::string& cubin) {
  std::vector<std::string> words = {settings.nvdisasm};
  words.insert(words.end(), listing::kNvdisasmOptions.begin(), listing::kNvdisasmOptions.end());
  try {
    return output_of(settings, std::move(words), {cubin}, ".cubin");
  } catch (const Error& error) {
    throw Error(DiagnosticKind::Toolchain,
                "nvdisasm failed: " + first_line_of(error.diagnostic().cause) + ".");
  }
}

}  // namespace warpsim::device
