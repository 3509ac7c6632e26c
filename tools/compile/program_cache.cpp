#include "tools/compile/program_cache.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "shared/support/diagnostic.h"
#include "shared/support/text.h"
#include "tools/compile/dependencies.h"
#include "tools/compile/gcc_flags.h"

namespace warpsim::compile {
namespace {

namespace fs = std::filesystem;

constexpr std::array kVariablesThatGccReads = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                               "LIBRARY_PATH"};
constexpr uint64_t kLargestSourceBytes = uint64_t{256} << 20;
constexpr const char* kWarningsFile = "warnings.log";

void require_readable_file(const std::string& input) {
  if (access(input.c_str(), R_OK) == 0) {
    if (!is_linker_input(input)) {
      require_no_larger(input, kLargestSourceBytes, "Load large data from a file at run time.");
    }
    return;
  }
  const std::string reason = std::strerror(errno);
  const fs::path folder = fs::path(input).parent_path();
  std::vector<std::string> neighbours;
  std::error_code ignored;
  for (const auto& file : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    if (is_source_file(file.path().native()) || is_fortran_file(file.path().native())) {
      neighbours.push_back(file.path().filename());
    }
  }
  throw Error(DiagnosticKind::Usage, fmt::format("Cannot read {}: {}.", input, reason),
              did_you_mean(fs::path(input).filename().native(), neighbours));
}

/// Tells one release of a tool from another without running it.
std::string identity_of(const std::string& tool) {
  std::error_code ignored;
  return fmt::format("{} {} {}", fs::canonical(tool, ignored).string(),
                     fs::file_size(tool, ignored),
                     fs::last_write_time(tool, ignored).time_since_epoch().count());
}

}  // namespace

std::string recipe_of(std::vector<std::string> words, const std::vector<std::string>& tools,
                      std::initializer_list<const char*> variables) {
  words.push_back(fs::current_path());
  for (const std::string& tool : tools) {
    words.push_back(identity_of(find_on_path(tool).value_or(tool)));
  }
  for (const char* variable : kVariablesThatGccReads) {
    words.push_back(environment_variable(variable));
  }
  for (const char* variable : variables) {
    words.push_back(environment_variable(variable));
  }

  std::string recipe;
  for (const std::string& word : words) {
    recipe += word;
    recipe += '\0';
  }
  return recipe;
}

void require_readable(const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    require_readable_file(input);
  }
}

Program find_or_make(const BuildRequest& request, const Product& product, const Cache& cache,
                     const Maker& make) {
  if (const std::optional<fs::path> entry = cache.find(product.recipe)) {
    if (access((*entry / product.name).c_str(), product.is_executable ? X_OK : R_OK) == 0) {
      return {*entry / product.name, try_read_file(*entry / kWarningsFile).value_or("")};
    }
    std::error_code ignored;
    fs::remove_all(*entry, ignored);
  }

  if (request.on_compile) {
    request.on_compile();
  }
  const auto began = std::chrono::system_clock::now();
  auto build_folder = std::make_unique<TemporaryFolder>();
  const fs::path products = build_folder->file("products");
  fs::create_directory(products);
  BuildLog log = make(*build_folder, products / product.name);
  write_file(products / kWarningsFile, log.warnings);

  if (cache.is_writable()) {
    std::erase_if(log.files_read,
                  [&](const std::string& file) { return file.starts_with(build_folder->path()); });
    const auto watched = files_to_watch(log.files_read, request.inputs, request.flags);
    if (const std::optional<fs::path> entry =
            cache.store(product.recipe, products, watched, began)) {
      return {*entry / product.name, log.warnings};
    }
  }
  return {products / product.name, log.warnings, std::move(build_folder)};
}

}  // namespace warpsim::compile
