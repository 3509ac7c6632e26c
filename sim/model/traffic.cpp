#include "sim/model/traffic.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpsim::model {
namespace {

constexpr L1Tally kAllMiss{1, 1, 1, 1, 1, 1};

double ratio(uint64_t part, uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(whole, 1));
}

void add_loads(CacheTraffic& traffic, const AccessCounts& access, const L1Tally& tally) {
  const Traffic total = access.total();
  const auto sectors = static_cast<double>(total.transactions);
  const double missed = sectors * ratio(tally.missed_sectors, tally.sectors);
  traffic.l1_hit_sectors += sectors - missed;
  traffic.l1_missed_sectors += missed;
  traffic.l2_read_sectors += sectors * ratio(tally.requested_sectors, tally.sectors);
  traffic.l2_read_requests +=
      static_cast<double>(total.lines) * ratio(tally.missed_lines, tally.lines);
  const double lines = ratio(total.lines, total.requests);
  const double awaited = ratio(tally.awaited_lines, tally.lines);
  traffic.waits[access.instruction] = {1 - std::pow(1 - awaited, lines),
                                       std::max(1.0, lines * awaited)};
}

/// An instruction that the sampled SMs never ran is taken to fare as the others do. One that they
/// ran without meeting a sampled line keeps to a few lines, which stay in L1.
CacheTraffic traffic_behind_l1(const KernelCounts& counts, const std::vector<L1Tally>& tallies,
                               const std::vector<BankTally>& banks) {
  L1Tally all;
  for (const L1Tally& tally : tallies) {
    all += tally;
  }
  CacheTraffic traffic{.waits = std::vector<LoadWait>(tallies.size())};
  for (const AccessCounts& access : counts.accesses) {
    if (access.space != MemorySpace::Global) {
      continue;
    }
    const Traffic total = access.total();
    const BankTally& bank = banks[access.instruction];
    traffic.l1_wavefronts +=
        static_cast<double>(total.requests) * std::max(1.0, ratio(bank.wavefronts, bank.requests));
    if (access.operation == MemoryOperation::Load) {
      const L1Tally& own = tallies[access.instruction];
      const L1Tally& others = all.lines != 0 ? all : kAllMiss;
      add_loads(traffic, access, own.lines != 0 || bank.requests != 0 ? own : others);
    } else if (access.operation == MemoryOperation::Store) {
      // L1 writes through.
      traffic.l2_write_sectors += static_cast<double>(total.transactions);
      traffic.l2_write_requests += static_cast<double>(total.lines);
    } else {
      traffic.atomic_sectors += static_cast<double>(total.transactions);
      traffic.waits[access.instruction] = {1, ratio(total.lines, total.requests)};
    }
  }
  return traffic;
}

/// It is not sampled. Loads hit as far as it fits in L1, and all of it fits in L2.
void add_local_memory(CacheTraffic& traffic, const KernelCounts& counts, L1Capacity l1) {
  const double missing = 1 - std::min(1.0, ratio(l1.bytes, l1.local_bytes));
  for (const AccessCounts& access : counts.accesses) {
    if (access.space != MemorySpace::Local) {
      continue;
    }
    const Traffic total = access.total();
    const auto sectors = static_cast<double>(total.transactions);
    const double lines =
        static_cast<double>(total.excess()) + ratio(total.ideal_transactions, kSectorsPerLine);
    traffic.l1_wavefronts += static_cast<double>(total.requests);
    if (access.operation == MemoryOperation::Load) {
      traffic.l2_read_sectors += missing * sectors;
      traffic.l2_read_requests += missing * lines;
    } else {
      traffic.l2_write_sectors += sectors;
      traffic.l2_write_requests += lines;
    }
  }
}

void add_atomics(CacheTraffic& traffic, const Samples& samples, const KernelCounts& counts) {
  const std::vector<uint64_t>& queues = samples.atomic_queues;
  if (!queues.empty()) {
    if (counts.machine.empty()) {
      traffic.atomic_sectors -=
          std::min(traffic.atomic_sectors, static_cast<double>(samples.merged_atomics));
    }
    traffic.longest_atomic_queue =
        traffic.atomic_sectors *
        ratio(std::ranges::max(queues), std::reduce(queues.begin(), queues.end()));
  }
}

void add_bulk_copies(CacheTraffic& traffic, const Samples& samples) {
  traffic.l1_missed_sectors += static_cast<double>(samples.bulk_reads.sectors);
  traffic.l2_read_sectors += static_cast<double>(samples.bulk_reads.sectors);
  traffic.l2_read_requests += static_cast<double>(samples.bulk_reads.lines);
  traffic.l2_write_sectors += static_cast<double>(samples.bulk_writes.sectors);
  traffic.l2_write_requests += static_cast<double>(samples.bulk_writes.lines);
}

/// Looks up each allocation of a launch once.
class AllocationFinder {
 public:
  explicit AllocationFinder(const memory::GlobalMemory& memory) : memory_(memory) {}

