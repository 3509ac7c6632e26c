// The functions that a program looks up as it runs. These need no cuInit.
#include "sim/api/driver/call.h"
#include "sim/api/entry_points.h"

using namespace warpsim;
using namespace warpsim::api;

CUresult cuGetProcAddress_v2(const char* name, void** address, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult* result) {
  const cuda::DriverCall scope(__func__);
  return driver_code(attempt([&] {
    const EntryPoint found = entry_point(name, version, flags);
    out(address) = found.address;
    give(result, static_cast<CUdriverProcAddressQueryResult>(found.result));
  }));
}

CUresult cuGetProcAddress(const char* name, void** address, int version, cuuint64_t flags) {
  const CUresult status = cuGetProcAddress_v2(name, address, version, flags, nullptr);
  return status == CUDA_SUCCESS && *address == nullptr ? CUDA_ERROR_NOT_FOUND : status;
}

// These tables are private to NVIDIA's libraries. Its compilers ask for one, and do without.
CUresult cuGetExportTable(const void** table, const CUuuid* /*id*/) {
  give(table, nullptr);
  return CUDA_ERROR_INVALID_VALUE;
}
