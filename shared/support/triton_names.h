// Reads the symbols that Triton's kernels have in a run. Triton itself gives every specialization
// the function's bare name, so tools/python/startup/adapt_triton.py adds what tells them apart.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpsim {

struct TritonName {
  std::string function;
  /// As in "fp32, BLOCK=1024".
  std::string specialization;
};

/// Nothing for any other symbol.
std::optional<TritonName> read_triton_name(std::string_view symbol);

}  // namespace warpsim
