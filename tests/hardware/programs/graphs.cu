// Graphs, captured and built by hand, and stream-ordered allocation.
#include "kit.h"

constexpr int kCount = 128;
constexpr size_t kBytes = kCount * sizeof(int);

__global__ void mix(int* to, const int* from, int by) {
  to[thread_id()] = to[thread_id()] * 3 + from[thread_id()] + by;
}

__global__ void count_down(int* values, cudaGraphConditionalHandle again) {
  values[1] = values[1] * 2 + values[0];
  cudaGraphSetConditional(again, --values[0] > 0);
}

void say(const char* name, cudaError_t status) {
  std::printf("%s = %s\n", name, cudaGetErrorName(status));
  cudaGetLastError();
}

void run(cudaGraphExec_t ready, cudaStream_t stream) {
  CHECK(cudaGraphLaunch(ready, stream));
  CHECK(cudaStreamSynchronize(stream));
}

cudaGraph_t capture_fork(cudaStream_t stream, int* a, int* b, int by) {
  cudaStream_t side;
  cudaEvent_t event;
  cudaGraph_t graph;
  CHECK(cudaStreamCreate(&side));
  CHECK(cudaEventCreate(&event));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK(cudaMemsetAsync(b, 1, kBytes, stream));
  CHECK(cudaEventRecord(event, stream));
  CHECK(cudaStreamWaitEvent(side, event));
  mix<<<2, 64, 0, stream>>>(a, a, by);
  mix<<<2, 64, 0, side>>>(b, b, 2);
  CHECK(cudaEventRecord(event, side));
  CHECK(cudaStreamWaitEvent(stream, event));
  mix<<<2, 64, 0, stream>>>(a, b, 3);
  CHECK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

void captured(cudaStream_t stream) {
  Buffer<int> a(draw<int>(kCount, 100, 1)), b(kCount);
  const cudaGraph_t graph = capture_fork(stream, a, b, 1);
  size_t nodes = 0, roots = 0;
  CHECK(cudaGraphGetNodes(graph, nullptr, &nodes));
  CHECK(cudaGraphGetRootNodes(graph, nullptr, &roots));
  std::printf("nodes = %zu, roots %zu\n", nodes, roots);
  exact("capturing runs nothing", a);
  cudaGraphExec_t ready;
  CHECK(cudaGraphInstantiate(&ready, graph, 0));
  CHECK(cudaGraphDestroy(graph));
  run(ready, stream);
  exact("fork and join", a);

  cudaGraphExecUpdateResultInfo update;
  CHECK(cudaGraphExecUpdate(ready, capture_fork(stream, a, b, 50), &update));
  run(ready, stream);
  exact("updated", a);
  cudaGraph_t other;
  CHECK(cudaGraphCreate(&other, 0));
  say("update from another shape", cudaGraphExecUpdate(ready, other, &update));

  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  say("waiting while capturing", cudaStreamSynchronize(stream));
  say("ending that capture", cudaStreamEndCapture(stream, &other));
  say("capturing the legacy stream", cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
}

void by_hand(cudaStream_t stream) {
  Buffer<int> a(kCount), b(draw<int>(kCount, 100, 2));
  static std::vector<int> seen(kCount);
  cudaGraph_t graph;
  cudaGraphNode_t fill, kernel, copy, host;
  CHECK(cudaGraphCreate(&graph, 0));
  int by = 5;
  void* arguments[] = {&a.data, &b.data, &by};
  const cudaKernelNodeParams launch{(void*)mix, 2, 64, 0, arguments};
  CHECK(cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
  const cudaMemsetParams words{a.data, 0, 0x01020304, 4, kCount, 1};
  CHECK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &words));
#if CUDART_VERSION >= 13000
  CHECK(cudaGraphAddDependencies(graph, &fill, &kernel, nullptr, 1));
#else
  CHECK(cudaGraphAddDependencies(graph, &fill, &kernel, 1));
#endif
  CHECK(cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, seen.data(), a, kBytes,
                                 cudaMemcpyDeviceToHost));
  const cudaHostNodeParams call{[](void*) { exact("seen by the host node", seen); }};
  CHECK(cudaGraphAddHostNode(&host, graph, &copy, 1, &call));

  cudaGraphExec_t ready;
  CHECK(cudaGraphInstantiate(&ready, graph, 0));
  by = 6;
  run(ready, stream);
  CHECK(cudaGraphExecKernelNodeSetParams(ready, kernel, &launch));
  run(ready, stream);

  cudaKernelNodeParams read{};
  CHECK(cudaGraphKernelNodeGetParams(kernel, &read));
  std::printf("the node keeps = %d\n", *static_cast<int*>(read.kernelParams[2]));
  cudaGraph_t outer, clone;
  cudaGraphNode_t child;
  CHECK(cudaGraphClone(&clone, graph));
  CHECK(cudaGraphCreate(&outer, 0));
  CHECK(cudaGraphAddChildGraphNode(&child, outer, nullptr, 0, clone));
  CHECK(cudaGraphInstantiate(&ready, outer, 0));
  run(ready, stream);
}

void loop(cudaStream_t stream) {
  Buffer<int> values(std::vector<int>{5, 0});
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphConditionalHandle again;
  CHECK(cudaGraphCreate(&graph, 0));
  CHECK(cudaGraphConditionalHandleCreate(&again, graph, 1, cudaGraphCondAssignDefault));
  cudaGraphNodeParams parameters{cudaGraphNodeTypeConditional};
  parameters.conditional = {again, cudaGraphCondTypeWhile, 1};
#if CUDART_VERSION >= 13000
  CHECK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &parameters));
#else
  CHECK(cudaGraphAddNode(&node, graph, nullptr, 0, &parameters));
#endif
  void* arguments[] = {&values.data, &again};
  const cudaKernelNodeParams launch{(void*)count_down, 1, 1, 0, arguments};
  CHECK(cudaGraphAddKernelNode(&node, parameters.conditional.phGraph_out[0], nullptr, 0, &launch));
  cudaGraphExec_t ready;
  CHECK(cudaGraphInstantiate(&ready, graph, 0));
  run(ready, stream);
  run(ready, stream);
  std::printf("while loop = %d\n", values.host()[1]);
}

void pools(cudaStream_t stream) {
  Buffer<int> a(draw<int>(kCount, 100, 3));
  cudaMemPool_t pool;
  CHECK(cudaDeviceGetDefaultMemPool(&pool, 0));
  const auto work = [&] {
    int* scratch = nullptr;
    CHECK(cudaMallocAsync(&scratch, kBytes, stream));
    CHECK(cudaMemcpyAsync(scratch, a, kBytes, cudaMemcpyDeviceToDevice, stream));
    mix<<<2, 64, 0, stream>>>(a, scratch, 1);
    CHECK(cudaFreeAsync(scratch, stream));
  };
  work();
  CHECK(cudaStreamSynchronize(stream));
  uint64_t now = 1, most = 1;
  CHECK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &now));
  CHECK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &most));
  std::printf("pool in use = %d, at most %d\n", int(now), int(most));

  cudaGraph_t graph;
  cudaGraphExec_t ready;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&ready, graph, 0));
  run(ready, stream);
  run(ready, stream);
  exact("allocated in a graph", a);
}

int main() {
  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream));
  captured(stream);
  by_hand(stream);
  loop(stream);
  pools(stream);
}