  /// Null for an access outside every allocation.
  const memory::Allocation* find(uint64_t address) {
    auto found = by_end_.upper_bound(address);
    if (found == by_end_.end() || found->second.address > address) {
      std::optional<memory::Allocation> allocation = memory_.find(address);
      if (!allocation) {
        return nullptr;
      }
      const uint64_t end = allocation->address + allocation->bytes;
      found = by_end_.insert_or_assign(end, *std::move(allocation)).first;
    }
    return &found->second;
  }

 private:
  const memory::GlobalMemory& memory_;
  std::map<uint64_t, memory::Allocation> by_end_;
};

}  // namespace

double CacheTraffic::l2_miss_share() const {
  return std::min(
      1.0, (dram.missed_sectors + host_sectors) / std::max(l2_read_sectors + atomic_sectors, 1.0));
}

void CacheTraffic::add_to(Metrics& metrics) const {
  const double l2_missed_sectors = dram.missed_sectors + host_sectors;
  metrics.set(Metric::L1LoadHitSectors, std::round(l1_hit_sectors));
  metrics.set(Metric::L2ReadSectors, std::round(l2_read_sectors));
  metrics.set(Metric::L2ReadHitSectors,
              std::round(std::max(l2_read_sectors - l2_missed_sectors, 0.0)));
  metrics.set(Metric::L2WriteSectors, std::round(l2_write_sectors));
  metrics.set(Metric::DramReadSectors, std::round(dram.read_sectors));
  metrics.set(Metric::DramWriteSectors, std::round(dram.written_sectors));
}

CacheTraffic uncached_traffic(const KernelCounts& counts, size_t code_size) {
  CacheTraffic traffic =
      traffic_behind_l1(counts, std::vector<L1Tally>(code_size), std::vector<BankTally>(code_size));
  traffic.dram = {traffic.l2_read_sectors, traffic.l2_read_sectors, traffic.l2_write_sectors};
  return traffic;
}

Caches::Caches(const gpu::Gpu& gpu, const memory::GlobalMemory& memory, ManagedPages& managed,
               uint32_t device, bool stay_warm)
    : gpu_(gpu),
      memory_(memory),
      managed_(managed),
      device_(device),
      stay_warm_(stay_warm),
      l2_(gpu) {}

CacheTraffic Caches::serve(const Samples& samples, const KernelCounts& counts, L1Capacity l1) {
  const std::vector<L1Tally> tallies = samples.l1.replay(
      l1.bytes, static_cast<uint32_t>(gpu_.rates.sms_per_port), samples.banks.size());
  CacheTraffic traffic = traffic_behind_l1(counts, tallies, samples.banks);
  add_local_memory(traffic, counts, l1);
  add_atomics(traffic, samples, counts);
  add_bulk_copies(traffic, samples);
  serve_from_l2(samples.l2, traffic);

  // The two samples are apart, but L2 cannot miss more than it is asked for. The larger sample
  // knows better what has to come in at all.
  const double unrequested =
      traffic.dram.missed_sectors - traffic.l2_read_sectors - traffic.atomic_sectors;
  const double fewer_hits = std::clamp(unrequested, 0.0, traffic.l1_hit_sectors);
  traffic.l1_hit_sectors -= fewer_hits;
  traffic.l2_read_sectors += fewer_hits;
  if (DramTraffic& dram = traffic.dram; unrequested > fewer_hits) {
    dram.read_sectors *= 1 - (unrequested - fewer_hits) / dram.missed_sectors;
    dram.missed_sectors -= unrequested - fewer_hits;
  }
  return traffic;
}

void Caches::serve_from_l2(const L2Sample& sample, CacheTraffic& traffic) {
  const uint64_t weight = sample.lines().weight();
  // How far the bytes reach that a sampled line stands for.
  const uint64_t reach =
      2 * weight * kLineBytes > ManagedPages::kPageBytes ? weight * kLineBytes : 0;
  AllocationFinder allocations(memory_);
  std::vector<L2Touch> on_card;
  for (const L2Touch& touch : sample.in_order()) {
    const Sectors touched = touch.read | touch.written;
    const uint64_t address =
        touch.line * kLineBytes + uint64_t{kSectorBytes} * std::countr_zero(touched);
    const memory::Allocation* allocation = allocations.find(address);
    const auto kind = allocation == nullptr ? memory::MemoryKind::Device : allocation->kind;
    if (kind == memory::MemoryKind::Pinned || kind == memory::MemoryKind::Registered) {
      // The link carries reads and writes at once.
      traffic.host_sectors += static_cast<double>(weight * count_of(touched));
      continue;
    }
    if (kind == memory::MemoryKind::Managed) {
      traffic.migrated_bytes +=
          managed_.move(*allocation, address - reach, 2 * reach + 1, static_cast<int>(device_));
    }
    on_card.push_back(touch);
  }
  const std::lock_guard lock(mutex_);
  if (!stay_warm_) {
    l2_.clear();
  }
  traffic.dram = l2_.replay(on_card, sample.lines());
}

void Caches::pass(uint64_t address, uint64_t bytes) {
  if (stay_warm_) {
    const std::lock_guard lock(mutex_);
    l2_.pass(address, bytes);
  }
}

}  // namespace warpsim::model
