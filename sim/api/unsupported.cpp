#include "sim/api/unsupported.h"

#include <optional>
#include <string>

#include "sim/api/call.h"
#include "sim/cuda/mistakes.h"

namespace warpsim::api {
namespace {

/// What a call that is not built belongs to.
std::string family_of(std::string_view function) {
  const auto has = [&](std::string_view part) {
    return function.find(part) != std::string_view::npos;
  };
  if (has("Graphics") || has("GL") || has("VDPAU") || has("External")) {
    return "sharing memory with a graphics API";
  }
  if (has("Ipc") || has("Export") || has("Import")) {
    return "sharing memory between processes";
  }
  if (has("TexRef") || has("SurfRef")) {
    return "texture references, which CUDA 12 removed";
  }
  return has("Mipmap") ? "mipmaps"
         : has("cuda") ? "this call of the runtime"
                       : "this call of the driver";
}

}  // namespace

int fail_unsupported(std::string_view function) {
  for (const std::string_view per_thread : {"_ptsz", "_ptds"}) {
    if (function.ends_with(per_thread)) {
      function.remove_suffix(per_thread.size());
    }
  }
  std::optional<cuda::DriverCall> scope;
  if (function.find("cuda") == std::string_view::npos) {
    scope.emplace(function.data());
  }
  return attempt(
      [&] { cuda::refuse_unsupported(family_of(function) + " (" + std::string(function) + ")"); });
}

}  // namespace warpsim::api
