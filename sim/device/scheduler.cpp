#include "sim/device/scheduler.h"

#include <algorithm>

#include "shared/host_threads.h"

namespace warpsim::device {

struct Completion {
  bool done = false;
  bool awaited = false;
  uint64_t end_ns = 0;
  events::CommandOrder order;
};

namespace {

using namespace std::chrono_literals;

constexpr size_t kQueueDepth = 4096;
/// After this long a command lets others start. It may be waiting in a way that cannot be told
/// from work, such as a host function that sleeps.
constexpr auto kTimeSlice = 200ms;
/// A second kernel that waits may still have blocks that work. It is given this long.
constexpr auto kPatience = 3s;
/// A host may also wait by looking at memory, which cannot be seen. So nothing is held back longer.
constexpr auto kLongestHold = 2s;

bool is_done(const Ticket& ticket) { return !ticket || ticket->done; }
bool all_done(const std::vector<Ticket>& tickets) {
  return std::all_of(tickets.begin(), tickets.end(), is_done);
}

}  // namespace

Scheduler::Scheduler(Executor executor, uint32_t devices, bool strict, uint64_t call_ns)
    : executor_(std::move(executor)), strict_(strict), call_ns_(call_ns) {
  for (uint32_t device = 0; device < devices; ++device) {
    devices_.push_back({std::make_shared<Stream>(0, device, StreamKind::Legacy, 0)});
  }
}

Scheduler::~Scheduler() {
  wait_for_all();
  {
    const Lock lock(mutex_);
    closing_ = true;
  }
  work_posted_.notify_all();
  closed_.notify_all();
  if (watcher_.joinable()) {
    watcher_.join();
  }
  for (std::thread& runner : runners_) {
    runner.join();
  }
}

StreamPtr Scheduler::create_stream(StreamKind kind, int priority, uint32_t device) {
  const Lock lock(mutex_);
  return std::make_shared<Stream>(++streams_created_, device, kind, priority);
}

Ticket Scheduler::submit(const StreamPtr& stream, Command command, const Ticket& after) {
  Lock lock(mutex_);
  if (!watcher_.joinable()) {
    watcher_ = start_guest_thread([this] { watch(); });
  }
  if (stream->queue_.size() >= kQueueDepth) {
    block_on(lock, Ticket(stream->queue_[kQueueDepth / 2].ticket));
  }
  Stream::Entry entry{std::move(command), ++submitted_, host_ns_};
  host_ns_ += engine_of(entry.command) == Engine::None ? 0 : call_ns_;
  const DeviceState& device = devices_[stream->device_];
  if (stream->kind_ == StreamKind::Legacy) {
    entry.after = outstanding(*stream);
    entry.earliest_ns = std::max(entry.earliest_ns, device.blocking_ns);
  } else if (stream->kind_ == StreamKind::Blocking && device.legacy->last_) {
    entry.after.push_back(device.legacy->last_);
  }
  if (after) {
    entry.after.push_back(after);
  }
  entry.ticket = std::make_shared<Completion>();
  if (strict_) {
    order(*stream, entry);
  }
  stream->last_ = entry.ticket;
  if (stream->queue_.empty()) {
    busy_.push_back(stream);
  }
  stream->queue_.push_back(std::move(entry));
  call_runner();
  return stream->last_;
}

void Scheduler::order(Stream& stream, Stream::Entry& entry) {
  DeviceState& device = devices_[stream.device_];
  events::CommandOrder& order = entry.ticket->order;
  order = {{{stream.device_, stream.id_}, entry.number}, seen_by_host_};
  entry.seen_by_host = seen_by_host_;
  order.after.add(order.id);
  for (const Ticket& earlier : entry.after) {
    order.after.add(earlier->order.after);
  }
  if (stream.last_) {
    order.after.add(stream.last_->order.after);
  }
  if (stream.kind_ == StreamKind::Legacy) {
    order.after.add(device.blocking);
  }
  if (stream.kind_ != StreamKind::NonBlocking) {
    device.blocking.add(order.after);
  }
  device.all.add(order.after);
  if (busy_.empty()) {
    held_since_ = Clock::now();
  }
}

void Scheduler::release(const events::CommandSet& commands) {
  if (strict_) {
    released_.add(commands);
    held_since_ = Clock::now();
    call_runner();
  }
}

/// What has to end for the stream to count as idle.
std::vector<Ticket> Scheduler::outstanding(const Stream& stream) const {
  std::vector<Ticket> tickets;
  if (stream.last_) {
    tickets.push_back(stream.last_);
  }
  if (stream.kind_ == StreamKind::Legacy) {
    for (const StreamPtr& other : busy_) {
      if (other->kind_ == StreamKind::Blocking && other->device_ == stream.device_) {
        tickets.push_back(other->last_);
      }
    }
  }
  return tickets;
}

void Scheduler::block_on(Lock& lock, const Ticket& ticket) {
  if (!ticket->done) {
    release(ticket->order.after);
    ticket->awaited = true;
    const auto place = awaited_.insert(awaited_.end(), ticket);
    ++changes_;
    work_done_.wait(lock, [&] { return ticket->done; });
    awaited_.erase(place);
  }
}

void Scheduler::wait_for_each(Lock& lock, const std::vector<Ticket>& tickets) {
  // All at once, as the first may wait for what a later one does.
  for (const Ticket& ticket : tickets) {
    if (!ticket->done) {
      release(ticket->order.after);
    }
  }
  for (const Ticket& ticket : tickets) {
    block_on(lock, ticket);
    host_ns_ = std::max(host_ns_, ticket->end_ns);
    seen_by_host_.add(ticket->order.after);
  }
}

void Scheduler::wait(const Ticket& ticket) {
  if (ticket) {
    Lock lock(mutex_);
    wait_for_each(lock, {ticket});
  }
}

void Scheduler::wait(const Stream& stream) {
  Lock lock(mutex_);
  const events::CommandSet blocking = devices_[stream.device_].blocking;
  wait_for_each(lock, outstanding(stream));
  if (stream.kind_ == StreamKind::Legacy) {
    seen_by_host_.add(blocking);
  }
}

void Scheduler::wait_for_all(std::optional<uint32_t> device) {
  Lock lock(mutex_);
  std::vector<Ticket> tickets;
  events::CommandSet awaited(!device || devices_.size() == 1 ? submitted_ : 0);
  awaited.add(devices_[device.value_or(0)].all);
  tickets.reserve(busy_.size());
  for (const StreamPtr& stream : busy_) {
    if (device.value_or(stream->device_) == stream->device_) {
      tickets.push_back(stream->last_);
    }
  }
  wait_for_each(lock, tickets);
  seen_by_host_.add(awaited);
  for (const DeviceState& state : devices_) {
    if (device.value_or(state.legacy->device_) == state.legacy->device_) {
      host_ns_ = std::max(host_ns_, state.latest_ns);
    }
  }
}

bool Scheduler::poll(const Ticket& ticket) { return !ticket || end_ns(ticket).has_value(); }

bool Scheduler::poll(const Stream& stream) {
  Lock lock(mutex_);
  const std::vector<Ticket> tickets = outstanding(stream);
  if (!all_done(tickets)) {
    for (const Ticket& ticket : tickets) {
      release(ticket->order.after);
    }
    return false;
  }
  wait_for_each(lock, tickets);
  if (stream.kind_ == StreamKind::Legacy) {
    seen_by_host_.add(devices_[stream.device_].blocking);
  }
  return true;
}

std::optional<uint64_t> Scheduler::end_ns(const Ticket& ticket) {
  const Lock lock(mutex_);
  if (!ticket->done) {
    release(ticket->order.after);
    return std::nullopt;
  }
  seen_by_host_.add(ticket->order.after);
  host_ns_ = std::max(host_ns_, ticket->end_ns);
  return ticket->end_ns;
}

void Scheduler::keep_for_queued_work(const std::shared_ptr<const void>& kept) {
  const Lock lock(mutex_);
  for (const StreamPtr& stream : busy_) {
    stream->queue_.back().kept.push_back(kept);
  }
}

void Scheduler::cancel_running(uint32_t device) {
  const Lock lock(mutex_);
  for (Running& running : running_) {
    if (running.turn.device == device) {
      running.turn.control.cancelled = true;
    }
  }
}

/// What the host had seen end when the oldest command that is still queued was submitted.
events::CommandSet Scheduler::settled() const {
  const auto number = [](const StreamPtr& stream) { return stream->queue_.front().number; };
  return (*std::ranges::min_element(busy_, {}, number))->queue_.front().seen_by_host;
}

StreamPtr Scheduler::oldest_runnable() const {
  const StreamPtr* oldest = nullptr;
  for (const StreamPtr& stream : busy_) {
    const Stream::Entry& front = stream->queue_.front();
    const bool is_held = strict_ && !released_.has(front.ticket->order.id);
    if (!stream->running_ && !is_held && all_done(front.after) &&
        (oldest == nullptr || front.number < (*oldest)->queue_.front().number)) {
      oldest = &stream;
    }
  }
  return oldest == nullptr ? nullptr : *oldest;
}

StreamPtr Scheduler::next_to_start() const {
  const bool has_room =
      std::all_of(running_.begin(), running_.end(), [](const Running& one) { return one.yields; });
  return has_room ? oldest_runnable() : nullptr;
}

void Scheduler::call_runner() {
  if (!next_to_start()) {
    return;
  }
  if (idle_runners_ > 0) {
    work_posted_.notify_one();
  } else {
    runners_.push_back(start_guest_thread([this] { serve(); }));
    ++idle_runners_;
  }
}

void Scheduler::serve() {
  Lock lock(mutex_);
  while (!closing_) {
    if (const StreamPtr stream = next_to_start()) {
      --idle_runners_;
      run_front(lock, stream);
      ++idle_runners_;
    } else {
      work_posted_.wait(lock);
    }
  }
}

void Scheduler::run_front(Lock& lock, const StreamPtr& stream) {
  const Stream::Entry& entry = stream->queue_.front();
  const Engine engine = engine_of(entry.command);
  uint64_t& engine_free_ns = devices_[stream->device_].engine_free_ns[static_cast<size_t>(engine)];
  uint64_t start_ns = std::max({entry.earliest_ns, stream->clock_ns_, engine_free_ns});
  for (const Ticket& earlier : entry.after) {
    start_ns = std::max(start_ns, earlier->end_ns);
  }

  const auto running = running_.emplace(running_.end());
  running->started = Clock::now();
  running->turn.stream = stream->id_;
  running->turn.device = stream->device_;
  if (strict_) {
    running->turn.order = &entry.ticket->order;
    running->turn.settled = settled();
  }
  running->turn.start_ns = start_ns;
  running->turn.control.is_alone = running_.size() == 1;
  running->turn.may_wait = std::holds_alternative<HostCall>(entry.command);
  running->turn.control.others_can_act = [this, running] { return others_can_act(*running); };
  stream->running_ = true;

  lock.unlock();
  const Cost cost = executor_(entry.command, running->turn);
  lock.lock();

  running_.erase(running);
  if (engine != Engine::None) {
    engine_free_ns = std::max(engine_free_ns, start_ns + cost.busy_ns);
  }
  retire_front(stream, start_ns + cost.total_ns);
}

void Scheduler::retire_front(const StreamPtr& stream, uint64_t end_ns) {
  Completion& completion = *stream->queue_.front().ticket;
  completion.done = true;
  completion.end_ns = end_ns;
  if (completion.awaited) {
    work_done_.notify_all();
  }
  stream->queue_.pop_front();
  stream->running_ = false;
  stream->clock_ns_ = end_ns;
  if (stream->queue_.empty()) {
    std::erase(busy_, stream);
  }
  DeviceState& device = devices_[stream->device_];
  if (stream->kind_ == StreamKind::Blocking) {
    device.blocking_ns = std::max(device.blocking_ns, end_ns);
  }
  device.latest_ns = std::max(device.latest_ns, end_ns);
  ++changes_;
}

void Scheduler::watch() {
  Lock lock(mutex_);
  while (!closed_.wait_for(lock, kTimeSlice, [this] { return closing_; })) {
    const Clock::time_point now = Clock::now();
    for (Running& running : running_) {
      running.yields =
          running.yields || (running.turn.may_wait && now - running.started >= kTimeSlice);
    }
    // What the host waits for may itself wait, if it is a host function.
    const bool may_be_stuck = awaited_.empty() || std::ranges::any_of(running_, &Running::yields);
    if (!busy_.empty() && may_be_stuck && now - held_since_ >= kLongestHold) {
      release(events::CommandSet(submitted_));
    }
    call_runner();
  }
}

bool Scheduler::others_can_act(Running& asker) {
  const Lock lock(mutex_);
  asker.yields = true;
  asker.turn.control.is_alone = false;
  asker.asked = Clock::now();
  release(events::CommandSet(submitted_));
  call_runner();
  if (asker.changes_seen != changes_) {
    // The kernel may have looked at memory just before the change, so it has to look once more.
    asker.changes_seen = changes_;
    asker.still_since = asker.asked;
    return true;
  }
  return !is_hopeless(asker);
}

bool Scheduler::is_hopeless(const Running& asker) const {
  const bool host_is_blocked =
      !awaited_.empty() && std::none_of(awaited_.begin(), awaited_.end(), is_done);
  const bool all_wait = std::all_of(running_.begin(), running_.end(), [&](const Running& one) {
    return one.changes_seen == changes_ && asker.asked - one.asked < kTimeSlice;
  });
  if (!host_is_blocked || !all_wait || oldest_runnable()) {
    return false;
  }
  return running_.size() == 1 || asker.asked - asker.still_since >= kPatience;
}

}  // namespace warpsim::device
