#include "tools/page/html.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <string_view>

#include "shared/profile/json.h"

namespace warpsim::page {
namespace {

struct WebFile {
  std::string_view name;
  std::string_view text;
};

constexpr auto kFrame = std::to_array<WebFile>({
#include "frame.inc"
});
constexpr auto kStyles = std::to_array<WebFile>({
#include "styles.inc"
});
constexpr auto kModules = std::to_array<WebFile>({
#include "modules.inc"
});

/// Inside a script element, only a "<" can end the element or begin a comment. JSON has one only
/// in a string, where it can be escaped.
std::string script_text(const nlohmann::json& json) {
  std::string text;
  for (const char letter : json_line(json)) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

/// The last line gives the module its name in a browser's debugger.
std::string url_of(const WebFile& module) {
  constexpr std::string_view kReserved = "%#?";
  std::string url = "data:text/javascript,";
  for (const char letter : fmt::format("{}//# sourceURL={}", module.text, module.name)) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < ' ' || byte > '~' || kReserved.find(letter) != std::string_view::npos) {
      url += fmt::format("%{:02X}", byte);
    } else {
      url += letter;
    }
  }
  return url;
}

/// Lets the modules import each other as they do on disk, so that they need no bundler.
nlohmann::json import_map() {
  nlohmann::json map;
  for (const WebFile& module : kModules) {
    map["imports"][fmt::format("#page/{}", module.name)] = url_of(module);
  }
  return map;
}

/// The theme comes first, so that the others can override it.
std::string styles() {
  std::string text;
  for (const WebFile& sheet : kStyles) {
    text.insert(sheet.name == "theme.css" ? 0 : text.size(), sheet.text);
  }
  return text;
}

}  // namespace

std::string html_of(const nlohmann::json& data) {
  std::string html;
  std::string_view rest = kFrame.front().text;
  // Only the frame is searched for slots, never what was put into one.
  const auto fill = [&](std::string_view slot, const std::string& text) {
    const size_t start = rest.find(slot);
    html.append(rest.substr(0, start)).append(text);
    rest.remove_prefix(start + slot.size());
  };
  fill("{{styles}}", styles());
  fill("{{modules}}", script_text(import_map()));
  fill("{{report}}", script_text(data));
  return html.append(rest);
}

}  // namespace warpsim::page
