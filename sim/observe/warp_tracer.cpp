#include "sim/observe/warp_tracer.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "sim/observe/patterns.h"
#include "sim/observe/request_terms.h"

namespace warpsim::observe {
namespace {

using isa::Pc;

/// nvcc moves an int as .u32 and a long as .u64, so a set top bit more likely means a negative
/// number than a huge one.
ElementType element_type_of(isa::Type type) {
  switch (type) {
    case isa::Type::S8:
      return ElementType::I8;
    case isa::Type::S16:
      return ElementType::I16;
    case isa::Type::F16:
      return ElementType::F16;
    case isa::Type::F32:
      return ElementType::F32;
    case isa::Type::F64:
      return ElementType::F64;
    default:
      break;
  }
  switch (isa::bytes_of(type)) {
    case 1:
      return ElementType::U8;
    case 2:
      return ElementType::U16;
    case 4:
      return ElementType::I32;
    default:
      return ElementType::I64;
  }
}

TraceRequest describe(const events::Request& request, bool with_values) {
  const events::RequestContents& contents = *request.contents;
  const isa::Type type = contents.element_type();
  TraceRequest traced{.instruction = request.pc,
                      .space = space_of(request.space),
                      .operation = operation_of(request.kind),
                      .lanes = request.pattern.lanes,
                      .type = element_type_of(type),
                      .elements = request.bytes / isa::bytes_of(type),
                      .untyped = type == isa::Type::B32 || type == isa::Type::B64};
  const Judgement judgement = judge(access_of(request), traced.space, traced.operation);
  traced.pattern = judgement.pattern;
  traced.transactions = judgement.cost.transactions;
  traced.ideal_transactions = judgement.cost.ideal_transactions;
  for (const unsigned lane : with_values ? traced.lanes : LaneMask()) {
    for (unsigned element = 0; element < traced.elements; ++element) {
      if (traced.operation != MemoryOperation::Store) {
        traced.loaded.push_back(contents.loaded(lane, element));
      }
      if (traced.operation != MemoryOperation::Load) {
        traced.stored.push_back(contents.stored(lane, element));
      }
    }
  }
  return traced;
}

/// A step with what happened in it. Its number is not known until the run has ended.
struct Entry {
  TraceStep step;
  std::vector<TraceChoice> choices;
  std::vector<TraceRequest> requests;
  bool waits = false;
};

void append(Trace& trace, const Entry& entry) {
  const auto number = static_cast<uint32_t>(trace.steps.size());
  trace.steps.push_back(entry.step);
  for (const TraceChoice& choice : entry.choices) {
    trace.choices.emplace_back(choice).step = number;
  }
  for (const TraceRequest& request : entry.requests) {
    trace.requests.emplace_back(request).step = number;
  }
  if (entry.waits) {
    trace.barriers.push_back(number);
  }
}

}  // namespace

/// Gets the events of the chosen warp only. One worker at a time runs that, so there is no lock.
class WarpTracer::Recording {
 public:
  Recording(const isa::Program& program, WarpPlace place, uint64_t kept, bool with_values)
      : program_(program), place_(place), kept_(kept), with_values_(with_values) {}

  uint64_t block() const { return place_.block; }

  bool is_of(events::WarpId warp) const {
    return warp.block == place_.block && warp.warp == place_.warp;
  }

  void run(Pc first, Pc end, LaneMask lanes) {
    if (faulting_lane_) {
      request_is_due_ = false;
      return;
    }
    make_room();
    const isa::Instruction& last = program_.code[end - 1];
    latest_.push_back({.step = {first, end, lanes}, .waits = waits_in(last)});
    latest_instructions_ += length_of(latest_.back().step);
  }

  void end() { exited_ = true; }

  void guard(Pc pc, LaneMask active, LaneMask on) {
    if (faulting_lane_) {
      return;
    }
    if (on.empty() && waits_in(program_.code[pc])) {
      latest_.back().waits = false;
    }
    if (on.any() && on != active) {
      choose(pc, on);
    }
  }

  void choose(Pc pc, LaneMask on) {
    if (!faulting_lane_) {
      latest_.back().choices.push_back({.instruction = pc, .on = on});
    }
  }

  void request(const events::Request& request) {
    if (!faulting_lane_ || (request_is_due_ && request.pc + 1 == latest_.back().step.end)) {
      latest_.back().requests.push_back(describe(request, with_values_));
    }
  }

  void fault(Pc pc, unsigned lane) {
    if (faulting_lane_) {
      return;
    }
    if (const TraceStep& step = latest_.back().step; pc < step.first || pc >= step.end) {
      run(pc, pc + 1, LaneMask::only(lane));
    }
    latest_.back().step.end = pc + 1;
    latest_.back().waits = false;
    faulting_lane_ = lane;
    request_is_due_ = true;
  }

