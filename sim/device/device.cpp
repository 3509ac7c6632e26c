#include "sim/device/device.h"

#include <algorithm>
#include <utility>

#include "shared/position.h"
#include "sim/device/sampling.h"
#include "sim/observe/counters.h"
#include "sim/observe/follower.h"

namespace warpsim::device {
namespace {

/// The driver's buffer for pageable memory. A larger copy keeps the host waiting.
constexpr uint64_t kStagingBytes = 2 << 20;

Breakdown as_breakdown(exec::Ending ending) {
  return ending == exec::Ending::Completed ? std::nullopt : Breakdown(ending);
}

/// Adds to the counted metrics those that need no execution.
LaunchRecord record_of(const KernelLaunch& launch, const Turn& turn, const Metrics& counted) {
  const Kernel& kernel = *launch.kernel;
  LaunchRecord record{.kernel = kernel.name(),
                      .mangled_name = kernel.mangled_name(),
                      .shape = launch.shape,
                      .stream = turn.stream,
                      .metrics = counted};
  record.metrics.set(Metric::Warps, static_cast<double>(launch.shape.grid.volume()) *
                                        launch.shape.warps_per_block());
  record.metrics.set(Metric::StaticSharedBytes,
                     static_cast<double>(kernel.resources().static_shared_bytes));
  if (kernel.knows_registers()) {
    record.metrics.set(Metric::RegistersPerThread,
                       std::max(kernel.resources().registers_per_thread,
                                kernel.architecture().min_registers_per_thread));
    record.metrics.set(Metric::TheoreticalOccupancyPct, launch.occupancy.percent);
    record.residency = {launch.occupancy.blocks_per_sm, launch.occupancy.limited_by};
  }
  return record;
}

exec::Machine machine_for(const gpu::Gpu& gpu, const KernelLaunch& launch) {
  return {.sm_count = gpu.sm_count,
          .warps_per_sm = gpu.architecture.max_warps_per_sm(),
          .blocks_per_sm = std::max(launch.occupancy.blocks_per_sm, 1U),
          .clock_khz = gpu.clock_khz(),
          .stack_bytes = launch.stack_bytes};
}

/// Null unless a trace is wanted of a warp that this launch has.
std::unique_ptr<observe::Follower> follower_for(const KernelLaunch& launch,
                                                const std::optional<TraceSettings>& wanted) {
  if (!wanted || !launch.order || wanted->warp >= launch.shape.warps_per_block()) {
    return nullptr;
  }
  const std::optional<uint64_t> block = index_in(launch.shape.grid, wanted->block);
  if (!block) {
    return nullptr;
  }
  return std::make_unique<observe::Follower>(launch.kernel->executable().program(),
                                             WarpPlace{*block, wanted->warp}, wanted->instructions,
                                             wanted->values);
}

void refuse_clusters(const Kernel& kernel) {
  const std::optional<Dim3>& cluster = kernel.declaration().required_cluster;
  if (cluster && cluster->volume() > 1) {
    throw Error({.kind = DiagnosticKind::Unsupported,
                 .cause = "warpsim does not support thread block clusters (__cluster_dims__).",
                 .remedy = "Run this kernel on a real GPU.",
                 .kernel = kernel.name()});
  }
}

/// Blocks that wait may be waiting for one that was left out, which is no fault of the program's.
void blame_sampling(std::vector<Diagnostic>& diagnostics) {
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.kind == DiagnosticKind::Deadlock) {
      diagnostic.kind = DiagnosticKind::Usage;
      diagnostic.cause =
          "The sampled blocks are stuck, perhaps waiting for blocks that were left out.";
      diagnostic.remedy = "Run this kernel without --sample-blocks.";
    }
  }
}

}  // namespace

Device::Device(const gpu::Gpu& gpu, RunSettings settings, exec::WorkerPool& pool,
               Recorder& recorder, HostHooks hooks)
    : gpu_(gpu),
      settings_(std::move(settings)),
      pool_(pool),
      recorder_(recorder),
      hooks_(std::move(hooks)),
      memory_(gpu.memory_bytes),
      heap_(memory_),
      scheduler_([this](const Command& command, Turn& turn) { return execute(command, turn); }) {}

std::shared_ptr<Module> Device::load(const binary::FatBinary& binary, const std::string& name) {
  auto module =
      std::make_shared<Module>(Module::Host{gpu_, settings_, memory_, recorder_}, binary, name);
  const std::lock_guard lock(mutex_);
  std::erase_if(modules_, [](const auto& loaded) { return loaded.expired(); });
  modules_.push_back(module);
  return module;
}

