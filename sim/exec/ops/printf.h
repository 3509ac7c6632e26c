// The formatting of device printf, apart from where its text and arguments come from.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpsim::exec {

class PrintfArguments {
 public:
  virtual ~PrintfArguments() = default;

  /// The next argument, of 4 or 8 bytes.
  virtual uint64_t next(uint32_t bytes) = 0;
  /// The text at a generic address, up to its end or to `longest` characters.
  virtual std::string text_at(uint64_t address, size_t longest) = 0;
};

/// Appends to `output`, and returns how many arguments it took, as device printf does. A conversion
/// that it does not know is copied as it stands.
uint32_t format_printf(std::string_view format, PrintfArguments& arguments, std::string& output);

}  // namespace warpsim::exec
