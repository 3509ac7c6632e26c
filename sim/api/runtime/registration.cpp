// The calls by which nvcc's start-up code announces a program's device code.
#include "shared/support/exit_status.h"
#include "sim/api/call.h"

using namespace warpsim;
using namespace warpsim::api;
using cuda::Libraries;

namespace {

cuda::LibraryHandle binary_of(void** handle) { return cuda::LibraryHandle{address_of(handle)}; }

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)

WARPSIM_EXPORT void** __cudaRegisterFatBinary(void* wrapper) {
  return ApiHandle(Libraries::instance().add_registered(wrapper));
}

WARPSIM_EXPORT void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}

WARPSIM_EXPORT void __cudaUnregisterFatBinary(void** handle) {
  // In a forked child, a thread that was not copied may hold the libraries' lock.
  if (!cuda::is_forked()) {
    Libraries::instance().remove(binary_of(handle));
  }
}

WARPSIM_EXPORT void __cudaRegisterFunction(void** handle, const char* stub, char* /*function*/,
                                           const char* name, int /*thread_limit*/,
                                           uint3* /*thread*/, uint3* /*block*/,
                                           dim3* /*block_size*/, dim3* /*grid_size*/,
                                           int* /*warp_size*/) {
  Libraries::instance().add_kernel(binary_of(handle), stub, name);
}

WARPSIM_EXPORT void __cudaRegisterVar(void** handle, char* shadow, char* /*address*/,
                                      const char* name, int /*external*/, size_t /*bytes*/,
                                      int /*constant*/, int /*global*/) {
  Libraries::instance().add_variable(binary_of(handle), shadow, name);
}

WARPSIM_EXPORT void __cudaRegisterManagedVar(void** handle, void** pointer, char* /*address*/,
                                             const char* name, int /*external*/, size_t /*bytes*/,
                                             int /*constant*/, int /*global*/) {
  Libraries::instance().add_managed_variable(binary_of(handle), pointer, name);
}

/// Comes just before the host first touches a __managed__ variable, and cannot refuse that.
WARPSIM_EXPORT char __cudaInitModule(void** handle) {
  const cuda::LibraryHandle binary = binary_of(handle);
  const auto load = [&](State& state) { state.libraries.load(state.devices.current(), binary); };
  if (!Libraries::instance().is_loaded(binary) && call(load) != cudaSuccess) {
    cuda::end_process(kStatusFailure);
  }
  return 1;
}

// NOLINTEND(bugprone-reserved-identifier)
