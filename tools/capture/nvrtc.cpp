// NVRTC compiles with line information, whose sources stay readable, and its cubins get their PTX.
#include <algorithm>
#include <vector>

#include "shared/binary/image.h"
#include "shared/support/cache.h"
#include "tools/capture/calls.h"
#include "tools/capture/sources.h"

namespace warpsim::capture {
namespace {

struct Program {
  Sources sources;
  /// With its final zero.
  std::string ptx;
  std::string cubin;
};
using Programs = ByHandle<Program>;

int create(const Call& call) {
  const int status = call.pass_on();
  if (status != kSuccess) {
    return status;
  }
  const auto* const name = call.argument<const char*>(2);
  Sources sources{
      {name != nullptr && *name != '\0' ? name : "default_program", call.argument<const char*>(1)}};
  for (int header = 0; header < call.argument<int>(3); ++header) {
    sources.emplace(call.argument<const char**>(5)[header], call.argument<const char**>(4)[header]);
  }
  *Programs::at(*call.argument<void**>(0)) = {std::move(sources)};
  return status;
}

int compile(const Call& call) {
  void* const handle = call.argument<void*>(0);
  const auto count = call.argument<int>(1);
  const auto* const given = call.argument<const char**>(2);
  if (count < 0 || (count > 0 && given == nullptr)) {
    return call.pass_on();
  }
  std::vector<const char*> options(given, given + count);
  if (std::ranges::none_of(options, asks_for_lines)) {
    options.push_back("-lineinfo");
  }
  const int status = call.pass_on_with(handle, static_cast<int>(options.size()), options.data());

  const std::shared_ptr<Program> program = Programs::at(handle);
  if (const std::string code = call.product("nvrtcGetLTOIR", handle); !code.empty()) {
    compiled_sources().with([&](auto& all) { all[digest(code)] = program->sources; });
  }
  // For link-time optimization there is neither, and a text of only its zero.
  const std::string text = call.product("nvrtcGetPTX", handle);
  const std::string ptx = with_kept_sources(text.substr(0, text.find('\0')), program->sources);
  const std::string cubin = call.product("nvrtcGetCUBIN", handle);
  program->ptx = ptx.empty() ? "" : ptx + '\0';
  program->cubin = ptx.empty() || cubin.empty() ? "" : binary::with_ptx(cubin, {ptx});
  return status;
}

}  // namespace

Guarded<std::map<std::string, Sources>>& compiled_sources() {
  static auto* const sources = new Guarded<std::map<std::string, Sources>>;
  return *sources;
}

int answer_nvrtc(const Call& call) {
  const std::string_view function = call.function();
  if (function == "nvrtcCreateProgram") {
    return create(call);
  }
  if (function == "nvrtcCompileProgram") {
    return compile(call);
  }
  if (function == "nvrtcDestroyProgram") {
    void** const handle = call.argument<void**>(0);
    Programs::forget(handle != nullptr ? *handle : nullptr);
    return call.pass_on();
  }
  const std::shared_ptr<Program> program = Programs::at(call.argument<void*>(0));
  return call.answer_with(function.starts_with("nvrtcGetPTX") ? program->ptx : program->cubin);
}

}  // namespace warpsim::capture
