// Choosing, configuring, waiting for and resetting the device.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "shared/bits.h"
#include "sim/runtime/call.h"
#include "sim/runtime/mistakes.h"

using namespace warpsim;
using namespace warpsim::runtime;

namespace {

constexpr size_t kMostStackBytes = 512 << 10;
constexpr size_t kStackUnitBytes = 16;

size_t default_limit(const gpu::Gpu& gpu, cudaLimit limit) {
  constexpr size_t kPrintfBytesPerSm = 64 << 10;
  constexpr size_t kPendingLaunches = 2048;
  constexpr size_t kL2FetchBytes = 64;
  switch (limit) {
    case cudaLimitPrintfFifoSize:
      return kPrintfBytesPerSm * gpu.sm_count;
    case cudaLimitDevRuntimePendingLaunchCount:
      return kPendingLaunches;
    case cudaLimitMaxL2FetchGranularity:
      return kL2FetchBytes;
    case cudaLimitPersistingL2CacheSize:
      return 0;
    case cudaLimitDevRuntimeSyncDepth:
      throw Refusal{cudaErrorUnsupportedLimit};
    default:
      throw Refusal{cudaErrorInvalidValue};
  }
}

void set_device_flags(Context& context, uint32_t device, unsigned flags) {
  require_flags(flags, cudaDeviceMask);
  require(std::popcount(flags & cudaDeviceScheduleMask) <= 1);
  context.with_preferences(device,
                           [&](Preferences& preferences) { preferences.device_flags = flags; });
}

}  // namespace

cudaError_t cudaRuntimeGetVersion(int* version) {
  return call([&](Context&) { out(version) = CUDART_VERSION; });
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaGetDeviceCount(int* count) {
  return call([&](Context& context) { out(count) = context.device_count(); });
}

cudaError_t cudaGetDevice(int* device) {
  return call([&](Context& context) { out(device) = static_cast<int>(context.device().number()); });
}

cudaError_t cudaSetDevice(int device) {
  return call([&](Context& context) {
    if (device >= context.device_count()) {
      refuse_with_note("cudaSetDevice", fmt::format("there is no GPU {}", device),
                       "They are numbered from 0. --gpu-count N simulates N of them.",
                       cudaErrorInvalidDevice);
    }
    require_device(context, device);
    context.choose_device(device);
  });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return call([&](Context&) {
    require(wanted != nullptr);
    out(device) = 0;
  });
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
  return call([&](Context& context) {
    require(count == 0 || (count > 0 && devices != nullptr));
    std::for_each(devices, devices + count, [&](int device) { require_device(context, device); });
    // The list only matters to a thread that has not chosen, and such a one is on GPU 0.
    if (count > 0 && devices[0] != 0 && context.device().number() == 0) {
      refuse_unsupported("choosing a GPU with cudaSetValidDevices");
    }
  });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  return call([&](Context& context) {
    require_device(context, device);
    require_flags(flags, cudaInitDeviceFlagsAreValid);
    if (flags != 0) {
      set_device_flags(context, device, device_flags);
    }
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return call(
      [&](Context& context) { set_device_flags(context, context.device().number(), flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return call([&](Context& context) {
    context.with_preferences([&](const Preferences& preferences) {
      out(flags) = preferences.device_flags | cudaDeviceMapHost;
    });
  });
}

cudaError_t cudaDeviceSynchronize() {
  return call_device([](Context& context) {
    context.graphs.refuse_device_wait(context.device().number());
    context.device().synchronize();
  });
}

cudaError_t cudaDeviceReset() {
  return call([](Context& context) { context.reset(); });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return call_device([&](Context& context) {
    if (limit == cudaLimitStackSize || limit == cudaLimitMallocHeapSize) {
      out(value) = limit == cudaLimitStackSize ? context.device().stack_bytes()
                                               : context.device().heap_bytes();
      return;
    }
    const size_t initial = default_limit(context.device().gpu(), limit);
    context.with_preferences([&](Preferences& preferences) {
      out(value) = preferences.limits.try_emplace(limit, initial).first->second;
    });
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return call_device([&](Context& context) {
    if (limit == cudaLimitStackSize) {
      require(value <= kMostStackBytes);
      context.device().set_stack_bytes(round_up(value, kStackUnitBytes));
      return;
    }
    if (limit == cudaLimitMallocHeapSize) {
      context.device().synchronize();
      require(!context.memory().has_heap(context.device().number()) &&
              value <= context.device().gpu().memory_bytes);
      context.device().set_heap_bytes(value);
      return;
    }
    const size_t initial = default_limit(context.device().gpu(), limit);
    context.with_preferences([&](Preferences& preferences) {
      preferences.limits.try_emplace(limit, initial).first->second = value;
    });
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return call_device([&](Context& context) {
    context.with_preferences(
        [&](const Preferences& preferences) { out(config) = preferences.cache_config; });
  });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return call_device([&](Context& context) {
    require(config <= cudaFuncCachePreferEqual);
    context.with_preferences([&](Preferences& preferences) { preferences.cache_config = config; });
  });
}

// Banks have been four bytes wide since Maxwell, whatever a program asks for.
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return call_device([&](Context&) { out(config) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  return call_device([&](Context&) { require(config <= cudaSharedMemBankSizeEightByte); });
}

// No line persists in a cache here, so there is none to reset.
cudaError_t cudaCtxResetPersistingL2Cache() {
  return call_device([](Context&) {});
}

// Every device is a peer of every other, but not of itself.
cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return call([&](Context& context) {
    require_device(context, device);
    require_device(context, peer);
    out(can_access) = device != peer ? 1 : 0;
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int device,
                                      int peer) {
  return call([&](Context& context) {
    require_device(context, device);
    require_device(context, peer);
    require(device != peer, cudaErrorInvalidDevice);
    out(value) = attribute == cudaDevP2PAttrPerformanceRank ? 0 : 1;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return call_device([&](Context& context) {
    require_device(context, peer);
    require(&context.device(peer) != &context.device(), cudaErrorPeerAccessUnsupported);
    require(flags == 0);
    require(!context.device().set_peer(peer, true), cudaErrorPeerAccessAlreadyEnabled);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return call_device([&](Context& context) {
    require_device(context, peer);
    context.device().synchronize();
    require(context.device().set_peer(peer, false), cudaErrorPeerAccessNotEnabled);
  });
}

// warpsim's own options choose the launches to observe.
WARPSIM_EXPORT cudaError_t cudaProfilerStart() {
  return call_device([](Context&) {});
}

WARPSIM_EXPORT cudaError_t cudaProfilerStop() {
  return call_device([](Context&) {});
}

#if CUDART_VERSION < 13000
cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
#endif
