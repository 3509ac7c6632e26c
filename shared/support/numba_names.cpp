#include "shared/support/numba_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>
#include <vector>

namespace warpsim {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kLocalScope = "_3clocals_3e";
constexpr std::string_view kDigits = "0123456789";
constexpr unsigned kDeepestType = 32;
constexpr unsigned kMostDimensions = 64;

constexpr auto kScalars =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"v", "none"},
                                                                  {"b", "boolean"},
                                                                  {"h", "uint8"},
                                                                  {"a", "int8"},
                                                                  {"t", "uint16"},
                                                                  {"s", "int16"},
                                                                  {"j", "uint32"},
                                                                  {"i", "int32"},
                                                                  {"y", "uint64"},
                                                                  {"x", "int64"},
                                                                  {"Dh", "float16"},
                                                                  {"f", "float32"},
                                                                  {"d", "float64"}});

bool take(std::string_view& text, std::string_view start) {
  const bool found = text.starts_with(start);
  text.remove_prefix(found ? start.size() : 0);
  return found;
}

/// A length, and that many characters.
std::optional<std::string_view> take_name(std::string_view& text) {
  size_t length = 0;
  const char* start = std::from_chars(text.data(), text.data() + text.size(), length).ptr;
  const std::string_view rest = text.substr(start - text.data());
  if (length == 0 || length > rest.size()) {
    return std::nullopt;
  }
  text = rest.substr(length);
  return rest.substr(0, length);
}

/// The byte that an escape such as "_3c" at the start of the text stands for.
std::optional<uint8_t> escaped_byte(std::string_view text) {
  uint8_t byte = 0;
  if (text.size() < 3 || text[0] != '_' ||
      std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr != text.data() + 3) {
    return std::nullopt;
  }
  return byte;
}

/// The letter of two to four bytes that the escapes at the start of the text spell in UTF-8.
std::string escaped_letter(std::string_view text) {
  const uint8_t lead = escaped_byte(text).value_or(0);
  if (lead < 0xc2 || lead > 0xf4) {
    return {};
  }
  const size_t length = 2 + (lead >= 0xe0 ? 1 : 0) + (lead >= 0xf0 ? 1 : 0);
  std::string letter(1, static_cast<char>(lead));
  while (letter.size() < length) {
    const uint8_t next = escaped_byte(text.substr(3 * letter.size())).value_or(0);
    if ((next & 0xc0) != 0x80) {
      return {};
    }
    letter += static_cast<char>(next);
  }
  return letter;
}

/// An underscore is not escaped itself, so "_2d" in "blur_2d" is no escape. Only what a Python
/// name can hold is taken for one.
std::string unescaped_name(std::string_view name) {
  if (name == "_3clambda_3e") {
    return "lambda";
  }
  std::string text;
  while (!name.empty()) {
    const std::string letter = escaped_letter(name);
    text += letter.empty() ? name.substr(0, 1) : letter;
    name.remove_prefix(letter.empty() ? 1 : 3 * letter.size());
  }
  return text;
}

/// An array's arguments are its element, its dimensions and its layout, and then its flags.
std::optional<std::string> array_type(const Words& arguments) {
  unsigned dimensions = 0;
  if (arguments.size() >= 3) {
    std::from_chars(arguments[1].data(), arguments[1].data() + arguments[1].size(), dimensions);
  }
  if (dimensions == 0 || dimensions > kMostDimensions) {
    return std::nullopt;
  }
  Words slices(dimensions, ":");
  if (arguments[2] != "A") {
    (arguments[2] == "F" ? slices.front() : slices.back()) = "::1";
  }
  return fmt::format("{}[{}]", arguments[0], fmt::join(slices, ", "));
}

std::optional<std::string> take_type(std::string_view& text, unsigned depth) {
  for (const auto& [code, name] : kScalars) {
    if (take(text, code)) {
      return std::string(name);
    }
  }
  if (take(text, "Li")) {
    const std::string_view number = text.substr(0, text.find('E'));
    text.remove_prefix(number.size());
    return take(text, "E") ? std::optional(std::string(number)) : std::nullopt;
  }
  const std::optional<std::string_view> name = take_name(text);
  if (!name || depth > kDeepestType) {
    return std::nullopt;
  }
  if (!take(text, "I")) {
    return std::string(*name);
  }
  Words arguments;
  while (!take(text, "E")) {
    const std::optional<std::string> argument = take_type(text, depth + 1);
    if (!argument) {
      return std::nullopt;
    }
    arguments.push_back(*argument);
  }
  const std::optional<std::string> array = name == "Array" ? array_type(arguments) : std::nullopt;
  return array.value_or(fmt::format("{}({})", *name, fmt::join(arguments, ", ")));
}

std::string parameters_of(std::string_view text) {
  Words types;
  while (!text.empty()) {
    const std::string_view rest = text;
    const std::optional<std::string> type = take_type(text, 0);
    // What cannot be read still tells two specializations apart.
    types.push_back(type.value_or(std::string(rest)));
    text = type ? text : std::string_view();
  }
  return fmt::format("{}", fmt::join(types, ", "));
}

/// Each function has the tag "v" with a serial number, and then one with the compiler's options.
bool take_tags(std::string_view& text) {
  std::vector<std::string_view> tags;
  while (take(text, "B")) {
    tags.push_back(take_name(text).value_or(""));
  }
  return tags.size() >= 2 && tags[0].size() >= 2 && tags[0][0] == 'v' &&
         tags[0].find_first_not_of(kDigits, 1) == std::string_view::npos;
}

}  // namespace

std::optional<NumbaName> read_numba_name(std::string_view symbol) {
  if (!take(symbol, "_ZN")) {
    return std::nullopt;
  }
  Words functions;
  std::string_view last;
  while (const std::optional<std::string_view> name = take_name(symbol)) {
    if (name == kLocalScope) {
      functions.push_back(unescaped_name(last));
    }
    last = *name;
  }
  if (last.empty() || !take_tags(symbol) || !take(symbol, "E")) {
    return std::nullopt;
  }
  functions.push_back(unescaped_name(last));
  return NumbaName{fmt::format("{}", fmt::join(functions, ".")), parameters_of(symbol)};
}

}  // namespace warpsim