  Trace trace(bool deadlocked) const {
    Trace trace{.place = place_,
                .ending = ending(deadlocked),
                .faulting_lane = faulting_lane_.value_or(0),
                .instructions = missing_instructions_,
                .active_lanes = missing_lanes_,
                .missing_instructions = missing_instructions_,
                .gap = missing_instructions_ == 0 ? 0 : static_cast<uint32_t>(earliest_.size())};
    for (const std::deque<Entry>* entries : {&earliest_, &latest_}) {
      for (const Entry& entry : *entries) {
        append(trace, entry);
        trace.instructions += length_of(entry.step);
        trace.active_lanes += length_of(entry.step) * entry.step.lanes.count();
      }
    }
    return trace;
  }

 private:
  static bool waits_in(const isa::Instruction& instruction) {
    return instruction.opcode == isa::Opcode::Barrier ||
           instruction.opcode == isa::Opcode::BarrierReduce ||
           instruction.opcode == isa::Opcode::WarpgroupWait;
  }

  uint64_t length_of(const TraceStep& step) const {
    return std::count_if(program_.code.begin() + step.first, program_.code.begin() + step.end,
                         [](const isa::Instruction& one) { return !one.synthetic; });
  }

  /// What is no longer among the latest goes to the earliest while those have room.
  void make_room() {
    for (; latest_instructions_ > kept_; latest_.pop_front()) {
      Entry& oldest = latest_.front();
      const uint64_t length = length_of(oldest.step);
      latest_instructions_ -= length;
      if (earliest_instructions_ < kept_) {
        earliest_instructions_ += length;
        earliest_.push_back(std::move(oldest));
      } else {
        missing_instructions_ += length;
        missing_lanes_ += length * oldest.step.lanes.count();
      }
    }
  }

  TraceEnding ending(bool deadlocked) const {
    if (faulting_lane_) {
      return TraceEnding::Fault;
    }
    if (exited_) {
      return TraceEnding::Exited;
    }
    return deadlocked && !latest_.empty() ? TraceEnding::Deadlock : TraceEnding::Stopped;
  }

  const isa::Program& program_;
  const WarpPlace place_;
  const uint64_t kept_;
  const bool with_values_;

  std::deque<Entry> earliest_;
  std::deque<Entry> latest_;
  uint64_t earliest_instructions_ = 0;
  uint64_t latest_instructions_ = 0;
  uint64_t missing_instructions_ = 0;
  uint64_t missing_lanes_ = 0;
  bool exited_ = false;
  /// The recording ends with the first fault, but for the request of the instruction that made it.
  std::optional<unsigned> faulting_lane_;
  bool request_is_due_ = false;
};

class WarpTracer::Worker final : public events::WarpObserver {
 public:
  explicit Worker(Recording& recording) : recording_(recording) {}

  events::Interests interests() const override { return {.only_block = recording_.block()}; }

  void on_warp(events::WarpId warp) override { is_traced_ = recording_.is_of(warp); }

  void on_warp_end() override {
    if (std::exchange(is_traced_, false)) {
      recording_.end();
    }
  }

  void on_basic_block(Pc first, Pc end, LaneMask lanes) override {
    if (is_traced_) {
      recording_.run(first, end, lanes);
    }
  }

  void on_guard(Pc pc, LaneMask active, LaneMask on) override {
    if (is_traced_) {
      recording_.guard(pc, active, on);
    }
  }

  void on_select(Pc pc, LaneMask /*active*/, LaneMask on) override {
    if (is_traced_) {
      recording_.choose(pc, on);
    }
  }

  void on_scatter(Pc pc, LaneMask /*active*/) override {
    if (is_traced_) {
      recording_.choose(pc, {});
    }
  }

  void on_request(const events::Request& request) override {
    if (is_traced_) {
      recording_.request(request);
    }
  }

  void on_fault(Pc pc, unsigned lane) override {
    if (is_traced_) {
      recording_.fault(pc, lane);
    }
  }

 private:
  Recording& recording_;
  bool is_traced_ = false;
};

WarpTracer::WarpTracer(const isa::Program& program, WarpPlace place, uint64_t instructions,
                       bool with_values)
    : recording_(std::make_unique<Recording>(program, place, instructions, with_values)) {}

WarpTracer::~WarpTracer() = default;

events::WarpObserver& WarpTracer::add_worker() {
  return *workers_.emplace_back(std::make_unique<Worker>(*recording_));
}

Trace WarpTracer::trace(bool deadlocked) const { return recording_->trace(deadlocked); }

}  // namespace warpsim::observe
