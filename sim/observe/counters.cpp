#include "sim/observe/counters.h"

#include <map>
#include <utility>

#include "sim/observe/request_terms.h"
#include "sim/observe/site_counter.h"

namespace warpsim::observe {
namespace {

/// What an instruction counts as, and its floating-point operations for each lane.
struct Work {
  InstructionRole role = InstructionRole::Other;
  unsigned flops = 0;
};

Work arithmetic_work(isa::Type type, unsigned operations) {
  switch (type) {
    case isa::Type::F16:
    case isa::Type::BF16:
      return {InstructionRole::Fp16, operations};
    case isa::Type::F16x2:
    case isa::Type::BF16x2:
      return {InstructionRole::Fp16, 2 * operations};
    case isa::Type::F32:
      return {InstructionRole::Fp32, operations};
    case isa::Type::F64:
      return {InstructionRole::Fp64, operations};
    default:
      return {};
  }
}

Work work_of(const isa::Instruction& instruction) {
  switch (instruction.opcode) {
    case isa::Opcode::Branch:
    case isa::Opcode::BranchTable:
      return {InstructionRole::Branch};
    case isa::Opcode::Selp:
      return {InstructionRole::Select};
    case isa::Opcode::Add:
    case isa::Opcode::Sub:
    case isa::Opcode::Mul:
      return arithmetic_work(instruction.type, 1);
    case isa::Opcode::Fma:
      return arithmetic_work(instruction.type, instruction.fused ? 1 : 2);
    case isa::Opcode::WmmaHalves:
    case isa::Opcode::Wmma:
    case isa::Opcode::Mma:
    case isa::Opcode::WarpgroupMma: {
      const isa::MatrixShape shape = instruction.shape;
      const uint32_t warps =
          instruction.opcode == isa::Opcode::WarpgroupMma ? isa::kWarpsPerWarpgroup : 1;
      return {InstructionRole::Tensor, 2U * shape.m * shape.n * shape.k / kWarpSize / warps};
    }
    default:
      if (instruction.is_bulk_copy()) {
        return {InstructionRole::BulkCopy};
      }
      return {instruction.unit() == isa::Unit::Texture ? InstructionRole::Texture
                                                       : InstructionRole::Other};
  }
}

}  // namespace

/// One worker's counts. They are kept as the events come, for whole basic blocks and as differences
/// from the common case, and only spread over the instructions at the end.
class WorkerCounters final : public events::Counter {
 public:
  WorkerCounters(const isa::Program& program, const EvidenceWanted* wanted)
      : program_(program),
        wanted_(wanted),
        paths_(wanted != nullptr ? wanted->most_steps : 0),
        addresses_(wanted != nullptr ? wanted->most_requests : 0),
        tallies_(program.code.size()),
        last_sites_(program.code.size()) {}

  std::span<events::InstructionTally> tallies() override { return tallies_; }

  events::RepeatTally count(const events::Request& request, events::WarpId warp) override {
    SiteCounter*& site = last_sites_[request.pc];
    if (site == nullptr || site->space() != request.space) [[unlikely]] {
      site = &site_for(request);
    }
    const events::RepeatTally repeats = site->count(request, {warp.block, warp.warp});
    if (wanted_ != nullptr && wanted_->keeps_addresses[request.pc]) [[unlikely]] {
      addresses_.add(request, warp);
      return {};
    }
    return repeats;
  }

  bool try_count(const events::IrregularRequest& request, events::WarpId warp) override {
    SiteCounter* const site = last_sites_[request.pc];
    const bool keeps_addresses = wanted_ != nullptr && wanted_->keeps_addresses[request.pc];
    if (site == nullptr || site->space() != request.space ||
        (keeps_addresses && addresses_.wants(warp)) || !site->try_count(request, warp.block)) {
      return false;
    }
    if (keeps_addresses) {
      addresses_.pass_over(warp);
    }
    return true;
  }

  bool wants_paths() const override { return wanted_ != nullptr; }

  void add_path(const events::PathLog& path, events::WarpId warp, uint64_t blocks) override {
    paths_.add(path, warp, blocks);
    addresses_.add(path, warp);
  }

  void add_slow_path(isa::Pc pc, LaneMask active, LaneMask slow) override {
    events::SlowPathTally& tally = slow_paths_[pc];
    ++tally.runs;
    tally.whole_runs += slow == active ? 1 : 0;
    tally.lanes += slow.count();
  }

