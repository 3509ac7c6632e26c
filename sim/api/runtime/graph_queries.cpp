// Reading the nodes of graphs back, and the attributes of kernel nodes.
#include "sim/api/graphs.h"
#include "sim/api/runtime/conversions.h"

using namespace warpsim;
using namespace warpsim::api;
using cuda::Attributes;
using cuda::Node;
using cuda::NodeType;

namespace {

Attributes attributes_of(State& state, cudaGraphNode_t node) {
  return state.graphs.node(own(node)).get<cuda::LaunchParams>().attributes;
}

}  // namespace

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t handle, cudaGraphNodeType* type) {
  return call([&](State& state) {
    out(type) = static_cast<cudaGraphNodeType>(state.graphs.node(own(handle)).type);
  });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t handle, cudaKernelNodeParams* parameters) {
  return read_back(handle, NodeType::Kernel, [&](Node& node) {
    const auto& launch = node.get<cuda::LaunchParams>();
    const auto& [grid, block, shared_bytes] = launch.shape;
    out(parameters) = {const_cast<void*>(launch.handle),
                       {grid.x, grid.y, grid.z},
                       {block.x, block.y, block.z},
                       static_cast<unsigned>(shared_bytes),
                       cuda::argument_pointers_of(node)};
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t handle, cudaMemcpy3DParms* parameters) {
  return read_back(handle, NodeType::Copy, [&](const Node& node) {
    out(parameters) = theirs(cuda::state(), node.get<cuda::CopyParams>());
  });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t handle, cudaMemsetParams* parameters) {
  return read_back(handle, NodeType::Fill, [&](const Node& node) {
    out(parameters) = theirs(node.get<cuda::FillParams>());
  });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t handle, cudaHostNodeParams* parameters) {
  return read_back(handle, NodeType::Host, [&](const Node& node) {
    out(parameters) = {node.get<cuda::HostParams>().function, node.get<cuda::HostParams>().data};
  });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t handle, cudaEvent_t* event) {
  return read_back(handle, NodeType::RecordEvent, [&](const Node& node) {
    out(event) = ApiHandle(node.get<cuda::EventHandle>());
  });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t handle, cudaEvent_t* event) {
  return read_back(handle, NodeType::WaitEvent, [&](const Node& node) {
    out(event) = ApiHandle(node.get<cuda::EventHandle>());
  });
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t handle,
                                           cudaMemAllocNodeParams* parameters) {
  return read_back(handle, NodeType::Allocate, [&](const Node& node) {
    const cuda::GraphAllocation& memory = node.memory();
    out(parameters) = {.bytesize = memory.bytes, .dptr = pointer_to(memory.address)};
    parameters->poolProps.allocType = cudaMemAllocationTypePinned;
    parameters->poolProps.location = {cudaMemLocationTypeDevice, static_cast<int>(memory.device)};
  });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t handle, void* pointer) {
  return read_back(handle, NodeType::Free, [&](const Node& node) {
    out(static_cast<void**>(pointer)) = pointer_to(node.memory().address);
  });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t handle, cudaGraph_t* graph) {
  return read_back(handle, NodeType::Child,
                   [&](const Node& node) { out(graph) = ApiHandle(node.bodies.front()->handle); });
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            cudaKernelNodeAttrValue* value) {
  return call([&](State& state) {
    out(value) = attributes_of(state, node)
                     .get(Attributes::Owner::Node, attribute)
                     .as<cudaKernelNodeAttrValue>();
  });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            const cudaKernelNodeAttrValue* value) {
  return call([&](State& state) {
    Attributes attributes = attributes_of(state, node);
    attributes.set(Attributes::Owner::Node, attribute, cuda::AttributeValue::of(out(value)),
                   state.devices.gpu());
    state.graphs.set_attributes(state.devices, own(node), std::move(attributes));
  });
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
  return call([&](State& state) {
    state.graphs.set_attributes(state.devices, own(to), attributes_of(state, from));
  });
}
