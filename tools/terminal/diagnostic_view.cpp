// Lays out diagnostics, in the form that compilers use and editors follow.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "shared/support/cache.h"
#include "shared/support/files.h"
#include "shared/support/text.h"
#include "tools/terminal/terminal.h"
#include "tools/terminal/text_writer.h"
#include "tools/terminal/views.h"
#include "tools/words/display.h"
#include "tools/words/places.h"

namespace warpsim::terminal {
namespace {

using namespace words;

constexpr size_t kQuoteIndent = 4;
constexpr size_t kMostDiagnostics = 20;

std::string_view from_working_folder(std::string_view path) {
  std::array<char, PATH_MAX> buffer{};
  if (getcwd(buffer.data(), buffer.size()) == nullptr) {
    return path;
  }
  const std::string folder = std::string(buffer.data()) + '/';
  return path.starts_with(folder) ? path.substr(folder.size()) : path;
}

/// A source that was only a string is kept in the cache, under the name that the program gave it.
std::string shown_path(const std::string& path) {
  const std::string cache = user_cache_folder();
  return !cache.empty() && path.starts_with(cache + '/') ? std::string(file_name(path))
                                                         : std::string(from_working_folder(path));
}

std::string prefix_of(const SourceLocation& location) {
  const std::string file = shown_path(location.file);
  if (!location.known()) {
    return "warpsim: ";
  }
  return location.column == 0 ? fmt::format("{}:{}: ", file, location.line)
                              : fmt::format("{}:{}:{}: ", file, location.line, location.column);
}

/// The lines after a text's first are quoted from a tool or are commands, so they stay as they are.
void put_text(TextWriter& out, size_t indent, Span place, Span label, std::string_view text) {
  const std::string_view first = take_line(text);
  if (out.is_tty()) {
    out.paragraph(indent, kIndent, {place, label, {first}});
  } else {
    out.line(indent, {place, label, {first}});
  }
  while (!text.empty()) {
    out.line(0, {{take_line(text)}});
  }
}

void put_source(TextWriter& out, const Profile& profile, const SourceLocation& location) {
  if (const std::string source = source_line(profile, location); !source.empty()) {
    out.line(kQuoteIndent, {{source}});
  }
}

}  // namespace

void put_diagnostic(TextWriter& out, const Diagnostic& diagnostic, const Profile& profile) {
  constexpr Span kNote{"note: ", TextStyle::Place};
  constexpr Span kError{"error: ", TextStyle::Error};
  put_text(out, 0, {prefix_of(diagnostic.location), TextStyle::Bold},
           diagnostic.kind == DiagnosticKind::Note ? kNote : kError, diagnostic.cause);
  put_source(out, profile, diagnostic.location);
  for (const std::string& text : {circumstances_of(diagnostic), diagnostic.remedy}) {
    if (!text.empty()) {
      put_text(out, kIndent, {}, {}, text);
    }
  }
  for (const Diagnostic::Related& related : diagnostic.related) {
    put_text(out, 0, {prefix_of(related.location), TextStyle::Bold}, kNote, related.text);
    put_source(out, profile, related.location);
  }
}

void put_diagnostics(TextWriter& out, const std::vector<Diagnostic>& diagnostics,
                     const Profile& profile) {
  const size_t shown = std::min(diagnostics.size(), kMostDiagnostics);
  for (const Diagnostic& diagnostic : std::span(diagnostics).first(shown)) {
    out.blank_line();
    put_diagnostic(out, diagnostic, profile);
  }
  if (shown < diagnostics.size()) {
    out.blank_line();
    out.paragraph(0, fmt::format("And {} more, which --json FILE lists.",
                                 with_separators(diagnostics.size() - shown)));
  }
}

std::string render_diagnostic(const Diagnostic& diagnostic, const TerminalInfo& terminal) {
  TextWriter out(terminal);
  put_diagnostic(out, diagnostic, {});
  return out.text();
}

void put_place(TextWriter& out, const SourceLocation& location, const Profile& profile) {
  if (!location.known()) {
    return;
  }
  const std::string place = short_place(location);
  const std::string source = source_line(profile, location);
  const std::string_view space = "   ";
  if (kIndent + columns_of(place) + space.size() + columns_of(source) <= out.width()) {
    out.line(kIndent, {{place, TextStyle::Place}, {space}, {source}});
  } else {
    out.paragraph(kIndent, 3 * kIndent, {{place, TextStyle::Place}, {space}, {source}});
  }
}

}  // namespace warpsim::terminal
