#include "sim/lower/origins.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "shared/support/library_paths.h"

namespace warpsim::lower {
namespace {

/// A project may have its own copy of these.
constexpr auto kAlgorithmMarks = std::to_array<std::string_view>(
    {"/cub/agent/", "/cub/block/", "/cub/detail/", "/cub/device/", "/cub/thread/", "/cub/util_",
     "/cub/warp/", "/thrust/detail/", "/thrust/system/", "/cuda/std/__algorithm/",
     "/cuda/std/__functional/", "/cuda/std/__utility/"});

bool has_algorithms(std::string_view path) {
  return std::ranges::any_of(kAlgorithmMarks, [&](std::string_view mark) {
    return path.find(mark) != std::string_view::npos;
  });
}

std::string on_one_line(std::string_view text) {
  std::string line;
  line.reserve(text.size() + 1);
  bool after_blank = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) == "//") {
      i = std::min(text.find('\n', i), text.size());
      after_blank = true;
    } else if (text[i] <= ' ') {
      after_blank = true;
    } else {
      line.append(after_blank ? 1 : 0, ' ');
      line += text[i];
      after_blank = false;
    }
  }
  return line + ';';
}

}  // namespace

std::optional<OriginFinder::File> OriginFinder::file_numbered(uint32_t number) {
  const std::string_view path = module_.file(number);
  if (path.empty()) {
    return std::nullopt;
  }
  const auto [entry, is_new] = by_number_.try_emplace(number);
  if (is_new) {
    entry->second = {static_cast<uint32_t>(files_.size()), is_library_path(path, library_folders_),
                     has_algorithms(path)};
    files_.emplace_back(path);
  }
  return entry->second;
}

std::vector<isa::Origin> OriginFinder::blame_lines(const ptx::Body& body) {
  std::vector<isa::Origin> blamed;
  blamed.reserve(body.lines.size());
  for (const ptx::SourceLine& line : body.lines) {
    const std::optional<File> file = file_numbered(line.file);
    if (!file) {
      blamed.emplace_back();
    } else if (file->is_library && line.inlined_at && !blamed[*line.inlined_at].in_library) {
      blamed.push_back(blamed[*line.inlined_at]);
    } else {
      blamed.push_back({file->index, line.line, line.column, file->is_library});
    }
    blamed.back().in_algorithm = (file && file->has_algorithms) ||
                                 (line.inlined_at && blamed[*line.inlined_at].in_algorithm);
  }
  return blamed;
}

std::vector<isa::Origin> OriginFinder::origins_of(const ptx::Function& function,
                                                  const ptx::Body& body) {
  const std::vector<isa::Origin> blamed = blame_lines(body);
  // Under -G, nothing tells where a header was inlined. In a function of the user's, it was at the
  // latest line of the user's.
  const bool is_users = !blamed.empty() && blames_user(blamed.front());
  std::vector<isa::Origin> origins;
  origins.reserve(body.instructions.size() + 1);
  isa::Origin current{.in_library = !blamed.empty() && blamed.front().in_library,
                      .in_algorithm = !blamed.empty() && blamed.front().in_algorithm,
                      .ptx_line = function.position.line};
  size_t lines_seen = 0;
  for (const ptx::Instruction& instruction : body.instructions) {
    for (; instruction.line && lines_seen <= *instruction.line; ++lines_seen) {
      const isa::Origin& next = blamed[lines_seen];
      if (next.line != 0 && !(is_users && next.in_library)) {
        current = next;
      }
      current.in_algorithm = next.line != 0 ? next.in_algorithm : current.in_algorithm;
    }
    current.ptx_line = instruction.position.line;
    origins.push_back(current);
    origins.back().ptx = on_one_line(instruction.text);
  }
  origins.push_back(current);
  return origins;
}

}  // namespace warpsim::lower
