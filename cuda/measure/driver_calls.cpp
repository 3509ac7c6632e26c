#include "cuda/measure/driver_calls.h"

#include <cupti_driver_cbid.h>

#include <array>
#include <string_view>
#include <utility>

namespace warpsim::cuda {
namespace {

constexpr auto kKinds = std::to_array<std::pair<std::string_view, CallKind>>({
    {"cuLaunchKernel", CallKind::Launch},
    {"cuLaunchKernelEx", CallKind::ExtendedLaunch},
    {"cuLaunchCooperativeKernel", CallKind::CooperativeLaunch},
    {"cuGraphLaunch", CallKind::GraphLaunch},
    {"cuLaunchHostFunc", CallKind::HostDependency},
    {"cuStreamAddCallback", CallKind::HostDependency},
    {"cuStreamWaitValue32", CallKind::HostDependency},
    {"cuStreamWaitValue64", CallKind::HostDependency},
    {"cuStreamBatchMemOp", CallKind::HostDependency},
    {"cuMemAllocHost", CallKind::HostMemory},
    {"cuMemHostAlloc", CallKind::HostMemory},
    {"cuMemHostRegister", CallKind::HostMemory},
    {"cuMemAllocManaged", CallKind::HostMemory},
    {"cuCtxEnablePeerAccess", CallKind::HostMemory},
    {"cuIpcGetMemHandle", CallKind::HostMemory},
    {"cuIpcOpenMemHandle", CallKind::HostMemory},
    {"cuMemImportFromShareableHandle", CallKind::HostMemory},
    {"cuMemPoolImportPointer", CallKind::HostMemory},
    {"cuImportExternalMemory", CallKind::HostMemory},
    {"cuStreamBeginCapture", CallKind::BeginCapture},
    {"cuStreamBeginCaptureToGraph", CallKind::BeginCapture},
    {"cuStreamEndCapture", CallKind::EndCapture},
    {"cuCtxSynchronize", CallKind::Synchronize},
    {"cuStreamSynchronize", CallKind::Synchronize},
    {"cuEventSynchronize", CallKind::Synchronize},
    {"cuMemcpyDtoH", CallKind::Synchronize},
});

/// `name` is a function's, with endings such as "_v2_ptsz".
DriverCall classify(std::string_view name) {
  for (const auto& [function, kind] : kKinds) {
    if (name.substr(0, name.find('_')) == function) {
      return {kind, name.ends_with("_ptsz")};
    }
  }
  return {};
}

}  // namespace

std::vector<DriverCall> classify_driver_calls() {
  std::vector<DriverCall> calls(CUPTI_DRIVER_TRACE_CBID_SIZE);
  for (uint32_t id = 0; id < calls.size(); ++id) {
    // Not every id is a function's.
    const char* name = nullptr;
    if (cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS &&
        name != nullptr) {
      calls[id] = classify(name);
    }
  }
  return calls;
}

CUstream stream_of(const DriverCall& call, const CUpti_CallbackData& data) {
  const void* parameters = data.functionParams;
  switch (call.kind) {
    case CallKind::Launch:
    case CallKind::CooperativeLaunch:
      return call.resolve(static_cast<const CooperativeLaunchArguments*>(parameters)->stream);
    case CallKind::ExtendedLaunch:
      return call.resolve(static_cast<const ExtendedLaunchArguments*>(parameters)->config->hStream);
    case CallKind::GraphLaunch:
      return call.resolve(static_cast<const GraphLaunchArguments*>(parameters)->stream);
    default:  // All the others take their stream first.
      return call.resolve(*static_cast<const CUstream*>(parameters));
  }
}

bool is_capturing(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace warpsim::cuda
