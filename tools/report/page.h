// Lays text out for a terminal: wrapping, indenting and colour. Everything that is written passes
// through here, which is what keeps control characters out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "tools/report/terminal.h"

namespace warpsim::report {

/// One step of indentation, in columns.
inline constexpr size_t kIndent = 2;

enum class Ink : uint8_t { Plain, Bold, Faint, Place, Warning, Error };

struct Span {
  std::string_view text;
  Ink ink = Ink::Plain;
};

/// `text` with its control characters and broken UTF-8 spelled out, as in "\x1b".
std::string harmless(std::string_view text);
/// The characters in UTF-8 text.
size_t columns_of(std::string_view text);
/// `text`, with "..." in place of what does not fit.
std::string shortened(std::string_view text, size_t columns);
/// `text`, with spaces after it up to `columns`.
std::string padded(std::string_view text, size_t columns);

class Page {
 public:
  explicit Page(const Style& style) : style_(style) {}

  size_t width() const { return style_.width; }
  bool is_terminal() const { return style_.terminal; }

  /// One line, however long.
  void line(size_t indent, std::initializer_list<Span> spans);
  /// Breaks at spaces. The lines after the first start at column `hanging`.
  void prose(size_t indent, size_t hanging, std::initializer_list<Span> spans);
  void prose(size_t indent, std::string_view text, Ink ink = Ink::Plain);
  /// An empty line, unless the page is empty or ends with one.
  void gap();

  const std::string& text() const { return text_; }

 private:
  void put(std::string_view text, Ink ink);

  Style style_;
  std::string text_;
};

}  // namespace warpsim::report
