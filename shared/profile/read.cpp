#include "shared/profile/read.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "shared/profile/json.h"
#include "shared/text.h"

namespace warpsim {
namespace {

using Json = nlohmann::json;

/// A profile nests 8 deep. Copying and printing JSON recurse, so its depth must have a bound.
constexpr size_t kDeepestNesting = 64;
constexpr const char* kWriteAgain = "Copy the file again, or write it anew with --json.";

[[noreturn]] void refuse(const std::string& cause, const std::string& remedy = kWriteAgain) {
  throw Error(DiagnosticKind::BadInput, cause, remedy);
}

std::string place_of(std::string_view text, size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const size_t line_start = before.rfind('\n') + 1;
  return "line " + std::to_string(std::ranges::count(before, '\n') + 1) + ", column " +
         std::to_string(before.size() - line_start + 1);
}

void require_shallow(std::string_view text, const std::string& name) {
  size_t depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      at += c == '\\' ? 1 : 0;
    } else if ((c == '[' || c == '{') && ++depth > kDeepestNesting) {
      refuse(name + " is nested deeper than any profile, at " + place_of(text, at) +
             ": the limit is " + std::to_string(kDeepestNesting) + ".");
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
}

Json parsed(std::string_view text, const std::string& name) {
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    refuse(error.byte > text.size()
               ? name + " is cut short: its JSON breaks off at " + place_of(text, text.size()) + "."
               : name + " is not valid JSON at " + place_of(text, error.byte - 1) + ".");
  } catch (const Json::out_of_range& error) {
    refuse(name + " has a number that is too large: " + error.what() + ".");
  }
}

void require_format(const Json& json, const std::string& name) {
  const auto format = json.find("format");
  if (format == json.end() || !format->is_number() || *format < 1) {
    refuse(name + " is JSON, but not a profile: it has no \"format\" number.",
           "`warpsim run --json FILE` and `warpsim measure --json FILE` write profiles.");
  }
  if (*format > kProfileFormat) {
    refuse(name + " is a profile of format " + json_line(*format) + ", and this warpsim reads " +
               std::to_string(kProfileFormat) + ".",
           "Use a warpsim as new as the one that wrote it.");
  }
}

}  // namespace

Profile read_profile(std::string_view text, const std::string& name) {
  if (text.size() > kLargestProfileBytes) {
    refuse(name + " is larger than " + byte_size(kLargestProfileBytes) + ".",
           "Profile fewer launches, with --kernel or --launch-count.");
  }
  require_shallow(text, name);
  const Json json = parsed(text, name);
  require_format(json, name);
  try {
    return json.get<Profile>();
  } catch (const DamagedJson& damage) {
    refuse(name + " is a damaged profile: " + (damage.place.empty() ? "it" : damage.place) + " " +
           damage.what() + ".");
  }
}

}  // namespace warpsim
