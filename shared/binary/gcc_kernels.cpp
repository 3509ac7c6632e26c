#include "shared/binary/gcc_kernels.h"

#include <link.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <span>
#include <sstream>
#include <vector>

#include "shared/support/directive.h"
#include "shared/support/files.h"
#include "shared/support/text.h"

namespace warpsim::binary {
namespace {

/// gcc puts such a comment before each declaration and definition.
constexpr std::string_view kAnyHeading = "\n// BEGIN ";
constexpr std::string_view kFunctionHeading = "// BEGIN FUNCTION DEF: ";
constexpr size_t kNone = std::string_view::npos;

/// What a .loc says, and where in the text.
struct Place {
  size_t offset = 0;
  uint32_t file = 0;
  uint32_t line = 0;
};

size_t start_of(std::string_view function, std::string_view text) {
  const std::string heading = std::string(kFunctionHeading).append(function) + '\n';
  const void* found = memmem(text.data(), text.size(), heading.data(), heading.size());
  return found == nullptr ? kNone : static_cast<const char*>(found) - text.data();
}

/// Those of the function, after those of the parallel regions inside it, which are functions too.
void collect_places(std::string_view function, std::string_view text,
                    std::set<std::string_view>& seen, std::vector<Place>& places) {
  const size_t start = start_of(function, text);
  if (start == kNone || !seen.insert(function).second) {
    return;
  }
  std::string_view body = text.substr(start, text.find('\0', start) - start);
  body = body.substr(0, std::min(body.find(kAnyHeading), body.find("\n.visible .entry")));
  std::vector<Place> own;
  while (!body.empty()) {
    const std::string_view line = trimmed(take_line(body));
    if (line.starts_with(".loc ")) {
      Place place{.offset = static_cast<size_t>(line.data() - text.data())};
      std::istringstream(std::string(line.substr(line.find(' ')))) >> place.file >> place.line;
      own.push_back(place);
    } else if (line.starts_with("mov.") && is_outlined_region(line) && line.ends_with(';')) {
      const std::string_view operand = line.substr(line.find(',') + 1);
      collect_places(trimmed(operand.substr(0, operand.size() - 1)), text, seen, places);
    }
  }
  places.insert(places.end(), own.begin(), own.end());
}

std::string path_of(const Place& place, std::string_view text) {
  const std::string opening = ".file " + std::to_string(place.file) + " \"";
  const size_t start = text.rfind(opening, place.offset);
  if (start == kNone) {
    return {};
  }
  const std::string_view rest = text.substr(start + opening.size());
  return unescaped_path(rest.substr(0, rest.find("\"\n")));
}

/// The lines of the source at which a kernel starts.
std::set<uint32_t> kernel_lines_in(const std::string& path) {
  const std::string source = try_read_file(path, kLargestTextBytes).value_or("");
  std::set<uint32_t> lines;
  std::string_view rest = source;
  for (uint32_t number = 1; !rest.empty(); ++number) {
    const std::optional<Directive> directive = read_directive(take_line(rest));
    if (directive && directive->starts_kernel()) {
      lines.insert(number);
    }
  }
  return lines;
}

/// A region's return usually has its directive's line. Where optimization has left none that has,
/// the source tells. A place of an inlined function lies below no directive, or below another one.
std::string directive_place(const std::vector<Place>& places, std::string_view text) {
  const auto name = [](const std::string& path, uint32_t line) {
    return file_name(path) + ':' + std::to_string(line);
  };
  std::string below;
  std::set<uint32_t> files;
  for (auto last = places.rbegin(); last != places.rend(); ++last) {
    if (!files.insert(last->file).second) {
      continue;
    }
    const std::string path = path_of(*last, text);
    const std::set<uint32_t> lines = kernel_lines_in(path);
    for (auto place = last; place != places.rend(); ++place) {
      const auto after = lines.upper_bound(place->line);
      if (place->file != last->file || after == lines.begin()) {
        continue;
      }
      if (*std::prev(after) == place->line) {
        return name(path, place->line);
      }
      below = below.empty() ? name(path, *std::prev(after)) : below;
    }
  }
  return below.empty() ? name(path_of(places.back(), text), places.back().line) : below;
}

struct Search {
  std::string_view symbol;
  std::optional<std::string> name;
};

int search_file(dl_phdr_info* file, size_t /*size*/, void* state) {
  Search& search = *static_cast<Search*>(state);
  for (const ElfW(Phdr) & segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
    const bool is_constant = segment.p_type == PT_LOAD && (segment.p_flags & (PF_R | PF_W)) == PF_R;
    if (is_constant && !search.name) {
      const auto* bytes = reinterpret_cast<const char*>(file->dlpi_addr + segment.p_vaddr);
      search.name = name_gcc_kernel(search.symbol, {bytes, segment.p_filesz});
    }
  }
  return search.name ? 1 : 0;
}

}  // namespace

std::optional<std::string> name_gcc_kernel(std::string_view symbol, std::string_view text) {
  // An OpenMP kernel only starts the team, which then calls this.
  const std::string region = std::string(symbol) + "$impl";
  const bool is_openmp = start_of(region, text) != kNone;
  std::set<std::string_view> seen;
  std::vector<Place> places;
  collect_places(is_openmp ? region : symbol, text, seen, places);
  if (places.empty()) {
    return std::nullopt;
  }
  return std::string(is_openmp ? kOpenMpKernelPrefix : kOpenAccKernelPrefix) +
         directive_place(places, text);
}

std::string name_kernel_of_process(std::string_view symbol) {
  Search search{symbol};
  if (is_outlined_region(symbol)) {
    dl_iterate_phdr(search_file, &search);
  }
  return search.name ? *search.name : readable_kernel_name(symbol);
}

}  // namespace warpsim::binary
