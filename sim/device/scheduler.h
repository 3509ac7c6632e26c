// Streams, the order between their commands, the threads that run them, and the simulated clock.
//
// Commands run one at a time in the order of their submission, as far as their streams allow, which
// keeps a run repeatable. Another starts beside them only when those running wait or take long, so
// whatever makes progress on a GPU makes progress here.
#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "sim/device/command.h"
#include "sim/device/timing.h"
#include "sim/events/order.h"

namespace warpsim::device {

/// Stands for one submitted command. A null ticket stands for nothing, which is always done.
struct Completion;
using Ticket = std::shared_ptr<Completion>;

enum class StreamKind : uint8_t {
  Legacy,  // Takes turns with every blocking stream of its device.
  Blocking,
  NonBlocking,
};

class Stream {
 public:
  Stream(uint64_t id, uint32_t device, StreamKind kind, int priority)
      : id_(id), device_(device), kind_(kind), priority_(priority) {}

  uint64_t id() const { return id_; }
  uint32_t device() const { return device_; }
  StreamKind kind() const { return kind_; }
  /// Only a hint to a GPU, and without effect here.
  int priority() const { return priority_; }

 private:
  friend class Scheduler;

  struct Entry {
    Command command;
    uint64_t number = 0;
    uint64_t earliest_ns = 0;
    std::vector<Ticket> after;
    events::CommandSet seen_by_host;
    std::vector<std::shared_ptr<const void>> kept;
    Ticket ticket;
  };

  const uint64_t id_;
  const uint32_t device_;
  const StreamKind kind_;
  const int priority_;
  /// A command stays at the front while it runs.
  std::deque<Entry> queue_;
  bool running_ = false;
  Ticket last_;
  uint64_t clock_ns_ = 0;
};

using StreamPtr = std::shared_ptr<Stream>;

/// What a command is given to run with.
struct Turn {
  uint64_t stream = 0;
  uint32_t device = 0;
  uint64_t start_ns = 0;
  exec::LaunchControl control;
  /// Only from a strict scheduler: what the command comes after, and what all that are still to run
  /// do.
  const events::CommandOrder* order = nullptr;
  events::CommandSet settled;
  /// Set by a command that might wait for another stream. Only such a one is overtaken when it
  /// runs for long, so that the order of all others does not depend on the speed of the host.
  std::atomic<bool> may_wait = false;
};

/// Runs a command to its end, and does not throw.
using Executor = std::function<Cost(const Command&, Turn&)>;

class Scheduler {
 public:
  /// A strict one works out what orders the commands. And it holds each back until the host waits
  /// for it or asks about it, so that a host which does neither finds no results.
  /// Submitting work for an engine takes the host `call_ns` of simulated time.
  explicit Scheduler(Executor executor, uint32_t devices = 1, bool strict = false,
                     uint64_t call_ns = 0);
  /// Waits for all first.
  ~Scheduler();

  const StreamPtr& legacy_stream(uint32_t device = 0) const { return devices_[device].legacy; }
  /// Its commands still run after the last pointer to it is gone.
  StreamPtr create_stream(StreamKind kind, int priority = 0, uint32_t device = 0);

  /// The command also waits for `after`. Blocks while the stream is full, as a GPU's driver does.
  Ticket submit(const StreamPtr& stream, Command command, const Ticket& after = nullptr);

  void wait(const Ticket& ticket);
  void wait(const Stream& stream);
  /// For the streams of one device, or of all.
  void wait_for_all(std::optional<uint32_t> device = std::nullopt);
  /// These two do not block.
  bool poll(const Ticket& ticket);
  bool poll(const Stream& stream);
  /// The simulated time at which the command ended, once it has.
  std::optional<uint64_t> end_ns(const Ticket& ticket);

  /// Holds `kept` until all commands have ended that are queued now.
  void keep_for_queued_work(const std::shared_ptr<const void>& kept);
  void cancel_running(uint32_t device);

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;

  struct Running {
    Turn turn;
    Clock::time_point started;
    /// It waits or takes long, so that others may start.
    bool yields = false;
    /// When it last asked whether others can act, and `changes_` at that time.
    Clock::time_point asked;
    uint64_t changes_seen = 0;
    Clock::time_point still_since;
  };

  struct DeviceState {
    StreamPtr legacy;
    /// The latest moments that a blocking stream has reached, and that any has.
    uint64_t blocking_ns = 0;
    uint64_t latest_ns = 0;
    std::array<uint64_t, kEngineCount> engine_free_ns{};
    /// All that was given to its blocking streams, and to any.
    events::CommandSet blocking;
    events::CommandSet all;
  };

  void order(Stream& stream, Stream::Entry& entry);
  void release(const events::CommandSet& commands);
  std::vector<Ticket> outstanding(const Stream& stream) const;
  void block_on(Lock& lock, const Ticket& ticket);
  void wait_for_each(Lock& lock, const std::vector<Ticket>& tickets);

  events::CommandSet settled() const;
  StreamPtr oldest_runnable() const;
  StreamPtr next_to_start() const;
  void call_runner();
  void serve();
  void run_front(Lock& lock, const StreamPtr& stream);
  void retire_front(const StreamPtr& stream, uint64_t end_ns);
  void watch();
  bool others_can_act(Running& asker);
  bool is_hopeless(const Running& asker) const;

  const Executor executor_;
  const bool strict_;
  const uint64_t call_ns_;
  std::vector<DeviceState> devices_;

  std::mutex mutex_;
  std::condition_variable work_posted_;
  std::condition_variable work_done_;
  std::condition_variable closed_;
  /// The streams that have commands.
  std::vector<StreamPtr> busy_;
  std::list<Running> running_;
  /// What each blocked host thread waits for.
  std::list<Ticket> awaited_;
  uint64_t streams_created_ = 0;
  uint64_t submitted_ = 0;
  /// Rises whenever something happens that could end a kernel's wait.
  uint64_t changes_ = 1;
  bool closing_ = false;

  /// The latest moment that the host has seen pass.
  uint64_t host_ns_ = 0;
  /// Where it is strict: what the host has seen end, what may run, and since when that has not
  /// grown.
  events::CommandSet seen_by_host_;
  events::CommandSet released_;
  Clock::time_point held_since_;

  std::vector<std::thread> runners_;
  size_t idle_runners_ = 0;
  std::thread watcher_;
};

}  // namespace warpsim::device
