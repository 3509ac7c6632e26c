#include "sim/api/libraries/call.h"

#include <dlfcn.h>

#include <cstdio>
#include <string>
#include <utility>

namespace warpsim::api {
namespace {

/// Null outside a run of warpsim's.
LibraryHost* find_host() {
  static LibraryHost* const host = [] {
    const auto give = reinterpret_cast<LibraryHost* (*)()>(runtime_function(kLibraryHostSymbol));
    return give != nullptr ? give() : nullptr;
  }();
  return host;
}

LibraryHost& host() {
  require(find_host() != nullptr, Reason::CannotStart, "this library needs `warpsim run`");
  return *find_host();
}

}  // namespace

void* runtime_function(const char* name) {
  // The auditor answers with warpsim's.
  static void* const runtime = dlopen("libcudart.so", RTLD_NOW | RTLD_LOCAL);
  return runtime != nullptr ? dlsym(runtime, name) : nullptr;
}

void report(Diagnostic diagnostic) {
  if (LibraryHost* const host = find_host()) {
    host->report(std::move(diagnostic));
  } else {
    std::fprintf(stderr, "warpsim: %s\n", diagnostic.cause.c_str());
  }
}

void start_device() { require(host().start() == 0, Reason::CannotStart); }

void wait_for_device(const char* function) { host().wait(function); }

bool is_device_memory(uint64_t address) { return host().is_device_memory(address); }

void submit(CUstream_st* stream, device::LibraryCall call, bool waits) {
  require(host().submit(stream, std::move(call), waits) == 0, Reason::CannotRun);
}

Reason reason_of_exception(std::string_view function) noexcept {
  const std::string name(function);
  try {
    throw;
  } catch (const libraries::Refusal& refusal) {
    if (!refusal.why.empty()) {
      report({.cause = name + " did nothing and returned an error: " + refusal.why + "."});
    }
    return refusal.reason;
  } catch (const Error& error) {
    Diagnostic diagnostic = error.diagnostic();
    if (diagnostic.cause.find(name) == std::string::npos) {
      diagnostic.cause += " So " + name + " failed.";
    }
    report(std::move(diagnostic));
    return Reason::NotSupported;
  } catch (const std::exception& error) {
    report({.kind = DiagnosticKind::System, .cause = name + " failed: " + error.what() + "."});
    return Reason::CannotRun;
  }
}

void report_unsupported(const char* function) noexcept {
  try {
    refuse_unsupported(std::string("this library call (") + function + ")");
  } catch (...) {
    reason_of_exception(function);
  }
}

}  // namespace warpsim::api
