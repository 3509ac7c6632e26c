#include "sim/api/launching.h"

#include "sim/cuda/mistakes.h"

namespace warpsim::api {
namespace {

/// The names in a list of `extra`, each of which has its value after it. Null ends the list.
constexpr uint64_t kBufferPointer = 1;
constexpr uint64_t kBufferSize = 2;

}  // namespace

Arguments::Arguments(const device::Kernel& kernel, void** pointers, void** extra)
    : pointers_(pointers) {
  if (extra == nullptr || *extra == nullptr) {
    return;
  }
  require(pointers == nullptr);
  const std::byte* buffer = nullptr;
  size_t bytes = 0;
  for (; *extra != nullptr; extra += 2) {
    if (address_of(*extra) == kBufferPointer) {
      buffer = static_cast<const std::byte*>(extra[1]);
    } else {
      require(address_of(*extra) == kBufferSize);
      bytes = out(static_cast<const size_t*>(extra[1]));
    }
  }
  require(buffer != nullptr || bytes == 0);
  unpack(kernel, {buffer, bytes});
}

void Arguments::unpack(const device::Kernel& kernel, std::span<const std::byte> buffer) {
  const ptx::Function& declaration = kernel.declaration();
  if (buffer.size() != declaration.parameter_bytes) {
    cuda::report_argument_bytes(kernel.name(), buffer.size(), declaration.parameter_bytes);
  }
  require(!buffer.empty() || declaration.parameter_bytes == 0);
  if (buffer.size() > declaration.parameter_bytes) {
    throw cuda::Refusal{cuda::Status::LaunchOutOfResources, true};
  }
  buffer_.assign(buffer.begin(), buffer.end());
  buffer_.resize(declaration.parameter_bytes);
  into_buffer_.reserve(declaration.parameters.size());
  for (const ptx::Variable& parameter : declaration.parameters) {
    into_buffer_.push_back(buffer_.data() + parameter.offset);
  }
  pointers_ = into_buffer_.data();
}

}  // namespace warpsim::api
