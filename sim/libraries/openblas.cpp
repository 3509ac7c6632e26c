#include "sim/libraries/openblas.h"

#include <dlfcn.h>

#include <string>
#include <tuple>

#include "sim/libraries/refusal.h"

namespace warpsim::libraries {
namespace {

void* openblas() {
  static void* const library = [] {
    void* const built_with = dlopen(WARPSIM_OPENBLAS, RTLD_NOW | RTLD_LOCAL);
    return built_with != nullptr ? built_with : dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
  }();
  if (library == nullptr) {
    throw Error(DiagnosticKind::Toolchain,
                "warpsim computes cuBLAS's calls with OpenBLAS, which is not installed.",
                "Install it: sudo apt-get install libopenblas0");
  }
  return library;
}

char letter_of(Type type) {
  const bool is_double = real_of(type) == Type::F64;
  return is_complex(type) ? (is_double ? 'z' : 'c') : (is_double ? 'd' : 's');
}

}  // namespace

BlasRoutine::BlasRoutine(std::string_view stem, Type type) {
  const std::string name = letter_of(type) + std::string(stem);
  function_ = dlsym(openblas(), (name + "_").c_str());
  if (function_ == nullptr) {
    refuse_unsupported("this call with an OpenBLAS that lacks " + name);
  }
}

/// A routine with fewer parameters does not look at the rest.
void BlasRoutine::operator()(const Addresses& arguments) const {
  std::apply(
      [this](auto... all) { reinterpret_cast<void (*)(decltype(all)...)>(function_)(all...); },
      arguments);
}

int32_t blas_integer(int64_t number) {
  if (number != static_cast<int32_t>(number)) {
    refuse_unsupported("a dimension of more than 31 bits in cuBLAS");
  }
  return static_cast<int32_t>(number);
}

}  // namespace warpsim::libraries
