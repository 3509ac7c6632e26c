#include "tools/capture/calls.h"

#include <dlfcn.h>

#include <cstring>
#include <exception>

namespace warpsim::capture {
namespace {

/// This library's own calls are bound like the program's, and so come back here.
thread_local bool is_answering = false;

}  // namespace

int Call::pass_on() const {
  const uintptr_t* const a = arguments_;
  return status_ ? *status_
                 : status_.emplace(binding_.original(a[0], a[1], a[2], a[3], a[4], a[5]));
}

void* Call::find(std::string_view name) const {
  std::string symbol = binding_.symbol;
  symbol.replace(symbol.find(function()), function().size(), name);
  void* const library = dlopen(binding_.library, RTLD_LAZY | RTLD_NOLOAD);
  void* const address = dlsym(library, symbol.c_str());
  dlclose(library);
  return address;
}

std::string Call::product(const std::string& name, void* handle) const {
  size_t size = 0;
  std::string bytes(call(name + "Size", handle, &size) == kSuccess ? size : 0, '\0');
  return !bytes.empty() && call(name, handle, bytes.data()) == kSuccess ? bytes : "";
}

int Call::answer_with(const std::string& bytes) const {
  auto* const room = argument<void*>(1);
  if (bytes.empty() || room == nullptr) {
    return pass_on();
  }
  if (function().ends_with("Size")) {
    *static_cast<size_t*>(room) = bytes.size();
  } else {
    std::memcpy(room, bytes.data(), bytes.size());
  }
  return kSuccess;
}

// What cannot be captured goes to the program as it is, and loading it says that it lacks PTX.
extern "C" [[gnu::visibility("default")]] int warpsim_compiler_call(const Binding* binding,
                                                                    const uintptr_t* arguments) {
  const Call call(*binding, arguments);
  if (is_answering) {
    return call.pass_on();
  }
  is_answering = true;
  int status = kSuccess;
  try {
    status = call.function().starts_with("nvrtc") ? answer_nvrtc(call) : answer_nvjitlink(call);
  } catch (const std::exception&) {
    status = call.pass_on();
  }
  is_answering = false;
  return status;
}

}  // namespace warpsim::capture
