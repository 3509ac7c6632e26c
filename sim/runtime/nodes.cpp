#include "sim/runtime/nodes.h"

#include "sim/runtime/call.h"
#include "sim/runtime/mistakes.h"

namespace warpsim::runtime {
namespace {

void run_graph(Context& context, cudaStream_t stream, const Graph& graph) {
  for (const device::Fill& fill : graph.defaults) {
    context.scheduler().submit(context.stream(stream), fill);
  }
  for (const cudaGraphNode_t handle : in_running_order(graph)) {
    if (const Node& node = graph.nodes.at(handle); node.enabled) {
      enqueue(context, stream, node);
    }
  }
}

void run_event_node(Context& context, const device::StreamPtr& stream, const Node& node) {
  const cudaEvent_t handle = std::get<cudaEvent_t>(node.parameters);
  Event event = context.events.at(handle);
  if (node.type == cudaGraphNodeTypeWaitEvent) {
    context.scheduler().submit(stream, device::Marker{}, event.ticket);
    return;
  }
  event.ticket = context.scheduler().submit(stream, device::Marker{});
  event.captured = {};
  context.events.put(handle, std::move(event));
}

}  // namespace

Node kernel_node(Context& context, const LaunchCall& call) {
  return {cudaGraphNodeTypeKernel, plan_launch(context, call), KernelParameters{call.stub}};
}

Node node_of(Context& context, const cudaKernelNodeParams& parameters) {
  if (parameters.extra != nullptr) {
    refuse_unsupported("a kernel node's arguments in `extra`");
  }
  return kernel_node(context, {parameters.func, parameters.gridDim, parameters.blockDim,
                               parameters.kernelParams, parameters.sharedMemBytes});
}

Node node_of(Context& context, const cudaMemcpy3DParms& parameters) {
  return {cudaGraphNodeTypeMemcpy, plan_copy(context, parameters), parameters};
}

Node node_of(Context& context, const cudaMemsetParams& parameters) {
  const unsigned bytes = parameters.elementSize;
  require(bytes == 1 || bytes == 2 || bytes == 4);
  return {cudaGraphNodeTypeMemset,
          plan_fill(context, {parameters.dst, parameters.pitch},
                    {parameters.width * bytes, parameters.height, 1}, parameters.value, bytes),
          parameters};
}

Node node_of(Context& /*context*/, const cudaHostNodeParams& parameters) {
  require(parameters.fn != nullptr);
  const auto unless_broken = [parameters](device::Breakdown fault) {
    if (!fault) {
      parameters.fn(parameters.userData);
    }
  };
  return {cudaGraphNodeTypeHost, host_call(unless_broken), parameters};
}

Node event_node(Context& context, cudaGraphNodeType type, cudaEvent_t event) {
  context.events.at(event);
  return {.type = type, .parameters = event};
}

Node allocation_node(Context& context, uint64_t bytes, uint32_t device) {
  const auto address =
      context.heap().allocate(bytes, memory::MemoryKind::Device, "a graph", 0, device);
  if (!address) {
    refuse_allocation("A graph's allocation", bytes);
  }
  const auto release = [&context](const GraphMemory* memory) {
    context.graphs.known_memory.remove(memory->address);
    context.graphs.reserved_bytes -= memory->bytes;
    context.heap().free(memory->address);
    delete memory;
  };
  const std::shared_ptr<const GraphMemory> memory(new GraphMemory{*address, bytes}, release);
  context.graphs.known_memory.put(*address, memory);
  context.graphs.reserved_bytes += bytes;
  return {.type = cudaGraphNodeTypeMemAlloc, .memory = memory};
}

Node freeing_node(Context& context, uint64_t address) {
  std::shared_ptr<const GraphMemory> memory =
      context.graphs.known_memory.at(address, cudaErrorInvalidValue).lock();
  require(memory != nullptr);
  // The command keeps the memory until the stream has come this far.
  return {.type = cudaGraphNodeTypeMemFree, .command = device::Marker{memory}, .memory = memory};
}

void enqueue(Context& context, cudaStream_t stream, Node node,
             std::optional<device::Blocking> blocking) {
  const device::StreamPtr queue = context.stream(stream);
  if (context.graphs.capture(queue->id(), node)) {
    return;
  }
  switch (node.type) {
    case cudaGraphNodeTypeGraph:
      return run_graph(context, stream, *node.bodies.front());
    case cudaGraphNodeTypeWaitEvent:
    case cudaGraphNodeTypeEventRecord:
      return run_event_node(context, queue, node);
    case cudaGraphNodeTypeMemAlloc:
      return context.graphs.live_memory.put(node.memory->address, node.memory);
    case cudaGraphNodeTypeMemFree:
      context.graphs.live_memory.remove(node.memory->address);
      break;
    default:
      break;
  }
  context.device(queue->device())
      .submit(queue, node.bodies.empty() ? std::move(node.command) : command_of(node), blocking);
}

void enqueue(Context& context, cudaStream_t stream, device::Command transfer,
             device::Blocking blocking) {
  if (std::holds_alternative<device::Marker>(transfer)) {
    context.stream(stream);
    return;
  }
  const bool copies = std::holds_alternative<device::Copy>(transfer);
  enqueue(context, stream,
          {copies ? cudaGraphNodeTypeMemcpy : cudaGraphNodeTypeMemset, std::move(transfer)},
          blocking);
}

}  // namespace warpsim::runtime
