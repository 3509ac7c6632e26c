// What a command comes after, by what streams, events and the host's waits promise. The order in
// which commands happen to run says nothing about that.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

namespace warpsim::events {

/// A stream by its device and id.
using StreamKey = std::pair<uint32_t, uint64_t>;

/// Commands are numbered from 1 as they are submitted.
struct CommandId {
  StreamKey stream;
  uint64_t number = 0;
};

/// A set of commands that has, with each, all before it in its stream.
class CommandSet {
 public:
  CommandSet() = default;
  /// All up to this number.
  explicit CommandSet(uint64_t floor) : floor_(floor) {}

  bool has(const CommandId& command) const {
    const auto found = latest_.find(command.stream);
    return command.number <= std::max(floor_, found == latest_.end() ? 0 : found->second);
  }

  void add(const CommandId& command) {
    uint64_t& latest = latest_[command.stream];
    latest = std::max(latest, command.number);
  }

  void add(const CommandSet& other) {
    for (const auto& [stream, number] : other.latest_) {
      add({stream, number});
    }
    floor_ = std::max(floor_, other.floor_);
    std::erase_if(latest_, [&](const auto& entry) { return entry.second <= floor_; });
  }

 private:
  uint64_t floor_ = 0;
  std::map<StreamKey, uint64_t> latest_;
};

struct CommandOrder {
  CommandId id;
  /// Itself included.
  CommandSet after;
};

}  // namespace warpsim::events
