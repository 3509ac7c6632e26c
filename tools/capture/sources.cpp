#include "tools/capture/sources.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>

#include "shared/records/settings.h"
#include "shared/support/cache.h"
#include "shared/support/files.h"

namespace warpsim::capture {
namespace {

namespace fs = std::filesystem;

/// As Python's tempfile names one.
bool is_in_passing_folder(const fs::path& file) {
  const fs::path folder = file.parent_path();
  std::error_code missing;
  return folder.filename().native().starts_with("tmp") &&
         fs::equivalent(folder.parent_path(), fs::temp_directory_path(missing), missing);
}

/// Nothing if the file at `path` will still have it after the run.
std::optional<std::string> text_to_keep(const std::string& path, const Sources& sources) {
  for (const auto& [name, text] : sources) {
    if (path == name || path.ends_with("/" + name)) {
      return try_read_file(path) == text ? std::nullopt : std::optional(text);
    }
  }
  return is_in_passing_folder(path) ? try_read_file(path) : std::nullopt;
}

/// The copy's path, which ends as `path` does. It is `path` where the cache has no room.
std::string keep(const std::string& path, const std::string& text) {
  const std::string name = file_name(path);
  const std::string recipe = "source\n" + name + "\n" + digest(text);
  const Cache cache(settings_of_this_process().cache_folder);
  std::optional<std::string> entry = cache.find(recipe);
  if (!entry && cache.is_writable()) {
    const TemporaryFolder products;
    write_file(products.file(name), text);
    entry = cache.store(recipe, products.path(), {}, {});
  }
  return entry ? *entry + "/" + name : path;
}

}  // namespace

bool asks_for_lines(std::string_view option) {
  constexpr auto kOptions = std::to_array<std::string_view>(
      {"-lineinfo", "--generate-line-info", "-G", "--device-debug", "-g"});
  return std::ranges::count(kOptions, option) != 0;
}

std::string with_kept_sources(std::string ptx, const Sources& sources) {
  constexpr std::string_view kDirective = "\t.file\t";
  for (size_t at = ptx.find(kDirective); at != std::string::npos;
       at = ptx.find(kDirective, at + 1)) {
    const size_t start = ptx.find('"', at) + 1;
    const std::string path = ptx.substr(start, ptx.find('"', start) - start);
    if (const std::optional<std::string> text = text_to_keep(path, sources)) {
      ptx.replace(start, path.size(), keep(path, *text));
    }
  }
  return ptx;
}

}  // namespace warpsim::capture
