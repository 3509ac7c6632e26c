// Contexts, and each thread's stack of them.
#include "sim/api/driver/call.h"
#include "sim/cuda/mistakes.h"

using namespace warpsim;
using namespace warpsim::api;
using cuda::Context;
using cuda::Contexts;

namespace {

/// What a context reports, whatever version of the API it was made by.
constexpr unsigned kApiVersion = 3020;

Context& given_or_current(State& state, CUcontext handle) {
  return handle != nullptr ? state.contexts.at(handle) : cuda::require_context();
}

/// Numba takes the newest version of a function that it finds, and calls it as it would the first.
/// So what stands for a context there is whatever a register held.
Context& known_or_current(State& state, CUcontext handle) {
  Context* const known = state.contexts.find(handle);
  return known != nullptr ? *known : cuda::require_context();
}

uint32_t number_of(State& state, CUdevice device) { return state.devices.at(device).number(); }

}  // namespace

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return driver_call([&](State& state) {
    require(context != nullptr);
    *context = theirs(&state.contexts.retain_primary(number_of(state, device)));
  });
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  return driver_call(
      [&](State& state) { state.contexts.release_primary(number_of(state, device)); });
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
  return driver_call([&](State& state) { state.contexts.reset_primary(number_of(state, device)); });
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
  return driver_call([&](State& state) {
    Contexts::set_flags(state.contexts.primary(number_of(state, device)), flags);
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* is_active) {
  return driver_call([&](State& state) {
    const Context& primary = state.contexts.primary(number_of(state, device));
    out(flags) = primary.flags;
    out(is_active) = primary.is_active ? 1 : 0;
  });
}

CUresult cuCtxCreate_v3(CUcontext* context, CUexecAffinityParam* /*affinities*/, int count,
                        unsigned flags, CUdevice device) {
  return driver_call([&](State& state) {
    require(context != nullptr);
    if (count != 0) {
      cuda::refuse_unsupported("contexts on a part of a GPU");
    }
    *context = theirs(&state.contexts.create(number_of(state, device), flags));
  });
}

CUresult cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device) {
  return cuCtxCreate_v3(context, nullptr, 0, flags, device);
}

#if CUDA_VERSION >= 12050
CUresult cuCtxCreate_v4(CUcontext* context, CUctxCreateParams* parameters, unsigned flags,
                        CUdevice device) {
  const CUctxCreateParams given = parameters != nullptr ? *parameters : CUctxCreateParams{};
  if (given.cigParams != nullptr) {
    return driver_call([](State&) { cuda::refuse_unsupported("a context shared with graphics"); });
  }
  return cuCtxCreate_v3(context, given.execAffinityParams, given.numExecAffinityParams, flags,
                        device);
}
#endif

CUresult cuCtxDestroy_v2(CUcontext context) {
  return driver_call([&](State& state) {
    require(context != nullptr);
    state.contexts.destroy(state.contexts.at(context));
  });
}

CUresult cuCtxAttach(CUcontext* context, unsigned flags) {
  return driver_call([&](State&) {
    require(context != nullptr && flags == 0);
    *context = theirs(&cuda::require_context());
    ++cuda::require_context().attachments;
  });
}

// PyCUDA ends its contexts so.
CUresult cuCtxDetach(CUcontext context) {
  return driver_call([&](State& state) {
    Context& current = cuda::require_context();
    require(theirs(&current) == context, cuda::Status::InvalidContext);
    if (current.attachments-- == 0 && !current.is_primary) {
      state.contexts.destroy(current);
    }
  });
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  return driver_call([&](State& state) {
    require(context != nullptr);
    Contexts::push(state.contexts.at(context));
  });
}

CUresult cuCtxPopCurrent_v2(CUcontext* context) {
  return driver_call([&](State&) { give(context, theirs(&Contexts::pop())); });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return driver_call([&](State& state) {
    Contexts::set_current(context != nullptr ? &state.contexts.at(context) : nullptr);
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return driver_call([&](State&) { out(context) = theirs(cuda::current_context()); });
}

WARPSIM_EXPORT CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext context) {
  return driver_call([&](State& state) { out(device) = known_or_current(state, context).device; });
}

CUresult cuCtxGetDevice(CUdevice* device) { return cuCtxGetDevice_v2(device, nullptr); }

WARPSIM_EXPORT CUresult cuCtxSynchronize_v2(CUcontext context) {
  return driver_call([&](State& state) {
    const uint32_t device = known_or_current(state, context).device;
    state.synchronize(device);
    state.devices.require_no_fault(device);
  });
}

CUresult cuCtxSynchronize() { return cuCtxSynchronize_v2(nullptr); }

CUresult cuCtxGetFlags(unsigned* flags) {
  return driver_call([&](State&) {
    const Context& context = cuda::require_context();
    out(flags) = context.flags | (context.is_primary ? CU_CTX_MAP_HOST : 0);
  });
}

WARPSIM_EXPORT CUresult cuCtxSetFlags(unsigned flags) {
  return driver_call([&](State&) { Contexts::set_flags(cuda::require_context(), flags); });
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return driver_call([&](State& state) { out(id) = given_or_current(state, context).id; });
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned* version) {
  return driver_call([&](State& state) {
    require(given_or_current(state, context).is_active, cuda::Status::InvalidContext);
    out(version) = kApiVersion;
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return driver_call([&](State& state) {
    return cudaDeviceEnablePeerAccess(state.contexts.at(peer).device, flags);
  });
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  return driver_call_device(
      [&](State& state) { state.devices.disable_peer(state.contexts.at(peer).device); });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return driver_call([&](State& state) {
    const Context* const owner = state.streams.at(own(stream))->context;
    out(context) = theirs(owner != nullptr ? owner : &cuda::require_context());
  });
}

#if CUDA_VERSION >= 12050
WARPSIM_EXPORT CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext* context, CUgreenCtx* green) {
  give(green, nullptr);
  return cuStreamGetCtx(stream, context);
}
#endif