std::optional<gpu::LaunchLimit> Device::launch(const StreamPtr& stream,
                                               std::shared_ptr<const Kernel> kernel,
                                               const LaunchShape& shape,
                                               const void* const* arguments) {
  if (auto illegal = gpu::check_launch(gpu_, shape, kernel->demand())) {
    illegal->diagnostic.kernel = kernel->name();
    recorder_.add(illegal->diagnostic);
    return illegal->limit;
  }
  refuse_clusters(*kernel);
  flush_output();
  KernelLaunch launch{
      .shape = shape,
      .parameters = kernel->pack(arguments),
      .occupancy = kernel->occupancy(shape.block.volume(), shape.dynamic_shared_bytes),
      .stack_bytes = stack_bytes_,
      .grid_id = ++launches_,
      .order = recorder_.admit(kernel->name(), kernel->mangled_name())};
  launch.keeps_traces = launch.order && settings_.profile == ProfileLevel::Full &&
                        trace_quota_.admit(kernel->mangled_name(), shape);
  launch.kernel = std::move(kernel);
  const bool sampled =
      launch.order && settings_.sample_blocks != 0 && settings_.sample_blocks < shape.grid.volume();
  launch.sampled_blocks = sampled ? settings_.sample_blocks : 0;
  scheduler_.submit(stream, std::move(launch));
  if (sampled) {
    stop_after_sample();
  }
  return std::nullopt;
}

/// The host waits here, so how far it gets does not depend on how fast the simulator is.
void Device::stop_after_sample() {
  synchronize();
  if (fault()) {
    return;
  }
  recorder_.add(Diagnostic{
      .kind = DiagnosticKind::Note,
      .cause = "The run stopped after the sampled launch, since its results are incomplete.",
      .remedy = "For results, leave out --sample-blocks. To sample a later launch, choose it with "
                "--kernel or --launch-skip."});
  hooks_.on_sampled();
}

void Device::copy(const StreamPtr& stream, Copy copy, Blocking blocking) {
  const CopyDirection direction = copy.direction();
  bool waits = direction != CopyDirection::DeviceToDevice &&
               (blocking == Blocking::Yes || copy.touches_pageable());
  if (waits && blocking == Blocking::No && direction == CopyDirection::HostToDevice &&
      copy.extent.bytes() <= kStagingBytes) {
    copy.stage();
    waits = false;
  }
  // The host is free to read managed memory as soon as a blocking copy returns.
  waits = waits || (blocking == Blocking::Yes && (copy.to.kind == memory::MemoryKind::Managed ||
                                                  copy.from.kind == memory::MemoryKind::Managed));
  const Ticket ticket = scheduler_.submit(stream, std::move(copy));
  if (waits) {
    synchronize(ticket);
  }
}

void Device::fill(const StreamPtr& stream, const Fill& fill, Blocking blocking) {
  const Ticket ticket = scheduler_.submit(stream, fill);
  if (blocking == Blocking::Yes && fill.to.kind != memory::MemoryKind::Device) {
    synchronize(ticket);
  }
}

void Device::synchronize() {
  scheduler_.wait_for_all();
  catch_up();
}

void Device::synchronize(const Stream& stream) {
  scheduler_.wait(stream);
  catch_up();
}

void Device::synchronize(const Ticket& ticket) {
  scheduler_.wait(ticket);
  catch_up();
}

bool Device::is_done(const Stream& stream) {
  const bool done = scheduler_.poll(stream);
  catch_up();
  return done;
}

bool Device::is_done(const Ticket& ticket) {
  const bool done = scheduler_.poll(ticket);
  catch_up();
  return done;
}

Breakdown Device::fault() const { return as_breakdown(known_fault_); }

void Device::catch_up() {
  known_fault_ = fault_.load();
  flush_output();
}

void Device::flush_output() {
  const std::lock_guard lock(mutex_);
  if (!output_.empty() || !error_output_.empty()) {
    hooks_.print(std::exchange(output_, {}), std::exchange(error_output_, {}));
  }
}

void Device::reset() {
  synchronize();
  heap_.clear();
  stack_bytes_ = kDefaultStackBytes;
  fault_ = known_fault_ = exec::Ending::Completed;
  const std::lock_guard lock(mutex_);
  for (const auto& loaded : modules_) {
    if (const auto module = loaded.lock()) {
      module->reset();
    }
  }
}

void Device::finish() {
  finishing_ = true;
  scheduler_.wait_for_all();
  const std::lock_guard lock(mutex_);
  if (!std::exchange(output_, {}).empty()) {
    recorder_.add(Diagnostic{
        .kind = DiagnosticKind::Note,
        .cause = "A kernel called printf, but the program ended without waiting for it, so the "
                 "text is lost, as it is on a GPU.",
        .remedy = "Call cudaDeviceSynchronize() after the launch."});
  }
}

Cost Device::execute(const Command& command, Turn& turn) {
  if (as_breakdown(fault_) && !std::holds_alternative<HostCall>(command)) {
    return {};
  }
  try {
    return std::visit([&](const auto& one) { return run(one, turn); }, command);
  } catch (const Error& error) {
    recorder_.add(error.diagnostic());
  } catch (const std::exception& error) {
    recorder_.add(Diagnostic{.kind = DiagnosticKind::System,
                             .cause = std::string("The simulation stopped: ") + error.what() + ".",
                             .remedy = "If memory ran out, try a smaller launch or fewer --jobs."});
  }
  break_down(exec::Ending::Cancelled);
  return {};
}

