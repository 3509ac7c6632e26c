// Makes a graph's nodes from the program's parameters, and gives a node's work to a stream.
#pragma once

#include "sim/runtime/context.h"
#include "sim/runtime/plans.h"

namespace warpsim::runtime {

Node kernel_node(Context& context, const LaunchCall& call);
Node node_of(Context& context, const cudaKernelNodeParams& parameters);
Node node_of(Context& context, const cudaMemcpy3DParms& parameters);
Node node_of(Context& context, const cudaMemsetParams& parameters);
Node node_of(Context& context, const cudaHostNodeParams& parameters);
Node event_node(Context& context, cudaGraphNodeType type, cudaEvent_t event);
Node allocation_node(Context& context, uint64_t bytes, uint32_t device);
Node freeing_node(Context& context, uint64_t address);

/// Runs an instance after its earlier launches. Refuses one whose memory is gone, or still in use.
void launch_graph(Context& context, cudaStream_t stream, Graph& instance);

/// Adds the node to the stream's capture if it has one, and else queues its work. Only with
/// `blocking` can the host be kept waiting.
void enqueue(Context& context, cudaStream_t stream, Node node,
             std::optional<device::Blocking> blocking = std::nullopt);
/// The same for a copy or a fill of the program's.
void enqueue(Context& context, cudaStream_t stream, device::Command transfer,
             device::Blocking blocking);

}  // namespace warpsim::runtime
