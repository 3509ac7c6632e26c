#include "sim/check/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "shared/support/text.h"
#include "sim/check/value_flow.h"

namespace warpsim::check {
namespace {

const char* verb_of(const Stamp& stamp) {
  if (!stamp.writes()) {
    return "reads";
  }
  return stamp.is_strong() ? "updates" : "writes";
}

const char* verb_of(const Accessor& accessor) {
  return accessor.work.verb != nullptr ? accessor.work.verb : verb_of(accessor.stamp);
}

std::string thread_text(const Accessor& accessor) {
  const ThreadId id = accessor.thread();
  return fmt::format("thread {} of block {}", position_text(id.thread), position_text(id.block));
}

std::string stream_text(const Work& work) {
  return work.stream == 0 ? "the default stream" : fmt::format("stream {}", work.stream);
}

void place(Diagnostic& diagnostic, const Accessor& accessor) {
  diagnostic.location = accessor.location();
  if (accessor.work.code) {
    diagnostic.kernel = accessor.work.name;
    diagnostic.thread = accessor.thread();
  }
}

constexpr const char* kMakeIndependent =
    "The directive says that the loop's iterations are independent, and these two are not. Name a "
    "sum in a reduction clause and a scratch variable in a private clause, or use the atomic "
    "directive. If an iteration needs another's result, write to a second array, or run that loop "
    "in order.";

bool is_warpgroup_product(const Accessor& accessor) {
  const KernelCode* const code = accessor.work.code.get();
  return code != nullptr && accessor.stamp.pc() < code->instructions.size() &&
         code->instructions[accessor.stamp.pc()].ptx.find("wgmma.") != std::string::npos;
}

constexpr const char* kOrderElements =
    "Different threads handle the elements of a block. If several offsets are equal, use an atomic "
    "such as tl.atomic_add. To load what the program has stored, put tl.debug_barrier() between "
    "the two. If the block has fewer than 32 elements, spare threads repeat its loads, which "
    "does no harm: a larger block shows whether that is all.";

Wording remedy_inside_launch(const Accessor& now, const Accessor& earlier) {
  if (is_warpgroup_product(earlier)) {
    return {"A product reads its tiles until wgmma.wait_group. Release them only after that wait."};
  }
  if (earlier.stamp.time() == kInFlight) {
    return {
        "Wait for the copy first: with __pipeline_wait_prior, on its barrier, or for its bulk "
        "group."};
  }
  if (now.stamp.is_strong() && earlier.stamp.is_strong()) {
    return {
        "The scope of these atomics is too narrow for the two threads. Use one without _block."};
  }
  if (now.stamp.is_volatile() && earlier.stamp.is_volatile() &&
      distance_between(now.stamp, earlier.stamp) > Distance::Lane) {
    return {
        "volatile orders nothing, and makes no update atomic. Use an atomic such as atomicAdd, or "
        "in one thread block put __syncthreads() between the two."};
  }
  if (now.stamp.actor() != earlier.stamp.actor()) {
    return {.cuda =
                "__syncthreads() does not order thread blocks. Use an atomic such as atomicAdd, "
                "give each thread a place of its own, or split the kernel in two. A flag needs "
                "__threadfence() before it is set, and after it is seen.",
            .python =
                "cuda.syncthreads() does not order thread blocks. Use an atomic such as "
                "cuda.atomic.add(a, i, value), give each thread a place of its own, or split the "
                "kernel in two. A flag needs cuda.threadfence() before it is set, and after it is "
                "seen.",
            .directives = kMakeIndependent,
            .triton =
                "Nothing orders the programs of a grid. Use an atomic such as tl.atomic_add, give "
                "each program offsets of its own with tl.program_id, or split the kernel in two."};
  }
  if (now.stamp.warp() != earlier.stamp.warp()) {
    return {.cuda =
                "Put __syncthreads() between the two. If several threads update one value, use an "
                "atomic such as atomicAdd.",
            .python =
                "Put cuda.syncthreads() between the two. If several threads update one value, use "
                "an atomic such as cuda.atomic.add(a, i, value).",
            .directives = kMakeIndependent,
            .triton = kOrderElements};
  }
  return {.cuda =
              "The lanes of a warp need not run in step, even with volatile, and a vote or a "
              "shuffle orders no memory. Put __syncwarp() or __syncthreads() between the two. If "
              "several threads update one value, use an atomic such as atomicAdd.",
          .python =
              "The lanes of a warp need not run in step, and a vote or a shuffle orders no memory. "
              "Put cuda.syncwarp() or cuda.syncthreads() between the two. If several threads "
              "update one value, use an atomic such as cuda.atomic.add(a, i, value).",
          .directives = kMakeIndependent,
          .triton = kOrderElements};
}

constexpr Wording kOrderStreams{
    .cuda =
        "Record an event after the one and give it to cudaStreamWaitEvent before the other, or put "
        "both in one stream. In a graph, add an edge between the two.",
    .python =
        "Call event.record(stream) after the one and event.wait(other_stream) before the other, or "
        "put both in one stream.",
    .directives =
        "Put a wait directive between the two, or give both the same async queue. In OpenMP, use "
        "depend clauses or taskwait.",
    .triton = "Call other_stream.wait_stream(stream) between the two, or put both in one stream."};

Wording unset_remedy(isa::Space space) {
  switch (space) {
    case isa::Space::Generic:
      return {.cuda = "Give it a value where it is declared, as in `float sum = 0;`.",
              .python = "Give it a value before the branch or loop, as in `total = float32(0)`.",
              .directives =
                  "Give it a value inside the loop. A private variable starts without one, unlike "
                  "a firstprivate one."};
    case isa::Space::Local:
      return {
          .cuda = "Write every element that is read, or start with zeros: `int table[8] = {};`.",
          .python =
              "A cuda.local.array does not start with zeros. Write every element that is read.",
          .directives = "A private array starts without values. Write every element that is read."};
    case isa::Space::Shared:
      return {
          .cuda =
              "Shared memory starts with whatever an earlier thread block left. Write every "
              "element that is read, and then call __syncthreads().",
          .python =
              "A cuda.shared.array starts with whatever an earlier thread block left. Write "
              "every element that is read, and then call cuda.syncthreads().",
          .directives =
              "A gang's private array starts without values. Write every element that is read."};
    default:
      return {
          .cuda =
              "New device memory holds whatever was there. Copy to it or use cudaMemset first, "
              "and check that the size is in bytes.",
          .python =
              "cuda.device_array() holds whatever was there, as np.empty() does. To start with "
              "zeros, use cuda.to_device(np.zeros(shape, dtype)).",
          .directives =
              "An array in a create or copyout clause, or mapped with alloc or from, starts "
              "without the host's values. Use copy or copyin, or map it with tofrom or to.",
          .triton =
              "torch.empty() holds whatever was there. To start with zeros, use torch.zeros()."};
  }
}

std::string agent_of(const Accessor& accessor) {
  return accessor.work.code ? "kernel " + accessor.work.name : accessor.work.name;
}

/// A library that passes values between the lanes of a warp through volatile memory relies on their
/// running in step, and its user can do nothing about that.
bool is_warp_synchronous_library(const Accessor& now, const Accessor& earlier) {
  const auto is_volatile_in_library = [](const Accessor& one) {
    return one.stamp.is_volatile() && one.work.code &&
           one.stamp.pc() < one.work.code->instructions.size() &&
           one.work.code->instructions[one.stamp.pc()].in_library;
  };
  return &now.work == &earlier.work &&
         distance_between(now.stamp, earlier.stamp) == Distance::Lane &&
         is_volatile_in_library(now) && is_volatile_in_library(earlier);
}

}  // namespace

NamedByte named_shared_byte(const isa::SharedLayout& layout, uint64_t address) {
  if (address >= layout.dynamic.address) {
    return {"the dynamic shared memory", address - layout.dynamic.address};
  }
  NamedByte named_byte{"the shared memory that CUDA reserves", address};
  for (const isa::SharedArray& array : layout.arrays) {
    if (address >= array.address) {
      named_byte = {"the shared array " + array.name, address - array.address};
    }
  }
  return named_byte;
}

SourceLocation Accessor::location() const {
  return work.code && stamp.pc() < work.code->instructions.size()
             ? work.code->location_of(stamp.pc())
             : work.call;
}

ThreadId Accessor::thread() const {
  return {work.shape.grid.position_of(stamp.actor() - work.first_actor),
          work.shape.block.position_of(stamp.thread())};
}

Findings::Key Findings::key_of_race(const Accessor& now, const Accessor& earlier) {
  if (&now.work != &earlier.work) {
    return {DiagnosticKind::Race, now.stamp.pc(), earlier.stamp.pc(), earlier.work.name};
  }
  const auto [low, high] = std::minmax<isa::Pc>({now.stamp.pc(), earlier.stamp.pc()});
  return {DiagnosticKind::Race, low, high};
}

Diagnostic* Findings::count(const Key& key, Distance distance) {
  ++occurrences_;
  return count_in(found_, key, distance);
}

Diagnostic* Findings::count_in(Table& table, const Key& key, Distance distance) {
  Found& found = table[key];
  ++found.diagnostic.count;
  if (distance <= found.distance) {
    return nullptr;
  }
  found = {{.kind = key.kind, .count = found.diagnostic.count}, distance, moment_};
  return &found.diagnostic;
}

void Findings::merge(Table& into, Table& from) {
  into.merge(from);
  for (auto& [key, other] : from) {
    Found& found = into.at(key);
    const uint64_t count = found.diagnostic.count + other.diagnostic.count;
    if (other.distance != found.distance ? other.distance > found.distance
                                         : other.moment < found.moment) {
      found = std::move(other);
    }
    found.diagnostic.count = count;
  }
  from.clear();
}

void Findings::merge(Findings& other) {
  merge(found_, other.found_);
  merge(store_pairs_, other.store_pairs_);
}

void Findings::judge_store_pairs(const isa::Program& program) {
  if (store_pairs_.empty()) {
    return;
  }
  std::vector<isa::Pc> racing_loads;
  for (const auto& [key, found] : found_) {
    if (key.kind == DiagnosticKind::Race && found.distance == Distance::Block &&
        key.other_launch.empty()) {
      for (const isa::Pc pc : {key.one, key.other}) {
        if (pc < program.code.size() && program.code[pc].opcode == isa::Opcode::Load) {
          racing_loads.push_back(pc);
        }
      }
    }
  }
  const std::vector<bool> by_chance = stores_fed_by(program, racing_loads);
  for (auto& [key, pairs] : store_pairs_) {
    if (by_chance[key.one] || by_chance[key.other]) {
      found_[key] = std::move(pairs);
    }
  }
  store_pairs_.clear();
}

void Findings::describe_race(Diagnostic& race, const Accessor& now, const Accessor& earlier,
                             const NamedByte& named_byte) {
  // It stays without a cause, and is not reported, unless threads farther apart also race here.
  if (is_warp_synchronous_library(now, earlier)) {
    return;
  }
  const std::string bytes =
      fmt::format("byte {} of {}", with_separators(named_byte.offset), named_byte.label);
  if (&now.work != &earlier.work) {
    race.cause = fmt::format("{} in {} {} {}, which {} in {} {}, and neither waits for the other.",
                             now.work.verb != nullptr ? now.work.name : capitalized(agent_of(now)),
                             stream_text(now.work), verb_of(now), bytes, agent_of(earlier),
                             stream_text(earlier.work), verb_of(earlier));
    const auto [blamed, other] =
        now.work.code || !earlier.work.code ? std::tie(now, earlier) : std::tie(earlier, now);
    race.remedy = kOrderStreams.in(blamed.language());
    place(race, blamed);
    if (other.work.code) {
      race.related.push_back({other.location(), fmt::format("Here {} {} it.", thread_text(other),
                                                            verb_of(other.stamp))});
    } else if (other.work.call.known()) {
      race.related.push_back(
          {other.work.call, fmt::format("Here the host queues {}.", other.work.name)});
    }
    return;
  }
  const bool in_flight = earlier.stamp.time() == kInFlight && !is_warpgroup_product(earlier);
  race.cause = fmt::format("A race: this {} {}, which {}, and nothing orders the two.",
                           verb_of(now.stamp), bytes,
                           std::string(in_flight ? "an asynchronous copy " : "another thread ") +
                               verb_of(earlier.stamp));
  race.remedy = remedy_inside_launch(now, earlier).in(now.language());
  place(race, now);
  race.related.push_back(
      {earlier.location(),
       fmt::format("Here {} {}.", thread_text(earlier),
                   in_flight ? "starts the copy" : verb_of(earlier.stamp) + std::string(" it"))});
}

void Findings::describe_unset_read(Diagnostic& finding, const Work& launch, const UnsetRead& read,
                                   isa::Pc use, const NamedByte& named_byte) {
  if (read.space == isa::Space::Generic) {
    finding.cause = "This uses a local variable that nothing has set.";
  } else if (read.space == isa::Space::Local) {
    finding.cause = "This reads a part of a local array or struct that nothing has set.";
  } else {
    finding.cause =
        fmt::format("This {} byte {} of {}, which nothing has set.", verb_of(read.reader),
                    with_separators(named_byte.offset), named_byte.label);
  }
  const Accessor reader{launch, read.reader};
  finding.remedy = unset_remedy(read.space).in(reader.language());
  place(finding, reader);
  const SourceLocation used = Accessor{launch, {0, 0, use}}.location();
  if (used.line != finding.location.line || used.file != finding.location.file) {
    finding.related.push_back({used, "Here the value is used."});
  }
}

void Findings::add_late_transfer(const Work& transfer, const std::string& freed) {
  if (Diagnostic* first = count({DiagnosticKind::UseAfterFree})) {
    first->cause = fmt::format("{} in {} uses {}, which another stream has already freed.",
                               capitalized(transfer.name), stream_text(transfer), freed);
    first->remedy = "Call cudaFreeAsync in the same stream, or in one that waits for it.";
    first->location = transfer.call;
  }
}

void Findings::add_visit_to_ended_block(const Accessor& guest) {
  if (Diagnostic* first = count({DiagnosticKind::Race, guest.stamp.pc(), Stamp::kLastPc})) {
    first->cause = fmt::format(
        "A race: this {} the shared memory of another thread block, which may have ended by then.",
        verb_of(guest.stamp));
    first->remedy = "Let every thread block call cluster.sync() before it ends.";
    place(*first, guest);
  }
}

void Findings::add_split_barrier(const Accessor& one, const Accessor& other) {
  const auto [low, high] = std::minmax<isa::Pc>({one.stamp.pc(), other.stamp.pc()});
  if (Diagnostic* first = count({DiagnosticKind::Sync, low, high})) {
    const Wording barrier{.cuda = "__syncthreads()", .python = "cuda.syncthreads()"};
    first->cause = fmt::format(
        "The threads of a thread block wait at different calls of {}. A GPU may hang, or let them "
        "go on together.",
        barrier.in(one.language()));
    first->remedy = "All threads must reach the same one. Move it out of the branch.";
    place(*first, one);
    first->related.push_back({other.location(), fmt::format("Here {} waits.", thread_text(other))});
  }
}

void Findings::add_skipped_barrier(const Accessor& thread) {
  if (Diagnostic* first = count({DiagnosticKind::Note, thread.stamp.pc()})) {
    first->cause =
        "Some threads of the thread block skip this barrier and keep working, while the others "
        "wait "
        "at "
        "it. CUDA leaves that undefined: a GPU may hang.";
    first->remedy =
        "Move the barrier out of the branch, so that all threads reach it equally often.";
    first->undefined = true;
    place(*first, thread);
  }
}

void Findings::add_lane_outside_mask(const Accessor& lane, LaneMask mask) {
  if (Diagnostic* first = count({DiagnosticKind::Sync, lane.stamp.pc(), lane.stamp.pc()})) {
    first->cause = fmt::format("Lane {} makes this _sync call, but is not in its mask {:#010x}.",
                               lane.stamp.lane(), mask.bits());
    first->remedy =
        "The mask must name every lane that makes the call: 0xffffffff for a whole warp.";
    place(*first, lane);
  }
}

void Findings::add_missing_lane(const Accessor& waiter, unsigned missing_lane) {
  if (Diagnostic* first = count({DiagnosticKind::Sync, waiter.stamp.pc(), waiter.stamp.pc()})) {
    first->cause = fmt::format(
        "The mask of this _sync call names lane {}, which goes on with other work and never makes "
        "the call.",
        missing_lane);
    const Wording ballot{.cuda = "__ballot_sync", .python = "cuda.ballot_sync"};
    first->remedy =
        fmt::format("Move the call out of the branch, or get the mask from {} before the branch.",
                    ballot.in(waiter.language()));
    place(*first, waiter);
  }
}

std::vector<Diagnostic> Findings::take() {
  std::vector<Diagnostic> diagnostics;
  diagnostics.reserve(found_.size());
  // Of those on one line, a profile keeps the words of the first.
  for (const Distance distance : {Distance::Block, Distance::Warp, Distance::Lane}) {
    for (auto& [key, found] : found_) {
      if (found.distance == distance && !found.diagnostic.cause.empty()) {
        diagnostics.push_back(std::move(found.diagnostic));
      }
    }
  }
  found_.clear();
  return diagnostics;
}

}  // namespace warpsim::check
