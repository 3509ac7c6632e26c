#include "shared/encoding.h"

#include <algorithm>
#include <cstdint>

namespace warpsim {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::string_view kColourStart = "\x1B[";
constexpr char32_t kHighSurrogate = 0xD800;
constexpr char32_t kLowSurrogate = 0xDC00;
constexpr char32_t kSurrogateMask = 0xFC00;
constexpr char32_t kFirstOfTwoBytes = 0x80;
constexpr char32_t kFirstOfThreeBytes = 0x800;
constexpr char32_t kFirstOfFourBytes = 0x10000;

void append_utf8(std::string& text, char32_t code) {
  if (code < kFirstOfTwoBytes) {
    text += static_cast<char>(code);
    return;
  }
  int more = 1 + (code >= kFirstOfThreeBytes ? 1 : 0) + (code >= kFirstOfFourBytes ? 1 : 0);
  text += static_cast<char>(0xFF80U >> more | code >> (6 * more));
  while (more-- > 0) {
    text += static_cast<char>(0x80U | (code >> (6 * more) & 0x3FU));
  }
}

/// `low` is the offset of the low byte in each unit.
std::string from_utf16(std::string_view bytes, size_t low) {
  const auto unit = [&](size_t at) -> char32_t {
    return static_cast<uint8_t>(bytes[at + low]) | static_cast<uint8_t>(bytes[at + 1 - low]) << 8;
  };
  std::string text;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & kSurrogateMask) == kHighSurrogate && at + 3 < bytes.size() &&
        (unit(at + 2) & kSurrogateMask) == kLowSurrogate) {
      at += 2;
      code = kFirstOfFourBytes + ((code - kHighSurrogate) << 10) + (unit(at) - kLowSurrogate);
    }
    append_utf8(text, code);
  }
  return text;
}

std::string as_utf8(std::string_view bytes) {
  const auto is_wide = [&](size_t low) {
    return bytes.size() >= 4 && bytes[low] != 0 && bytes[1 - low] == 0 && bytes[3 - low] == 0;
  };
  if (bytes.starts_with("\xFF\xFE") || is_wide(0)) {
    return from_utf16(bytes, 0);
  }
  if (bytes.starts_with("\xFE\xFF") || is_wide(1)) {
    return from_utf16(bytes, 1);
  }
  return std::string(bytes);
}

}  // namespace

std::string plain_text(std::string_view bytes) {
  const std::string utf8 = as_utf8(bytes);
  std::string text;
  text.reserve(utf8.size());
  for (std::string_view rest = utf8; !rest.empty();) {
    if (rest.starts_with(kUtf8Mark) && (text.empty() || text.back() == '\n')) {
      rest.remove_prefix(kUtf8Mark.size());  // Files that were joined have several.
    } else if (rest.starts_with(kColourStart)) {
      const size_t last = rest.find_first_not_of("0123456789;", kColourStart.size());
      rest.remove_prefix(std::min(last, rest.size() - 1) + 1);
    } else if (rest.front() == '\r') {
      rest.remove_prefix(std::min(rest.find_first_not_of('\r'), rest.size()));
      text += rest.starts_with('\n') ? "" : "\n";
    } else {
      text += rest.front();
      rest.remove_prefix(1);
    }
  }
  return text;
}

}  // namespace warpsim
