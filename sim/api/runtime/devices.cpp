// Choosing, configuring, waiting for and resetting the device.
#include <span>

#include "sim/api/call.h"
#include "sim/cuda/mistakes.h"

using namespace warpsim;
using namespace warpsim::api;

cudaError_t cudaRuntimeGetVersion(int* version) {
  return call([&](State&) { out(version) = CUDART_VERSION; });
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaGetDeviceCount(int* count) {
  return attempt([&] { out(count) = cuda::state().devices.count(); });
}

cudaError_t cudaGetDevice(int* device) {
  return call([&](State& state) { out(device) = state.devices.current().number(); });
}

cudaError_t cudaSetDevice(int device) {
  return call([&](State& state) {
    state.contexts.choose_for_runtime(state.devices.checked_choice(device));
  });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return call([&](State&) {
    require(wanted != nullptr);
    out(device) = 0;
  });
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
  return call([&](State& state) {
    require(count == 0 || (count > 0 && devices != nullptr));
    for (const int device : std::span(devices, count)) {
      state.devices.at(device);
    }
    // The list only matters to a thread that has not chosen, and such a one is on GPU 0.
    if (count > 0 && devices[0] != 0 && state.devices.current().number() == 0) {
      cuda::refuse_unsupported("choosing a GPU with cudaSetValidDevices");
    }
  });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  return call([&](State& state) {
    state.devices.at(device);
    if ((flags & cudaInitDeviceFlagsAreValid) != 0) {
      cuda::Contexts::set_flags(state.contexts.primary(device), device_flags);
    }
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return call([&](State& state) {
    cuda::Contexts::set_flags(state.contexts.primary(cuda::current_device()), flags);
  });
}

// With unified addressing, all page-locked memory is mapped.
cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return call([&](State& state) {
    out(flags) = state.contexts.primary(cuda::current_device()).flags | cudaDeviceMapHost;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return call_device([](State& state) { state.synchronize(cuda::current_device()); });
}

cudaError_t cudaDeviceReset() {
  return call([](State& state) { state.contexts.reset_primary(cuda::current_device()); });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return call_device([&](State& state) {
    out(value) = state.devices.limit(cuda::checked(limit, cuda::Limit::PersistingL2Bytes));
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return call_device([&](State& state) {
    state.set_limit(cuda::checked(limit, cuda::Limit::PersistingL2Bytes), value);
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return call_device([&](State& state) {
    out(config) = static_cast<cudaFuncCache>(state.devices.cache_config());
  });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return call_device([&](State& state) {
    state.set_cache_config(cuda::checked(config, cuda::CacheConfig::PreferEqual));
  });
}

// Banks have been four bytes wide since Maxwell, whatever a program asks for.
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return call_device([&](State&) { out(config) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  return call_device([&](State&) { require(config <= cudaSharedMemBankSizeEightByte); });
}

// No line persists in a cache here, so there is none to reset.
cudaError_t cudaCtxResetPersistingL2Cache() {
  return call_device([](State&) {});
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return call(
      [&](State& state) { out(can_access) = state.devices.are_peers(device, peer) ? 1 : 0; });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int device,
                                      int peer) {
  return call([&](State& state) {
    require(state.devices.are_peers(device, peer), cudaErrorInvalidDevice);
    out(value) = attribute == cudaDevP2PAttrPerformanceRank ? 0 : 1;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return call_device([&](State& state) {
    require(flags == 0);
    state.devices.enable_peer(peer);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return call_device([&](State& state) { state.devices.disable_peer(peer); });
}

// warpsim's own options choose the launches to observe.
WARPSIM_EXPORT cudaError_t cudaProfilerStart() {
  return call_device([](State&) {});
}

WARPSIM_EXPORT cudaError_t cudaProfilerStop() {
  return call_device([](State&) {});
}

#if CUDART_VERSION < 13000
cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
#endif
