#include "tools/compile/directives.h"

#include <fmt/core.h>

#include <filesystem>

#include "shared/support/directive.h"
#include "shared/support/files.h"
#include "shared/support/text.h"
#include "tools/compile/build.h"

namespace warpsim::compile {

Directives directives_in(const std::string& source) {
  Directives found;
  std::error_code missing;
  if (!std::filesystem::is_regular_file(source, missing)) {
    return found;
  }
  const std::string text = try_read_file(source, kLargestTextBytes).value_or("");
  std::string_view rest = text;
  for (uint32_t number = 1; !rest.empty(); ++number) {
    const std::optional<Directive> directive = read_directive(take_line(rest));
    const auto keep_first = [&](uint32_t& line) { line = line == 0 ? number : line; };
    if (!directive) {
      continue;
    }
    keep_first(directive->model == DirectiveModel::OpenAcc ? found.openacc : found.openmp);
    if (directive->model == DirectiveModel::OpenMp && directive->starts_kernel()) {
      keep_first(found.openmp_target);
    }
  }
  return found;
}

std::optional<Diagnostic> explain_ignored(const std::string& source, const Directives& directives,
                                          DirectiveFlags flags) {
  const bool is_openacc = directives.openacc != 0;
  if (directives.offload_with(flags) || (!is_openacc && directives.openmp_target == 0)) {
    return std::nullopt;
  }
  const char* flag = is_openacc ? "-fopenacc" : "-fopenmp";
  return Diagnostic{
      .cause = fmt::format("{} has {} directives, but was built without {}, so its loops stay on "
                           "the host.",
                           file_name(source), is_openacc ? "OpenACC" : "OpenMP target", flag),
      .remedy = fmt::format("Add {} to make kernels of them.", flag),
      .location = {std::filesystem::absolute(source),
                   is_openacc ? directives.openacc : directives.openmp_target}};
}

std::vector<Diagnostic> explain_directives(const std::vector<std::string>& inputs,
                                           DirectiveFlags flags) {
  std::vector<Diagnostic> notes;
  SourceLocation host_only;
  bool offloads = false;
  for (const std::string& input : inputs) {
    // gcc cannot build a CUDA source, so its directives are for another compiler.
    if (is_linker_input(input) || input.ends_with(".cu")) {
      continue;
    }
    const Directives directives = directives_in(input);
    offloads = offloads || directives.offload_with(flags);
    if (const std::optional<Diagnostic> note = explain_ignored(input, directives, flags)) {
      notes.push_back(*note);
    } else if (flags.openmp && directives.openmp != 0 && !host_only.known()) {
      host_only = {std::filesystem::absolute(input), directives.openmp};
    }
  }
  if (!offloads && host_only.known()) {
    notes.push_back({.cause = "OpenMP's directives outside a target region use the host's threads.",
                     .remedy = "To put a loop on the GPU, begin its directive with `target teams "
                               "distribute`, and map its arrays.",
                     .location = host_only});
  }
  return notes;
}

}  // namespace warpsim::compile