Cost Device::run(const Marker& /*marker*/, Turn& /*turn*/) { return {}; }

Cost Device::run(const Copy& copy, Turn& turn) {
  copy.run();
  const CopyDirection direction = copy.direction();
  recorder_.add(
      CopyRecord{.direction = direction,
                 .bytes = copy.extent.bytes(),
                 .pinned = direction != CopyDirection::DeviceToDevice && !copy.touches_pageable(),
                 .stream = turn.stream});
  return cost_of(gpu_, copy);
}

Cost Device::run(const Fill& fill, Turn& /*turn*/) {
  fill.run();
  return cost_of(gpu_, fill);
}

Cost Device::run(const HostCall& call, Turn& /*turn*/) {
  flush_output();
  call.function(as_breakdown(fault_));
  return {};
}

Cost Device::run(const KernelLaunch& launch, Turn& turn) {
  turn.may_wait = launch.kernel->executable().may_poll();
  const Kernel& kernel = *launch.kernel;
  const isa::Program& program = kernel.executable().program();
  exec::Launch request{.executable = kernel.executable(),
                       .shape = launch.shape,
                       .parameters = launch.parameters,
                       .memory = memory_,
                       .machine = machine_for(gpu_, launch),
                       .grid_id = launch.grid_id,
                       .start_cycle = cycles_in(gpu_, turn.start_ns),
                       .sampled_blocks = launch.sampled_blocks};
  std::optional<observe::Counters> counters;
  if (launch.order && settings_.profile != ProfileLevel::Off) {
    request.observers.push_back(&counters.emplace(program));
  }
  std::optional<observe::Tracer> tracer;
  if (launch.keeps_traces) {
    request.observers.push_back(&tracer.emplace(program));
  }
  const std::unique_ptr<observe::Follower> follower = follower_for(launch, settings_.trace);
  if (follower) {
    request.observers.push_back(follower.get());
  }
  Recorder::Watch progress =
      recorder_.watch(kernel.name(), request.blocks_to_run(), turn.control.blocks_done);
  exec::Outcome outcome = exec::run(request, turn.control, pool_);
  progress.reset();

  const bool finished = outcome.ending == exec::Ending::Completed;
  KernelCounts counts = counters ? counters->counts() : KernelCounts{};
  if (launch.sampled_blocks != 0 && finished) {
    scale_up(counts, launch.sampled_blocks, launch.shape.grid.volume());
  } else if (launch.sampled_blocks != 0 && turn.may_wait) {
    blame_sampling(outcome.diagnostics);
  }
  LaunchRecord record = record_of(launch, turn, counters ? metrics_of(counts) : Metrics{});
  record.finished = finished;
  record.sampled_blocks = finished ? launch.sampled_blocks : 0;
  if (counters) {
    record.caveats = kernel.caveat_finder().caveats_of(counts);
    recorder_.add(*launch.order, record, kernel.code(), counts,
                  tracer ? tracer->traces() : std::vector<WarpTrace>{});
  } else if (launch.order) {
    recorder_.add(*launch.order, record);
  }
  if (follower) {
    recorder_.add(follower->trace(outcome.ending == exec::Ending::Deadlock));
  }

  Cost cost = cost_of(gpu_, launch.shape, record.metrics, program.code.size());
  if (outcome.latest_cycle > request.start_cycle) {
    const uint64_t clocked_ns =
        duration_ns_of(gpu_, outcome.latest_cycle - request.start_cycle + 1);
    cost.total_ns = std::max(cost.total_ns, clocked_ns);
  }
  conclude(kernel, std::move(outcome));
  return cost;
}

void Device::conclude(const Kernel& kernel, exec::Outcome outcome) {
  for (Diagnostic& diagnostic : outcome.diagnostics) {
    diagnostic.kernel = kernel.name();
    if (finishing_ && diagnostic.kind == DiagnosticKind::Deadlock) {
      // A program may end while a kernel waits for it, and nothing hangs then.
      diagnostic.kind = DiagnosticKind::Note;
      diagnostic.cause = "The program ended while this kernel was stuck. " + diagnostic.cause;
    }
    recorder_.add(diagnostic);
  }
  if (!outcome.output.empty() || !outcome.error_output.empty()) {
    const std::lock_guard lock(mutex_);
    output_ += outcome.output;
    error_output_ += outcome.error_output;
  }
  if (outcome.ending == exec::Ending::Deadlock && !finishing_) {
    flush_output();
    hooks_.on_deadlock();
  }
  if (outcome.ending != exec::Ending::Completed) {
    break_down(outcome.ending);
  }
}

void Device::break_down(exec::Ending ending) {
  auto sound = exec::Ending::Completed;
  fault_.compare_exchange_strong(sound, ending);
  scheduler_.cancel_running();
}

}  // namespace warpsim::device
