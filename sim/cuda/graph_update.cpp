#include "sim/cuda/graph_update.h"

namespace warpsim::cuda {
namespace {

using Kind = UpdateResult::Kind;

bool is_one_row(device::Extent extent) { return extent.rows == 1 && extent.slices == 1; }

bool is_linear(const CopyParams& copy) {
  return is_one_row(copy.extent) && copy.to.array == ArrayHandle::None &&
         copy.from.array == ArrayHandle::None;
}

bool may_become(const CopyParams& old, const CopyParams& changed) {
  return old == changed || (is_linear(old) && is_linear(changed) &&
                            old.to.side == changed.to.side && old.from.side == changed.from.side);
}

bool may_become(const FillParams& old, const FillParams& changed) {
  return (is_one_row(old.extent) && is_one_row(changed.extent)) ||
         (old.extent == changed.extent && old.to.pitch == changed.to.pitch &&
          old.value_bytes == changed.value_bytes);
}

Kind verdict_on(const LaunchParams& old, const LaunchParams& changed, bool fixes_priorities) {
  if (old.kernel->module().device() != changed.kernel->module().device()) {
    return Kind::ParametersChanged;
  }
  const bool differs =
      old.attributes.is_cooperative() != changed.attributes.is_cooperative() ||
      (fixes_priorities && old.attributes.priority() != changed.attributes.priority());
  return differs ? Kind::AttributesChanged : Kind::Success;
}

/// It is a kernel node, as on a GPU, but has no parameters to ask for.
bool is_library_call(const Node& node) {
  return std::holds_alternative<device::LibraryCall>(node.command);
}

Kind verdict_on(const Node& old, const Node& changed, bool fixes_priorities) {
  if (old.type != changed.type) {
    return Kind::NodeTypeChanged;
  }
  bool fits = old.bodies.size() == changed.bodies.size();
  switch (old.type) {
    case NodeType::Kernel:
      if (is_library_call(old) || is_library_call(changed)) {
        fits = is_library_call(old) && is_library_call(changed);
        break;
      }
      return verdict_on(old.get<LaunchParams>(), changed.get<LaunchParams>(), fixes_priorities);
    case NodeType::Copy:
      fits = may_become(old.get<CopyParams>(), changed.get<CopyParams>());
      break;
    case NodeType::Fill:
      fits = may_become(old.get<FillParams>(), changed.get<FillParams>());
      break;
    case NodeType::Conditional:
      fits &= std::get<device::Conditional>(old.command).kind ==
              std::get<device::Conditional>(changed.command).kind;
      break;
    default:
      break;
  }
  return fits ? Kind::Success : Kind::ParametersChanged;
}

/// Pairs the exits in the order of their making, and from each pair its edges in theirs.
UpdateResult pair_nodes(const Graph& old, const Graph& changed,
                        std::map<NodeHandle, NodeHandle>& partners) {
  const Nodes old_exits = exits_of(old);
  const Nodes new_exits = exits_of(changed);
  if (old.nodes.size() != changed.nodes.size() || new_exits.size() < old_exits.size()) {
    return {Kind::TopologyChanged};
  }
  if (new_exits.size() > old_exits.size()) {
    return {Kind::TopologyChanged, new_exits.back()};
  }
  Nodes open = old_exits;
  std::set<NodeHandle> taken(new_exits.begin(), new_exits.end());
  for (size_t index = 0; index < old_exits.size(); ++index) {
    partners[old_exits[index]] = new_exits[index];
  }
  while (!open.empty()) {
    const std::vector<Edge>& old_edges = old.nodes.at(open.back()).edges;
    const NodeHandle partner = partners[open.back()];
    const std::vector<Edge>& new_edges = changed.nodes.at(partner).edges;
    open.pop_back();
    if (old_edges.size() != new_edges.size()) {
      return {Kind::TopologyChanged, partner};
    }
    for (size_t index = 0; index < old_edges.size(); ++index) {
      const NodeHandle from = new_edges[index].from;
      const auto [pair, is_new] = partners.try_emplace(old_edges[index].from, from);
      if (pair->second != from || taken.insert(from).second != is_new) {
        return {Kind::TopologyChanged, partner, from};
      }
      if (is_new) {
        open.push_back(pair->first);
      }
    }
  }
  return {};
}

}  // namespace

UpdateResult update_node(Node& old, const Node& changed, bool fixes_priorities) {
  UpdateResult result{verdict_on(old, changed, fixes_priorities)};
  for (size_t index = 0; index < old.bodies.size() && !result.failed(); ++index) {
    result = update_graph(*old.bodies[index], *changed.bodies[index], fixes_priorities);
  }
  if (!result.failed()) {
    old.params = changed.params;
    old.command = changed.command;
  }
  return result;
}

UpdateResult update_graph(Graph& old, const Graph& changed, bool fixes_priorities) {
  std::map<NodeHandle, NodeHandle> partners;
  if (const UpdateResult paired = pair_nodes(old, changed, partners); paired.failed()) {
    return paired;
  }
  for (const auto& [handle, partner] : partners) {
    UpdateResult result =
        update_node(old.nodes.at(handle), changed.nodes.at(partner), fixes_priorities);
    if (result.failed()) {
      const bool names_node =
          result.kind != Kind::TopologyChanged && result.node == NodeHandle::None;
      result.node = names_node ? partner : result.node;
      return result;
    }
  }
  old.conditions = changed.conditions;
  return {};
}

}  // namespace warpsim::cuda
