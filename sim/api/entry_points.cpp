#include "sim/api/entry_points.h"

#include <dlfcn.h>

#include <array>
#include <string>

#include "sim/api/call.h"

namespace warpsim::api {
namespace {

constexpr uint64_t kLegacyStream = 1;
constexpr uint64_t kPerThreadStream = 2;

/// One version of a function: the release that brought it, and its symbol.
struct Version {
  std::string_view name;
  int since;
  const char* symbol;
};

/// A function's versions rise.
constexpr auto kVersions = std::to_array<Version>({
#include "sim/api/driver_versions.inc"
});

void* own_symbol(const std::string& symbol) {
  static void* const library = [] {
    Dl_info own{};
    dladdr(&kVersions, &own);
    return dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  return dlsym(library, symbol.c_str());
}

}  // namespace

EntryPoint entry_point(const char* name, int version, uint64_t flags) {
  require(name != nullptr && flags <= kPerThreadStream && version <= cuda::toolkit_version());
  EntryPoint found;
  std::string symbol;
  for (const Version& one : kVersions) {
    if (one.name == name) {
      symbol = one.since <= version ? one.symbol : symbol;
      found.result = symbol.empty() ? EntryPoint::Result::VersionTooOld : EntryPoint::Result::Found;
    }
  }
  if (symbol.empty()) {
    return found;
  }
  if (flags == kPerThreadStream || (flags != kLegacyStream && null_stream_is_per_thread())) {
    found.address = own_symbol(symbol + "_ptsz");
    found.address = found.address != nullptr ? found.address : own_symbol(symbol + "_ptds");
  }
  found.address = found.address != nullptr ? found.address : own_symbol(symbol);
  return found;
}

}  // namespace warpsim::api
