// The calls whose parameters and rules are the same in both APIs. Each is written once, under the
// runtime's name, and a row here makes it a call of the driver too.
#include <bit>

#include "sim/api/driver/call.h"

// The toolkit's header for these is a package of its own.
WARPSIM_EXPORT cudaError_t cudaProfilerStart();
WARPSIM_EXPORT cudaError_t cudaProfilerStop();
WARPSIM_EXPORT CUresult cuProfilerStart();
WARPSIM_EXPORT CUresult cuProfilerStop();

namespace {

template <class... Parameters, class... Arguments>
cudaError_t call_with(cudaError_t (*function)(Parameters...), Arguments... arguments) {
  // NOLINTNEXTLINE(bugprone-bitwise-pointer-cast): the APIs have types of their own for one value.
  return function(std::bit_cast<Parameters>(arguments)...);
}

template <auto Runtimes, const char* Name, class... Arguments>
CUresult as_call_of_driver(Arguments... arguments) {
  return warpsim::api::as_driver([&] { return call_with(Runtimes, arguments...); }, Name);
}

template <auto Later, class... Arguments>
CUresult pass_on(Arguments... arguments) {
  return Later(arguments...);
}

static_assert(sizeof(CUmemPoolProps) == sizeof(cudaMemPoolProps) &&
              sizeof(CUmemAccessDesc) == sizeof(cudaMemAccessDesc) &&
              sizeof(CUlaunchAttributeValue) == sizeof(cudaLaunchAttributeValue) &&
              sizeof(CUDA_MEMSET_NODE_PARAMS) == sizeof(cudaMemsetParams) &&
              sizeof(CUDA_HOST_NODE_PARAMS) == sizeof(cudaHostNodeParams) &&
              sizeof(CUDA_MEM_ALLOC_NODE_PARAMS) == sizeof(cudaMemAllocNodeParams) &&
              sizeof(CUDA_GRAPH_INSTANTIATE_PARAMS) == sizeof(cudaGraphInstantiateParams) &&
              sizeof(CUgraphExecUpdateResultInfo) == sizeof(cudaGraphExecUpdateResultInfo));

}  // namespace