  void add_slow_paths_to(std::map<isa::Pc, events::SlowPathTally>& sums) const {
    for (const auto& [pc, tally] : slow_paths_) {
      events::SlowPathTally& sum = sums[pc];
      sum = {sum.runs + tally.runs, sum.whole_runs + tally.whole_runs, sum.lanes + tally.lanes};
    }
  }

  PathSample& paths() { return paths_; }
  AddressSample& addresses() { return addresses_; }

  void add_forms_to(FormCounts& sums) const {
    for (const auto& [place, site] : sites_) {
      for (size_t index = 1; index < site.form_count(); ++index) {
        const AccessCounts counts = site.counts(index);
        const auto [sum, is_new] = sums.try_emplace({place.first, site.form(index)}, counts);
        if (!is_new) {
          sum->second += counts;
        }
      }
    }
  }

  KernelCounts counts() const {
    KernelCounts counts;
    for (const isa::BasicBlock& block : program_.flow.blocks) {
      for (isa::Pc pc = block.first; pc < block.end && tallies_[block.first].runs != 0; ++pc) {
        if (!program_.code[pc].synthetic) {
          counts.instructions.push_back(instruction_counts(pc, tallies_[block.first]));
        }
      }
    }
    for (const auto& [place, site] : sites_) {
      if (!program_.code[place.first].synthetic) {
        counts.accesses.push_back(site.counts(0));
      }
    }
    return counts;
  }

 private:
  [[gnu::noinline]] SiteCounter& site_for(const events::Request& request) {
    return sites_.try_emplace({request.pc, space_of(request.space)}, request, forms_of(request.pc))
        .first->second;
  }

  std::span<const RequestForm> forms_of(isa::Pc pc) const {
    return wanted_ == nullptr ? std::span<const RequestForm>() : wanted_->forms[pc];
  }

  InstructionCounts instruction_counts(isa::Pc pc, const events::InstructionTally& block) const {
    const isa::Instruction& instruction = program_.code[pc];
    const Work work = work_of(instruction);
    const uint64_t active = block.runs * kWarpSize - block.idle_lanes;
    const uint64_t executing = active - tallies_[pc].guarded_lanes;
    return {.instruction = pc,
            .role = work.role,
            .executions = block.runs,
            .active_lanes = active,
            .executing_lanes = executing,
            .splits = instruction.unit() == isa::Unit::Control ? tallies_[pc].disagreements : 0,
            .flops = executing * work.flops,
            .disagreements = tallies_[pc].mixed_selects};
  }

  const isa::Program& program_;
  const EvidenceWanted* wanted_;
  PathSample paths_;
  AddressSample addresses_;
  std::map<isa::Pc, events::SlowPathTally> slow_paths_;
  /// Both by Pc.
  std::vector<events::InstructionTally> tallies_;
  std::vector<SiteCounter*> last_sites_;
  std::map<std::pair<isa::Pc, MemorySpace>, SiteCounter> sites_;
};

Counters::Counters(const isa::Program& program, std::optional<EvidenceWanted> wanted)
    : program_(program), wanted_(std::move(wanted)) {}

Counters::~Counters() = default;

events::Counter& Counters::add_worker() {
  return *workers_.emplace_back(
      std::make_unique<WorkerCounters>(program_, wanted_ ? &*wanted_ : nullptr));
}

KernelCounts Counters::counts() const {
  KernelCounts sum = workers_.empty() ? KernelCounts{} : workers_.front()->counts();
  for (size_t worker = 1; worker < workers_.size(); ++worker) {
    sum += workers_[worker]->counts();
  }
  sum.launches = 1;
  return sum;
}

MachineEvidence Counters::take_evidence() {
  MachineEvidence evidence;
  evidence.ordinal = wanted_.value().ordinal;
  for (const std::unique_ptr<WorkerCounters>& worker : workers_) {
    worker->add_forms_to(evidence.forms);
    worker->add_slow_paths_to(evidence.slow_paths);
    if (worker == workers_.front()) {
      evidence.paths = std::move(worker->paths());
      evidence.addresses = std::move(worker->addresses());
    } else {
      evidence.paths.add(worker->paths());
      evidence.addresses.add(std::move(worker->addresses()));
    }
  }
  return evidence;
}

}  // namespace warpsim::observe