#define SAME_AS(drivers, runtimes)              \
  constexpr char kNameOf##drivers[] = #drivers; \
  EXPORT_INSTANCE(drivers, drivers, as_call_of_driver<runtimes, kNameOf##drivers>)
// An earlier version of a call, which differed in ways that do not matter here.
#define EARLIER(name) EXPORT_INSTANCE(name, name, pass_on<name##_v2>)

// Devices and contexts.
SAME_AS(cuDeviceGetCount, cudaGetDeviceCount);
SAME_AS(cuDeviceGetPCIBusId, cudaDeviceGetPCIBusId);
SAME_AS(cuDeviceGetByPCIBusId, cudaDeviceGetByPCIBusId);
SAME_AS(cuDeviceCanAccessPeer, cudaDeviceCanAccessPeer);
SAME_AS(cuDeviceGetP2PAttribute, cudaDeviceGetP2PAttribute);
SAME_AS(cuCtxGetLimit, cudaDeviceGetLimit);
SAME_AS(cuCtxSetLimit, cudaDeviceSetLimit);
SAME_AS(cuCtxGetCacheConfig, cudaDeviceGetCacheConfig);
SAME_AS(cuCtxSetCacheConfig, cudaDeviceSetCacheConfig);
SAME_AS(cuCtxGetSharedMemConfig, cudaDeviceGetSharedMemConfig);
SAME_AS(cuCtxSetSharedMemConfig, cudaDeviceSetSharedMemConfig);
SAME_AS(cuCtxGetStreamPriorityRange, cudaDeviceGetStreamPriorityRange);
SAME_AS(cuCtxResetPersistingL2Cache, cudaCtxResetPersistingL2Cache);
SAME_AS(cuProfilerStart, cudaProfilerStart);
SAME_AS(cuProfilerStop, cudaProfilerStop);
EARLIER(cuDevicePrimaryCtxRelease);
EARLIER(cuDevicePrimaryCtxReset);
EARLIER(cuDevicePrimaryCtxSetFlags);
EARLIER(cuCtxDestroy);
EARLIER(cuCtxPushCurrent);
EARLIER(cuCtxPopCurrent);

// Memory.
SAME_AS(cuMemGetInfo_v2, cudaMemGetInfo);
SAME_AS(cuMemFree_v2, cudaFree);
SAME_AS(cuMemAllocHost_v2, cudaMallocHost);
SAME_AS(cuMemHostAlloc, cudaHostAlloc);
SAME_AS(cuMemFreeHost, cudaFreeHost);
SAME_AS(cuMemHostRegister_v2, cudaHostRegister);
EARLIER(cuMemHostRegister);
SAME_AS(cuMemHostUnregister, cudaHostUnregister);
SAME_AS(cuMemHostGetDevicePointer_v2, cudaHostGetDevicePointer);
SAME_AS(cuMemHostGetFlags, cudaHostGetFlags);
SAME_AS(cuMemRangeGetAttribute, cudaMemRangeGetAttribute);
SAME_AS(cuMemRangeGetAttributes, cudaMemRangeGetAttributes);
SAME_AS(cuStreamAttachMemAsync, cudaStreamAttachMemAsync);
SAME_AS(cuTexObjectDestroy, cudaDestroyTextureObject);
SAME_AS(cuSurfObjectDestroy, cudaDestroySurfaceObject);

// Pools.
SAME_AS(cuDeviceGetDefaultMemPool, cudaDeviceGetDefaultMemPool);
SAME_AS(cuDeviceGetMemPool, cudaDeviceGetMemPool);
SAME_AS(cuDeviceSetMemPool, cudaDeviceSetMemPool);
SAME_AS(cuMemPoolCreate, cudaMemPoolCreate);
SAME_AS(cuMemPoolDestroy, cudaMemPoolDestroy);
SAME_AS(cuMemPoolTrimTo, cudaMemPoolTrimTo);
SAME_AS(cuMemPoolGetAttribute, cudaMemPoolGetAttribute);
SAME_AS(cuMemPoolSetAttribute, cudaMemPoolSetAttribute);
SAME_AS(cuMemPoolSetAccess, cudaMemPoolSetAccess);
SAME_AS(cuMemAllocAsync, cudaMallocAsync);
SAME_AS(cuMemAllocFromPoolAsync, cudaMallocFromPoolAsync);
SAME_AS(cuMemFreeAsync, cudaFreeAsync);

// Streams and events.
SAME_AS(cuStreamCreate, cudaStreamCreateWithFlags);
SAME_AS(cuStreamCreateWithPriority, cudaStreamCreateWithPriority);
SAME_AS(cuStreamDestroy_v2, cudaStreamDestroy);
EARLIER(cuStreamDestroy);
SAME_AS(cuStreamGetPriority, cudaStreamGetPriority);
SAME_AS(cuStreamGetFlags, cudaStreamGetFlags);
SAME_AS(cuStreamGetId, cudaStreamGetId);
SAME_AS(cuStreamGetAttribute, cudaStreamGetAttribute);
SAME_AS(cuStreamSetAttribute, cudaStreamSetAttribute);
SAME_AS(cuStreamCopyAttributes, cudaStreamCopyAttributes);
SAME_AS(cuStreamSynchronize, cudaStreamSynchronize);
SAME_AS(cuStreamQuery, cudaStreamQuery);
SAME_AS(cuStreamAddCallback, cudaStreamAddCallback);
SAME_AS(cuStreamWaitEvent, cudaStreamWaitEvent);
SAME_AS(cuLaunchHostFunc, cudaLaunchHostFunc);
SAME_AS(cuEventCreate, cudaEventCreateWithFlags);
SAME_AS(cuEventDestroy_v2, cudaEventDestroy);
EARLIER(cuEventDestroy);
SAME_AS(cuEventRecord, cudaEventRecord);
SAME_AS(cuEventRecordWithFlags, cudaEventRecordWithFlags);
SAME_AS(cuEventQuery, cudaEventQuery);
SAME_AS(cuEventSynchronize, cudaEventSynchronize);
SAME_AS(cuEventElapsedTime, cudaEventElapsedTime);
#if CUDA_VERSION >= 12080
SAME_AS(cuEventElapsedTime_v2, cudaEventElapsedTime);
SAME_AS(cuStreamGetDevice, cudaStreamGetDevice);
#endif

// Kernels.
SAME_AS(cuFuncSetAttribute, cudaFuncSetAttribute);
SAME_AS(cuFuncSetCacheConfig, cudaFuncSetCacheConfig);
SAME_AS(cuFuncSetSharedMemConfig, cudaFuncSetSharedMemConfig);
SAME_AS(cuOccupancyMaxActiveBlocksPerMultiprocessor, cudaOccupancyMaxActiveBlocksPerMultiprocessor);
SAME_AS(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
        cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags);
SAME_AS(cuOccupancyAvailableDynamicSMemPerBlock, cudaOccupancyAvailableDynamicSMemPerBlock);
#if CUDA_VERSION >= 12040
SAME_AS(cuFuncGetName, cudaFuncGetName);
SAME_AS(cuFuncGetParamInfo, cudaFuncGetParamInfo);
SAME_AS(cuKernelGetName, cudaFuncGetName);
SAME_AS(cuKernelGetParamInfo, cudaFuncGetParamInfo);
#endif

// Captures and graphs.
SAME_AS(cuStreamBeginCapture_v2, cudaStreamBeginCapture);
SAME_AS(cuStreamEndCapture, cudaStreamEndCapture);
SAME_AS(cuStreamIsCapturing, cudaStreamIsCapturing);
SAME_AS(cuThreadExchangeStreamCaptureMode, cudaThreadExchangeStreamCaptureMode);
#if CUDA_VERSION >= 12030
SAME_AS(cuStreamBeginCaptureToGraph, cudaStreamBeginCaptureToGraph);
#endif
SAME_AS(cuGraphCreate, cudaGraphCreate);
SAME_AS(cuGraphDestroy, cudaGraphDestroy);
SAME_AS(cuGraphClone, cudaGraphClone);
SAME_AS(cuGraphNodeFindInClone, cudaGraphNodeFindInClone);
SAME_AS(cuGraphDestroyNode, cudaGraphDestroyNode);
SAME_AS(cuGraphGetNodes, cudaGraphGetNodes);
SAME_AS(cuGraphGetRootNodes, cudaGraphGetRootNodes);
SAME_AS(cuGraphNodeGetType, cudaGraphNodeGetType);
SAME_AS(cuGraphDebugDotPrint, cudaGraphDebugDotPrint);
SAME_AS(cuGraphAddEmptyNode, cudaGraphAddEmptyNode);
SAME_AS(cuGraphAddChildGraphNode, cudaGraphAddChildGraphNode);
SAME_AS(cuGraphChildGraphNodeGetGraph, cudaGraphChildGraphNodeGetGraph);
SAME_AS(cuGraphExecChildGraphNodeSetParams, cudaGraphExecChildGraphNodeSetParams);
SAME_AS(cuGraphAddHostNode, cudaGraphAddHostNode);
SAME_AS(cuGraphHostNodeGetParams, cudaGraphHostNodeGetParams);
SAME_AS(cuGraphHostNodeSetParams, cudaGraphHostNodeSetParams);
SAME_AS(cuGraphExecHostNodeSetParams, cudaGraphExecHostNodeSetParams);
SAME_AS(cuGraphAddEventRecordNode, cudaGraphAddEventRecordNode);
SAME_AS(cuGraphEventRecordNodeGetEvent, cudaGraphEventRecordNodeGetEvent);
SAME_AS(cuGraphEventRecordNodeSetEvent, cudaGraphEventRecordNodeSetEvent);
SAME_AS(cuGraphExecEventRecordNodeSetEvent, cudaGraphExecEventRecordNodeSetEvent);
SAME_AS(cuGraphAddEventWaitNode, cudaGraphAddEventWaitNode);
SAME_AS(cuGraphEventWaitNodeGetEvent, cudaGraphEventWaitNodeGetEvent);
SAME_AS(cuGraphEventWaitNodeSetEvent, cudaGraphEventWaitNodeSetEvent);
SAME_AS(cuGraphExecEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent);
SAME_AS(cuGraphMemsetNodeGetParams, cudaGraphMemsetNodeGetParams);
SAME_AS(cuGraphMemsetNodeSetParams, cudaGraphMemsetNodeSetParams);
SAME_AS(cuGraphAddMemAllocNode, cudaGraphAddMemAllocNode);
SAME_AS(cuGraphMemAllocNodeGetParams, cudaGraphMemAllocNodeGetParams);
SAME_AS(cuGraphAddMemFreeNode, cudaGraphAddMemFreeNode);
SAME_AS(cuGraphMemFreeNodeGetParams, cudaGraphMemFreeNodeGetParams);
SAME_AS(cuGraphKernelNodeGetAttribute, cudaGraphKernelNodeGetAttribute);
SAME_AS(cuGraphKernelNodeSetAttribute, cudaGraphKernelNodeSetAttribute);
SAME_AS(cuGraphKernelNodeCopyAttributes, cudaGraphKernelNodeCopyAttributes);
SAME_AS(cuGraphInstantiateWithFlags, cudaGraphInstantiateWithFlags);
SAME_AS(cuGraphInstantiateWithParams, cudaGraphInstantiateWithParams);
SAME_AS(cuGraphExecGetFlags, cudaGraphExecGetFlags);
SAME_AS(cuGraphExecUpdate_v2, cudaGraphExecUpdate);
SAME_AS(cuGraphExecDestroy, cudaGraphExecDestroy);
SAME_AS(cuGraphNodeGetEnabled, cudaGraphNodeGetEnabled);
SAME_AS(cuGraphNodeSetEnabled, cudaGraphNodeSetEnabled);
SAME_AS(cuGraphUpload, cudaGraphUpload);
SAME_AS(cuGraphLaunch, cudaGraphLaunch);
SAME_AS(cuDeviceGetGraphMemAttribute, cudaDeviceGetGraphMemAttribute);
SAME_AS(cuDeviceGraphMemTrim, cudaDeviceGraphMemTrim);
